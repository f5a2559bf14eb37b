#include "lib/stacks/sampler.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TICK_NS = 100000, RING_BYTES = 64 << 10 };

/* The registers to ask for, by perf's numbers, and where each of DWARF's lies in the answer. */
#if defined(__x86_64__)
static const uint64_t WANTED = 0xff01ff;
static const uint8_t PLACES[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8};
enum { SAMPLED = 17, PC_PLACE = 8 };
#else
static const uint64_t WANTED = (1ULL << 33) - 1;
static const uint8_t PLACES[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
enum { SAMPLED = 33, PC_PLACE = 32 };
#endif

struct sample {
    struct perf_event_header header;
    uint64_t abi, registers[SAMPLED], room;
    char stack[STACK_COPY_LIMIT];
    uint64_t copied;
};

static size_t mapping_size(void)
{
    return (size_t)getpagesize() + RING_BYTES;
}

enum sampler_start sampler_start(struct sampler *sampler, pid_t thread)
{
    struct perf_event_attr request = {.size = sizeof request,
                                      .type = PERF_TYPE_SOFTWARE,
                                      .config = PERF_COUNT_SW_CPU_CLOCK,
                                      .sample_period = TICK_NS,
                                      .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                                      .sample_regs_user = WANTED,
                                      .sample_stack_user = STACK_COPY_LIMIT,
                                      .disabled = 1,
                                      .exclude_kernel = 1,
                                      .exclude_hv = 1};
    int event = (int)syscall(SYS_perf_event_open, &request, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return SAMPLER_DENIED;
    void *ring = mmap(NULL, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (ring == MAP_FAILED) {
        close(event);
        return SAMPLER_TRY_LATER;
    }
    /* The timer turns itself off after one sample. */
    ioctl(event, PERF_EVENT_IOC_REFRESH, 1);
    *sampler = (struct sampler){ring, event};
    return SAMPLER_STARTED;
}

bool sampler_runs(const struct sampler *sampler)
{
    return sampler->ring != NULL;
}

static const struct sample *first_sample(const struct perf_event_mmap_page *ring)
{
    const char *records = (const char *)ring + getpagesize();
    uint64_t end = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t at = 0; at + sizeof(struct sample) <= end && end <= RING_BYTES;) {
        const struct sample *sample = (const struct sample *)(records + at);
        if (sample->header.type == PERF_RECORD_SAMPLE)
            return sample->header.size == sizeof *sample ? sample : NULL;
        at += sample->header.size;
    }
    return NULL;
}

bool sampler_take(const struct sampler *sampler, struct capture *capture)
{
    const struct sample *sample = sampler->ring ? first_sample(sampler->ring) : NULL;
    if (!sample)
        return false;
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        capture->registers[i] = sample->registers[PLACES[i]];
    capture->register_count = COUNT_OF(PLACES);
    capture->pc = sample->registers[PC_PLACE];
    capture->stack_size = sample->copied;
    memcpy(capture->stack, sample->stack, sample->copied);
    return true;
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler->ring)
        return;
    munmap(sampler->ring, mapping_size());
    close(sampler->event);
    sampler->ring = NULL;
}
