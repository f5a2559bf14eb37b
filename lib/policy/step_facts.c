#include "lib/policy/step_facts.h"

const struct type STEP_FACTS_TYPE = RECORD(
    step_facts, MEMBER(step_facts, is_batch), MEMBER(step_facts, nodes), MEMBER(step_facts, tasks),
    MEMBER(step_facts, job_nodes), MEMBER(step_facts, heterogeneous),
    MEMBER(step_facts, local_tasks), MEMBER(step_facts, local_cpus), MEMBER(step_facts, mpi_type),
    MEMBER(step_facts, asks_for_one_world), MEMBER(step_facts, in_container),
    MEMBER(step_facts, may_change), MEMBER(step_facts, may_set_variables),
    MEMBER(step_facts, has_pmix_keys), MEMBER(step_facts, sysfs), MEMBER(step_facts, ports_down),
    MEMBER(step_facts, exclude_btl), MEMBER(step_facts, has_pmi_kinds),
    MEMBER(step_facts, lacks_topology), MEMBER(step_facts, memory_kinds));
