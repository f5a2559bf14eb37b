#include "lib/policy/step_facts.h"

#include <stdlib.h>

void put_step_facts(json_object *object, const struct step_facts *facts)
{
    put_strings(object, "argv", &facts->argv);
    put_flag(object, "is_batch", facts->is_batch);
    put_flag(object, "heterogeneous", facts->heterogeneous);
    put_number(object, "nodes", facts->nodes);
    put_number(object, "tasks", facts->tasks);
    put_number(object, "local_tasks", facts->local_tasks);
    put_number(object, "local_cpus", facts->local_cpus);
    put_text(object, "mpi_type", facts->mpi_type);
    put_text(object, "may_change", facts->may_change);
    put_text(object, "may_set_variables", facts->may_set_variables);
    put_text(object, "sysfs", facts->sysfs);
    put_flag(object, "ports_down", facts->ports_down);
    put_text(object, "exclude_btl", facts->exclude_btl);
}

struct step_facts field_step_facts(json_object *object)
{
    return (struct step_facts){
        .argv = field_strings(object, "argv"),
        .is_batch = field_flag(object, "is_batch"),
        .heterogeneous = field_flag(object, "heterogeneous"),
        .nodes = field_count(object, "nodes"),
        .tasks = field_count(object, "tasks"),
        .local_tasks = field_count(object, "local_tasks"),
        .local_cpus = field_count(object, "local_cpus"),
        .mpi_type = text_copy(field_text(object, "mpi_type")),
        .may_change = text_copy(field_text(object, "may_change")),
        .may_set_variables = text_copy(field_text(object, "may_set_variables")),
        .sysfs = text_copy(field_text(object, "sysfs")),
        .ports_down = field_flag(object, "ports_down"),
        .exclude_btl = text_copy(field_text(object, "exclude_btl")),
    };
}

void step_facts_clear(struct step_facts *facts)
{
    strings_clear(&facts->argv);
    free(facts->mpi_type);
    free(facts->may_change);
    free(facts->may_set_variables);
    free(facts->sysfs);
    free(facts->exclude_btl);
}
