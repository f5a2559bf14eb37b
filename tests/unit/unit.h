/* TEST(name) { ... } defines a cmocka test, which main runs. */
#pragma once

#include "lib/report/finding.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* What cmocka 2 prefers to assert_in_range, cmocka 1 lacks. */
#define CMOCKA_DISABLE_DEPRECATION_WARNINGS
#include <cmocka.h>

void test_register(const char *name, CMUnitTestFunction function);

#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(#name, name);                                                                \
    }                                                                                              \
    static void name(void **state)

#define EACH_CASE(row, table)                                                                      \
    for (__typeof__(*(table)) *row = (table); (row) < (table) + COUNT_OF(table); (row)++)

/* Frees `text`. */
void assert_text(char *text, const char *expected);
void assert_contains(const char *text, const char *part);
/* `expected` is like "error link-down, warning link-errors", or "" for no finding. */
void assert_findings(const struct findings *findings, const char *expected);
/* JSON written with ' for ". */
json_object *json_of(const char *format, ...) PRINTF_LIKE(1);
/* An environment, from NAME=VALUE separated by spaces. */
struct text_map settings_of(const char *text);
/* Writes a file below a folder that is emptied for each test, and returns its path. */
const char *scratch_file(const char *name, const char *content);
const char *scratch_folder(void);
