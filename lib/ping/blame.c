/* A bad node spoils every pair that it is in, so it is known by having no good pair. */
#include "lib/ping/survey.h"

#include "lib/report/ids.h"

#include <stdlib.h>

static const double SLOW_SHARE = 0.4, LATE_FACTOR = 5, LATE_MARGIN_US = 100;

struct standing {
    int tried, reached;
    bool has_working_partner, loses_large, blamed;
    double latency, bandwidth; /* of its best pairs */
};

/* Where the MTUs differ, small messages pass and large ones are lost. */
static bool carries_all(const struct survey_pair *pair)
{
    return pair->reached && pair->bandwidth > 0;
}

static void count_pair(struct standing *node, const struct survey_pair *pair)
{
    node->tried++;
    node->loses_large |= pair->reached && !carries_all(pair);
    if (!carries_all(pair))
        return;
    if (!node->reached++ || pair->latency < node->latency)
        node->latency = pair->latency;
    if (pair->bandwidth > node->bandwidth)
        node->bandwidth = pair->bandwidth;
}

static struct standing *standings(const struct survey *survey)
{
    struct standing *nodes = allocate((survey->nodes.count + 1) * sizeof *nodes);
    EACH_IN (pair, &survey->pairs) {
        count_pair(&nodes[pair->first], pair);
        count_pair(&nodes[pair->second], pair);
    }
    EACH_IN (pair, &survey->pairs) {
        nodes[pair->first].has_working_partner |= nodes[pair->second].reached > 0;
        nodes[pair->second].has_working_partner |= nodes[pair->first].reached > 0;
    }
    return nodes;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

struct survey_pair survey_typical(const struct survey *survey)
{
    AUTO_FREE struct standing *nodes = standings(survey);
    AUTO_FREE double *latencies = allocate((survey->nodes.count + 1) * sizeof *latencies);
    AUTO_FREE double *bandwidths = allocate((survey->nodes.count + 1) * sizeof *bandwidths);
    size_t count = 0;
    for (size_t i = 0; i < survey->nodes.count; i++)
        if (nodes[i].reached) {
            latencies[count] = nodes[i].latency;
            bandwidths[count++] = nodes[i].bandwidth;
        }
    qsort(latencies, count, sizeof *latencies, by_value);
    qsort(bandwidths, count, sizeof *bandwidths, by_value);
    return (struct survey_pair){.reached = count > 0,
                                .latency = latencies[count ? (count - 1) / 2 : 0],
                                .bandwidth = bandwidths[count / 2]};
}

const char *survey_provider(const struct survey *survey)
{
    AUTO_JSON json_object *votes = json_object_new_object();
    const char *winner = NULL;
    EACH_IN (node, &survey->nodes) {
        if (!node->provider)
            continue;
        put_number(votes, node->provider, field_count(votes, node->provider) + 1);
        if (!winner || field_count(votes, node->provider) > field_count(votes, winner))
            winner = node->provider;
    }
    return winner;
}

static struct finding *judge_node(const struct survey_node *node, const struct standing *standing,
                                  const char *provider, struct survey_pair typical,
                                  struct findings *findings)
{
    struct finding *finding = NULL;
    if (node->problem || !text_equal(node->provider, provider)) {
        finding = node->problem
                      ? finding_add(findings, ID_OFI_PROVIDER, SEVERITY_ERROR, "%s", node->problem)
                      : finding_add(findings, ID_OFI_PROVIDER, SEVERITY_ERROR,
                                    "libfabric offers %s here, and %s on the other nodes",
                                    node->provider, provider);
    } else if (standing->tried && !standing->reached && standing->has_working_partner) {
        finding =
            finding_add(findings, ID_FABRIC_UNREACHABLE, SEVERITY_ERROR, "%s",
                        standing->loses_large
                            ? "loses large messages with every partner, as if its MTU differed"
                            : "reached none of its partners, which do reach other nodes");
        finding_evidence(finding, "%s: %d partners tried", node->name, standing->tried);
    } else if (standing->reached &&
               (standing->bandwidth < SLOW_SHARE * typical.bandwidth ||
                standing->latency > LATE_FACTOR * typical.latency + LATE_MARGIN_US)) {
        finding = finding_add(findings, ID_FABRIC_SLOW, SEVERITY_WARNING,
                              "slow with every partner, where %.1f us and %.0f MB/s are typical",
                              typical.latency, typical.bandwidth);
        finding_evidence(finding, "%s: at best %.1f us and %.1f MB/s", node->name,
                         standing->latency, standing->bandwidth);
    }
    if (finding) {
        finding_remedy(finding, "Avoid it with --exclude; run `mpi-diag health` there, and check "
                                "its cable and firewall");
        strings_add(&finding->nodes, node->name);
    }
    return finding;
}

static const char *fault_between(const struct survey_pair *pair, struct survey_pair typical)
{
    if (pair->reached)
        return "pairs of these nodes pass small messages and lose large ones, as if MTUs differed";
    return typical.reached
               ? "some pairs of these nodes cannot reach each other, though no one node is to blame"
               : "no node reaches another";
}

void survey_blame(const struct survey *survey, struct findings *findings)
{
    AUTO_FREE struct standing *nodes = standings(survey);
    struct survey_pair typical = survey_typical(survey);
    const char *provider = survey_provider(survey);
    for (size_t i = 0; i < survey->nodes.count; i++)
        nodes[i].blamed =
            judge_node(&survey->nodes.items[i], &nodes[i], provider, typical, findings) &&
            !nodes[i].reached;
    EACH_IN (pair, &survey->pairs) {
        if (carries_all(pair) || nodes[pair->first].blamed || nodes[pair->second].blamed)
            continue;
        const char *first = survey->nodes.items[pair->first].name;
        const char *second = survey->nodes.items[pair->second].name;
        struct finding *finding = finding_add(findings, ID_FABRIC_UNREACHABLE, SEVERITY_ERROR, "%s",
                                              fault_between(pair, typical));
        finding_evidence(finding, "%s and %s", first, second);
        finding_remedy(finding, "Check the switches, routes and firewalls between them");
        strings_add(&finding->nodes, first);
        strings_add(&finding->nodes, second);
    }
    findings_fold(findings);
}

void surveys_blame(const struct surveys *surveys, struct findings *findings)
{
    EACH_IN (survey, surveys) {
        AUTO_FINDINGS struct findings own = {0};
        survey_blame(survey, &own);
        EACH_FINDING (finding, &own)
            if (surveys->count > 1)
                text_replace(&finding->summary,
                             text_format("on %s, %s", survey->adapter, finding->summary));
        findings_take(findings, &own);
    }
    findings_fold(findings);
}

void survey_clear(struct survey *survey)
{
    EACH_IN (node, &survey->nodes) {
        free(node->name);
        free(node->provider);
        free(node->problem);
    }
    free(survey->nodes.items);
    free(survey->pairs.items);
}
