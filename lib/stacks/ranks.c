#include "lib/stacks/ranks.h"

#include "lib/policy/plan.h"
#include "lib/slurm/launchers.h"
#include "lib/stacks/maps.h"
#include "lib/util/files.h"
#include "lib/util/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void note_libraries(struct rank *rank)
{
    AUTO_MAPS struct maps maps = maps_read(rank->pid);
    rank->is_static = maps.count > 0;
    EACH_IN (mapping, &maps) {
        const char *name = path_base(mapping->path);
        rank->has_mpi |= text_starts(name, "libmpi") || text_starts(name, "libpmix");
        rank->is_static &= !strstr(name, ".so");
    }
}

static bool maps_mpi(pid_t pid)
{
    struct rank rank = {.pid = pid};
    note_libraries(&rank);
    return rank.has_mpi;
}

static bool is_bystander(pid_t pid, const struct text_map *environment, const char *jobs)
{
    AUTO_STRINGS struct strings argv = process_strings(pid, "cmdline");
    const char *name = argv.count ? path_base(argv.items[0]) : "";
    return !list_has(jobs, text_map_get(environment, "SLURM_JOB_ID")) || is_launcher_name(name) ||
           list_has("srun,stack-helper,mpi-diag", name);
}

/* Hydra numbers a node's ranks; so does mpi-diag, but it says so. */
static bool is_under_hydra(const struct text_map *environment)
{
    const char *ours = text_map_get(environment, CHANGES_VARIABLE);
    return text_map_get(environment, "MPI_LOCALRANKID") &&
           !(ours && strstr(ours, "MPI_LOCALRANKID"));
}

/* mpirun's ranks inherit the Slurm variables of its daemon, and only their own are right. */
static bool identify(struct rank *rank, const struct text_map *environment, const char *step)
{
    const char *own_step = text_map_get(environment, "SLURM_STEP_ID");
    /* From Slurm 26.05 on, a batch script has its step's number too. */
    if (text_equal(own_step, "-5"))
        own_step = NULL;
    const char *number = text_map_get(environment, "OMPI_COMM_WORLD_RANK");
    if (!number && (!own_step || is_under_hydra(environment)))
        number = text_map_get(environment, "PMI_RANK");
    const char *world = number ? WORLD_OF_MPIRUN : own_step;
    if (!number && own_step)
        number = text_map_get(environment, text_map_get(environment, "PMIX_RANK") ? "PMIX_RANK"
                                                                                  : "SLURM_PROCID");
    rank->number = text_to_count(number, -1);
    /* The shell of an interactive step has a step id that is no ordinary number. */
    if (rank->number < 0 || (world == own_step && text_to_count(own_step, -1) < 0) ||
        !(text_equal(step, "all") || text_equal(step, world) ||
          text_equal(step, own_step ? own_step : "batch")))
        return false;
    rank->world = text_copy(world);
    const char *size = world == own_step                                   ? "SLURM_STEP_NUM_TASKS"
                       : text_map_get(environment, "OMPI_COMM_WORLD_RANK") ? "OMPI_COMM_WORLD_SIZE"
                                                                           : "PMI_SIZE";
    rank->world_size = text_to_count(text_map_get(environment, size), 0);
    return true;
}

static bool is_younger(const struct rank *one, const struct rank *other)
{
    return one->started > other->started ||
           (one->started == other->started && one->pid > other->pid);
}

/* Of a wrapper script and its children, the rank is the first with an MPI, or else the youngest. */
static bool is_likelier(const struct rank *one, const struct rank *other)
{
    return one->has_mpi != other->has_mpi ? one->has_mpi : is_younger(one, other) != one->has_mpi;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
    for (struct process process; pid != ancestor && process_read(pid, &process);)
        pid = process.parent;
    return pid == ancestor;
}

/* Spawned ranks, and those of a second mpirun, repeat the numbers of the first. */
static bool are_one_rank(const struct rank *older, const struct rank *younger)
{
    return older->number == younger->number && text_equal(older->world, younger->world) &&
           (!older->has_mpi || !younger->has_mpi || descends_from(younger->pid, older->pid));
}

static int by_start(const void *one, const void *other)
{
    return is_younger(one, other) - is_younger(other, one);
}

static void add_candidate(struct ranks *ranks, struct rank candidate)
{
    EACH_IN (rank, ranks)
        if (are_one_rank(rank, &candidate)) {
            bool replaces = is_likelier(&candidate, rank);
            free(replaces ? rank->world : candidate.world);
            *rank = replaces ? candidate : *rank;
            return;
        }
    *APPEND(ranks) = candidate;
}

static bool is_own(pid_t pid)
{
    struct stat status;
    AUTO_FREE char *folder = text_format("/proc/%d", pid);
    return stat(folder, &status) == 0 && status.st_uid == getuid();
}

/* One host can hold several of Slurm's nodes. Only the task is asked, as Hydra copies the name. */
static bool is_on_node(pid_t pid, const char *node)
{
    for (struct process process; process_read(pid, &process) && is_own(process.parent);) {
        AUTO_FREE char *name = process_variable(process.parent, "SLURMD_NODENAME");
        if (!name)
            break;
        pid = process.parent;
    }
    AUTO_FREE char *name = process_variable(pid, "SLURMD_NODENAME");
    return !name || text_equal(name, node);
}

static bool descends_from_job(pid_t pid, const char *jobs)
{
    for (struct process process; is_own(pid) && process_read(pid, &process);)
        pid = process.parent;
    AUTO_STRINGS struct strings argv = process_strings(pid, "cmdline");
    AUTO_STRINGS struct strings title = strings_split(argv.count ? *argv.items : NULL, " [.");
    return title.count > 1 && text_equal(title.items[0], "slurmstepd:") &&
           list_has(jobs, title.items[1]);
}

/* Under env -i there are no entries at all. */
static bool is_overwritten(const struct strings *entries)
{
    EACH_STRING (entry, entries)
        if (!strchr(*entry, '='))
            return true;
    return false;
}

/*
 * The kernel hides the environment of a program that its user may run but not read, and a program
 * that sets its title for ps writes over it.
 */
static bool is_sealed_in_job(pid_t pid, const struct text_map *environment, const char *jobs)
{
    if (text_map_get(environment, "SLURM_JOB_ID") || !descends_from_job(pid, jobs))
        return false;
    AUTO_FREE char *path = text_format("/proc/%d/environ", pid);
    AUTO_STRINGS struct strings entries = process_strings(pid, "environ");
    bool is_hidden = (access(path, R_OK) != 0 && errno == EACCES) || is_overwritten(&entries);
    /* So it is, for a moment, in a task that Slurm is starting, and in a process that exits. */
    return (is_hidden && !process_is_named(pid, "slurmstepd") && process_lives_on(pid)) ||
           maps_mpi(pid);
}

struct ranks ranks_find(const char *jobs, const char *step, const char *node)
{
    struct ranks ranks = {0};
    struct ranks candidates = {0};
    AUTO_PIDS struct pids all = processes_all();
    EACH_IN (pid, &all) {
        struct process process;
        struct rank rank = {.pid = process_living_thread(*pid)};
        if (!is_own(rank.pid) || !process_read(rank.pid, &process))
            continue;
        AUTO_TEXT_MAP struct text_map environment = process_environment(rank.pid);
        ranks.sealed += is_sealed_in_job(rank.pid, &environment, jobs);
        if (is_bystander(rank.pid, &environment, jobs) || !is_on_node(rank.pid, node) ||
            !identify(&rank, &environment, step))
            continue;
        rank.started = process.started;
        note_libraries(&rank);
        *APPEND(&candidates) = rank;
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, by_start);
    EACH_IN (candidate, &candidates)
        add_candidate(&ranks, *candidate);
    free(candidates.items);
    return ranks;
}

void ranks_kill(const struct ranks *ranks)
{
    EACH_IN (rank, ranks)
        if (process_started(rank->pid) == rank->started)
            kill(rank->pid, SIGKILL);
}

void ranks_clear(struct ranks *ranks)
{
    EACH_IN (rank, ranks)
        free(rank->world);
    free(ranks->items);
    *ranks = (struct ranks){0};
}
