#include "lib/ping/exchange.h"

#include "lib/util/deadline.h"

#include <pmix.h>
#include <stdatomic.h>

enum { PENDING = 1 };

static pmix_proc_t own;

static pmix_value_t *get(pmix_rank_t rank, const char *key)
{
    pmix_proc_t owner = own;
    pmix_info_t option = {0};
    pmix_value_t *value = NULL;
    owner.rank = rank;
    PMIx_Info_load(&option, PMIX_IMMEDIATE, &(bool){true}, PMIX_BOOL);
    return PMIx_Get(&owner, key, &option, 1, &value) == PMIX_SUCCESS ? value : NULL;
}

bool exchange_open(struct exchange *exchange)
{
    if (!getenv("PMIX_NAMESPACE") || PMIx_Init(&own, NULL, 0) != PMIX_SUCCESS)
        return false;
    AUTO_FREE pmix_value_t *size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    AUTO_FREE pmix_value_t *local_rank = get(own.rank, PMIX_LOCAL_RANK);
    *exchange = (struct exchange){(int)own.rank, size ? (int)size->data.uint32 : 0,
                                  !local_rank || local_rank->data.uint16 == 0};
    return exchange->size > 0;
}

void exchange_put(const char *key, json_object *value)
{
    PMIx_Put(PMIX_GLOBAL, key,
             &(pmix_value_t){.type = PMIX_STRING, .data.string = (char *)object_line(value)});
    PMIx_Commit();
}

static void on_met(pmix_status_t status, void *outcome)
{
    *(atomic_int *)outcome = status;
}

bool exchange_meet(int limit_ms, void (*meanwhile)(void *), void *argument)
{
    /* Static, as PMIx's thread may still use them after the deadline. */
    static atomic_int outcome;
    static pmix_info_t option;
    outcome = PENDING;
    PMIx_Info_load(&option, PMIX_COLLECT_DATA, &(bool){true}, PMIX_BOOL);
    pmix_status_t status = PMIx_Fence_nb(NULL, 0, &option, 1, on_met, &outcome);
    if (status != PMIX_SUCCESS)
        return status == PMIX_OPERATION_SUCCEEDED;
    for (int64_t deadline = deadline_in(limit_ms); outcome == PENDING && !deadline_passed(deadline);
         sleep_ms(1))
        meanwhile(argument);
    return outcome == PMIX_SUCCESS;
}

json_object *exchange_get(int rank, const char *key)
{
    AUTO_FREE pmix_value_t *value = get((pmix_rank_t)rank, key);
    AUTO_FREE char *text = value && value->type == PMIX_STRING ? value->data.string : NULL;
    return object_parse(text);
}

void exchange_close(void)
{
    PMIx_Finalize(NULL, 0);
}
