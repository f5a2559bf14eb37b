#include "probe/failures.h"

#include "probe/agent_link.h"
#include "probe/objects.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>

#pragma weak sigaction

enum { REPORT_LIMIT_MS = 3000, POLL_MS = 10 };
enum { PAGE = 4096, HANDLER_STACK = 256 << 10, OVERFLOW_LIMIT = 16 << 20 };
enum { RBX = 3, RBP = 6, RSP = 7, RIP = 16 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction previous[COUNT_OF(signals)];
static long watched_process;

/* This call reads its argument before it rejects the operation. */
static bool is_readable(uint64_t address)
{
    return address && SYSTEM_CALL(SYS_rt_sigprocmask, -1, address, 0, sizeof(uint64_t)) != -EFAULT;
}

static void send_report(enum question_kind kind, struct failure_facts facts)
{
    struct link link;
    if (!agent_connect(&link, REPORT_LIMIT_MS))
        return;
    /* After a stack overflow, the stack pointer lies below the stack. */
    uint64_t start = facts.registers[RSP];
    while (!is_readable(start) && start - facts.registers[RSP] < OVERFLOW_LIMIT)
        start = (start / PAGE + 1) * PAGE;
    uint64_t end = start;
    while (end + PAGE - start <= FAILURE_STACK_LIMIT && is_readable(end))
        end = (end / PAGE + 1) * PAGE;
    facts.stack_start = start;
    if (agent_send(&link, &(struct question_header){.kind = kind, .failure = facts},
                   (const void *)start, end - start))
        agent_receive(&link, &(char){0}, 1);
    agent_disconnect(&link);
}

/* Threads often fail together. The later ones wait, as they would end the process. */
static void report(enum question_kind kind, struct failure_facts facts)
{
    static bool has_begun, is_done;
    if (!__atomic_exchange_n(&has_begun, true, __ATOMIC_ACQ_REL)) {
        send_report(kind, facts);
        __atomic_store_n(&is_done, true, __ATOMIC_RELEASE);
    }
    for (int64_t end = clock_ms() + REPORT_LIMIT_MS;
         !__atomic_load_n(&is_done, __ATOMIC_ACQUIRE) && clock_ms() < end;)
        pause_ms(POLL_MS);
}

void failures_report_end(enum question_kind kind, int code)
{
    struct failure_facts facts = {.code = code};
    uint64_t *r = facts.registers;
    /* Those that a function must keep for its caller, and where this one is. */
    __asm__ volatile("mov %%rbx, %0; mov %%rbp, %1; mov %%rsp, %2; mov %%r12, %3; mov %%r13, %4;"
                     "mov %%r14, %5; mov %%r15, %6; lea 0(%%rip), %%rax; mov %%rax, %7"
                     : "=m"(r[RBX]), "=m"(r[RBP]), "=m"(r[RSP]), "=m"(r[12]), "=m"(r[13]),
                       "=m"(r[14]), "=m"(r[15]), "=m"(r[RIP])
                     :
                     : "rax");
    report(kind, facts);
    /* No tail call, as this frame must stay on the stack. */
    __asm__ volatile("");
}

static void report_crash(int number, const siginfo_t *fault, const ucontext_t *context)
{
    static const int in_dwarf_order[FAILURE_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    struct failure_facts facts = {
        .code = number, .is_fault = fault != NULL, .address = fault ? (uint64_t)fault->si_addr : 0};
    for (size_t i = 0; i < FAILURE_REGISTERS; i++)
        facts.registers[i] = (uint64_t)context->uc_mcontext.gregs[in_dwarf_order[i]];
    report(NOTICE_CRASH, facts);
}

/* A later handler calls the one that it replaced. It decides what follows, so nothing is reported.
 */
static void pass_to(const struct sigaction *before, int number, siginfo_t *info, void *context)
{
    if (before->sa_handler == SIG_DFL)
        sigaction(number, before, NULL);
    else
        before->sa_sigaction(number, info, context);
}

/* It reports, steps aside, and has the signal come again. So the rest is as without the probe. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    struct sigaction now = {0};
    const struct sigaction *before = previous;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        before = signals[i] == number ? &previous[i] : before;
    sigaction(number, NULL, &now);
    if (now.sa_sigaction != on_signal && now.sa_sigaction != before->sa_sigaction) {
        pass_to(before, number, info, context);
        return;
    }
    /* A program that puts this handler back with signal() leaves the information unfilled. */
    bool has_info = now.sa_sigaction == on_signal && (now.sa_flags & SA_SIGINFO);
    bool is_fault = has_info && info->si_code > 0 && number != SIGABRT &&
                    !(number == SIGBUS && info->si_code == BUS_MCEERR_AO);
    long self = SYSTEM_CALL(SYS_getpid);
    long thread = SYSTEM_CALL(SYS_gettid);
    if (self == watched_process && now.sa_sigaction == on_signal)
        report_crash(number, is_fault ? info : NULL, context);
    sigaction(number, before, NULL);
    /* A faulting instruction is simply run again. */
    if (!is_fault &&
        (!has_info || SYSTEM_CALL(SYS_rt_tgsigqueueinfo, self, thread, number, info) < 0))
        SYSTEM_CALL(SYS_tgkill, self, thread, number);
}

/* These only print a backtrace and end the process. Others, such as Julia's, go on after a fault.
 */
static bool is_reporters(const struct object *object, void *handler)
{
    static const char *const reporters[] = {"libopen-pal",  "libucs.",   "libucs-",
                                            "libgfortran",  "libifcore", "libpsm2.",
                                            "libinfinipath"};
    for (size_t i = 0; i < COUNT_OF(reporters); i++)
        if (after(base_name(object->name), reporters[i]))
            return object_holds(object, (uintptr_t)handler);
    return false;
}

/* So that the overflow of this thread's stack can be reported. */
static void provide_handler_stack(void)
{
    stack_t stack = {0};
    if (SYSTEM_CALL(SYS_sigaltstack, 0, &stack) < 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = pages_take(HANDLER_STACK), .ss_size = HANDLER_STACK};
    if (stack.ss_sp)
        SYSTEM_CALL(SYS_sigaltstack, &stack);
}

void failures_watch_signals(void)
{
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    watched_process = SYSTEM_CALL(SYS_getpid);
    for (size_t i = 0; sigaction && i < COUNT_OF(signals); i++) {
        struct sigaction now = {0};
        if (sigaction(signals[i], NULL, &now) < 0 ||
            (now.sa_handler != SIG_DFL && !objects_visit(is_reporters, (void *)now.sa_handler)))
            continue;
        previous[i] = now;
        if (signals[i] == SIGSEGV)
            provide_handler_stack();
        sigaction(signals[i], &ours, NULL);
    }
}
