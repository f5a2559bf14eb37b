/* How a step's program reaches an Omni-Path adapter: the step helper's word to the plugin. */
#pragma once

#include "lib/util/fields.h"

enum hfi_route {
    ROUTE_HIDDEN,    /* a script, or any program in which no MPI can be seen */
    ROUTE_NONE,      /* an MPI that will not open the adapter */
    ROUTE_LAUNCHER,  /* a batch script, mpirun or its daemon, whose children are the ranks */
    ROUTE_PSM2,      /* directly on libpsm2 */
    ROUTE_LIBFABRIC, /* through libfabric's psm2 provider */
    ROUTE_UNKNOWN,   /* through code whose demand cannot be predicted */
};

/* The texts are borrowed. */
struct hfi_use {
    enum hfi_route route;
    bool certain;           /* seen to work this way, so that a shortage may refuse the step */
    const char *who;        /* for ROUTE_UNKNOWN */
    const char *btl_fix;    /* the OMPI_MCA_btl that stops btl/ofi from opening a second context */
    const char *btl_choice; /* the setting that keeps btl/ofi on and is not ours to change */
};

void put_hfi_use(json_object *object, struct hfi_use use);
struct hfi_use field_hfi_use(json_object *object);
