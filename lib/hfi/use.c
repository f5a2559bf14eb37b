#include "lib/hfi/use.h"

static const char *const route_names[] = {"hidden", "none",      "launcher",
                                          "psm2",   "libfabric", "unknown"};

void put_hfi_use(json_object *object, struct hfi_use use)
{
    json_object *item = put_object(object, "hfi_use");
    put_text(item, "route", route_names[use.route]);
    put_flag(item, "certain", use.certain);
    put_text(item, "who", use.who);
    put_text(item, "btl_fix", use.btl_fix);
    put_text(item, "btl_choice", use.btl_choice);
}

struct hfi_use field_hfi_use(json_object *object)
{
    json_object *item = field(object, "hfi_use");
    struct hfi_use use = {.certain = field_flag(item, "certain"),
                          .who = field_text(item, "who"),
                          .btl_fix = field_text(item, "btl_fix"),
                          .btl_choice = field_text(item, "btl_choice")};
    for (size_t i = 0; i < COUNT_OF(route_names); i++)
        if (text_equal(field_text(item, "route"), route_names[i]))
            use.route = (enum hfi_route)i;
    return use;
}
