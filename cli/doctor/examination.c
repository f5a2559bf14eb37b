#include "cli/doctor/examination.h"

#include <stdlib.h>
#include <string.h>

struct strings slurm_setting(const struct examination *here, const char *key)
{
    struct strings values = {0};
    AUTO_STRINGS struct strings lines = strings_split(here->slurm_config, "\n");
    EACH_STRING (line, &lines) {
        char *value = strchr(*line, '=');
        if (value && strcspn(*line, " [") == strlen(key) && text_starts(*line, key) &&
            !text_equal(text_trim(value + 1), "(null)"))
            strings_add(&values, text_trim(value + 1));
    }
    return values;
}

void examination_clear(struct examination *here)
{
    config_clear(&here->config);
    free(here->slurm_config);
    free(here->plugin_config);
    strings_clear(&here->plugins);
    findings_clear(&here->findings);
}
