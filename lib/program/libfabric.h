/* Which of libfabric's providers an MPI is allowed, and which its libfabric has. */
#pragma once

#include "lib/program/mpi.h"

/*
 * The settings in force that filter providers, by NAME=VALUE or FILE:LINE. All of them apply.
 * `with_sites` adds those in Open MPI's files of the site.
 */
struct text_map libfabric_filters(const struct mpi *mpi, const struct text_map *environment,
                                  bool with_sites);
/* `mpi` may be NULL in both. */
bool libfabric_allows(const struct mpi *mpi, const struct text_map *environment,
                      const char *provider);

enum opa_provider {
    OPA_NONE,
    OPA_PSM2,
    OPA_OPX,
    OPA_OLD_OPX,    /* from before libfabric 2.2, which cannot share contexts */
    OPA_UNSEEN_OPX, /* the settings name it, but it was not found */
};

/* The provider through which it would open an Omni-Path adapter. */
enum opa_provider libfabric_opa_provider(const struct mpi *mpi, const struct linkage *linkage,
                                         const struct text_map *environment);
