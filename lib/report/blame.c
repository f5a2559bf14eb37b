#include "lib/report/blame.h"

#include "lib/util/text.h"

static const struct {
    const char *name, *ids;
} blames[] = {
    [BLAME_UNKNOWN] = {"unknown", ""},
    [BLAME_PROGRAM] = {"program", "app-abort app-segfault invalid-buffer message-truncated "
                                  "gpu-collective-mismatch gpu-kernel-fault"},
    [BLAME_LAUNCH] =
        {"launch", "launch-refused pmi-mismatch pmix-incompatible pmi-key-hang cpu-bind-conflict "
                   "not-enough-slots ucx-unavailable ofi-provider-unusable mr-cache-fault "
                   "memory-kinds-ignored "
                   "cxi-no-vni efa-fault tcp-unreachable wrong-interface rma-window-failed "
                   "gpu-aware-missing cma-denied cpu-oversubscribed tasks-unused mixed-mpi "
                   "missing-library missing-program binary-differs illegal-instruction "
                   "rendezvous-failed gpu-not-visible gpu-shared gpu-version-mismatch"},
    [BLAME_LIMIT] = {"limit", "hfi-contexts-exhausted cxi-resources-exhausted memlock-limit "
                              "open-file-limit shm-full out-of-memory disk-full tmpdir-unusable "
                              "preempted time-limit"},
    [BLAME_NODE] = {"node", "auth-failed pmi-connect-timeout link-down link-degraded link-errors "
                            "link-flapping pcie-degraded fabric-unreachable fabric-slow "
                            "hostname-unresolved duplicate-hostid node-failure gpu-hardware"},
};

const char *blame_name(enum blame blame)
{
    return blames[blame].name;
}

bool blame_parse(const char *name, enum blame *blame)
{
    for (size_t i = 0; i < COUNT_OF(blames); i++)
        if (text_equal(name, blames[i].name)) {
            *blame = (enum blame)i;
            return true;
        }
    return false;
}

enum blame blame_for_id(const char *id)
{
    for (size_t i = 0; i < COUNT_OF(blames); i++)
        if (list_has(blames[i].ids, id))
            return (enum blame)i;
    return BLAME_UNKNOWN;
}
