#include "spank/srun/cpu_binding.h"

#include "lib/report/ids.h"

#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* The first CPU of a hexadecimal mask that is not allowed, or -1. */
static int stray_cpu(const char *mask, const cpu_set_t *allowed)
{
    size_t length = strcspn(mask, "*");
    for (int cpu = 0; cpu < CPU_SETSIZE && (size_t)cpu / 4 < length; cpu++) {
        const char digit[] = {mask[length - 1 - (size_t)cpu / 4], '\0'};
        if (!isxdigit((unsigned char)*digit))
            break;
        if ((strtol(digit, NULL, 16) >> cpu % 4 & 1) && !CPU_ISSET(cpu, allowed))
            return cpu;
    }
    return -1;
}

void cpu_binding_check(struct findings *findings)
{
    const char *binding = getenv("SLURM_CPU_BIND");
    const char *list = binding ? strstr(binding, "mask_cpu:") : NULL;
    cpu_set_t allowed;
    /* Only on one of the job's nodes are this process's CPUs the job's. */
    if (!list || !getenv("SLURMD_NODENAME") || sched_getaffinity(0, sizeof allowed, &allowed) < 0)
        return;
    AUTO_STRINGS struct strings masks = strings_split(strchr(list, ':') + 1, ",");
    EACH_STRING (mask, &masks) {
        int cpu = stray_cpu(*mask, &allowed);
        if (cpu < 0)
            continue;
        struct finding *finding =
            finding_add(findings, ID_CPU_BIND_CONFLICT, SEVERITY_WARNING,
                        "SLURM_CPU_BIND, probably inherited from an enclosing srun, binds tasks to "
                        "CPU %d, which this job does not have",
                        cpu);
        finding_evidence(finding, "SLURM_CPU_BIND=%s", binding);
        finding_remedy(finding, "Use srun --cpu-bind=cores, or unset the SLURM_CPU_BIND variables");
        findings_place(findings, getenv("SLURMD_NODENAME"));
        return;
    }
}
