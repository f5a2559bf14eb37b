/* TARGET(name) { ... } defines a fuzz target, which gets `input`. Its seeds are in seeds/NAME. */
#pragma once

#include "lib/util/fields.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct input {
    const char *bytes;
    size_t size;
    const char *text; /* up to the first NUL */
    int file;         /* the same bytes in a file, which `path` names */
    const char *path;
};

void target_register(const char *name, void (*run)(const struct input *input));

#define TARGET(name)                                                                               \
    static void fuzz_##name(const struct input *input);                                            \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        target_register(#name, fuzz_##name);                                                       \
    }                                                                                              \
    static void fuzz_##name(const struct input *input)

/* For what must hold whatever the input. */
#define REQUIRE(condition) require(condition, #condition)
void require(bool holds, const char *condition);

/* For a stand-in, which is not given it. */
const struct input *input_now(void);
/* Until the target returns, files with `part` in their path hold the input, and no others exist. */
void input_stands_for_files(const char *part);
/* A socket from which the input can be read, and then its end. */
int input_as_socket(const struct input *input);
/* The input's lines that are JSON objects, as an array. */
json_object *input_objects(const struct input *input);
/* A path in a folder that tests/fuzz/run has prepared. */
char *mock_path(const char *name);
