/* From one or more jobs' clues to causes, the most likely first, and harmless noise. Pure. */
#pragma once

#include "lib/logs/clue.h"
#include "lib/logs/scanner.h"
#include "lib/report/finding.h"

/* All clues of one id. */
struct ranked_clue {
    struct clue clue; /* the best, with the evidence and places of all */
    bool job_failed;  /* in some log that has its evidence */
    struct strings files;
};

struct ranking {
    struct ranked_clue *items;
    size_t count;
    bool job_failed;
    char *first_sign; /* quoted: the line that first shows a failure */
    bool has_message; /* some job's fatal message was found */
};

/* Judges the job whose output the scanner has read, and merges that with the jobs before. */
void ranking_add(struct ranking *ranking, struct scanner *scanner);
/* A verdict that was given when the job failed. It comes first, and must be added first. */
void ranking_add_verdict(struct ranking *ranking, const struct finding *verdict);
/* Puts the entries in order, and adds a finding for each in that order. */
void ranking_report(struct ranking *ranking, struct findings *findings);
void ranking_clear(struct ranking *ranking);
