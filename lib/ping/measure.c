#include "lib/ping/measure.h"

#include "lib/util/deadline.h"

/* A message's size is its meaning. */
enum { STOP_SIZE = 1, SMALL_SIZE = 8, SMALL_TRIES = 200, LARGE_TRIES = 30, PHASE_MS = 250 };

/* The best time is the link's; the others include whatever else the nodes were doing. */
static double best_round_trip(struct endpoint *endpoint, int round, size_t size, int tries,
                              int wait_ms)
{
    double best = 0;
    int64_t enough = deadline_in(PHASE_MS);
    for (int i = 0; i < tries && (i < 2 || !deadline_passed(enough)); i++) {
        double start = now_seconds();
        int64_t deadline = deadline_in(wait_ms);
        if (!endpoint_send(endpoint, (uint64_t)round, size, deadline) ||
            !endpoint_receive(endpoint, (uint64_t)round, &(size_t){0}, deadline))
            break;
        double took = now_seconds() - start;
        best = i == 0 || took < best ? took : best;
    }
    return best;
}

struct survey_pair measure_as_leader(struct endpoint *endpoint, int round, int wait_ms)
{
    double small = best_round_trip(endpoint, round, SMALL_SIZE, SMALL_TRIES, wait_ms);
    if (small <= 0)
        return (struct survey_pair){0};
    double large = best_round_trip(endpoint, round, MESSAGE_LIMIT, LARGE_TRIES, wait_ms);
    endpoint_send(endpoint, (uint64_t)round, STOP_SIZE, deadline_in(PHASE_MS));
    return (struct survey_pair){.reached = true,
                                .latency = small / 2 * 1e6,
                                .bandwidth = large > 0 ? 2.0 * MESSAGE_LIMIT / large / 1e6 : 0};
}

void measure_as_follower(struct endpoint *endpoint, int round, int wait_ms)
{
    size_t size = 0;
    while (endpoint_receive(endpoint, (uint64_t)round, &size, deadline_in(wait_ms)) &&
           size != STOP_SIZE &&
           endpoint_send(endpoint, (uint64_t)round, size, deadline_in(wait_ms)))
        continue;
}
