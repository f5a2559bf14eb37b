/* fabric-helper: the only program that loads libfabric. mpi-diag runs it for `ping` and `health`.
 */
#include "cli/command.h"
#include "cli/ping/roll_call.h"
#include "lib/health/judge.h"
#include "lib/ping/exchange.h"
#include "lib/ping/measure.h"
#include "lib/report/ids.h"
#include "lib/slurm/nodes.h"
#include "lib/util/deadline.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define CARD_KEY "mpi-diag.card"
#define PAIRS_KEY "mpi-diag.pairs"

enum { PROGRESS_MS = 5000, START_MS = 10000, WAITS_IN_A_ROUND = 6, LONGEST_WAIT = 600 };

struct run {
    struct exchange exchange;
    struct endpoint *endpoint;
    struct survey survey;
    struct strings addresses; /* by node */
    struct findings findings;
    int own_node; /* -1 for a task that is not its node's first */
    int wait_ms;
};

static void on_overdue(int number)
{
    static const char line[] = "mpi-diag ping: libfabric or PMIx does not return; giving up\n";
    _exit(write(STDERR_FILENO, line, sizeof line - 1) ? VERDICT_UNKNOWN : 0);
}

/* The last deadline, for calls into libraries that take none. */
static void allow_ms(int milliseconds)
{
    signal(SIGALRM, on_overdue);
    alarm((unsigned)(milliseconds + START_MS) / 1000);
}

static void keep_moving(void *endpoint)
{
    if (endpoint)
        endpoint_progress(endpoint);
}

static bool meet(struct run *run, int limit_ms)
{
    allow_ms(limit_ms);
    return exchange_meet(limit_ms, keep_moving, run->endpoint);
}

static void introduce(struct run *run, const char *provider)
{
    AUTO_JSON json_object *card = json_object_new_object();
    AUTO_FREE char *problem = NULL;
    AUTO_FREE char *name = node_own_name();
    if (run->exchange.first_on_node) {
        run->endpoint = endpoint_open(provider, &problem);
        AUTO_FREE char *address = run->endpoint ? endpoint_address(run->endpoint) : NULL;
        put_text(card, "node", name);
        put_text(card, "problem", problem);
        put_text(card, "address", address);
        put_text(card, "provider", address ? endpoint_provider(run->endpoint) : NULL);
    }
    exchange_put(CARD_KEY, card);
}

static void read_cards(struct run *run)
{
    for (int rank = 0; rank < run->exchange.size; rank++) {
        AUTO_JSON json_object *card = exchange_get(rank, CARD_KEY);
        if (!field_text(card, "node"))
            continue;
        if (rank == run->exchange.rank)
            run->own_node = (int)run->survey.nodes.count;
        *APPEND(&run->survey.nodes) = (struct survey_node){text_printable(field_text(card, "node")),
                                                           text_copy(field_text(card, "provider")),
                                                           text_copy(field_text(card, "problem"))};
        strings_add(&run->addresses,
                    field_text(card, "address") ? field_text(card, "address") : "");
    }
}

static void play_round(struct run *run, int round, const char *provider, json_object *pairs)
{
    const struct survey_node *nodes = run->survey.nodes.items;
    int own = run->own_node;
    int partner =
        own < 0 ? -1
                : partner_in_round(own, (int)run->survey.nodes.count, round, run->survey.rounds);
    if (partner < 0 || !text_equal(nodes[own].provider, provider) ||
        !text_equal(nodes[partner].provider, provider))
        return;
    allow_ms(WAITS_IN_A_ROUND * run->wait_ms);
    bool known = endpoint_choose_peer(run->endpoint, run->addresses.items[partner]);
    if (own > partner) {
        if (known)
            measure_as_follower(run->endpoint, round, run->wait_ms);
        return;
    }
    struct survey_pair pair =
        known ? measure_as_leader(run->endpoint, round, run->wait_ms) : (struct survey_pair){0};
    json_object *item = push_object(pairs);
    put_number(item, "first", own);
    put_number(item, "second", partner);
    put_flag(item, "reached", pair.reached);
    put_real(item, "latency", pair.latency);
    put_real(item, "bandwidth", pair.bandwidth);
}

static bool play(struct run *run)
{
    AUTO_JSON json_object *results = json_object_new_object();
    json_object *pairs = put_array(results, "pairs");
    const char *provider = survey_provider(&run->survey);
    int64_t next_progress = deadline_in(PROGRESS_MS);
    for (int round = 0; round < run->survey.rounds; round++) {
        play_round(run, round, provider, pairs);
        if (round == run->survey.rounds - 1)
            exchange_put(PAIRS_KEY, results);
        if (!meet(run, WAITS_IN_A_ROUND * run->wait_ms + START_MS))
            return false;
        if (run->exchange.rank == 0 && deadline_passed(next_progress)) {
            fprintf(stderr, "mpi-diag ping: round %d of %d\n", round + 1, run->survey.rounds);
            next_progress = deadline_in(PROGRESS_MS);
        }
    }
    return true;
}

static void read_results(struct run *run)
{
    for (int rank = 0; rank < run->exchange.size && run->survey.rounds; rank++) {
        AUTO_JSON json_object *results = exchange_get(rank, PAIRS_KEY);
        EACH_JSON (item, field(results, "pairs"))
            *APPEND(&run->survey.pairs) = (struct survey_pair){
                (size_t)field_count(item, "first"), (size_t)field_count(item, "second"),
                field_flag(item, "reached"), field_real(item, "latency", 0),
                field_real(item, "bandwidth", 0)};
    }
}

static void conclude(struct run *run, bool complete)
{
    allow_ms(run->wait_ms);
    if (!complete) {
        roll_call(&run->findings, run->wait_ms);
        return;
    }
    read_results(run);
    survey_blame(&run->survey, &run->findings);
    if (run->survey.nodes.count < 2)
        finding_remedy(finding_add(&run->findings, ID_FABRIC_UNKNOWN, SEVERITY_INFO,
                                   "one node has nobody to ping"),
                       "Use: srun --mpi=pmix -N2 mpi-diag ping");
}

static int ping(char **argv)
{
    const char *json = NULL;
    const char *provider = NULL;
    const char *all_pairs = NULL;
    const char *timeout = NULL;
    const struct command_option options[] = {
        {"provider", "NAME", "use this libfabric provider, not the one a job would get", &provider},
        {"all-pairs", NULL, "test every pair, not a few partners for each node", &all_pairs},
        {"timeout", "SECONDS", "wait so long for one reply (default 3)", &timeout},
        {"json", NULL, "report as JSON", &json},
        {0}};
    command_parse(argv, (struct command_syntax){"",
                                                "Tests the fabric between a step's nodes: srun "
                                                "--mpi=pmix -N64 mpi-diag ping\nExits as `health` "
                                                "does.",
                                                0, 0, options, VERDICT_UNKNOWN});
    static struct run run = {.own_node = -1};
    run.wait_ms = command_number("timeout", timeout, 1, LONGEST_WAIT, 3) * 1000;
    allow_ms(START_MS);
    if (!exchange_open(&run.exchange))
        command_fail("PMIx is needed; use: srun --mpi=pmix -N2 mpi-diag ping");
    introduce(&run, provider);
    bool complete = meet(&run, START_MS + run.wait_ms);
    if (complete) {
        read_cards(&run);
        int nodes = (int)run.survey.nodes.count;
        run.survey.rounds = all_pairs ? rounds_for_all_pairs(nodes) : rounds_by_default(nodes);
        complete = play(&run);
    }
    if (run.exchange.rank == 0) {
        conclude(&run, complete);
        survey_print(&run.survey, &run.findings, json != NULL);
    } else if (!complete) {
        /* Slurm ends the step when a task leaves PMIx in disorder, so rank 0 gets time to report.
         */
        sleep_ms(run.wait_ms + START_MS / 2);
    }
    fflush(stdout);
    exchange_close();
    return verdict_of(&run.findings);
}

int main(int argc, char **argv)
{
    /* Providers' exit handlers can wait for a peer that is gone. */
    if (argc > 1 && text_equal(argv[1], "ping"))
        _exit(ping(argv + 1));
    AUTO_STRINGS struct strings providers = endpoint_providers();
    EACH_STRING (name, &providers)
        puts(*name);
    return 0;
}
