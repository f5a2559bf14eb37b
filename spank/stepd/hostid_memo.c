#include "spank/stepd/hostid_memo.h"

#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

#define MEMO_FILE RUN_DIRECTORY "/hostid"

/* An id that comes from DNS can change unseen. */
enum { MEMO_SECONDS = 600 };

/* All that the id depends on, or NULL if it may differ between users. */
static char *circumstances(void)
{
    static const char *const files[] = {"/etc/hostid", "/etc/hosts", "/etc/nsswitch.conf"};
    struct utsname system = {0};
    uname(&system);
    char *text = text_format("%s %lld", system.nodename, (long long)time(NULL) / MEMO_SECONDS);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct stat file = {.st_mode = S_IROTH};
        stat(files[i], &file);
        if (!(file.st_mode & S_IROTH)) {
            free(text);
            return NULL;
        }
        text_append(&text, " %llu:%lld.%ld", (unsigned long long)file.st_ino,
                    (long long)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    text_append(&text, "\n");
    return text;
}

struct hostid_facts hostid_facts_recall(struct hostid_reader reader)
{
    AUTO_FREE char *now = reader.wanted ? NULL : circumstances();
    AUTO_FREE char *memo = now ? file_read(MEMO_FILE, SMALL_FILE_LIMIT) : NULL;
    if (memo && text_starts(memo, now)) {
        char *size = NULL;
        uint32_t id = (uint32_t)strtoul(memo + strlen(now), &size, 10);
        return (struct hostid_facts){true, id, strtoll(size, NULL, 10)};
    }
    struct hostid_facts facts = hostid_facts_read(reader);
    if (now && facts.known && !hostid_flaw(&facts)) {
        text_append(&now, "%u %lld\n", facts.id, (long long)facts.file_size);
        file_replace(MEMO_FILE, now, S_IRUSR | S_IWUSR);
    }
    return facts;
}
