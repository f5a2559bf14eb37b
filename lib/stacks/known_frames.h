/* Names each code address once, however many stacks it is in. */
#pragma once

#include "lib/stacks/frame.h"

#include <elfutils/libdwfl.h>

/* Valid until known_frames_trim. `program` is the path of the executable. */
const struct frame *known_frame_at(Dwfl *dwfl, const char *program, Dwarf_Addr address);
/* One frame for all of a function, so that ranks which compute in it look alike. */
const struct frame *known_function_at(Dwfl *dwfl, const char *program, Dwarf_Addr address);
/* Forgets all frames, if they have become too many. */
void known_frames_trim(void);
/* Gives the stacks' native frames their source lines, within `budget` bytes. */
void known_frames_add_lines(const struct stacks *stacks, int64_t budget);
