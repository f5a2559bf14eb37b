#include "lib/messages/changes_variable.h"

char *changes_variable_write(const struct changes *changes)
{
    AUTO_JSON json_object *all = json_object_new_object();
    EACH_IN (change, changes) {
        if (!change->name || !text_equal(change->kind, CHANGE_ENVIRONMENT))
            continue;
        if (!field(all, change->name))
            put_text(put_object(all, change->name), "previous", change->previous);
        put_text(field(all, change->name), "value", change->value);
    }
    return json_object_object_length(all) ? text_copy(object_line(all)) : NULL;
}

struct changes changes_variable_read(const char *text)
{
    struct changes changes = {0};
    AUTO_JSON json_object *all = object_parse(text);
    if (!all)
        return changes;
    json_object_object_foreach (all, name, item) {
        struct change *change = APPEND(&changes);
        record_read(&CHANGE_TYPE, change, item);
        text_replace(&change->name, text_copy(name));
        text_replace(&change->kind, text_copy(CHANGE_ENVIRONMENT));
    }
    return changes;
}
