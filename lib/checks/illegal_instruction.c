/* A file says that it needs a level of x86-64 that this processor lacks. Most files say nothing. */
#include "lib/checks/check.h"

#include "lib/util/files.h"

#include <string.h>

enum { CPUINFO_LIMIT = 16 << 20 };

/* What each level adds, in the kernel's spelling. */
static const char *const level_flags[] = {
    [2] = "cx16 popcnt sse4_1 sse4_2 ssse3",
    [3] = "avx avx2 bmi1 bmi2 f16c fma movbe",
    [4] = "avx512f avx512bw avx512cd avx512dq avx512vl",
};

static char *lacking_flag(int level)
{
    AUTO_FREE char *cpuinfo = file_read("/proc/cpuinfo", CPUINFO_LIMIT);
    char *flags = cpuinfo ? strstr(cpuinfo, "\nflags") : NULL;
    if (!flags)
        return NULL;
    flags[1 + strcspn(flags + 1, "\n")] = '\0';
    for (int i = 2; i <= level; i++) {
        AUTO_STRINGS struct strings needed = strings_split(level_flags[i], " ");
        EACH_STRING (flag, &needed)
            if (!list_has(flags, *flag))
                return text_copy(*flag);
    }
    return NULL;
}

void check_illegal_instruction(struct situation *here)
{
    const struct library *neediest = NULL;
    int level = 1;
    EACH_IN (library, &here->program->linkage)
        while (library->file && level < 4 && library->file->isa_levels >> level) {
            neediest = library;
            level++;
        }
    AUTO_FREE char *flag = neediest ? lacking_flag(level) : NULL;
    if (flag)
        finding_remedy(warn(here, "%s was built for x86-64-v%d, and the processor lacks %s",
                            path_base(neediest->name), level, flag),
                       "Build it for the oldest processor in the partition, or choose newer nodes "
                       "with --constraint");
}
