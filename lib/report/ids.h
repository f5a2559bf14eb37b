/*
 * The finding ids that code names. All are public and never change; docs/findings.md describes
 * each. The others stand in lib/policy/launch_checks.h and conf/rules.
 */
#pragma once

#include "lib/util/text.h"

/* Of launch checks. */
#define ID_BINARY_DIFFERS "binary-differs"
#define ID_CPU_BIND_CONFLICT "cpu-bind-conflict"
#define ID_CPU_OVERSUBSCRIBED "cpu-oversubscribed"
#define ID_DUPLICATE_HOSTID "duplicate-hostid"
#define ID_HFI_CONTEXTS "hfi-contexts-exhausted"
#define ID_ILLEGAL_INSTRUCTION "illegal-instruction"
#define ID_LINK_DOWN "link-down"
#define ID_MEMORY_KINDS "memory-kinds-ignored"
#define ID_OFI_PROVIDER "ofi-provider-unusable"
#define ID_PMI_KEY_HANG "pmi-key-hang"
#define ID_TASKS_UNUSED "tasks-unused"
#define ID_TCP_UNREACHABLE "tcp-unreachable"

/* Of the fabric, besides link-down. */
#define ID_LINK_DEGRADED "link-degraded"
#define ID_LINK_ERRORS "link-errors"
#define ID_LINK_FLAPPING "link-flapping"
#define ID_PCIE_DEGRADED "pcie-degraded"
#define ID_FABRIC_SLOW "fabric-slow"
#define ID_FABRIC_UNKNOWN "fabric-unknown"
#define ID_FABRIC_UNREACHABLE "fabric-unreachable"

/* Of a running or a dead step. */
#define ID_APP_ABORT "app-abort"
#define ID_APP_SEGFAULT "app-segfault"
#define ID_FENCE_TIMEOUT "pmix-fence-timeout"
#define ID_HANG "hang"
#define ID_OUT_OF_MEMORY "out-of-memory"
#define ID_POSSIBLE_HANG "possible-hang"
#define ID_RANK_KILLED "rank-killed"
#define ID_SCRIPT_FAILED "script-failed"
#define ID_TIME_LIMIT "time-limit"

/* Of a log, besides the ids in its rules. */
#define ID_FATAL_MESSAGE "fatal-message"
#define ID_UNEXPLAINED "unexplained"

/* About mpi-diag itself. These never refuse a step. */
#define ID_DAEMON_UNAVAILABLE "daemon-unavailable"
#define ID_NOT_INSPECTED "not-inspected"
#define ID_NO_REPORT "no-report"
#define ID_HFI_DEMAND_UNKNOWN "hfi-demand-unknown"
#define ID_STACKS_UNREAD "stacks-unread"
#define ID_REMEDY_FAILED "remedy-failed"
#define ID_BAD_CONFIGURATION "bad-configuration"
#define ID_HOOK_MISSING "hook-missing"
#define ID_PLUGIN_NOT_LOADED "plugin-not-loaded"
#define ID_PMIX_UNAVAILABLE "pmix-unavailable"
#define ID_PTRACE_DENIED "ptrace-denied"
#define ID_SLURM_UNAVAILABLE "slurm-unavailable"
#define ID_VERSION_MISMATCH "version-mismatch"
