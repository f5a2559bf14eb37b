#include "lib/verdict/waiting.h"

#include "lib/verdict/verdict.h"

enum { READINGS_LIMIT = 20 };

void waiting_judge(struct waiting *waiting, const struct outputs *outputs,
                   const struct ranges *ranks, const char *node, struct findings *findings)
{
    if (waiting->is_told || waiting->readings++ >= READINGS_LIMIT)
        return;
    CLEANUP(output_reading_clear) struct output_reading reading = outputs_read(outputs, false);
    verdict_on_waiting(findings, &reading, ranks, node);
    waiting->is_told = findings->count > 0;
}
