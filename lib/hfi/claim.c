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

void put_hfi_claim(json_object *object, struct hfi_claim claim)
{
    put_text(object, "kind", claim_kind_name(claim.kind));
    put_number(object, "unit_mask", claim.units);
    put_number(object, "need", claim.need);
    put_number(object, "want", claim.want);
}

struct hfi_claim field_hfi_claim(json_object *object)
{
    return (struct hfi_claim){.kind = claim_kind_named(field_text(object, "kind")),
                              .units = (unsigned)field_count(object, "unit_mask"),
                              .need = larger(1, field_count(object, "need")),
                              .want = field_count(object, "want")};
}
