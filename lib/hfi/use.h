/* How a step's program reaches an Omni-Path adapter. */
#pragma once

#include "lib/util/record.h"

enum hfi_route {
    ROUTE_HIDDEN,    /* a script, or any program in which no MPI can be seen */
    ROUTE_NONE,      /* an MPI that will not open the adapter */
    ROUTE_LAUNCHER,  /* a batch script, mpirun or its daemon, whose children are the ranks */
    ROUTE_PSM2,      /* directly on libpsm2 */
    ROUTE_LIBFABRIC, /* through libfabric's psm2 provider */
    ROUTE_UNKNOWN,   /* through code whose demand cannot be predicted */
    ROUTE_OPX,       /* through libfabric's opx provider */
    ROUTE_OLD_OPX,   /* the same, in a version that cannot share contexts */
};

struct hfi_use {
    enum hfi_route route;
    bool certain;     /* seen to work this way, so that a shortage may refuse the step */
    char *who;        /* for ROUTE_UNKNOWN */
    char *btl_fix;    /* the OMPI_MCA_btl that stops btl/ofi from opening a second context */
    char *btl_choice; /* the setting that keeps btl/ofi on and is not ours to change */
};
extern const struct type HFI_USE_TYPE;
