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
#include "lib/util/files.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define CARD_KEY "mpi-diag.card"
#define PAIRS_KEY "mpi-diag.pairs"

enum { PROGRESS_MS = 5000, START_MS = 10000, WAITS_IN_A_ROUND = 6, LONGEST_WAIT = 600 };

struct run {
    struct exchange exchange;
    struct endpoints endpoints;
    struct hosts hosts;
    const struct host *fullest;
    struct surveys surveys;
    struct findings findings;
    int own_host; /* -1 for a task that is not its node's first */
    int wait_ms;
    bool all_pairs;
    int64_t next_progress;
};

struct rail {
    struct survey *survey;
    struct strings addresses; /* by node */
    int own_node;             /* -1 for a task that takes no part */
    struct endpoint *endpoint;
};

static void on_overdue(int number)
{
    static const char line[] = "mpi-diag ping: libfabric or PMIx does not return; giving up\n";
    _exit(write(STDERR_FILENO, line, sizeof line - 1) ? HEALTH_UNKNOWN : 0);
}

/* The last deadline, for calls into libraries that take none. */
static void allow_ms(int milliseconds)
{
    signal(SIGALRM, on_overdue);
    alarm((unsigned)(milliseconds + START_MS) / 1000);
}

static void keep_moving(void *endpoints)
{
    EACH_IN (opened, (struct endpoints *)endpoints)
        if (opened->endpoint)
            endpoint_progress(opened->endpoint);
}

static bool meet(struct run *run, int limit_ms)
{
    allow_ms(limit_ms);
    return exchange_meet(limit_ms, keep_moving, &run->endpoints);
}

static char *fabric_hardware(void)
{
    CLEANUP(config_clear) struct config config;
    command_load_config(&config, NULL);
    AUTO_STRINGS struct strings verbs = files_matching(config.sysfs, "class/infiniband/*");
    AUTO_STRINGS struct strings slingshot = files_matching(config.sysfs, "class/cxi/cxi*");
    const struct strings *found = slingshot.count ? &slingshot : &verbs;
    return found->count ? text_copy(path_base(*found->items)) : NULL;
}

static void introduce(struct run *run, const char *provider, const char *adapters)
{
    struct host own = {0};
    if (run->exchange.first_on_node) {
        AUTO_FREE char *name = node_own_name();
        own = (struct host){.name = text_printable(name), .hardware = fabric_hardware()};
        run->endpoints = endpoints_open(&own, provider, adapters);
    }
    AUTO_JSON json_object *card = record_write(&HOST_TYPE, &own);
    exchange_put(CARD_KEY, card);
    record_clear(&HOST_TYPE, &own);
}

static void read_cards(struct run *run)
{
    for (int rank = 0; rank < run->exchange.size; rank++) {
        AUTO_JSON json_object *card = exchange_get(rank, CARD_KEY);
        if (!field_text(card, "name"))
            continue;
        if (rank == run->exchange.rank)
            run->own_host = (int)run->hosts.count;
        record_read(&HOST_TYPE, APPEND(&run->hosts), card);
    }
    run->fullest = hosts_lay_rails(&run->hosts);
}

static void lay_out(struct run *run, struct rail *rail, size_t number)
{
    rail->survey->adapter = host_adapter(run->fullest, number)->name;
    EACH_IN (host, &run->hosts) {
        const struct adapter *adapter = host_adapter(host, number);
        if (!adapter)
            continue;
        if (host - run->hosts.items == run->own_host) {
            rail->own_node = (int)rail->survey->nodes.count;
            rail->endpoint = run->endpoints.items[adapter - host->adapters.items].endpoint;
        }
        *APPEND(&rail->survey->nodes) = (struct survey_node){
            text_copy(host->name), text_copy(adapter->provider), text_copy(adapter->problem)};
        strings_add(&rail->addresses, adapter->address ? adapter->address : "");
    }
    int nodes = (int)rail->survey->nodes.count;
    rail->survey->rounds = run->all_pairs ? rounds_for_all_pairs(nodes) : rounds_by_default(nodes);
}

static void play_round(const struct rail *rail, int round, const char *provider, int wait_ms,
                       json_object *pairs)
{
    const struct survey *survey = rail->survey;
    const struct survey_node *nodes = survey->nodes.items;
    int own = rail->own_node;
    int partner =
        own < 0 ? -1 : partner_in_round(own, (int)survey->nodes.count, round, survey->rounds);
    if (partner < 0 || !text_equal(nodes[own].provider, provider) ||
        !text_equal(nodes[partner].provider, provider))
        return;
    allow_ms(WAITS_IN_A_ROUND * wait_ms);
    bool known = endpoint_choose_peer(rail->endpoint, rail->addresses.items[partner]);
    if (own > partner) {
        if (known)
            measure_as_follower(rail->endpoint, round, wait_ms);
        return;
    }
    struct survey_pair pair =
        known ? measure_as_leader(rail->endpoint, round, wait_ms) : (struct survey_pair){0};
    json_object *item = push_object(pairs);
    put_number(item, "first", own);
    put_number(item, "second", partner);
    put_flag(item, "reached", pair.reached);
    put_real(item, "latency", pair.latency);
    put_real(item, "bandwidth", pair.bandwidth);
}

static bool play(struct run *run, const struct rail *rail, const char *key)
{
    AUTO_JSON json_object *results = json_object_new_object();
    json_object *pairs = put_array(results, "pairs");
    const char *provider = survey_provider(rail->survey);
    int rounds = rail->survey->rounds;
    for (int round = 0; round < rounds; round++) {
        play_round(rail, round, provider, run->wait_ms, pairs);
        if (round == rounds - 1)
            exchange_put(key, results);
        if (!meet(run, WAITS_IN_A_ROUND * run->wait_ms + START_MS))
            return false;
        if (run->exchange.rank == 0 && deadline_passed(run->next_progress)) {
            fprintf(stderr, "mpi-diag ping: round %d of %d\n", round + 1, rounds);
            run->next_progress = deadline_in(PROGRESS_MS);
        }
    }
    return true;
}

static void read_results(const struct run *run, struct survey *survey, const char *key)
{
    for (int rank = 0; rank < run->exchange.size && survey->rounds; rank++) {
        AUTO_JSON json_object *results = exchange_get(rank, key);
        EACH_JSON (item, field(results, "pairs"))
            *APPEND(&survey->pairs) = (struct survey_pair){
                (size_t)field_count(item, "first"), (size_t)field_count(item, "second"),
                field_flag(item, "reached"), field_real(item, "latency", 0),
                field_real(item, "bandwidth", 0)};
    }
}

/* One after another, as adapters that share a bus would slow each other. */
static bool survey_rails(struct run *run)
{
    run->next_progress = deadline_in(PROGRESS_MS);
    for (size_t number = 0; run->fullest && number < run->fullest->adapters.count; number++) {
        struct rail rail = {.survey = APPEND(&run->surveys), .own_node = -1};
        AUTO_FREE char *key = text_format(PAIRS_KEY ".%zu", number);
        lay_out(run, &rail, number);
        bool complete = play(run, &rail, key);
        strings_clear(&rail.addresses);
        if (!complete)
            return false;
        if (run->exchange.rank == 0)
            read_results(run, rail.survey, key);
    }
    return true;
}

static void conclude(struct run *run, bool complete, bool chose_provider)
{
    allow_ms(run->wait_ms);
    if (!complete) {
        roll_call(&run->findings, run->wait_ms);
        return;
    }
    run->surveys.only_tcp = hosts_have_only_tcp(&run->hosts);
    hosts_judge(&run->hosts, run->fullest, chose_provider, &run->findings);
    surveys_blame(&run->surveys, &run->findings);
    if (run->hosts.count < 2)
        finding_remedy(finding_add(&run->findings, ID_FABRIC_UNKNOWN, SEVERITY_INFO,
                                   "one node has nobody to ping"),
                       "Use: srun --mpi=pmix -N2 mpi-diag ping");
}

static int ping(char **argv)
{
    const char *json = NULL;
    const char *provider = NULL;
    const char *adapters = NULL;
    const char *all_pairs = NULL;
    const char *timeout = NULL;
    const struct command_option options[] = {
        {"provider", "NAME", "use this libfabric provider, not the one a job would get", &provider},
        {"adapters", "LIST", "test these, not every fabric adapter", &adapters},
        {"all-pairs", NULL, "test every pair, not a few partners for each node", &all_pairs},
        {"timeout", "SECONDS", "wait so long for one reply (default 3)", &timeout},
        {"json", NULL, "report as JSON", &json},
        {0}};
    command_parse(argv, (struct command_syntax){"",
                                                "Tests the fabric between a step's nodes: srun "
                                                "--mpi=pmix -N64 mpi-diag ping\nExits as `health` "
                                                "does.",
                                                0, 0, options, HEALTH_UNKNOWN});
    static struct run run = {.own_host = -1};
    run.all_pairs = all_pairs != NULL;
    run.wait_ms = command_number("timeout", timeout, 1, LONGEST_WAIT, 3) * 1000;
    allow_ms(START_MS);
    if (!exchange_open(&run.exchange))
        command_fail("PMIx is needed; use: srun --mpi=pmix -N2 mpi-diag ping");
    introduce(&run, provider, adapters);
    bool complete = meet(&run, START_MS + run.wait_ms);
    if (complete) {
        read_cards(&run);
        complete = survey_rails(&run);
    }
    if (run.exchange.rank == 0) {
        conclude(&run, complete, provider || adapters);
        surveys_print(&run.surveys, &run.findings, json != NULL);
    } else if (!complete) {
        /* Slurm ends the step when a task leaves PMIx in disorder, so rank 0 gets time to report.
         */
        sleep_ms(run.wait_ms + START_MS / 2);
    }
    fflush(stdout);
    exchange_close();
    return health_verdict_of(&run.findings);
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
