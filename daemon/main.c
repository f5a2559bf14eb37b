/* mpi-diagd: options, signals and the event loop. */
#include "daemon/daemon.h"
#include "daemon/endpoint.h"
#include "daemon/log.h"
#include "daemon/topology.h"
#include "lib/messages/server.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"
#include "lib/util/process.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { REQUEST_LIMIT = 8192, CLIENT_MS = 2000, CLIENTS_PER_USER = 320, CLIENTS = 960 };

static const char USAGE[] = "usage: mpi-diagd [--config FILE] [--sysfs DIR]\n"
                            "The node daemon of mpi-diag. Runs as root, in the foreground.\n\n"
                            "  --config FILE  read FILE in place of " CONFIG_FILE "\n"
                            "  --sysfs DIR    read DIR in place of /sys for fabric devices\n"
                            "  --version, --help\n";

static void parse_options(struct daemon *daemon, int argc, char **argv)
{
    static const struct option options[] = {{"config", required_argument, NULL, 'c'},
                                            {"sysfs", required_argument, NULL, 's'},
                                            {"version", no_argument, NULL, 'V'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int option = 0;
    while ((option = getopt_long(argc, argv, "h", options, NULL)) == 'c' || option == 's')
        *(option == 'c' ? &daemon->config_path : &daemon->sysfs_option) = optarg;
    if (option == 'h' || option == 'V') {
        fputs(option == 'h' ? USAGE : "mpi-diagd " MPI_DIAG_VERSION "\n", stdout);
        exit(0);
    }
    if (option != -1 || optind < argc) {
        fputs(USAGE, stderr);
        exit(2);
    }
}

static bool load_config(struct daemon *daemon, const char *on_failure)
{
    struct config config;
    AUTO_FREE char *problem = config_load(&config, daemon->config_path);
    if (problem) {
        log_line(LOG_ERR, "%s%s", problem, on_failure);
        config_clear(&config);
        return false;
    }
    if (daemon->sysfs_option)
        text_replace(&config.sysfs, text_copy(daemon->sysfs_option));
    config_clear(&daemon->config);
    daemon->config = config;
    daemon->config_time = daemon_config_time(daemon);
    return true;
}

static void on_signal(evutil_socket_t number, short what, void *argument)
{
    struct daemon *daemon = argument;
    if (number != SIGHUP) {
        event_base_loopbreak(daemon->events);
    } else if (load_config(daemon, "; keeping the old settings")) {
        log_line(LOG_INFO, "reloaded the configuration");
        health_refresh(&daemon->health);
        recorder_reload(&daemon->recorder);
    }
}

static void on_heartbeat(evutil_socket_t unused, short what, void *nothing)
{
    sd_notify(0, "WATCHDOG=1");
}

/* It beats from the event loop, so that systemd notices when that stalls. */
static struct event *start_heartbeat(struct event_base *events)
{
    enum { BEATS_PER_LIMIT = 3 };
    uint64_t limit_us = 0;
    struct event *heartbeat = must(event_new(events, -1, EV_PERSIST, on_heartbeat, NULL));
    if (sd_watchdog_enabled(0, &limit_us) > 0) {
        struct timeval interval = timeval_of((int)(limit_us / 1000 / BEATS_PER_LIMIT));
        event_add(heartbeat, &interval);
    }
    return heartbeat;
}

static void serve(struct daemon *daemon, int listener)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP};
    struct event *signals[COUNT_OF(numbers)];
    daemon->events = must(event_base_new());
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        signals[i] = must(evsignal_new(daemon->events, numbers[i], on_signal, daemon));
        evsignal_add(signals[i], NULL);
    }
    contexts_open(&daemon->contexts, daemon->events, &daemon->config, &daemon->health);
    health_open(&daemon->health, daemon->events, &daemon->config);
    /* systemd names the unit's StateDirectory=. */
    const char *named = getenv("STATE_DIRECTORY");
    const char *state = text_empty(named) ? STATE_DIRECTORY : named;
    draining_open(&daemon->draining, state);
    recorder_open(&daemon->recorder, daemon->events, &daemon->config, state);
    struct server *server =
        server_create(daemon->events, listener,
                      (struct server_rules){REQUEST_LIMIT, CLIENT_MS, CLIENTS_PER_USER, CLIENTS,
                                            daemon_answer, daemon, "status"});
    log_line(LOG_INFO, "version %s is serving %s", MPI_DIAG_VERSION, SOCKET_FILE);

    struct event *heartbeat = start_heartbeat(daemon->events);
    sd_notify(0, "READY=1");
    event_base_dispatch(daemon->events);
    sd_notify(0, "STOPPING=1");
    event_free(heartbeat);

    unlink(SOCKET_FILE);
    server_destroy(server);
    recorder_close(&daemon->recorder);
    draining_close(&daemon->draining);
    health_close(&daemon->health);
    contexts_close(&daemon->contexts);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        event_free(signals[i]);
    event_base_free(daemon->events);
}

int main(int argc, char **argv)
{
    static struct daemon daemon;
    parse_options(&daemon, argc, argv);
    if (!load_config(&daemon, ""))
        return EX_CONFIG;
    umask(022);
    signal(SIGPIPE, SIG_IGN);
    descriptors_allow_all();
    AUTO_CLOSE int lock = endpoint_lock();
    if (lock < 0)
        return 1;
    daemon.topology = topology_publish();
    int listener = endpoint_listen();
    if (listener < 0)
        return 1;
    serve(&daemon, listener);
    return 0;
}
