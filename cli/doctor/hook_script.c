#include "cli/doctor/hook_script.h"

#include "lib/util/paths.h"
#include "lib/util/text.h"

#include <ctype.h>
#include <string.h>

/* What the commands so far have done. */
struct shell {
    bool has_left, may_have_failed, stops_on_error;
    bool in_function;
    int depth, function_depth;
};

/* A quote ends with its line at the latest, as a here-document may hold a lone one. */
static const char *end_of_word(const char *at)
{
    for (char quote = 0; *at && *at != '\n' && (quote || !strchr(" \t;", *at)); at++)
        if (*at == '\\' && at[1] && quote != '\'')
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *at))
            quote = *at;
    return at;
}

static const char *last_word(const struct strings *words)
{
    return words->count ? words->items[words->count - 1] : NULL;
}

/* The words up to the next semicolon or line's end; none at the script's end. */
static struct strings next_command(const char **rest)
{
    struct strings words = {0};
    while (**rest) {
        const char *at = *rest;
        if (strchr(";\n", *at) && words.count && !list_has("&&,||,|", last_word(&words)))
            break;
        if (*at == '#') {
            *rest += strcspn(at, "\n");
        } else if (strchr(" \t;\n", *at) || text_starts(at, "\\\n")) {
            *rest += *at == '\\' ? 2 : 1;
        } else {
            *rest = end_of_word(at);
            /* These only introduce the command. */
            AUTO_FREE char *word = text_format("%.*s", (int)(*rest - at), at);
            if (words.count || !list_has("then,else", word))
                strings_add(&words, word);
        }
    }
    return words;
}

/* A script may build the hook's name from a variable, so only another hook's name rules it out. */
static bool is_call(const struct strings *words, const char *hook)
{
    static const char *const hooks[] = {"prolog", "epilog", "healthcheck"};
    AUTO_FREE char *command = strings_join(words, " ");
    const char *folder = strstr(command, LIBEXEC_DIRECTORY "/");
    for (size_t i = 0; folder && i < COUNT_OF(hooks); i++)
        if (!text_equal(hooks[i], hook) && text_starts(folder + sizeof LIBEXEC_DIRECTORY, hooks[i]))
            return false;
    return folder != NULL;
}

static bool closes_block(const struct strings *words)
{
    return list_has("fi,esac,done,},)", words->items[0]);
}

static int blocks_opened(const struct strings *words)
{
    int opened = -closes_block(words);
    EACH_STRING (word, words)
        opened += (list_has("if,case,do,(", *word) || text_ends(*word, "{")) -
                  (word > words->items && text_equal(*word, ")"));
    return opened;
}

static bool defines_function(const struct strings *words)
{
    const char *first = words->items[0];
    return text_equal(first, "function") || (strstr(first, "()") && !strchr(first, '=')) ||
           (words->count > 1 && text_starts(words->items[1], "()"));
}

static bool leaves_script(const struct strings *words)
{
    return text_equal(words->items[0], "exit") ||
           (text_equal(words->items[0], "exec") && words->count > 1 &&
            !strpbrk(words->items[1], "<>"));
}

static bool exits_with_last_status(const struct strings *words)
{
    return text_equal(words->items[0], "exit") &&
           (words->count == 1 || list_has("$?,\"$?\"", words->items[1]));
}

static bool is_assignment(const char *word)
{
    const char *at = word;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at > word && *at == '=';
}

/* Settings and the shell's own syntax leave no status that a site would rely on. */
static bool decides_status(const struct strings *words)
{
    if (closes_block(words) || list_has("set,export,if,elif,for,while,until", words->items[0]))
        return false;
    EACH_STRING (word, words)
        if (!is_assignment(*word))
            return true;
    return false;
}

static bool exits_on_failure(const struct strings *words)
{
    for (size_t i = 1; i < words->count; i++)
        if (text_equal(words->items[i - 1], "||") && text_equal(words->items[i], "exit"))
            return true;
    return false;
}

/* The words are those of `set`, or of the script's first line. */
static void note_options(struct shell *shell, const struct strings *words)
{
    for (size_t i = 1; i < words->count; i++) {
        bool is_long = text_equal(words->items[i], "errexit");
        const char *option = words->items[i - is_long];
        if (strchr("-+", *option) && option[1] != '-' && (is_long || strchr(option, 'e')))
            shell->stops_on_error = *option == '-';
    }
}

static void note_command(struct shell *shell, const struct strings *words)
{
    if (!shell->in_function && defines_function(words)) {
        shell->in_function = true;
        shell->function_depth = shell->depth;
    }
    if (!shell->in_function) {
        if (text_equal(words->items[0], "set"))
            note_options(shell, words);
        shell->may_have_failed |= decides_status(words) && !exits_on_failure(words);
        shell->has_left |= shell->depth <= 0 && leaves_script(words);
    }
    shell->depth += blocks_opened(words);
    shell->in_function &= !closes_block(words) || shell->depth > shell->function_depth;
}

static struct shell shell_for(const char *script)
{
    struct shell shell = {0};
    AUTO_FREE char *line = text_before(script, "\n");
    AUTO_STRINGS struct strings words = strings_split(line, " \t");
    if (text_starts(line, "#!"))
        note_options(&shell, &words);
    return shell;
}

/* The hook always succeeds, so as the last command it hides the failure of the one before. */
enum call hook_call_in(const char *script, const char *hook)
{
    const char *rest = script ? script : "";
    struct shell shell = shell_for(rest);
    enum call call = CALL_NONE;
    for (;;) {
        AUTO_STRINGS struct strings words = next_command(&rest);
        if (!words.count || (call == CALL_HIDES_STATUS && exits_with_last_status(&words)))
            return call;
        if (is_call(&words, hook)) {
            if (shell.has_left)
                return CALL_UNREACHED;
            if (!shell.may_have_failed || shell.stops_on_error)
                return CALL_GOOD;
            call = CALL_HIDES_STATUS;
            if (leaves_script(&words))
                return call;
        } else if (call == CALL_HIDES_STATUS && decides_status(&words)) {
            return CALL_GOOD;
        }
        note_command(&shell, &words);
    }
}
