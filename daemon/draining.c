#include "daemon/draining.h"

#include "daemon/log.h"
#include "daemon/stored.h"
#include "lib/health/port.h"
#include "lib/util/deadline.h"

#include <stdlib.h>
#include <time.h>

enum {
    DRAINING_FORMAT = 1,
    STALE_MS = 3 * RECHECK_MS,
    /* After boot, a port trains and then waits for the subnet manager. */
    BOOT_SECONDS = 180,
    RESUMES_COUNT_SECONDS = 7 * 86400,
};

static const struct type STORED_TYPE =
    RECORD(draining, MEMBER(draining, reason), MEMBER(draining, rates),
           MEMBER_AS(draining, is_unsettled, "unsettled", FLAG_TYPE), MEMBER(draining, stays_out),
           MEMBER(draining, resumes), MEMBER(draining, resumed));

static bool take_stored(json_object *content, void *draining)
{
    json_object *rates = field(content, "rates");
    if (field_number(content, "format", 0) != DRAINING_FORMAT ||
        (rates && !json_object_is_type(rates, json_type_object)))
        return false;
    record_read(&STORED_TYPE, draining, content);
    return true;
}

void draining_open(struct draining *draining, const char *folder)
{
    *draining = (struct draining){.file = text_format("%s/drain.json", folder)};
    stored_load(draining->file, take_stored, draining);
}

void draining_close(struct draining *draining)
{
    free(draining->file);
    record_clear(&STORED_TYPE, draining);
}

static bool may_still_come_up(const struct health *health)
{
    struct timespec uptime = {0};
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return uptime.tv_sec < BOOT_SECONDS && array_length(field(health->history, "events")) == 0;
}

/* Each resume keeps the count alive for another week. */
static int recent_resumes(const struct draining *draining)
{
    return draining->resumed > time(NULL) - RESUMES_COUNT_SECONDS ? draining->resumes : 0;
}

static bool must_stay_out(const struct draining *draining, const struct config *config)
{
    return config->resume_after && recent_resumes(draining) >= config->resume_limit;
}

static json_object *best_rates(const struct health *health)
{
    json_object *rates = must(json_object_new_object());
    json_object_object_foreach (field(health->history, "ports"), name, port)
        if (field_flag(port, "was_up"))
            put_real(rates, name, field_real(port, "best_rate", 0));
    return rates;
}

/* After a reboot, a port that is still down or slow looks as if it had always been so. */
static bool ports_are_back(const struct draining *draining, const struct health *health)
{
    if (!draining->rates)
        return false;
    AUTO_JSON json_object *now = best_rates(health);
    json_object_object_foreach (draining->rates, name, rate)
        if (!port_is_listed(health->config->ignore, name) &&
            field_real(now, name, -1) < json_object_get_double(rate))
            return false;
    return true;
}

static bool may_resume(const struct draining *draining, const struct health *health)
{
    const struct config *config = health->config;
    return config->resume_after && !config->dry_run && !draining->stays_out &&
           health->sound_since &&
           health->sampled - health->sound_since >= config->resume_after * 1000LL &&
           ports_are_back(draining, health);
}

struct drain_order draining_order(const struct draining *draining, const struct health *health)
{
    const struct config *config = health->config;
    struct drain_order order = {0};
    if ((config->drain || config->dry_run) && health->confirmed &&
        now_ms() - health->sampled <= STALE_MS && !may_still_come_up(health)) {
        *(config->dry_run ? &order.would_drain : &order.fault) = text_copy(health->confirmed);
        order.id = text_copy(health->confirmed_id);
        order.stays_out = must_stay_out(draining, config);
    }
    order.may_resume = draining->reason && may_resume(draining, health);
    order.is_unsettled = draining->reason && draining->is_unsettled && !config->dry_run;
    if (order.id || order.may_resume || order.is_unsettled) {
        order.slurm_bin = text_copy(config->slurm_bin);
        order.limit = text_copy(config->drain_limit);
        order.own_reason = text_copy(draining->reason);
    }
    return order;
}

static void save(struct draining *draining)
{
    json_object *content = record_write(&STORED_TYPE, draining);
    put_number(content, "format", DRAINING_FORMAT);
    stored_save(draining->file, content, 0644, &draining->saving_fails);
}

void draining_note(struct draining *draining, struct health *health,
                   const struct drain_outcome *news)
{
    bool is_braked = text_equal(news->outcome, OUTCOME_BRAKED);
    if (is_braked && !health->is_braked)
        log_line(LOG_CRIT,
                 "this faulty node stays in service, as drain_limit is reached. The fault "
                 "is probably the fabric's");
    health->is_braked = is_braked;
    if (!news->reason && !draining->reason)
        return;
    draining->is_unsettled = text_equal(news->outcome, OUTCOME_DRAINING);
    if (draining->is_unsettled) {
        json_object_put(draining->rates);
        draining->rates = best_rates(health);
        draining->stays_out = must_stay_out(draining, health->config);
    }
    if (text_equal(news->outcome, OUTCOME_RESUMED)) {
        draining->resumes = recent_resumes(draining) + 1;
        draining->resumed = time(NULL);
    }
    text_replace(&draining->reason, text_copy(news->reason));
    save(draining);
}
