/*
 * After STAND_IN(name), the program's calls of that function reach fake_name, which can call
 * real_name. tests/CMakeLists.txt finds these lines and tells the linker.
 */
#pragma once

#include <fcntl.h>
#include <stdarg.h>

#define STAND_IN(name)                                                                             \
    __typeof__(name) real_##name __asm__("__real_" #name), fake_##name __asm__("__wrap_" #name)

/* The third argument of open, which is there only where a file may be made. */
static inline mode_t open_mode(int flags, va_list arguments)
{
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start after one file */
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}
