/* Findings as text for people. */
#pragma once

#include "lib/report/finding.h"

#include <stdio.h>

struct render_style {
    bool info;     /* show findings of severity `info` too */
    bool evidence; /* show each finding's evidence below it */
    int width;     /* wrap at this column; 0 keeps a finding on one line, for grep */
};

/* Takes a folded list. An id that comes in many variants is cut short, so all fits one screen. */
char *findings_render(const struct findings *list, struct render_style style);
/* The same, wrapped where the stream is a terminal. */
void findings_print(FILE *stream, const struct findings *list, struct render_style style);
/* 0 where the stream is no terminal. */
int terminal_width(FILE *stream);
