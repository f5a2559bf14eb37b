/* Open MPI's parameters: the value in force, where it comes from, and lists of components. */
#pragma once

#include "lib/util/text_map.h"

enum mca_source { MCA_DEFAULT, MCA_SITE, MCA_USER, MCA_OVERRIDE };

struct mca_setting {
    char *value; /* NULL where nothing sets it */
    char *place; /* FILE:LINE, or the variable */
    enum mca_source source;
};

#define AUTO_MCA CLEANUP(mca_setting_clear)

/* The files that Open MPI reads, the strongest first. `directory` holds the site's. */
struct strings mca_files(const char *directory, const struct text_map *environment);
struct mca_setting mca_lookup(const char *directory, const struct text_map *environment,
                              const char *name);
/* The last assignment in a file's text. PMIx's files have the same syntax. */
char *mca_text_value(const char *text, const char *name, int *line);
void mca_setting_clear(struct mca_setting *setting);

/* A list names the only components allowed or, after ^, those excluded. */
bool mca_list_allows(const char *list, const char *component);
bool mca_list_is_choice(const char *list);
/* These return the list changed as little as possible. */
char *mca_list_excluding(const char *list, const char *components);
char *mca_list_allowing(const char *list, const char *component);
