/* How `doctor` reads a site's prolog. */
#include "cli/doctor/hook_script.h"
#include "lib/util/paths.h"
#include "tests/unit/unit.h"

#define HOOK LIBEXEC_DIRECTORY "/prolog\n"

TEST(a_hook_must_be_reached_and_must_not_hide_a_failure)
{
    static const struct {
        const char *script;
        enum call expected;
    } cases[] = {
        {"#!/bin/sh\n" HOOK, CALL_GOOD},
        {"mount\n" HOOK "check\n", CALL_GOOD},
        {"set -eu\ncheck\n" HOOK, CALL_GOOD},
        {"#!/bin/sh -e\ncheck\n" HOOK, CALL_GOOD},
        {"set -ue\ncheck\n" HOOK, CALL_GOOD},
        {"set -u -o errexit\ncheck\n" HOOK, CALL_GOOD},
        {"#!/bin/bash -ue\ncheck\n" HOOK, CALL_GOOD},
        {"PATH=/usr/bin\nexport A='b c'\nset -u\n" HOOK, CALL_GOOD},
        {"fail(){\necho no\nexit 1\n}\n" HOOK, CALL_GOOD},
        {"fail ()\n{\nif a; then b; fi\nexit 1\n}\n" HOOK, CALL_GOOD},
        {"check\nstatus=$?\n" HOOK "exit $status\n", CALL_GOOD},
        {"wanted || exit 0\nexec " HOOK, CALL_GOOD},
        {"exec " HOOK, CALL_GOOD},
        {"if wanted; then " HOOK "fi\n", CALL_GOOD},
        {"echo 'a; exit 1' # b; exit 1\n" HOOK "check\n", CALL_GOOD},
        {"a ||\nexit 1\nb || \\\nexit 1\n" HOOK "check\n", CALL_GOOD},
        {"echo done\nif bad; then\nexit 1\nfi\n" HOOK "check\n", CALL_GOOD},
        {"if bad; then\nexit 1\nfi\n" HOOK "check\n", CALL_GOOD},
        {"exec >log\n" HOOK "check\n", CALL_GOOD},
        {LIBEXEC_DIRECTORY "/$hook\n", CALL_GOOD},
        {"check\n" HOOK, CALL_HIDES_STATUS},
        {"check\n" HOOK "# the end\n\n", CALL_HIDES_STATUS},
        {"check\n" HOOK "exit $?\n", CALL_HIDES_STATUS},
        {"check\n" HOOK "exit\nother\n", CALL_HIDES_STATUS},
        {"check\nexec " HOOK "other\n", CALL_HIDES_STATUS},
        {"check; " HOOK, CALL_HIDES_STATUS},
        {"A=b check\n" HOOK, CALL_HIDES_STATUS},
        {"set -e\nset +e\ncheck\n" HOOK, CALL_HIDES_STATUS},
        {"set -o pipefail\ncheck\n" HOOK, CALL_HIDES_STATUS},
        {"fail() { exit 1; }\ncheck\n" HOOK, CALL_HIDES_STATUS},
        {"check\nif wanted; then " HOOK "fi\n", CALL_HIDES_STATUS},
        {"true; exit 0\n" HOOK, CALL_UNREACHED},
        {"exit 0\n" HOOK, CALL_UNREACHED},
        {"if bad; then\nwarn\nfi\nexec other\n" HOOK, CALL_UNREACHED},
        {"# " HOOK, CALL_NONE},
        {LIBEXEC_DIRECTORY "/epilog\n", CALL_NONE},
        {";\n", CALL_NONE},
        {NULL, CALL_NONE},
    };
    EACH_CASE (row, cases)
        assert_int_equal(hook_call_in(row->script, "prolog"), row->expected);
}
