#include "lib/hfi/claim.h"

static const char *const kind_names[] = {"firm", "tentative", "whole-job"};

const char *claim_kind_name(enum claim_kind kind)
{
    return kind_names[kind];
}

enum claim_kind claim_kind_named(const char *name)
{
    for (enum claim_kind kind = CLAIM_FIRM; kind <= CLAIM_WHOLE_JOB; kind++)
        if (text_equal(name, kind_names[kind]))
            return kind;
    return CLAIM_TENTATIVE;
}

static json_object *write_kind(const struct type *type, const void *kind)
{
    return json_object_new_string(claim_kind_name(*(const enum claim_kind *)kind));
}

static void read_kind(const struct type *type, void *kind, json_object *json)
{
    *(enum claim_kind *)kind = claim_kind_named(json_object_get_string(json));
}

static const struct type KIND_TYPE = {.write = write_kind, .read = read_kind};
const struct type HFI_CLAIM_TYPE = RECORD(hfi_claim, MEMBER_OF(hfi_claim, kind, KIND_TYPE),
                                          MEMBER_AS(hfi_claim, units, "unit_mask", ID_TYPE),
                                          MEMBER(hfi_claim, need), MEMBER(hfi_claim, want));
const struct type HFI_GRANT_TYPE =
    RECORD(hfi_grant, MEMBER(hfi_grant, contexts), MEMBER(hfi_grant, most));
