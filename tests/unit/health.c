#include "lib/health/judge.h"
#include "lib/health/port_history.h"
#include "tests/unit/unit.h"

#define IB "'class':'infiniband','kind':'InfiniBand','complete':'yes',"
#define UP IB "'state':'4: ACTIVE','phys_state':'5: LinkUp','lid':'0x1','sm_lid':'0x1'"
#define DOWN IB "'state':'1: DOWN','phys_state':'2: Polling'"
#define ERRORS(count) "'a:1':{" UP ",'counters/symbol_error':'" count "'}"

static void judge(json_object *history, int64_t now, const char *ports, struct findings *findings)
{
    CLEANUP(config_clear) struct config config;
    config_defaults(&config);
    AUTO_JSON json_object *sample = json_of("{%s}", ports);
    findings_clear(findings);
    health_judge(&(struct judgement){&config, history, now, findings}, sample);
}

TEST(ports_are_judged_against_what_they_were)
{
    static const char *const cases[][3] = {
        {"", "", ""},
        {"", "'a:1':{" DOWN "}", "error link-down"},
        {"", "'a:1':{" UP "},'b:1':{" DOWN "}", ""},
        {"'a:1':{" UP "},'b:1':{" UP "}", "'a:1':{" UP "},'b:1':{" DOWN "}", "error link-down"},
        {"'a:1':{" UP "}", "", "error link-down"},
        {"", "'a:1':{'class':'infiniband','kind':'RoCE','state':'1: DOWN'}", ""},
        {"", "'a:1':{" IB "'rate':'N/A'}", "info fabric-unknown"},
        {"", "'a:1':{" UP ",'rate':'25 Gb/sec (1X EDR)'}", "warning link-degraded"},
        {"", "'a:1':{" UP ",'rate':'100 Gb/sec (2X HDR)'}", ""},
        {"'a:1':{" UP ",'rate':'200 Gb/sec (4X HDR)'}",
         "'a:1':{" UP ",'rate':'100 Gb/sec (4X EDR)'}", "warning link-degraded"},
        {"", "'a:1':{" UP ",'pcie_width':'8','pcie_max_width':'16'}", "warning pcie-degraded"},
        {ERRORS("5000"), ERRORS("5000"), ""},
        {ERRORS("5000"), ERRORS("5100"), "warning link-errors"},
        {ERRORS("5000"), ERRORS("0"), ""},
        {ERRORS("5000"), ERRORS("65535"), ""},
        {ERRORS("5000"), ERRORS("N/A (no PMA)"), ""},
    };
    EACH_CASE (row, cases) {
        AUTO_JSON json_object *history = port_history_new();
        AUTO_FINDINGS struct findings findings = {0};
        judge(history, 1000, (*row)[0], &findings);
        judge(history, 1010, (*row)[1], &findings);
        assert_findings(&findings, (*row)[2]);
    }
}

TEST(a_history_of_format_1_is_believed_and_its_rises_expire)
{
    AUTO_JSON json_object *history =
        json_of("{'format':1,'events':[],'ports':{'a:1':{'up':true,'was_up':true,'best_rate':100,"
                "'counters':{'counters/symbol_error':{'value':50,'risen':50,'since':1000}}}}}");
    AUTO_FINDINGS struct findings findings = {0};
    assert_true(port_history_is_valid(history));
    judge(history, 1500, ERRORS("50"), &findings);
    assert_findings(&findings, "warning link-errors");
    judge(history, 1700, ERRORS("50"), &findings);
    assert_findings(&findings, "");
}

TEST(the_history_of_events_is_bounded)
{
    AUTO_JSON json_object *history = port_history_new();
    AUTO_FINDINGS struct findings findings = {0};
    for (int i = 0; i < 2 * EVENTS_LIMIT; i++)
        judge(history, i, i % 2 ? "'a:1':{" DOWN "}" : "'a:1':{" UP "}", &findings);
    assert_int_equal(array_length(field(history, "events")), EVENTS_LIMIT);
}
