/*
 * The little that the probe needs of the system. It links nothing, so that it loads beside any C
 * library of any age. Its own system calls leave errno alone and pass by every other preload.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORTED __attribute__((visibility("default")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* NULL where the C library has none, or has not set it yet. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
extern char **environ __attribute__((weak, visibility("default")));

/* Returns the result, or a negative errno. Missing arguments are zero. */
#define SYSTEM_CALL(...) SYSTEM_CALL_OF_SIX(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_OF_SIX(number, a, b, c, d, e, f, ...)                                          \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long system_call(long number, long a, long b, long c, long d, long e, long f);

/* Zeroed pages, or NULL. */
void *pages_take(size_t size);
void pages_give_back(void *pages, size_t size);
int64_t clock_ms(void);
void pause_ms(int milliseconds);

size_t length_of(const char *text);
/* What follows `prefix` at the start of the text, or NULL. */
const char *after(const char *text, const char *prefix);
bool is_same(const char *one, const char *other);
const char *base_name(const char *path);
uint64_t number_in(const char *digits);
/* These return the end of what they wrote, where they put a NUL. */
char *copy_text(char *to, const char *text);
char *copy_number(char *to, uint64_t number);
/* The slot of NAME=VALUE in an environment, or NULL. */
char **slot_of(char **environment, const char *name);
/* The VALUE in this process's own, or NULL. */
const char *variable_value(const char *name);
/* The name that ps shows, which the kernel cuts to 15 letters. */
struct process_name {
    char text[16];
};
struct process_name process_name(void);
bool process_name_is(const char *name);
/* By the name of the file that runs, whatever link led to it. */
bool program_name_is(const char *name);
