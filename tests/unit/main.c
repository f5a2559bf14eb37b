/* Runs the unit tests, each in a scratch folder of its own. */
#include "lib/policy/plan.h"
#include "lib/util/files.h"
#include "tests/unit/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

static struct {
    struct CMUnitTest *items;
    size_t count;
} tests;

static char *folder;
static struct strings paths;

static int make_scratch(void **state)
{
    folder = text_copy("/tmp/mpi-diag-test-XXXXXX");
    return mkdtemp(folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

static int remove_scratch(void **state)
{
    int result = nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    strings_clear(&paths);
    free(folder);
    return result;
}

void test_register(const char *name, CMUnitTestFunction function)
{
    *APPEND(&tests) = (struct CMUnitTest){name, function, make_scratch, remove_scratch, NULL};
}

const char *scratch_folder(void)
{
    return folder;
}

const char *scratch_file(const char *name, const char *content)
{
    char *path = text_format("%s/%s", folder, name);
    strings_take(&paths, path);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    assert_true(file_replace(path, content, 0600));
    return path;
}

void assert_text(char *text, const char *expected)
{
    assert_string_equal(text ? text : "(null)", expected ? expected : "(null)");
    free(text);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        assert_string_equal(text ? text : "(null)", part);
}

void assert_findings(const struct findings *findings, const char *expected)
{
    char *found = text_copy("");
    EACH_FINDING (finding, findings)
        text_append(&found, "%s%s %s", *found ? ", " : "", severity_name(finding->severity),
                    finding->id);
    assert_text(found, expected);
}

json_object *json_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_object *object = object_parse(text);
    assert_non_null(object);
    return object;
}

struct text_map settings_of(const char *text)
{
    AUTO_STRINGS struct strings entries = strings_split(text, " ");
    *APPEND(&entries) = NULL;
    return environment_from(entries.items);
}

/* usage: unit-tests [--list | NAME] */
int main(int argc, char **argv)
{
    if (argc > 1 && text_equal(argv[1], "--list")) {
        EACH_IN (test, &tests)
            puts(test->name);
        return 0;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("unit", tests.items, tests.count, NULL, NULL) != 0;
}
