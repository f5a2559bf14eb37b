#include "agent/rank_records.h"

#include "lib/util/process.h"

#include <stdlib.h>

/* A script may run programs without end, so the dead are forgotten past so many. */
enum { RECORDS_KEPT = 4096, ANCESTORS_LIMIT = 1000 };

bool record_is_alive(const struct rank_record *record)
{
    return process_started(record->pid) == record->started && process_living_thread(record->pid);
}

/* The newest, as a process may exec another MPI program. */
struct rank_record *records_find(const struct rank_records *records, pid_t pid)
{
    for (size_t i = records->count; i-- > 0;)
        if (records->items[i].pid == pid)
            return &records->items[i];
    return NULL;
}

static void forget_the_dead(struct rank_records *records)
{
    size_t kept = 0;
    EACH_IN (record, records) {
        if (record_is_alive(record)) {
            records->items[kept++] = *record;
        } else {
            free(record->name);
            free(record->path);
        }
    }
    records->count = kept;
}

/* Returns the name of the nearest launcher, or NULL. */
static char *trace_ancestors(struct rank_record *record, const struct rank_records *records,
                             pid_t step_owner)
{
    char *launcher = NULL;
    struct process process;
    pid_t pid = record->pid;
    for (int i = 0; i < ANCESTORS_LIMIT && pid != step_owner && process_read(pid, &process); i++) {
        pid = process.parent;
        const struct rank_record *elder = records_find(records, pid);
        record->is_child |= elder && record_is_alive(elder);
        AUTO_FREE char *path = pid == step_owner ? NULL : process_program(pid);
        if (!path || !is_launcher_name(path_base(path)))
            continue;
        record->facts.mpirun_in_each_task |= is_mpirun_name(path_base(path));
        if (!launcher) {
            launcher = text_copy(path_base(path));
            record->launcher_pid = pid;
        }
    }
    record->facts.descends_from_step = pid == step_owner;
    return launcher;
}

/* A script that takes Slurm's variables away means its programs to run alone. */
static enum launcher launcher_of(const char *ancestor, const struct step_facts *step,
                                 const struct text_map *environment)
{
    bool has_open_mpi_size = text_map_get(environment, "OMPI_COMM_WORLD_SIZE");
    if (text_equal(ancestor, "hydra_pmi_proxy"))
        return text_map_get(environment, "PMI_SIZE") ? LAUNCHER_HYDRA : LAUNCHER_OTHER;
    if (ancestor || has_open_mpi_size)
        return ancestor && has_open_mpi_size ? LAUNCHER_OPEN_MPI : LAUNCHER_OTHER;
    bool is_stripped =
        !text_map_get(environment, "SLURM_PROCID") ||
        (text_starts(step->mpi_type, "pmix") && !text_map_get(environment, "PMIX_RANK")) ||
        (text_equal(step->mpi_type, "pmi2") && !text_map_get(environment, "PMI_FD"));
    return step->is_batch || is_stripped ? LAUNCHER_NONE : LAUNCHER_SRUN;
}

static void find_numbers(struct rank_record *record, const struct step_facts *step,
                         const struct text_map *environment)
{
    static const struct {
        const char *number, *local_number, *size, *local_size;
    } names[] = {[LAUNCHER_SRUN] = {.number = "SLURM_PROCID", .local_number = "SLURM_LOCALID"},
                 [LAUNCHER_OPEN_MPI] = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
                                        "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                 [LAUNCHER_HYDRA] = {"PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE", "MPI_LOCALNRANKS"},
                 [LAUNCHER_OTHER] = {.number = "PMIX_RANK"},
                 [LAUNCHER_NONE] = {0}};
    enum launcher launcher = record->facts.launcher;
    bool by_srun = launcher == LAUNCHER_SRUN;
    record->number = text_map_count(environment, names[launcher].number, -1);
    record->local_number = text_map_count(environment, names[launcher].local_number, 0);
    record->size = text_map_count(environment, names[launcher].size, by_srun ? step->tasks : 1);
    record->local_size =
        text_map_count(environment, names[launcher].local_size, by_srun ? step->local_tasks : 1);
}

struct rank_record *records_add(struct rank_records *records, pid_t pid, pid_t step_owner,
                                const struct step_facts *step, const struct text_map *environment)
{
    struct rank_record record = {.pid = pid,
                                 .started = process_started(pid),
                                 .path = process_program(pid),
                                 .facts.is_known = true};
    if (!record.path)
        return NULL;
    AUTO_STRINGS struct strings argv = process_strings(pid, "cmdline");
    record.name = text_copy(argv.count && **argv.items ? *argv.items : record.path);
    AUTO_FREE char *ancestor = trace_ancestors(&record, records, step_owner);
    record.facts.launcher = launcher_of(ancestor, step, environment);
    find_numbers(&record, step, environment);
    /* Not in task 0 alone, as under --pty, nor as `mpirun -n 1` in a task farm. */
    record.facts.mpirun_in_each_task &=
        !step->is_batch && record.size > 1 && text_map_count(environment, "SLURM_PROCID", 0) > 0;
    if (records->count >= RECORDS_KEPT && records->count % RECORDS_KEPT == 0)
        forget_the_dead(records);
    *APPEND(records) = record;
    return &records->items[records->count - 1];
}

void records_clear(struct rank_records *records)
{
    EACH_IN (record, records) {
        free(record->name);
        free(record->path);
    }
    free(records->items);
}
