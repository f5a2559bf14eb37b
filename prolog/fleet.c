#include "prolog/fleet.h"

#include "lib/health/drain_cause.h"
#include "lib/slurm/command.h"
#include "lib/util/name_index.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TURN_MS = 200 };

struct fleet fleet_parse(const char *listing, const char *own_node)
{
    struct fleet fleet = {0};
    AUTO_STRINGS struct strings lines = strings_split(listing, "\n");
    CLEANUP(name_index_clear) struct name_index seen = {0};
    EACH_STRING (line, &lines) {
        char *reason = *line;
        const char *node = strsep(&reason, "|");
        const char *state = strsep(&reason, "|");
        /* A node is listed for each of its partitions. */
        if (!reason || name_index_place(&seen, node, (size_t)fleet.nodes) != (size_t)fleet.nodes)
            continue;
        bool is_in_service =
            text_starts(state, "idle") || text_starts(state, "alloc") || text_starts(state, "mix");
        if (text_equal(node, own_node))
            fleet.place = fleet.nodes;
        else
            fleet.drained_others += !is_in_service && text_starts(reason, DRAIN_PREFIX);
        fleet.nodes++;
    }
    return fleet;
}

/*
 * The first turns lie far apart, as they fill the limit and the rest only find it full. The order
 * scatters neighbours, so that this holds for the nodes of one switch too.
 */
int fleet_turn_ms(struct fleet fleet, int longest_ms)
{
    static const double golden_ratio = 0.6180339887;
    double ahead = fmod(fleet.place * golden_ratio, 1) * fleet.nodes;
    double span = fmin(longest_ms, (double)fleet.nodes * TURN_MS);
    return fleet.place ? (int)(span * log1p(ahead) / log1p(fleet.nodes)) : 0;
}

struct node_state node_state_parse(const char *shown)
{
    static const char key[] = " Reason=";
    AUTO_FREE char *state = scontrol_value(shown, "State");
    if (!state)
        return (struct node_state){0};
    const char *reason = strstr(shown, key);
    return (struct node_state){.is_known = true,
                               .is_drained = strstr(state, "DRAIN") != NULL,
                               .is_down = strstr(state, "DOWN") || strstr(state, "FAIL"),
                               .reason = reason ? text_copy(reason + sizeof key - 1) : NULL};
}

/* Slurm shows [USER@TIME] behind the reason. */
bool node_is_drained_for(const struct node_state *state, const char *reason)
{
    if (!state->is_drained || !reason || !text_starts(state->reason, reason))
        return false;
    int length = 0;
    const char *rest = state->reason + strlen(reason);
    sscanf(rest, " [%*[^]@]@%*[^]]]%n", &length);
    return length > 0 && !text_starts(rest + length, " [");
}

void node_state_clear(struct node_state *state)
{
    text_replace(&state->reason, NULL);
}
