/* What judging a sample of the fabric takes, and where its findings go. */
#pragma once

#include "lib/policy/config.h"
#include "lib/report/finding.h"

struct judgement {
    const struct config *config;
    json_object *history;
    int64_t now; /* seconds since 1970 */
    struct findings *findings;
};
