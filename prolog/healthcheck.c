/* HealthCheckProgram=: has the daemon look at the fabric now, and drains for a confirmed fault. */
#include "lib/util/deadline.h"
#include "prolog/drain.h"
#include "prolog/hook.h"

enum { SETTLE_LIMIT_MS = 10000, POLL_MS = 50 };

int main(void)
{
    int64_t deadline = deadline_in(SETTLE_LIMIT_MS);
    for (bool first = true;; first = false, sleep_ms(POLL_MS)) {
        AUTO_JSON json_object *request = message_new("health");
        put_flag(request, "refresh", first);
        AUTO_JSON json_object *reply = hook_call(request, "the fabric was not checked");
        bool settled = field_flag(field(reply, "health"), "settled");
        if (settled)
            drain_if_ordered(reply);
        if (settled || !reply || deadline_passed(deadline))
            return 0;
    }
}
