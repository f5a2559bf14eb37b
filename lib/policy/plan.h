/* What mpi-diag has decided about a step on one node: findings, and changes to the tasks. */
#pragma once

#include "lib/policy/policy.h"

/* The changes made to an environment, so that a step started from inside can take them back. */
#define CHANGES_VARIABLE "SLURM_MPI_DIAG_CHANGES"
/* As the value of a variable, this stands for each task's number on its node. */
#define LOCAL_RANK_VALUE "<local rank>"

#define CHANGE_ENVIRONMENT "environment"
#define CHANGE_ATTRIBUTE "pmix-attribute"
#define CHANGE_HOSTID "hostid"
#define CHANGE_LIMIT "limit"
#define UNLIMITED "unlimited"

struct plan {
    const struct policy *policy;
    json_object *environment; /* the tasks', name to value, with the changes so far */
    struct findings findings;
    json_object *changes; /* an array of {id, kind, name, value, previous} */
};

#define AUTO_PLAN CLEANUP(plan_clear)

/* Takes over `environment`. */
struct plan plan_create(const struct policy *policy, json_object *environment);
void plan_clear(struct plan *plan);
json_object *environment_from(char *const *entries);

const char *plan_get(const struct plan *plan, const char *name);
void plan_record(struct plan *plan, const char *id, const char *kind, const char *name,
                 const char *value, const char *previous);
/* A silent precaution, made only where the policy allows the remedy. */
void plan_set(struct plan *plan, const char *id, const char *name, const char *value);
/*
 * Reports a fault that `settings` (NAME=VALUE ...) cure: as fixed where the policy allows the
 * remedy, and otherwise as a warning that offers them.
 */
struct finding *plan_report_fix(struct plan *plan, const char *id, const char *cause,
                                const char *settings);

void put_plan(json_object *object, const struct plan *plan);
/* Adds the findings and changes that put_plan wrote elsewhere. */
void plan_read(struct plan *plan, json_object *object);
