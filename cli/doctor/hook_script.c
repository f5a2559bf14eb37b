#include "cli/doctor/hook_script.h"

#include "lib/util/paths.h"
#include "lib/util/text.h"

#include <string.h>

/* A script may build the hook's name from a variable, so only another hook's name rules it out. */
static bool is_call(const char *line, const char *hook)
{
    static const char *const hooks[] = {"prolog", "epilog", "healthcheck"};
    const char *folder = strstr(line, LIBEXEC_DIRECTORY "/");
    for (size_t i = 0; folder && i < COUNT_OF(hooks); i++)
        if (!text_equal(hooks[i], hook) && text_starts(folder + sizeof LIBEXEC_DIRECTORY, hooks[i]))
            return false;
    return folder != NULL;
}

static int blocks_opened(const struct strings *words)
{
    int opened = 0;
    EACH_STRING (word, words)
        opened += list_has("if,case,do,{,(", *word) - list_has("fi,esac,done,},)", *word);
    return opened;
}

static bool leaves_script(const struct strings *words)
{
    return text_equal(words->items[0], "exit") ||
           (text_equal(words->items[0], "exec") && words->count > 1 &&
            !strpbrk(words->items[1], "<>"));
}

/* The hook always succeeds, so as a script's last command it hides the failure of the one before.
 */
enum call hook_call_in(const char *script, const char *hook)
{
    AUTO_STRINGS struct strings lines = strings_split(script, "\n");
    enum call call = CALL_NONE;
    bool has_left = false;
    bool has_commands = false;
    bool stops_on_error = false;
    int depth = 0;
    EACH_STRING (line, &lines) {
        AUTO_STRINGS struct strings words = strings_split(*line, " \t;");
        stops_on_error |=
            text_starts(*line, "set -e") || (text_starts(*line, "#!") && strstr(*line, " -e"));
        if (**line == '#' || !words.count)
            continue;
        if (call == CALL_HIDES_STATUS)
            return CALL_GOOD;
        if (is_call(*line, hook) && has_left)
            return CALL_UNREACHED;
        if (is_call(*line, hook) && (!has_commands || stops_on_error || leaves_script(&words)))
            return CALL_GOOD;
        call = is_call(*line, hook) ? CALL_HIDES_STATUS : call;
        has_commands = true;
        has_left |= depth <= 0 && leaves_script(&words);
        depth += blocks_opened(&words);
    }
    return call;
}
