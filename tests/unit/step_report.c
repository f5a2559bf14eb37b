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
        step_report_add(&report, message);
        assert_int_equal(step_report_complete(&report), node == NODES);
    }
    step_report_compare(&report);
    AUTO_FREE char *text = step_report_show(&report, 80);
    AUTO_STRINGS struct strings lines = strings_split(text, "\n");
    assert_in_range(lines.count, 1, SCREEN_LINES);
    assert_contains(text, "[binary-differs] n7000: ");
}
