#include "lib/ping/survey.h"
#include "lib/slurm/nodes.h"
#include "tests/unit/unit.h"

TEST(all_pairs_meet_exactly_once)
{
    enum { MOST = 17 };
    for (int nodes = 2; nodes <= MOST; nodes++) {
        int met[MOST][MOST] = {0};
        int rounds = rounds_for_all_pairs(nodes);
        for (int round = 0; round < rounds; round++)
            for (int node = 0; node < nodes; node++) {
                int partner = partner_in_round(node, nodes, round, rounds);
                if (partner >= 0 && partner_in_round(partner, nodes, round, rounds) == node)
                    met[node][partner]++;
            }
        for (int pair = 0; pair < nodes * nodes; pair++)
            assert_int_equal(met[pair / nodes][pair % nodes], pair / nodes != pair % nodes);
    }
    assert_int_equal(rounds_by_default(64), 7);
    assert_int_equal(rounds_by_default(8192), 14);
}

static struct survey survey_of(int nodes, int cut, int slow)
{
    struct survey survey = {.rounds = rounds_by_default(nodes)};
    for (int node = 0; node < nodes; node++) {
        *APPEND(&survey.nodes) =
            (struct survey_node){text_format("n%d", node), text_copy("tcp"), NULL};
        for (int round = 0; round < survey.rounds; round++) {
            int partner = partner_in_round(node, nodes, round, survey.rounds);
            if (partner > node)
                *APPEND(&survey.pairs) = (struct survey_pair){
                    (size_t)node, (size_t)partner, node != cut && partner != cut, 2,
                    node == slow || partner == slow ? 100 : 1000 + node};
        }
    }
    return survey;
}

TEST(the_node_is_blamed_and_not_its_partners)
{
    static const struct {
        int nodes, cut, slow;
        const char *findings, *blamed;
    } cases[] = {{64, -1, -1, "", NULL},
                 {3, 1, -1, "error fabric-unreachable", "n1"},
                 {64, 17, -1, "error fabric-unreachable", "n17"},
                 {63, -1, 40, "warning fabric-slow", "n40"},
                 {2, 0, -1, "error fabric-unreachable", "n[0-1]"}};
    EACH_CASE (row, cases) {
        CLEANUP(survey_clear) struct survey survey = survey_of(row->nodes, row->cut, row->slow);
        AUTO_FINDINGS struct findings findings = {0};
        survey_blame(&survey, &findings);
        assert_findings(&findings, row->findings);
        if (row->blamed)
            assert_text(nodes_fold(&findings.items->nodes), row->blamed);
    }
}
