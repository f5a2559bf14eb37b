/*
 * The expressions for the forms of lines. They describe languages, launchers, loggers and common
 * libraries, and never one application. Case does not matter outside (?-i).
 */
#pragma once

enum form {
    FORM_PREFIX,
    FORM_FENCE,
    FORM_FRAME,
    FORM_FILLER,
    FORM_WARNING,
    FORM_FATAL,
    FORM_ERROR,
    FORM_HINT,
    FORM_LABEL,          /* the line opens with the word for an error */
    FORM_RESULT,         /* that word names a figure */
    FORM_COLUMNS,        /* the heading of a table, where it names a column */
    FORM_OWN,            /* groups severity, id, node, summary */
    FORM_PYTHON_FRAME,   /* groups file, line */
    FORM_EXCEPTION,      /* as a traceback ends */
    FORM_WHAT,           /* the text of a C++ exception */
    FORM_IGNORED,        /* announces a traceback that the program survives */
    FORM_STACK_ENTRY,    /* of MPICH's error stack; group words */
    FORM_SOURCE,         /* groups file, line */
    FORM_SOURCE_HEADING, /* gives the place of the error on the next line */
    FORM_LIBRARY_FILE,   /* a source file that is not the user's */
    FORM_FOREIGN,        /* comes from a launcher, a shell or a library, and not the program */
    FORM_STOPS_ITSELF,   /* a language's way to end a program */
    FORM_CONTENT,        /* a word that says more than that there is an error */
    FORM_FINISHED,       /* the whole run has */
    FORMS
};

extern const char *const FORM_PATTERNS[FORMS];
