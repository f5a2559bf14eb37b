/*
 * Runs the command as a child, and stands in for it towards the caller: passes on its signals,
 * stops when it stops, and ends as it ended. It does nothing else, so that nothing else can fail.
 */
#pragma once

#include <sys/types.h>

/* What the reporter is sent. The link's end without `has_ended` means that all were killed. */
struct waiter_note {
    int has_ended; /* otherwise someone has asked the command to end */
    int status;    /* as a shell gives it */
};

/* First of all. Blocks every signal, for the children too, and fills closed standard descriptors.
 */
void waiter_prepare(void);
/* In this process's place, with the signals as the caller had them. */
_Noreturn void waiter_exec(char **command);
/* `link` leads to the reporter, which is waited for after the command. */
_Noreturn void waiter_run(char **own_words, char **command, pid_t reporter, int link);
