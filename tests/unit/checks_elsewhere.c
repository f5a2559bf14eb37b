/* The launch checks that srun and the daemon make. */
#include "daemon/health.h"
#include "lib/delivery/node_traits.h"
#include "lib/health/judge.h"
#include "lib/health/port_history.h"
#include "lib/slurm/nodes.h"
#include "spank/srun/cpu_binding.h"
#include "tests/unit/launch_case.h"

static void set_variable(const char *name, const char *value)
{
    assert_int_equal(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

LAUNCH_CHECK_TEST(ID_CPU_BIND_CONFLICT, an_inherited_mask_must_lie_within_the_jobs_cpus)
{
    static const struct {
        const char *binding, *node;
        unsigned long cpus;
        const char *says;
    } cases[] = {
        {"quiet,mask_cpu:0x4", "n1", 0x3, "CPU 2,"},
        {"mask_cpu:0x1,0x0A0*2", "n1", 0x21, "CPU 7,"},
        {"mask_cpu:0x10000000000000001", "n1", 0x1, "CPU 64,"},
        {"quiet,mask_cpu:0x1,0x2", "n1", 0x3, NULL},
        {"mask_cpu:0x3*4", "n1", 0x3, NULL},
        {"mask_cpu:0x4", NULL, 0x3, NULL},
        {"cores", "n1", 0x3, NULL},
        {"mask_cpu:", "n1", 0x3, NULL},
        {NULL, NULL, 0x3, NULL},
    };
    EACH_CASE (row, cases) {
        AUTO_FINDINGS struct findings findings = {0};
        set_variable("SLURM_CPU_BIND", row->binding);
        set_variable("SLURMD_NODENAME", row->node);
        fake_machine_use(&(struct fake_machine){.cpus = row->cpus});
        cpu_binding_check(&findings);
        fake_machine_use(NULL);
        assert_findings(&findings, row->says ? "warning cpu-bind-conflict" : "");
        EACH_FINDING (finding, &findings)
            assert_contains(finding->summary, row->says);
    }
}

#define BUILD(app, mpi) "'traits':{'builds':{'app':'" app "','mpi':'" mpi "'}}"
#define ADDRESS(address) "'traits':{'addresses':['" address "']}"

/* hostid.c has the table of the fix on one node. */
LAUNCH_CHECK_TEST(ID_DUPLICATE_HOSTID, nodes_must_differ_in_ids_and_addresses_and_agree_in_builds)
{
    static const struct {
        const char *reports[3], *expected;
    } cases[] = {
        {{"'hostid':'a'", "'hostid':'b'", "'hostid':'a'"}, "duplicate-hostid n[1,3];"},
        {{"'hostid':'a'", "'hostid':'b'", "'hostid':'c'"}, NULL},
        {{"'hostid':'a'", "'hostid':null", "'hostid':null"}, NULL},
        {{ADDRESS("1 br0"), ADDRESS("1 br0"), ADDRESS("2 br0")}, "tcp-unreachable n[1-2];"},
        {{ADDRESS("1 eth0"), ADDRESS("2 eth0"), ADDRESS("3 eth0")}, NULL},
        {{ADDRESS("malformed"), ADDRESS("malformed"), ADDRESS("")}, NULL},
        {{BUILD("a", "m"), BUILD("b", "m"), BUILD("b", "m")}, "binary-differs n1;"},
        {{BUILD("a", "m"), BUILD("b", "m"), BUILD("a", "n")},
         "binary-differs n2;binary-differs n3;"},
        {{BUILD("b", "m"), BUILD("a", "m"), "'traits':{}"}, "binary-differs n2;"},
        {{BUILD("a", "m"), BUILD("a", "m"), BUILD("a", "m")}, NULL},
    };
    EACH_CASE (row, cases) {
        CLEANUP(traits_clear) struct node_traits traits = {0};
        AUTO_FINDINGS struct findings findings = {0};
        for (size_t i = 0; i < COUNT_OF(row->reports); i++) {
            AUTO_JSON json_object *json = json_of("{'node':'n%zu',%s}", i + 1, row->reports[i]);
            READ_MESSAGE(node_report, report, json);
            traits_add(&traits, &report, report.node);
        }
        traits_compare(&traits, &findings);
        char *found = NULL;
        EACH_FINDING (finding, &findings) {
            AUTO_FREE char *nodes = nodes_fold(&finding->nodes);
            assert_int_equal(finding->severity, SEVERITY_WARNING);
            text_append(&found, "%s %s;", finding->id, nodes);
        }
        assert_text(found, row->expected);
    }
}

#define PORT "'class':'infiniband','kind':'InfiniBand','complete':'yes',"
#define UP PORT "'state':'4: ACTIVE','phys_state':'5: LinkUp','lid':'0x1','sm_lid':'0x1'"
#define DOWN PORT "'state':'1: DOWN','phys_state':'2: Polling'"

/* health.c has the table of how ports are judged. */
LAUNCH_CHECK_TEST(ID_LINK_DOWN,
                  a_step_is_warned_of_a_dead_or_poor_link_and_only_told_of_a_slow_slot)
{
    static const struct {
        const char *ports, *expected;
        bool ports_down;
    } cases[] = {
        {"'a:1':{" DOWN "}", "warning link-down", true},
        {"'a:1':{" UP ",'rate':'25 Gb/sec (1X EDR)'}", "warning link-degraded", false},
        {"'a:1':{" UP ",'pcie_width':'8','pcie_max_width':'16'}", "info pcie-degraded", false},
        {"'a:1':{" UP "},'b:1':{" DOWN "}", "", false},
        {"'a:1':{" UP "}", "", false},
        {"", "", false},
    };
    CLEANUP(config_clear) struct config config;
    config_defaults(&config);
    EACH_CASE (row, cases) {
        AUTO_JSON json_object *history = port_history_new();
        AUTO_JSON json_object *sample = json_of("{%s}", row->ports);
        AUTO_FINDINGS struct findings findings = {0};
        CLEANUP(step_reply_clear) struct step_reply reply = {0};
        health_judge(&(struct judgement){&config, history, 1000, &findings}, sample);
        health_tell_step(
            &(struct health){
                .config = &config, .history = history, .sample = sample, .findings = findings},
            &reply);
        assert_findings(&reply.findings, row->expected);
        assert_int_equal(reply.ports_down, row->ports_down);
    }
}
