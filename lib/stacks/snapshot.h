/* Where this node's ranks are, at one moment. */
#pragma once

#include "lib/stacks/ranks.h"
#include "lib/util/fields.h"
#include "lib/util/ranges.h"

enum threads { MAIN_THREADS, OTHER_THREADS, ALL_THREADS };

/*
 * Has "groups", "pause_us" (the longest), "waiting" (every rank is inside MPI), "stopped"
 * (some rank is suspended, or too busy to be read), "own_work" (why a rank may be working all the
 * same), "sizes" (of the worlds) and "signature" (which differs if a rank has changed its MPI
 * call). Those of the `expected` ranks of `world` that have no process are given as exited.
 */
json_object *snapshot_take(const struct ranks *ranks, enum threads which, const char *world,
                           const struct ranges *expected);
/* Sets "own_work" if a rank has a thread that is the program's own. */
void snapshot_add_other_threads(json_object *snapshot, const struct ranks *ranks);

/* Compares two snapshots of one node that have their traffic, taken `seconds` apart. */
bool snapshot_has_moved(json_object *before, json_object *after);
/* What progress could have been missed between them, or NULL. */
const char *snapshot_doubt(json_object *before, json_object *after, double seconds);
