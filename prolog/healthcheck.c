/* HealthCheckProgram=: has the daemon look at the fabric now, and drains or resumes the node. */
#include "lib/util/deadline.h"
#include "prolog/drain.h"
#include "prolog/hook.h"

enum { SETTLE_LIMIT_MS = 10000, POLL_MS = 50, TURNS_MS = 15000 };

int main(void)
{
    int64_t deadline = deadline_in(SETTLE_LIMIT_MS);
    for (bool first = true;; first = false, sleep_ms(POLL_MS)) {
        AUTO_JSON json_object *json = hook_call(
            health_request_write(&(struct health_request){first}), "the fabric was not checked");
        READ_MESSAGE(health_reply, reply, json);
        if (reply.health.settled) {
            drain_review(&reply.drain);
            drain_if_ordered(&reply.drain, TURNS_MS);
        }
        if (reply.health.settled || !json || deadline_passed(deadline))
            return 0;
    }
}
