/* The history: its lines, its files, and how they fold into jobs and suspects. */
#include "daemon/running_steps.h"
#include "lib/history/folder.h"
#include "lib/history/scan.h"
#include "lib/history/since.h"
#include "lib/history/summary.h"
#include "lib/history/suspects.h"
#include "lib/history/system_log.h"
#include "lib/util/files.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define HEAD "{\"schema\":1,\"time\":5,\"by\":\"root\",\"node\":\"n1\",\"job\":7,\"step\":\"0\""
#define ERROR(id) "'findings':[{'id':'" id "','severity':'error','blame':'program'}]"

TEST(a_stored_record_of_schema_1_reads_and_writes_unchanged)
{
    static const char stored[] =
        HEAD ",\"uid\":9,\"node_count\":2,\"seconds\":3,\"end\":\"crash\",\"failure\":{\"rank\":1,"
             "\"signal\":11,\"status\":0},\"findings\":[{\"id\":\"a\",\"severity\":\"error\","
             "\"blame\":\"node\"}],\"reported\":{\"user\":\"u\",\"account\":\"a\",\"partition\":"
             "\"p\",\"nodes\":\"n[1-2]\",\"program\":\"x\",\"mpi\":\"m\",\"findings\":[{\"id\":"
             "\"b\",\"severity\":\"fixed\",\"blame\":\"limit\"}],\"changed\":[\"b\",\"c\"],"
             "\"would_change\":[\"d\"],\"refused\":true,\"would_refuse\":true,"
             "\"crash\":{\"rank\":2,\"signal\":7,\"status\":0}}}";
    AUTO_FREE char *line = text_copy(stored);
    struct scanned scanned;
    assert_true(entry_scan(&scanned, line));
    assert_text(entry_line(&scanned.entry), stored);
    for (int length = 0; stored[length]; length++) {
        AUTO_FREE char *torn = text_format("%.*s", length, stored);
        AUTO_FREE char *joined = text_format("%s" HEAD ",\"uid\":4}", torn);
        assert_false(entry_scan(&scanned, torn));
        assert_true(entry_scan(&scanned, joined));
        assert_int_equal(scanned.entry.uid, 4);
    }
}

TEST(stored_steps_of_format_1_are_read_once_after_a_boot)
{
    scratch_file("steps.json",
                 "{\"format\":1,\"boot\":\"earlier\",\"steps\":[" HEAD ",\"seconds\":9}]}");
    CLEANUP(running_steps_close) struct running_steps running;
    struct entries left = running_steps_open(&running, NULL, scratch_folder());
    assert_int_equal(left.count, 1);
    assert_text(text_format("%u.%s %d", left.items->job, left.items->step, left.items->seconds),
                "7.0 9");
    assert_false(files_exist(scratch_folder(), "steps.json"));
    entry_clear(left.items);
    free(left.items);
}

TEST(a_scan_passes_over_what_it_does_not_know)
{
    static const struct {
        const char *rest;
        int64_t uid; /* -1: the line is no record */
    } cases[] = {
        {",\"new\":{\"uid\":1,\"a\":[1.5e3,null,{},[]]},\"uid\":2}", 2},
        {", \"uids\" : \"a\\\"}\" , \"uid\" : 3 }\r", 3},
        {",\"uid\":\"4\"}", 0},
        {",\"uid\":-4}", 0},
        {",\"uid\":4294967297}", 0},
        {",\"uid\":99999999999999999999999}", 0},
        {",\"findings\":[1,\"a\",[]],\"reported\":[],\"end\":{}}", 0},
        {",\"uid\":}", -1},
        {",\"schema\":2}", -1},
        {",\"a\":[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]}", -1},
    };
    EACH_CASE (row, cases) {
        AUTO_FREE char *line = text_format(HEAD "%s", row->rest);
        struct scanned scanned;
        assert_int_equal(entry_scan(&scanned, line) ? (int64_t)scanned.entry.uid : -1, row->uid);
    }
}

static void feed(void (*take)(const struct entry *, void *), void *context, const char *members)
{
    AUTO_JSON json_object *json = json_of(
        "{'time':5,'by':'root','node':'n1','job':7,'step':'0','uid':1,'seconds':3600,%s}", members);
    AUTO_ENTRY struct entry entry = {0};
    record_read(&ENTRY_TYPE, &entry, json);
    take(&entry, context);
}

TEST(entries_fold_into_one_job_in_either_order)
{
    static const struct {
        const char *entries[3], *expected; /* jobs, failed, cured, hours lost and the cause */
    } cases[] = {
        {{"'end':'ok'", "'end':'ok','node':'n2'"}, "1 0 0 0 -"},
        {{"'end':'killed'", "'end':'killed','node':'n2'"}, "1 0 0 0 -"},
        {{"'end':'killed'", "'end':'killed','reported':{" ERROR("a") "}"}, "1 1 0 2 a"},
        {{"'end':'exit'," ERROR("a"), "'by':'user','end':'exit','reported':{" ERROR("b") "}"},
         "1 1 0 1 b"},
        {{"'end':'ok'", "'by':'user','uid':2,'end':'exit','reported':{" ERROR("b") "}"},
         "1 0 0 0 -"},
        {{"'end':'crash'," ERROR("a"),
          "'step':'batch','node_count':4,'end':'exit','reported':{" ERROR("script-failed") "}"},
         "1 1 0 4 a"},
        {{"'step':'batch','end':'ok','reported':{" ERROR("a") "}"}, "1 1 0 0 a"},
        {{"'step':'batch','end':'ok','reported':{'would_refuse':true," ERROR("a") "}"},
         "1 0 0 0 -"},
        {{"'end':'exit','findings':[{'id':'a','severity':'error','blame':'unknown'}]",
          "'step':'batch','end':'ok'"},
         "1 0 0 0 -"},
        {{"'end':'exit'," ERROR("a"), "'step':'batch','end':'ok'"}, "1 1 0 1 a"},
        {{"'end':'lost'", "'step':'batch','end':'ok'"}, "1 1 0 1 unexplained"},
        {{"'end':'ok','findings':[{'id':'a','severity':'fixed'}]"}, "1 0 1 0 -"},
        {{"'end':'ok','findings':[{'id':'a','severity':'fixed'}]", "'step':'1','end':'exit'"},
         "1 1 0 1 unexplained"},
    };
    EACH_CASE (row, cases)
        for (int backwards = 0; backwards < 2; backwards++) {
            CLEANUP(past_jobs_clear) struct past_jobs jobs = past_jobs_create(0);
            for (int i = 0; i < 3; i++)
                if (row->entries[backwards ? 2 - i : i])
                    feed(past_jobs_take, &jobs, row->entries[backwards ? 2 - i : i]);
            CLEANUP(summary_clear) struct summary sum = summary_of(&jobs);
            assert_text(text_format("%d %d %d %g %s", (int)sum.all.jobs, (int)sum.all.failed,
                                    (int)sum.all.cured, sum.all.lost_node_hours,
                                    sum.causes.count ? sum.causes.items->label->id : "-"),
                        row->expected);
        }
}

#define CRASH(rank) "'end':'crash','failure':{'rank':" #rank ",'signal':11}"
#define UNDER_MPIRUN(rank) "'end':'ok','reported':{'crash':{'rank':" #rank ",'signal':11}}"

TEST(a_node_is_suspect_only_for_what_points_at_it_from_several_users)
{
    static const struct {
        const char *here, *peer; /* how ten jobs ended on the node `x`, and on their other node */
        int users;
        bool is_suspect;
    } cases[] = {
        {CRASH(3), "'end':'killed'", 10, true},
        {"'end':'lost'", "'end':'killed'", 10, true},
        {"'end':'exit','findings':[{'id':'link-flapping'}]", "'end':'exit'", 10, true},
        {CRASH(3), "'end':'killed'", 2, false},
        {UNDER_MPIRUN(3), "'end':'ok'", 10, true},
        {UNDER_MPIRUN(3), "'end':'ok'", 2, false},
        {UNDER_MPIRUN(0), "'end':'ok'", 10, false},
        {CRASH(0), "'end':'killed'", 10, false},
        {CRASH(3), CRASH(9), 10, false},
        {CRASH(3) ",'by':'user'", "'end':'killed'", 10, false},
        {"'end':'exit','reported':{'findings':[{'id':'link-down'}]}", "'end':'exit'", 10, false},
        {"'end':'memory','failure':{'rank':3,'signal':9}", "'end':'killed'", 10, false},
    };
    EACH_CASE (row, cases) {
        CLEANUP(suspects_clear) struct suspects suspects = suspects_create();
        for (int job = 0; job < 500; job++)
            for (int is_peer = 0; is_peer < 2; is_peer++) {
                const char *end = is_peer ? row->peer : row->here;
                AUTO_FREE char *node =
                    job < 10 && !is_peer ? text_copy("x") : text_format("n%d", job % 20 + is_peer);
                AUTO_FREE char *members =
                    text_format("'job':%d,'uid':%d,'node':'%s','node_count':2,%s", job,
                                job % row->users, node, job < 10 ? end : "'end':'ok'");
                feed(suspects_take, &suspects, members);
            }
        suspects_rank(&suspects);
        assert_string_equal(suspects.items->is_suspect ? suspects.items->node : "none",
                            row->is_suspect ? "x" : "none");
    }
}

TEST(a_period_starts_at_an_age_or_a_time)
{
    static const struct {
        const char *text;
        int64_t since;
    } cases[] = {{"all", 0}, {"90m", 994600}, {"2h", 992800}, {"1w", 395200}, {"900d", 0},
                 {"", -1},   {"7", -1},       {"d", -1},      {"7days", -1},  {"2026-13-01", -1}};
    EACH_CASE (row, cases) {
        int64_t since = 0;
        assert_int_equal(since_parse(row->text, 1000000, &since) ? since : -1, row->since);
    }
    int64_t day = 0;
    int64_t morning = 0;
    assert_true(since_parse("2026-01-05", 0, &day) && since_parse("2026-01-05T08:00", 0, &morning));
    assert_int_equal(morning - day, 8 * 3600);
}

static void append(const struct history_files *files, int64_t now)
{
    AUTO_FREE char *line = text_format(HEAD ",\"time\":%lld}\n", (long long)now);
    char *problem = NULL;
    assert_true(history_append(files, line, now, &problem));
    assert_null(problem);
}

static int64_t bytes_in(const char *folder)
{
    AUTO_STRINGS struct strings paths = files_matching(folder, HISTORY_FILES);
    int64_t bytes = 0;
    struct stat status;
    EACH_STRING (path, &paths)
        bytes += stat(*path, &status) == 0 ? status.st_size : 0;
    return bytes;
}

TEST(a_nodes_files_are_bounded_in_size_and_age)
{
    struct history_files files = {scratch_folder(), "n1", "", 800, 2000};
    int64_t now = time(NULL);
    for (int i = 0; i < 60; i++)
        append(&files, now);
    assert_in_range(bytes_in(files.folder), 1200, 2000);
    append(&files, now + 900);
    assert_in_range(bytes_in(files.folder), 1, 100);

    files = (struct history_files){files.folder, "n2", "", 800, 1 << 20};
    append(&files, now);
    append(&files, now + 99);
    assert_false(files_exist(files.folder, "n2.jsonl.1"));
    append(&files, now + 101);
    assert_true(files_exist(files.folder, "n2.jsonl.1"));
}

TEST(a_torn_line_is_ended_and_an_open_folder_refused)
{
    AUTO_FREE char *path = text_copy(scratch_file("open/in/n1.jsonl", HEAD "}\n{\"sch"));
    AUTO_FREE char *above = text_format("%s/open", scratch_folder());
    AUTO_FREE char *folder = text_format("%s/in", above);
    struct history_files files = {folder, "n1", "", 800, 1 << 20};
    chmod(above, 0755);
    chmod(folder, 0755);
    append(&files, 5);
    assert_text(file_read(path, SMALL_FILE_LIMIT), HEAD "}\n{\"sch\n" HEAD ",\"time\":5}\n");
    const struct {
        const char *path;
        mode_t mode;
        bool is_taken;
    } cases[] = {
        {folder, 0775, false}, {folder, 01777, false}, {above, 0777, false}, {above, 01777, true}};
    EACH_CASE (row, cases) {
        AUTO_FREE char *problem = NULL;
        chmod(row->path, row->mode);
        assert_int_equal(history_append(&files, "a\n", 5, &problem), row->is_taken);
        chmod(row->path, 0755);
    }
}

TEST(the_system_log_gets_a_tagged_line_and_is_never_waited_for)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/log", scratch_folder());
    AUTO_CLOSE int log = socket(AF_UNIX, SOCK_DGRAM, 0);
    assert_int_equal(bind(log, (struct sockaddr *)&address, sizeof address), 0);
    while (system_log_send(address.sun_path, "{}"))
        continue;
    char line[64] = "";
    assert_true(recv(log, line, sizeof line - 1, MSG_DONTWAIT) > 0);
    assert_string_equal(line, "<30>mpi-diag-history: {}");
}
