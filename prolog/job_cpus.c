#include "prolog/job_cpus.h"

#include "lib/slurm/nodes.h"

#include <stdlib.h>
#include <string.h>

int job_cpus_on_node(const char *nodes, const char *counts, const char *node)
{
    AUTO_STRINGS struct strings runs = strings_split(counts, ",");
    AUTO_STRINGS struct strings names = {0};
    size_t place = 0;
    if (runs.count > 1) {
        nodes_expand(&names, nodes);
        while (place < names.count && !text_equal(names.items[place], node))
            place++;
        if (place == names.count)
            return 0;
    }
    EACH_STRING (run, &runs) {
        char *end = NULL;
        unsigned long cpus = strtoul(*run, &end, 10);
        size_t repeats = text_starts(end, "(x") ? strtoul(end + 2, NULL, 10) : 1;
        if (place < repeats)
            return cpus <= UINT16_MAX ? (int)cpus : 0;
        place -= repeats;
    }
    return 0;
}
