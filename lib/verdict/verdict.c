#include "lib/verdict/verdict.h"

#include "lib/report/ids.h"
#include "lib/slurm/nodes.h"

#include <stdlib.h>
#include <string.h>

struct finding *verdict_in(const struct findings *findings)
{
    EACH_FINDING (finding, findings)
        if (finding->severity == SEVERITY_ERROR)
            return finding;
    return NULL;
}

static bool is_only_a_status(const struct finding *witnessed)
{
    return witnessed->blame == BLAME_UNKNOWN &&
           list_has(ID_APP_ABORT "," ID_SCRIPT_FAILED, witnessed->id);
}

bool verdict_is_bare_status(const struct finding *verdict)
{
    return verdict && is_only_a_status(verdict) && !verdict->evidence.count;
}

/* A job that was ended from outside may well have outlived such a message. */
static bool is_unknown_message(const struct output_reading *reading)
{
    return text_equal(reading->cause.items->id, ID_FATAL_MESSAGE) && !reading->is_known;
}

static bool output_knows_better(const struct finding *witnessed,
                                const struct output_reading *reading)
{
    const struct finding *cause = reading->cause.items;
    bool is_plain_stop = text_equal(cause->id, ID_APP_ABORT) && !reading->is_exception;
    if (is_only_a_status(witnessed))
        return !is_plain_stop || !text_equal(witnessed->id, ID_APP_ABORT);
    if (cause->severity != SEVERITY_ERROR || text_equal(witnessed->id, ID_OUT_OF_MEMORY))
        return false;
    if (text_equal(witnessed->id, ID_TIME_LIMIT))
        return !text_equal(cause->id, ID_TIME_LIMIT) && !is_unknown_message(reading);
    return reading->is_known || reading->is_exception ||
           !list_has(ID_APP_ABORT "," ID_FATAL_MESSAGE "," ID_APP_SEGFAULT "," ID_RANK_KILLED
                                  "," ID_TIME_LIMIT,
                     cause->id);
}

static char *summary_of(const struct output_reading *reading)
{
    return text_format(reading->source ? "%s at %s" : "%s", reading->cause.items->summary,
                       reading->source);
}

/* The job's words come first. A table of ranks follows, as far as there is room. */
static void quote(struct finding *verdict, const struct finding *cause)
{
    if (!cause->evidence.count)
        return;
    if (!verdict->has_table)
        strings_clear(&verdict->evidence);
    AUTO_STRINGS struct strings table = verdict->evidence;
    verdict->evidence = (struct strings){0};
    verdict->has_table = true;
    EACH_STRING (line, &cause->evidence)
        finding_evidence(verdict, "%s", *line);
    EACH_STRING (line, &table)
        finding_evidence(verdict, "%s", *line);
}

static void lead_with(struct finding *verdict, const struct output_reading *reading)
{
    const struct finding *cause = reading->cause.items;
    AUTO_FREE char *summary = summary_of(reading);
    /* Where a script or mpirun ran says nothing of where the fault was. */
    if (is_only_a_status(verdict) && !verdict->ranks.count) {
        strings_clear(&verdict->nodes);
        finding_add_nodes(verdict, &cause->nodes);
        ranges_merge(&verdict->ranks, &cause->ranks);
    }
    text_replace(&verdict->summary, text_format("%s; %s", summary, verdict->summary));
    text_replace(&verdict->id, text_copy(cause->id));
    text_replace(&verdict->remedy, text_copy(cause->remedy));
    verdict->blame = cause->blame;
}

static void add_detail(struct finding *verdict, const struct output_reading *reading)
{
    const struct finding *cause = reading->cause.items;
    if (!verdict->reason)
        verdict->blame = cause->blame;
    /* The records' remedy would advise debug information, which the program evidently has. */
    if (reading->source && !strchr(verdict->summary, ':')) {
        text_append(&verdict->summary, " at %s", reading->source);
        text_replace(&verdict->remedy, text_copy(cause->remedy));
    }
    if (cause->evidence.count && text_equal(verdict->id, ID_APP_ABORT))
        finding_remedy(verdict, "Mend what its last words name");
}

static struct finding *add_from_output(struct findings *findings,
                                       const struct output_reading *reading)
{
    findings_copy(findings, &reading->cause);
    struct finding *verdict = &findings->items[findings->count - 1];
    text_replace(&verdict->summary, summary_of(reading));
    verdict->has_table = true;
    return verdict;
}

void verdict_join(struct findings *witnessed, const struct output_reading *reading)
{
    struct finding *verdict = verdict_in(witnessed);
    const struct finding *cause = reading->cause.count ? reading->cause.items : NULL;
    if (!cause || reading->is_own)
        return;
    if (!verdict) {
        if (cause->severity == SEVERITY_ERROR && !is_unknown_message(reading))
            add_from_output(witnessed, reading);
        return;
    }
    if (output_knows_better(verdict, reading))
        lead_with(verdict, reading);
    else if (text_equal(verdict->id, cause->id))
        add_detail(verdict, reading);
    else if (text_equal(verdict->id, ID_TIME_LIMIT) && cause->evidence.count)
        text_append(&verdict->remedy, ". The error below may be unrelated");
    if (!text_equal(verdict->id, ID_OUT_OF_MEMORY) || text_equal(cause->id, ID_OUT_OF_MEMORY))
        quote(verdict, cause);
}

void verdict_on_waiting(struct findings *findings, const struct output_reading *reading,
                        const struct ranges *ranks, const char *node)
{
    if (!reading->is_exception || !reading->cause.count)
        return;
    struct finding *warning = add_from_output(findings, reading);
    warning->severity = SEVERITY_WARNING;
    if (ranges_size(ranks) == 1) {
        ranges_merge(&warning->ranks, ranks);
        text_append(&warning->summary, "; rank %u", ranks->items->first);
        findings_place(findings, node);
    } else {
        text_append(&warning->summary, "; its rank");
    }
    text_append(&warning->summary,
                " now waits in MPI_Finalize, and the others may wait for it for ever");
    finding_remedy(warning, "Unless the program handled that exception, cancel the job. With "
                            "`python -m mpi4py SCRIPT`, an exception ends all ranks");
}

void verdict_still_runs(struct finding *verdict)
{
    verdict->severity = SEVERITY_WARNING;
    text_append(&verdict->summary, ", and the step still runs");
    finding_remedy(verdict,
                   "The other ranks may wait for ever: cancel it, and use srun -K next time");
}

char *verdict_reminder(const struct finding *verdict, const char *what_failed)
{
    enum { LINES = 2 };
    AUTO_FREE char *nodes = nodes_fold_briefly(&verdict->nodes);
    char *text = text_format("mpi-diag: as told above, %s failed: [%s] %s%s%s\n", what_failed,
                             verdict->id, nodes, *nodes ? ": " : "", verdict->summary);
    for (size_t i = 0; verdict->has_table && i < verdict->evidence.count && i < LINES; i++)
        text_append(&text, "    %s\n", verdict->evidence.items[i]);
    return text;
}
