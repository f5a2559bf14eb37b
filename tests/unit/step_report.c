#include "lib/delivery/step_report.h"
#include "tests/unit/unit.h"

TEST(the_reports_of_10000_nodes_fit_one_screen_and_name_the_odd_node)
{
    enum { NODES = 10000, ODD_NODE = 7000, SCREEN_LINES = 24 };
    CLEANUP(step_report_clear) struct step_report report = {.policy = &(struct policy){0}};
    for (int node = 1; node <= NODES; node++) {
        AUTO_JSON json_object *message =
            json_of("{'type':'report','node':'n%d','node_count':%d,'traits':{'builds':{'a.out':'%s'"
                    "}},'findings':"
                    "[{'id':'shm-full','severity':'warning','summary':'only %d MB are free'}]}",
                    node, NODES, node == ODD_NODE ? "old" : "new", node % 500);
        READ_MESSAGE(node_report, from_node, message);
        step_report_add(&report, &from_node);
        assert_int_equal(step_report_complete(&report), node == NODES);
    }
    step_report_compare(&report);
    AUTO_FREE char *text = step_report_show(&report, 80);
    AUTO_STRINGS struct strings lines = strings_split(text, "\n");
    assert_in_range(lines.count, 1, SCREEN_LINES);
    assert_contains(text, "[binary-differs] n7000: ");
}

static void add(struct step_report *report, const char *fields)
{
    AUTO_JSON json_object *message = json_of("{'node_count':2,%s}", fields);
    READ_MESSAGE(node_report, from_node, message);
    step_report_add(report, &from_node);
}

#define SETS(name) "'changes':[{'id':'x','kind':'environment','name':'" name "','value':'1'}]"

TEST(a_node_whose_files_were_too_slow_is_told_apart_by_the_variables_that_it_lacks)
{
    CLEANUP(step_report_clear) struct step_report report = {.policy = &(struct policy){0}};
    add(&report, "'node':'n1'," SETS("NEEDS_FILES"));
    add(&report, "'node':'n1'," SETS("EVERYWHERE"));
    add(&report, "'node':'n2','timed_out':true," SETS("EVERYWHERE"));
    step_report_compare(&report);
    assert_findings(&report.unshown, "warning not-inspected");
    AUTO_FREE char *text = step_report_show(&report, 0);
    assert_contains(text, "n2: NEEDS_FILES=1 was set on n1, but not here");
}

TEST(a_later_report_adds_its_findings_and_changes_and_can_refuse_the_step)
{
    CLEANUP(step_report_clear) struct step_report report = {.policy = &(struct policy){0}};
    add(&report, "'node':'n1'");
    add(&report, "'node':'n2'");
    add(&report,
        "'node':'n2','refused':true," SETS("LATER") ",'findings':[{'id':'pmi-mismatch',"
                                                    "'severity':'error','summary':'later'}]");
    assert_findings(&report.unshown, "error pmi-mismatch");
    assert_int_equal(report.changes.count, 1);
    assert_true(report.refused);
    /* Its tasks are running, so srun must end them. */
    assert_int_equal(report.refusing_nodes, 0);
}
