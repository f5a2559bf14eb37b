/*
 * At the time limit, Slurm sends a batch step SIGTERM and may kill it a moment later. So what is to
 * be said then is kept ready, and the handler only writes it.
 */
#include "agent/watchdog.h"

#include "lib/hangs/hang.h"
#include "lib/report/ids.h"
#include "lib/report/render.h"
#include "lib/slurm/time_limit.h"

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ASK_AGAIN_SECONDS = 600, RETRY_SECONDS = 60 };

static struct {
    char *text;
    time_t job_ends, next_question;
} words;

static bool are_due(void)
{
    return words.text && words.job_ends && time(NULL) >= words.job_ends;
}

static void on_terminate(int number)
{
    if (are_due())
        _exit(write(STDERR_FILENO, words.text, strlen(words.text)) < 0);
    _exit(0);
}

static uint32_t job_of(const struct watch *watch)
{
    return (uint32_t)text_to_count(field_text(watch->orders, "job"), 0);
}

/* An administrator may move the limit, and a busy controller may not answer. */
static time_t job_end(const struct watch *watch)
{
    if (time(NULL) < words.next_question)
        return words.job_ends;
    time_t answer = time_limit_end_of_job(field_text(watch->orders, "slurm_bin"), job_of(watch));
    words.next_question = time(NULL) + (answer ? ASK_AGAIN_SECONDS : RETRY_SECONDS);
    return answer ? answer : words.job_ends;
}

static char *where_ranks_are(const struct watch *watch)
{
    AUTO_GROUPS struct stack_groups groups = {0};
    AUTO_FINDINGS struct findings findings = {0};
    AUTO_JSON json_object *seen = json_object_new_object();
    put(seen, "groups", json_object_get(field(watch->latest, "groups")));
    put_text(seen, "node", field_text(watch->orders, "node"));
    groups_read(&groups, seen);
    groups_finish(&groups);
    finding_show_groups(finding_add(&findings, ID_TIME_LIMIT, SEVERITY_ERROR,
                                    "the time limit ended the job; shortly before, the ranks on "
                                    "its first node were here"),
                        &groups);
    return findings_render(&findings, (struct render_style){0});
}

void last_words_prepare(const struct watch *watch, const struct ranks *ranks)
{
    /* The ranks may be the first to go. */
    if (!ranks->count && are_due())
        return;
    char *text = ranks->count ? where_ranks_are(watch) : NULL;
    time_t job_ends = ranks->count ? job_end(watch) : words.job_ends;
    sigset_t terminate;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    sigprocmask(SIG_BLOCK, &terminate, NULL);
    text_replace(&words.text, text);
    words.job_ends = job_ends;
    signal(SIGTERM, on_terminate);
    sigprocmask(SIG_UNBLOCK, &terminate, NULL);
}

void last_words_say(const struct watch *watch)
{
    if (are_due() && time_limit_ended_job(field_text(watch->orders, "slurm_bin"), job_of(watch)))
        on_terminate(SIGTERM);
}
