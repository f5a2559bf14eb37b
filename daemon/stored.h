/* The daemon's state files: JSON, replaced atomically, and never trusted to be whole. */
#pragma once

#include "lib/util/fields.h"

#include <sys/types.h>

/* Hands the file's content to `take`. A file that it rejects is renamed, with a line in the log. */
void stored_load(const char *path, bool (*take)(json_object *content, void *target), void *target);
/* Releases `content`. A failure is logged once, until a save succeeds again. */
void stored_save(const char *path, json_object *content, mode_t mode, bool *failing);
