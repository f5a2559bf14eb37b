#include "lib/ping/adapters.h"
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

static char *chosen_among(const struct offer *offers, size_t count, const char *names)
{
    char *chosen = text_copy("");
    for (size_t i = 0; i < count; i++)
        if (offer_is_chosen(offers, i, names))
            text_append(&chosen, "%s/%s ", offers[i].provider, offer_name(&offers[i]));
    return chosen;
}

TEST(each_fabric_adapter_is_tested_once_by_its_best_provider)
{
    static const struct offer offers[] = {
        {"psm2", ";hfi1_1"},
        {"psm2", "hfi1_0"},
        {"verbs;ofi_rxm", "irdma0", "irdma0"},
        {"verbs;ofi_rxm", "hfi1_0", "hfi1_0"},
        {"verbs;ofi_rxm", "mlx5_0", "mlx5_0"},
        {"verbs;ofi_rxm", "mlx5_0-xrc", "mlx5_0"},
        {"psm3", "autoselect_one", "autoselect_one"},
        {"psm3", "eth0", "eth0", .is_tcp = true},
        {"ucx", "ucx"},
        {"tcp", "ib0", "ib0", .is_tcp = true},
    };
    assert_text(chosen_among(offers, COUNT_OF(offers), NULL),
                "psm2/hfi1_0 verbs;ofi_rxm/irdma0 verbs;ofi_rxm/mlx5_0 ");
    assert_text(chosen_among(offers, COUNT_OF(offers), "ib0,mlx5_0"),
                "verbs;ofi_rxm/mlx5_0 tcp/ib0 ");
    assert_text(chosen_among(offers + 7, 3, NULL), "ucx/ucx ");
}

TEST(adapters_are_joined_by_name_and_else_in_order)
{
    struct adapter full[] = {{.name = "mlx5_0"}, {.name = "mlx5_1"}};
    struct adapter renamed[] = {{.name = "ibp1s0"}, {.name = "ibp2s0"}};
    struct adapter second_only[] = {{.name = "mlx5_1"}};
    struct host items[] = {
        {"n1", NULL, {second_only, 1}}, {"n2", NULL, {full, 2}}, {"n3", NULL, {renamed, 2}}};
    struct hosts hosts = {items, COUNT_OF(items)};
    AUTO_FINDINGS struct findings findings = {0};
    hosts_judge(&hosts, hosts_lay_rails(&hosts), false, &findings);
    assert_int_equal(second_only->rail, 1);
    assert_int_equal(renamed[0].rail, 0);
    assert_int_equal(renamed[1].rail, 1);
    assert_findings(&findings, "warning ofi-provider-unusable");
    assert_text(nodes_fold(&findings.items->nodes), "n1");
}
