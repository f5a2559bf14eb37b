#include "lib/stacks/job_snapshots.h"

#include "lib/slurm/command.h"
#include "lib/slurm/fan_out.h"
#include "lib/slurm/nodes.h"
#include "lib/util/installation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SQUEUE_LIMIT_MS = 10000 };

/* The name is 123, or 123_4 in an array, or 123+1 in a heterogeneous job. */
enum column { NUMBER, NAME, OWNER, STATE, NODES };

/* A job, or the components of a heterogeneous one, each as squeue's columns. */
struct parts {
    struct strings *items;
    size_t count;
};

static void parts_clear(struct parts *parts)
{
    EACH_IN (part, parts)
        strings_clear(part);
    free(parts->items);
}

static struct strings ask_squeue(const char *slurm_bin, const char *job)
{
    AUTO_FREE char *output = slurm_command_run(
        slurm_bin,
        (const char *[]){"squeue", "--noheader", "--format=%A %i %U %T %N", "--job", job, NULL},
        SQUEUE_LIMIT_MS);
    return strings_split(output, "\n");
}

static struct parts find_components(const char *slurm_bin, const char *name)
{
    struct parts parts = {0};
    AUTO_FREE char *leader = text_before(name, "+");
    AUTO_STRINGS struct strings lines = ask_squeue(slurm_bin, leader);
    EACH_STRING (line, &lines)
        *APPEND(&parts) = strings_split(*line, " ");
    return parts;
}

static struct parts find_parts(const char *slurm_bin, const char *job)
{
    struct parts parts = {0};
    AUTO_STRINGS struct strings lines = ask_squeue(slurm_bin, job);
    EACH_STRING (line, &lines) {
        AUTO_STRINGS struct strings words = strings_split(*line, " ");
        if (words.count <= STATE ||
            (!text_equal(words.items[NUMBER], job) && !text_equal(words.items[NAME], job)))
            continue;
        if (strchr(words.items[NAME], '+'))
            return find_components(slurm_bin, words.items[NAME]);
        *APPEND(&parts) = strings_split(*line, " ");
        break;
    }
    return parts;
}

static char *problem_with(const struct parts *parts, const char *job)
{
    EACH_IN (part, parts) {
        if (part->count <= STATE)
            return text_format("squeue's answer about job %s cannot be read", job);
        if (text_to_count(part->items[OWNER], -1) != (int)getuid())
            return text_format("job %s belongs to another user; run this as them", job);
    }
    EACH_IN (part, parts)
        if (text_equal(part->items[STATE], "RUNNING") && part->count > NODES)
            return NULL;
    return parts->count
               ? text_format("job %s is not running, but %s", job, parts->items->items[STATE])
               : text_format("Slurm knows no running job %s", job);
}

static void keep_snapshot(json_object *answer, void *argument)
{
    struct snapshot *snapshot = APPEND((struct snapshots *)argument);
    record_read(&SNAPSHOT_TYPE, snapshot, answer);
    if (!snapshot->node)
        snapshot->node = text_copy("");
}

struct job_snapshots job_snapshots_take(const struct stacks_request *request)
{
    AUTO_FREE char *helper = installed(STACK_HELPER);
    CLEANUP(parts_clear) struct parts parts = find_parts(request->slurm_bin, request->job);
    struct job_snapshots taken = {.problem = problem_with(&parts, request->job)};
    if (taken.problem)
        return taken;
    AUTO_FREE char *numbers = NULL;
    EACH_IN (part, &parts)
        text_append(&numbers, "%s%s", numbers ? "," : "", part->items[NUMBER]);
    const char *command[] = {helper,
                             "snapshot",
                             numbers,
                             request->step ? request->step : "all",
                             request->threads ? "threads" : "main",
                             request->traffic ? "traffic" : "places",
                             NULL};
    EACH_IN (part, &parts) {
        AUTO_STRINGS struct strings nodes = {0};
        AUTO_STRINGS struct strings name = strings_split(part->items[NAME], "+");
        const char *component = name.count > 1 ? name.items[1] : NULL;
        const char *job = component ? name.items[0] : part->items[NUMBER];
        taken.job = text_to_count(job, 0);
        if (!text_equal(part->items[STATE], "RUNNING") || part->count <= NODES)
            continue;
        nodes_expand(&nodes, part->items[NODES]);
        fan_out_run(&(struct fan_out){request->slurm_bin, job, component, &nodes, command,
                                      request->limit_ms, keep_snapshot, &taken.nodes},
                    &taken.silent);
    }
    return taken;
}

void job_snapshots_clear(struct job_snapshots *taken)
{
    free(taken->problem);
    snapshots_clear(&taken->nodes);
    strings_clear(&taken->silent);
}
