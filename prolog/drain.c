#include "prolog/drain.h"

#include "lib/health/drain_cause.h"
#include "lib/policy/drain_limit.h"
#include "lib/slurm/command.h"
#include "lib/slurm/nodes.h"
#include "lib/util/deadline.h"
#include "prolog/fleet.h"
#include "prolog/hook.h"

#include <stdlib.h>

enum { SLURM_LIMIT_MS = 5000 };

#define AUTO_NODE_STATE CLEANUP(node_state_clear)

static struct node_state state_of(const char *bin, const char *node)
{
    AUTO_FREE char *shown = slurm_command_run(
        bin, (const char *[]){"scontrol", "--oneliner", "show", "node", node, NULL},
        SLURM_LIMIT_MS);
    return node_state_parse(shown);
}

/* It has no nodes if Slurm gave no answer. */
static struct fleet fleet_of(const char *bin, const char *node)
{
    AUTO_FREE char *listing = slurm_command_run(
        bin, (const char *[]){"sinfo", "--all", "--noheader", "--Node", FLEET_FORMAT, NULL},
        SLURM_LIMIT_MS);
    return fleet_parse(listing, node);
}

static bool update(const char *bin, const char *node, const char *state, const char *reason)
{
    AUTO_FREE char *name = text_format("NodeName=%s", node);
    AUTO_FREE char *why = reason ? text_format("Reason=%s", reason) : NULL;
    AUTO_FREE char *done = slurm_command_run(
        bin, (const char *[]){"scontrol", "update", name, state, why, NULL}, SLURM_LIMIT_MS);
    return done != NULL;
}

static void tell_daemon(const char *outcome, const char *reason)
{
    struct drain_outcome news = {(char *)outcome, (char *)reason};
    json_object_put(hook_call(drain_outcome_write(&news), "it has not learnt of this"));
}

static bool is_free_to_drain(const struct drain_order *order, const char *node, const char *fault)
{
    AUTO_NODE_STATE struct node_state state = state_of(order->slurm_bin, node);
    /* Slurm 24.11 can keep the reason of a node that was resumed. */
    bool has_other_reason = state.reason && !text_starts(state.reason, DRAIN_PREFIX);
    if (state.is_drained || state.is_down)
        return false;
    if (!state.is_known)
        hook_say("scontrol failed to drain %s: %s", node, fault);
    else if (has_other_reason)
        hook_say("%s has another reason in Slurm, and is not drained for: %s", node, fault);
    return state.is_known && !has_other_reason;
}

static bool has_room(const struct drain_order *order, struct fleet fleet)
{
    /* A daemon of version 0.1 names no limit. */
    const char *limit = order->limit ? order->limit : DRAIN_LIMIT_PRESET;
    return fleet.nodes && fleet.drained_others < drain_limit_of(limit, fleet.nodes);
}

static void brake(struct fleet fleet, const char *node, const char *fault)
{
    if (!fleet.nodes) {
        hook_say("%s is not drained, as sinfo did not tell how many nodes are: %s", node, fault);
        return;
    }
    hook_alarm("NOT DRAINING %s: mpi-diag has drained %d of %d nodes, and drain_limit allows no "
               "more. The fault is probably the fabric's, so check the subnet manager and the "
               "switches: %s",
               node, fleet.drained_others, fleet.nodes, fault);
    tell_daemon(OUTCOME_BRAKED, NULL);
}

/* False also if Slurm does not say, and then the daemon will have the next check ask again. */
static bool is_own_drain(const struct drain_order *order, const char *node, const char *reason)
{
    AUTO_NODE_STATE struct node_state state = state_of(order->slurm_bin, node);
    bool is_own = node_is_drained_for(&state, reason);
    if (state.is_known && !is_own)
        tell_daemon(OUTCOME_GONE, NULL);
    return is_own && !state.is_down;
}

/* RESUME would also cancel a reboot that an administrator has asked for. */
static bool undrain(const struct drain_order *order, const char *node)
{
    return update(order->slurm_bin, node, "State=UNDRAIN", NULL);
}

/* Counting again settles a race: of the nodes that stay drained, the last to count has seen all. */
static void settle(const struct drain_order *order, const char *node, const char *reason,
                   const char *fault)
{
    struct fleet fleet = fleet_of(order->slurm_bin, node);
    if (has_room(order, fleet)) {
        hook_say("drained %s: %s", node, fault);
        tell_daemon(OUTCOME_DRAINED, reason);
    } else if (is_own_drain(order, node, reason) && undrain(order, node)) {
        brake(fleet, node, fault);
    } else {
        hook_say("%s may be drained beyond drain_limit until the next health check", node);
    }
}

/* Taking turns makes a race rare. */
static void drain(const struct drain_order *order, const char *node, int turns_ms)
{
    struct fleet fleet = fleet_of(order->slurm_bin, node);
    if (has_room(order, fleet) && fleet.place) {
        sleep_ms(fleet_turn_ms(fleet, turns_ms));
        if (!is_free_to_drain(order, node, order->fault))
            return;
        fleet = fleet_of(order->slurm_bin, node);
    }
    if (!has_room(order, fleet)) {
        brake(fleet, node, order->fault);
        return;
    }
    AUTO_FREE char *reason = drain_reason(order->id, order->fault, order->stays_out);
    tell_daemon(OUTCOME_DRAINING, reason);
    if (update(order->slurm_bin, node, "State=DRAIN", reason))
        settle(order, node, reason, order->fault);
    else
        hook_say("scontrol failed to drain %s: %s", node, order->fault);
}

static void dry_run(const struct drain_order *order, const char *node)
{
    AUTO_FREE char *reason = drain_reason(order->id, order->would_drain, order->stays_out);
    struct fleet fleet = fleet_of(order->slurm_bin, node);
    hook_say("dry run: would drain %s, unless %d others were drained first, with the reason: %s",
             node, drain_limit_of(order->limit, fleet.nodes), reason);
}

void drain_if_ordered(const struct drain_order *order, int turns_ms)
{
    const char *fault = order->fault ? order->fault : order->would_drain;
    AUTO_FREE char *node = node_own_name();
    if (!fault || !order->slurm_bin || !is_free_to_drain(order, node, fault))
        return;
    if (order->fault)
        drain(order, node, turns_ms);
    else
        dry_run(order, node);
}

void drain_review(const struct drain_order *order)
{
    AUTO_FREE char *node = node_own_name();
    if ((!order->may_resume && !order->is_unsettled) || !order->slurm_bin ||
        !is_own_drain(order, node, order->own_reason))
        return;
    if (!order->may_resume) {
        settle(order, node, order->own_reason, order->own_reason);
    } else if (undrain(order, node)) {
        hook_say("resumed %s, which has stayed healthy", node);
        tell_daemon(OUTCOME_RESUMED, NULL);
    } else {
        hook_say("scontrol failed to resume %s, which has stayed healthy", node);
    }
}
