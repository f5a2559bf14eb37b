/* Whether ranks have moved, from their stacks, their snapshots and their nodes' reports. */
#include "lib/hangs/last_look.h"
#include "lib/hangs/report_pace.h"
#include "lib/hangs/step_progress.h"
#include "lib/stacks/own_work.h"
#include "lib/stacks/snapshot.h"
#include "tests/unit/unit.h"

#define WAITS(rank) "'groups':[{'ranks':'" #rank "','place':{'world':'0','call':'MPI_Recv'}}]"
#define EXITED(rank) "'groups':[{'ranks':'" #rank "','place':{'world':'0','exited':true}}]"
#define N1 "'node':'n1','still':60," WAITS(0)
#define N2 "'node':'n2','still':60," WAITS(1)
#define N2_MOVES "'node':'n2','still':59," WAITS(1)
#define N2_DONE "'node':'n2','done':true," EXITED(1)

enum { HANG_SECONDS = 60, NOW_MS = 1000000 };

static void note(struct step_progress *progress, const char *fields, int seconds_ago)
{
    AUTO_JSON json_object *json = json_of("{%s}", fields);
    READ_MESSAGE(watch_report, report, json);
    progress_note(progress, &report, HANG_SECONDS, NOW_MS - seconds_ago * 1000);
}

TEST(a_step_is_hung_only_if_every_node_is_still_and_was_heard_lately)
{
    static const struct {
        const char *expected;
        struct {
            const char *fields;
            int seconds_ago;
        } reports[3];
    } cases[] = {
        {"error hang", {{N1, 0}, {N2, 20}}},
        {"error hang", {{N1, 0}, {N2_MOVES, 9}, {N2, 0}}},
        {"error hang", {{N1, 0}, {N2_DONE, 60}}},
        {"error hang", {{N1, 0}, {N2_DONE, 60}, {N2_MOVES, 0}}},
        {"warning possible-hang", {{N1, 0}, {N2 ",'doubt':'there is traffic'", 0}}},
        {"", {{N1, 0}, {N2, 21}}},
        {"", {{N1, 0}, {N2_MOVES, 0}}},
        {"", {{N1, 0}, {N2, 9}, {N2_MOVES, 0}}},
        {"", {{N1, 0}, {N2_DONE, 59}}},
        {"", {{N1, 9}, {N1, 0}}},
    };
    EACH_CASE (row, cases) {
        CLEANUP(progress_clear) struct step_progress progress = {0};
        AUTO_FINDINGS struct findings findings = {0};
        EACH_CASE (report, row->reports)
            if (report->fields)
                note(&progress, report->fields, report->seconds_ago);
        progress_judge(&progress, 2, HANG_SECONDS, NOW_MS, &findings);
        assert_findings(&findings, row->expected);
        /* What was found once is no news. */
        if (findings.count)
            progress_judge(&progress, 2, HANG_SECONDS, NOW_MS + 200, &findings);
        assert_findings(&findings, row->expected);
    }
}

TEST(a_node_whose_report_is_late_may_have_moved_while_the_others_stood)
{
    enum { SHORT_PERIOD = 2 };
    for (int seconds_ago = 0; seconds_ago <= 4; seconds_ago += 4) {
        CLEANUP(progress_clear) struct step_progress progress = {0};
        AUTO_FINDINGS struct findings findings = {0};
        const char *fields[] = {"'node':'n1','still':3," WAITS(0),
                                "'node':'n2','still':3," WAITS(1)};
        for (int i = 0; i < 2; i++) {
            AUTO_JSON json_object *json = json_of("{%s}", fields[i]);
            READ_MESSAGE(watch_report, report, json);
            progress_note(&progress, &report, SHORT_PERIOD, NOW_MS - i * seconds_ago * 1000);
        }
        progress_judge(&progress, 2, SHORT_PERIOD, NOW_MS, &findings);
        assert_findings(&findings, seconds_ago ? "" : "error hang");
    }
}

TEST(a_wide_step_spares_srun_only_the_looks_that_change_nothing)
{
    static const struct {
        int second, still;
        bool is_moving, is_due;
    } looks[] = {{1, 0, false, true},   {31, 30, false, false}, {61, 60, false, true},
                 {91, 90, false, true}, {121, 0, false, true},  {151, 0, false, false},
                 {421, 0, false, true}, {451, 0, true, true},   {481, 0, false, true}};
    struct report_pace wide = {0};
    struct report_pace narrow = {0};
    EACH_CASE (look, looks) {
        struct watch_report report = {.still = look->still, .is_moving = look->is_moving};
        int64_t now = look->second * 1000LL;
        assert_int_equal(report_is_due(&wide, &report, 101, HANG_SECONDS, now), look->is_due);
        assert_true(report_is_due(&narrow, &report, 100, HANG_SECONDS, now));
    }
}

TEST(a_time_limit_shows_the_ranks_where_they_were_last_alive)
{
    CLEANUP(progress_clear) struct step_progress progress = {0};
    AUTO_FINDINGS struct findings findings = {0};
    AUTO_GROUPS struct stack_groups last_seen = progress_last_seen(&progress);
    assert_int_equal(last_seen.count, 0);
    note(&progress, N2, 9);
    note(&progress, N2_DONE, 0);
    AUTO_GROUPS struct stack_groups seen_later = progress_last_seen(&progress);
    time_limit_report("step", &seen_later, &findings);
    assert_findings(&findings, "error time-limit");
    AUTO_FREE char *table = strings_join(&findings.items->evidence, "\n");
    assert_contains(table, "MPI_Recv");
}

TEST(the_programs_own_code_is_told_from_its_run_time_libraries)
{
    static const struct frame poll = {"libc.so.6", .function = "poll"};
    static const struct frame ucx = {.module = "libucp.so.0"};
    static const struct frame open_mp = {.module = "libgomp.so.1"};
    static const struct frame crypto = {.module = "libcrypto.so.3"};
    static const struct frame recv = {"libmpi.so.40", "PMPI_Recv", .in_mpi = true};
    static const struct frame own = {"app", .function = "solve"};
    static const struct frame static_recv = {"app", .function = "PMPI_Recv"};
    static const struct frame static_reduce = {"app", .function = "PMPI_Allreduce"};
    static const struct {
        const struct frame *frames[4];
        const char *works_in;
        bool is_helper;
    } cases[] = {
        {{&own, &recv, &own}, "app", false},
        {{&poll, &crypto, &recv, &own}, "libcrypto.so.3", false},
        {{&own, &static_reduce, &own}, "app", false},
        {{&own, &static_recv, &own}, NULL, false},
        {{&poll, &ucx, &recv, &own}, NULL, false},
        {{&poll, &own}, NULL, false},
        {{&own, &open_mp, &poll}, NULL, false},
        {{&poll, &open_mp, &poll}, NULL, true},
        {{&poll, &open_mp, &own, &open_mp}, NULL, true},
        {{&poll, &recv, &own, &open_mp}, NULL, false},
        {{&poll, &recv}, NULL, true},
        {{&poll}, NULL, false},
        {{NULL}, NULL, false},
    };
    EACH_CASE (row, cases) {
        struct stack stack = {(const struct frame **)row->frames, 0};
        EACH_CASE (frame, row->frames)
            stack.count += *frame != NULL;
        assert_text(text_copy(own_work_inside_mpi(&stack)), row->works_in);
        assert_int_equal(is_helper_thread(&stack), row->is_helper);
    }
}

TEST(copying_is_told_from_spinning_even_in_a_stripped_c_library)
{
    static const struct frame unnamed = {.module = "libc.so.6"};
    static const struct frame move = {"libc.so.6", .function = "__memmove_avx_unaligned_erms"};
    static const struct frame poll = {"libc.so.6", .function = "poll"};
    static const struct frame pack = {"libopen-pal.so.40", .function = "opal_generic_simple_pack"};
    static const struct frame packet = {"libpsm2.so.2", .function = "ips_process_packet"};
    static const struct frame mpi = {"libmpi.so.40", .in_mpi = true};
    static const struct {
        const struct frame *frames[2];
        bool copies;
    } cases[] = {
        {{&move, &mpi}, true},  {{&unnamed, &mpi}, true},   {{&pack, &mpi}, true},
        {{&poll, &mpi}, false}, {{&unnamed, &poll}, false}, {{&packet, &mpi}, false},
        {{&mpi, &mpi}, false},
    };
    EACH_CASE (row, cases)
        assert_int_equal(seems_to_copy(&(struct stack){(const struct frame **)row->frames, 2}),
                         row->copies);
}

static struct snapshot snapshot_of(const char *fields)
{
    struct snapshot snapshot = {0};
    AUTO_JSON json_object *json = json_of("{%s}", fields);
    record_read(&SNAPSHOT_TYPE, &snapshot, json);
    return snapshot;
}

TEST(two_snapshots_show_movement_or_leave_a_doubt)
{
    static const struct {
        const char *before, *after;
        bool has_moved;
        const char *doubt;
    } cases[] = {
        {"'signature':1,'traffic':1", "'signature':1,'traffic':1", false, NULL},
        {"'signature':1", "'signature':2", true, NULL},
        {"'traffic':1", "'traffic':2", true, NULL},
        {"'stopped':true", "", true, NULL},
        {"", "'stopped':true", true, NULL},
        {"", "'blind':'a device','own_work':'a thread'", false, "a device"},
        {"'own_work':'a thread'", "", false, "a thread"},
        {"", "'sealed':1", false, "cannot be looked into"},
        {"'adapters':'1'", "'adapters':'2'", false, "RDMA traffic"},
        {"", "'adapters':'1'", false, "RDMA traffic"},
        {"'adapters':'1'", "'adapters':'1'", false, NULL},
        {"'helpers':100", "'helpers':100.6", false, "other threads"},
        {"'helpers':100", "'helpers':100.4", false, NULL},
    };
    EACH_CASE (row, cases) {
        CLEANUP(snapshot_clear) struct snapshot before = snapshot_of(row->before);
        CLEANUP(snapshot_clear) struct snapshot after = snapshot_of(row->after);
        assert_int_equal(snapshot_has_moved(&before, &after), row->has_moved);
        if (row->doubt)
            assert_contains(snapshot_doubt(&before, &after, 10), row->doubt);
        else
            assert_null(snapshot_doubt(&before, &after, 10));
    }
}
