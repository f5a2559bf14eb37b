/* What decides whether a node is drained or resumed. */
#include "daemon/draining.h"
#include "lib/health/drain_cause.h"
#include "lib/policy/drain_limit.h"
#include "prolog/fleet.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST(a_drain_limit_is_a_number_or_a_share)
{
    static const struct {
        const char *text;
        int nodes, limit;
    } cases[] = {{"2%", 2000, 40}, {"2%", 3, 1},    {"100%", 7, 7}, {"5", 3, 5}, {"0", 9, -1},
                 {"101%", 9, -1},  {"2.5%", 9, -1}, {"%", 9, -1},   {"", 9, -1}, {NULL, 9, -1}};
    EACH_CASE (row, cases)
        assert_int_equal(drain_limit_of(row->text, row->nodes), row->limit);
}

TEST(only_other_nodes_that_mpi_diag_drained_count_and_each_once)
{
    struct fleet fleet = fleet_parse("a|drained|mpi-diag: link down; x|y\n"
                                     "a|drained|mpi-diag: link down; x|y\n"
                                     "b|draining|mpi-diag: Omni-Path port\n"
                                     "c|drained|new fan\n"
                                     "d|idle|mpi-diag: kept after a resume\n"
                                     "own|drained|mpi-diag: link down\n"
                                     "sinfo: a warning\n",
                                     "own");
    assert_text(text_format("%d %d %d", fleet.nodes, fleet.drained_others, fleet.place), "5 2 4");
}

static int by_value(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

TEST(turns_lie_apart_until_the_limit_is_full_whichever_nodes_are_faulty)
{
    enum { NODES = 2000, LIMIT = 40 };
    static const struct {
        int first, count;
    } cases[] = {{0, NODES}, {1500, 500}, {700, 48}};
    EACH_CASE (row, cases) {
        int turns[NODES];
        for (int i = 0; i < row->count; i++)
            turns[i] = fleet_turn_ms((struct fleet){NODES, .place = row->first + i}, 15000);
        qsort(turns, (size_t)row->count, sizeof *turns, by_value);
        assert_in_range(turns[LIMIT + 2] - turns[LIMIT - 1], 100, 1000);
        assert_in_range(turns[row->count - 1], 0, 15000);
    }
}

TEST(a_reason_names_its_cause_in_20_characters)
{
    static const char *const causes[][2] = {{"link-down", "mpi-diag: link down;"},
                                            {"link-flapping", "mpi-diag: link flaps"},
                                            {"link-errors", "mpi-diag: bit errors"},
                                            {"link-degraded", "mpi-diag: link slow;"},
                                            {"pcie-degraded", "mpi-diag: PCIe slow;"}};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        AUTO_FREE char *final = drain_reason(causes[i][0], "port a", true);
        assert_text(text_format("%.20s", final), causes[i][1]);
    }
}

TEST(a_drain_is_ones_own_only_while_its_reason_is_unchanged)
{
    static const struct {
        const char *shown;
        bool is_own;
    } cases[] = {
        {"State=IDLE+DRAIN Reason=mpi-diag: a [root@2026-03-01T08:00:00]\n", true},
        {"State=IDLE+DRAIN Reason=mpi-diag: a [root@2026-03-01T08:00:00] Comment=rack 4\n", true},
        {"State=IDLE Reason=mpi-diag: a [root@2026-03-01T08:00:00]\n", false},
        {"State=IDLE+DRAIN Reason=mpi-diag: a, keep out [root@2026-03-01T08:00:00]\n", false},
        {"State=IDLE+DRAIN Reason=mpi-diag: a [ticket 7] [root@2026-03-01T08:00:00]\n", false},
        {"State=IDLE+DRAIN Reason=mpi-diag: a [me@desk] [root@2026-03-01T08:00:00]\n", false},
        {"State=IDLE+DRAIN Reason=fan; mpi-diag: a [root@2026-03-01T08:00:00]\n", false},
        {"State=IDLE+DRAIN\n", false},
    };
    EACH_CASE (row, cases) {
        CLEANUP(node_state_clear) struct node_state node = node_state_parse(row->shown);
        assert_int_equal(node_is_drained_for(&node, "mpi-diag: a"), row->is_own);
    }
}

TEST(a_stored_drain_of_format_1_is_read)
{
    scratch_file("drain.json",
                 "{\"format\":1,\"reason\":\"r\",\"rates\":{\"hfi1_0:1\":100},"
                 "\"unsettled\":true,\"stays_out\":true,\"resumes\":2,\"resumed\":9}");
    CLEANUP(draining_close) struct draining stored;
    draining_open(&stored, scratch_folder());
    assert_text(text_format("%s %g %d %d %d %d", stored.reason,
                            field_real(stored.rates, "hfi1_0:1", 0), stored.is_unsettled,
                            stored.stays_out, stored.resumes, (int)stored.resumed),
                "r 100 1 1 2 9");
}
