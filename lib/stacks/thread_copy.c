#include "lib/stacks/thread_copy.h"

#include <unistd.h>

void capture_copy_stack(struct capture *capture)
{
    ssize_t got = pread(capture->memory, capture->stack, STACK_COPY_LIMIT,
                        (off_t)capture->registers[STACK_POINTER]);
    capture->stack_size = got > 0 ? (size_t)got : 0;
}
