/* Remembers a sound host id between steps, as reading it takes a child process. */
#pragma once

#include "lib/hostid/facts.h"

/* As hostid_facts_read. */
struct hostid_facts hostid_facts_recall(struct hostid_reader reader);
