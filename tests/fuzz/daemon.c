/* What the daemon reads: requests, its state files, and the fabric's sysfs. */
#include "daemon/daemon.h"
#include "daemon/ledger_file.h"
#include "lib/health/judge.h"
#include "lib/health/port_history.h"
#include "lib/health/ports_report.h"
#include "lib/health/sample.h"
#include "tests/fuzz/fuzz.h"

static struct daemon *the_daemon(void)
{
    static struct daemon daemon;
    if (!daemon.events) {
        daemon.events = event_base_new();
        config_defaults(&daemon.config);
        text_replace(&daemon.config.sysfs, mock_path("sys"));
        text_replace(&daemon.config.slurm_bin, mock_path("absent"));
        contexts_open(&daemon.contexts, daemon.events, &daemon.config, &daemon.health);
        health_open(&daemon.health, daemon.events, &daemon.config);
        AUTO_FREE char *state = mock_path("absent");
        draining_open(&daemon.draining, state);
        daemon.config.history_syslog = false;
        text_replace(&daemon.config.history_dir, text_copy(""));
        recorder_open(&daemon.recorder, daemon.events, &daemon.config, state);
    }
    return &daemon;
}

/* A line without a type is a stored ledger. A request comes from root, or from its "caller". */
TARGET(requests)
{
    struct daemon *daemon = the_daemon();
    AUTO_JSON json_object *requests = input_objects(input);
    EACH_JSON (request, requests) {
        const char *type = field_text(request, "type");
        if (!type) {
            if (!daemon->contexts.ledger.jobs.count)
                ledger_from_json(&daemon->contexts.ledger, request);
            continue;
        }
        /* So that each is also tried by a user who has no job. */
        AUTO_JSON json_object *refusal =
            daemon_answer(request, &(struct ucred){.pid = 1, .uid = (uid_t)-1}, daemon);
        REQUIRE(field(refusal, "error") || list_has("status,grant,step-news", type));
        struct ucred caller = {.pid = 1, .uid = (uid_t)field_count(request, "caller")};
        AUTO_JSON json_object *reply = daemon_answer(request, &caller, daemon);
        REQUIRE(reply);
    }
    ledger_clear(&daemon->contexts.ledger);
}

static void judge(json_object *history, json_object *sample, int64_t now)
{
    CLEANUP(config_clear) struct config config;
    config_defaults(&config);
    AUTO_FINDINGS struct findings findings = {0};
    health_judge(&(struct judgement){&config, history, now, &findings}, sample);
    json_object_put(ports_report(sample));
}

/* Samples are separated by a bar, and each line is FILE=CONTENT below one port. */
TARGET(sysfs)
{
    static const char *const classes[] = {"infiniband", "cxi", "net"};
    AUTO_JSON json_object *history = port_history_new();
    AUTO_STRINGS struct strings samples = strings_split(input->text, "|");
    EACH_STRING (values, &samples) {
        AUTO_JSON json_object *sample = json_object_new_object();
        AUTO_STRINGS struct strings lines = strings_split(*values, "\n");
        *APPEND(&lines) = NULL;
        AUTO_TEXT_MAP struct text_map files = environment_from(lines.items);
        json_object *port = put(sample, "a:1", TEXT_MAP_TYPE.write(&TEXT_MAP_TYPE, &files));
        put_text(port, "class", classes[input->size % COUNT_OF(classes)]);
        put_text(port, "kind", "Omni-Path");
        judge(history, sample, values - samples.items);
    }
    AUTO_FREE char *sysfs = mock_path("sys");
    input_stands_for_files("ctxts");
    hfi_units_read(sysfs, NULL);
}

/* The first line is a stored history, and the others are the output of a sample. */
TARGET(history)
{
    AUTO_JSON json_object *objects = input_objects(input);
    AUTO_JSON json_object *sample = sample_parse(input->text);
    json_object *history = json_object_array_get_idx(objects, 0);
    if (history && port_history_is_valid(history))
        judge(history, sample, 2000);
}
