#include "lib/slurm/fan_out.h"

#include "lib/slurm/command.h"
#include "lib/slurm/nodes.h"
#include "lib/util/deadline.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FAREWELL_MS = 500, PIECE_SIZE = 700 };

/* srun cuts long lines and mixes the pieces, so a node sends short ones: NODE +PIECE, NODE .LAST */
void fan_out_answer(json_object *answer)
{
    AUTO_FREE char *node = node_own_name();
    put_text(answer, "node", node);
    const char *text = object_line(answer);
    for (size_t left = strlen(text), size = 0; left; text += size, left -= size) {
        size = left < PIECE_SIZE ? left : PIECE_SIZE;
        dprintf(STDOUT_FILENO, "%s %c%.*s\n", node, size == left ? '.' : '+', (int)size, text);
    }
}

static void take_piece(const struct fan_out *request, json_object *pending, char *line)
{
    const char *node = strsep(&line, " ");
    if (!line || !field(pending, node))
        return;
    AUTO_FREE char *text = text_format("%s%s", field_text(pending, node), line + (*line != '\0'));
    put_text(pending, node, text);
    AUTO_JSON json_object *answer = *line == '.' ? object_parse(text) : NULL;
    if (answer) {
        json_object_object_del(pending, node);
        request->take(answer, request->context);
    }
}

/* The environment is left behind, as srun would take an enclosing job's settings for options. */
static bool start_srun(struct child *child, const struct fan_out *request)
{
    AUTO_FREE char *count = text_format("%zu", request->nodes->count);
    AUTO_FREE char *list = nodes_fold(request->nodes);
    const char *argv[SLURM_ARGUMENTS_LIMIT + 1] = {"srun",
                                                   "--overlap",
                                                   "--jobid",
                                                   request->job,
                                                   "--nodelist",
                                                   list,
                                                   "--nodes",
                                                   count,
                                                   "--ntasks",
                                                   count,
                                                   "--ntasks-per-node=1",
                                                   "--whole",
                                                   "--mem=0",
                                                   "--gres=none",
                                                   "--mpi=none",
                                                   "--cpu-bind=none",
                                                   "--chdir=/",
                                                   "--kill-on-bad-exit=0",
                                                   "--wait=0",
                                                   "--job-name=mpi-diag"};
    const char **end = argv;
    while (*end)
        end++;
    if (request->component) {
        *end++ = "--het-group";
        *end++ = request->component;
    }
    for (const char *const *word = request->command; *word; word++)
        *end++ = *word;
    CLEANUP(slurm_command_clear) struct slurm_command command;
    slurm_command_prepare(&command, request->slurm_bin, getenv("SLURM_CONF"), argv);
    return child_start(child, &command.work);
}

void fan_out_run(const struct fan_out *request, struct strings *silent)
{
    AUTO_JSON json_object *pending = json_object_new_object();
    EACH_STRING (node, request->nodes)
        put_text(pending, *node, "");
    struct child srun;
    bool open = start_srun(&srun, request);
    for (int64_t deadline = deadline_in(request->limit_ms);
         open && wait_ready(srun.pipe, POLLIN, deadline);) {
        open = child_read(&srun);
        char *rest = srun.output;
        while (strchr(rest, '\n'))
            take_piece(request, pending, strsep(&rest, "\n"));
        srun.length = strlen(rest);
        memmove(srun.output, rest, srun.length + 1);
    }
    /* On SIGTERM srun takes its step with it. */
    if (open && kill(srun.pid, SIGTERM) == 0)
        wait_ready(srun.pipe, POLLIN, deadline_in(FAREWELL_MS));
    if (srun.pid)
        child_finish(&srun, !open);
    free(srun.output);
    EACH_STRING (node, request->nodes)
        if (field(pending, *node))
            strings_add(silent, *node);
}
