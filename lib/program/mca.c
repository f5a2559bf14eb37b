#include "lib/program/mca.h"

#include "lib/util/files.h"

#include <stdlib.h>
#include <string.h>

#define SITE_FILE "/openmpi-mca-params.conf"
#define OVERRIDE_FILE "/openmpi-mca-params-override.conf"

char *mca_text_value(const char *text, const char *name, int *line)
{
    AUTO_FREE char *copy = text_copy(text_starts(text, "\xef\xbb\xbf") ? text + 3 : text);
    char *value = NULL;
    char *rest = copy;
    for (int number = 1; rest; number++) {
        char *content = strsep(&rest, "\n");
        content[strcspn(content, "#")] = '\0';
        const char *key = strsep(&content, "=");
        if (content && text_equal(text_trim((char *)key), name)) {
            text_replace(&value, text_copy(text_trim(content)));
            *line = number;
        }
    }
    return value;
}

struct strings mca_files(const char *directory, const struct text_map *environment)
{
    struct strings files = {0};
    const char *chosen = text_map_get(environment, "OMPI_MCA_mca_base_param_files");
    if (!chosen)
        chosen = text_map_get(environment, "OMPI_MCA_mca_param_files");
    if (directory)
        strings_take(&files, text_format("%s" OVERRIDE_FILE, directory));
    AUTO_STRINGS struct strings listed = strings_split(chosen, ",:");
    EACH_STRING (path, &listed)
        strings_add(&files, *path);
    if (!chosen && text_map_get(environment, "HOME"))
        strings_take(&files,
                     text_format("%s/.openmpi/mca-params.conf", text_map_get(environment, "HOME")));
    if (!chosen && directory)
        strings_take(&files, text_format("%s" SITE_FILE, directory));
    return files;
}

struct mca_setting mca_lookup(const char *directory, const struct text_map *environment,
                              const char *name)
{
    AUTO_FREE char *variable = text_format("OMPI_MCA_%s", name);
    const char *exported = text_map_get(environment, variable);
    AUTO_STRINGS struct strings files = mca_files(directory, environment);
    EACH_STRING (path, &files) {
        bool overrides = text_ends(*path, OVERRIDE_FILE);
        if (exported && !overrides)
            break;
        int line = 0;
        AUTO_FREE char *text = file_read(*path, SMALL_FILE_LIMIT);
        char *value = mca_text_value(text, name, &line);
        enum mca_source source = text_ends(*path, SITE_FILE) ? MCA_SITE : MCA_USER;
        if (value)
            return (struct mca_setting){value, text_format("%s:%d", *path, line),
                                        overrides ? MCA_OVERRIDE : source};
    }
    if (!exported)
        return (struct mca_setting){0};
    return (struct mca_setting){text_copy(exported), text_format("%s=%s", variable, exported),
                                MCA_USER};
}

void mca_setting_clear(struct mca_setting *setting)
{
    free(setting->value);
    free(setting->place);
}

bool mca_list_is_choice(const char *list)
{
    return !text_empty(list) && *list != '^';
}

static struct strings names_in(const char *list)
{
    return strings_split(list ? list + strspn(list, "^") : NULL, ",");
}

bool mca_list_allows(const char *list, const char *component)
{
    AUTO_STRINGS struct strings names = names_in(list);
    return strings_contain(&names, component) == mca_list_is_choice(list);
}

static char *as_list(const struct strings *names, bool excluded)
{
    AUTO_FREE char *joined = strings_join(names, ",");
    return text_format("%s%s", excluded && names->count ? "^" : "", joined);
}

char *mca_list_excluding(const char *list, const char *components)
{
    AUTO_STRINGS struct strings names = names_in(list);
    AUTO_STRINGS struct strings more = strings_split(components, ",");
    EACH_STRING (name, &more)
        strings_add_once(&names, *name);
    return mca_list_is_choice(list) ? text_copy(list) : as_list(&names, true);
}

char *mca_list_allowing(const char *list, const char *component)
{
    AUTO_STRINGS struct strings names = names_in(list);
    AUTO_STRINGS struct strings kept = {0};
    EACH_STRING (name, &names)
        if (!text_equal(*name, component))
            strings_add(&kept, *name);
    if (mca_list_is_choice(list))
        strings_add(&kept, component);
    return as_list(&kept, !mca_list_is_choice(list));
}
