#include "lib/hfi/use.h"

const struct type HFI_USE_TYPE =
    RECORD(hfi_use, MEMBER_OF(hfi_use, route, COUNT_TYPE), MEMBER(hfi_use, certain),
           MEMBER(hfi_use, who), MEMBER(hfi_use, btl_fix), MEMBER(hfi_use, btl_choice));
