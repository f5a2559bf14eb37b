/* Structs as JSON, and sets of numbers. */
#include "tests/unit/unit.h"

struct part {
    bool present;
    int count;
};

struct whole {
    bool flag, mark;
    uint32_t id;
    int64_t number;
    double real;
    char *text;
    struct strings list;
    struct text_map map;
    struct part optional, inline_part;
};

static const struct type OPTIONAL_PART = OPTIONAL_RECORD(part, MEMBER(part, count));
static const struct type PART = RECORD(part, MEMBER(part, count));
static const struct type WHOLE =
    RECORD(whole, MEMBER(whole, flag), MEMBER_OF(whole, mark, MARK_TYPE), MEMBER(whole, id),
           MEMBER(whole, number), MEMBER(whole, real), MEMBER(whole, text), MEMBER(whole, list),
           MEMBER(whole, map), MEMBER_OF(whole, optional, OPTIONAL_PART),
           MEMBERS_OF(whole, inline_part, PART));

TEST(a_member_survives_copying_or_reads_as_zero_if_it_is_malformed)
{
    static const struct {
        const char *key, *given, *kept;
    } cases[] = {
        {"flag", "true", "true"},
        {"flag", "1", "false"},
        {"mark", "true", "true"},
        {"mark", "false", "null"},
        {"count", "16777216", "16777216"},
        {"count", "16777217", "0"},
        {"count", "-1", "0"},
        {"count", "'7'", "0"},
        {"id", "4294967295", "4294967295"},
        {"id", "4294967297", "0"},
        {"number", "-5000000000", "-5000000000"},
        {"number", "9223372036854775807", "0"},
        {"real", "0.25", "0.25"},
        {"real", "3", "3"},
        {"real", "'3'", "0"},
        {"text", "''", "\"\""},
        {"text", "7", "null"},
        {"list", "['a',7,null,'b']", "[\"a\",\"b\"]"},
        {"list", "{'a':'b'}", "[]"},
        {"map", "{'a':'b','c':7}", "{\"a\":\"b\"}"},
        {"map", "['a']", "{}"},
        {"optional", "{}", "{\"count\":0}"},
        {"optional", "true", "null"},
        {"unknown", "1", "null"},
    };
    EACH_CASE (row, cases) {
        struct whole original = {0};
        struct whole copy = {0};
        AUTO_JSON json_object *given = json_of("{'%s':%s}", row->key, row->given);
        record_read(&WHOLE, &original, given);
        record_copy(&WHOLE, &copy, &original);
        record_clear(&WHOLE, &original);
        AUTO_JSON json_object *written = record_write(&WHOLE, &copy);
        record_clear(&WHOLE, &copy);
        assert_string_equal(object_line(field(written, row->key)), row->kept);
    }
}

TEST(one_set_of_ranges_is_taken_from_another)
{
    static const char *const cases[][3] = {
        {"0-9", "3-4", "0-2,5-9"},
        {"0-9", "0,9", "1-8"},
        {"0-3,8-11", "2-9", "0-1,10-11"},
        {"4-5", "0-3,6-9", "4-5"},
        {"4-5", "0-9", ""},
        {"0-9", "", "0-9"},
        {"", "0-9", ""},
        {"0-4294967295", "1-4294967295", "0"},
    };
    EACH_CASE (row, cases) {
        AUTO_RANGES struct ranges set = {0};
        AUTO_RANGES struct ranges other = {0};
        assert_true(ranges_parse(&set, (*row)[0]) && ranges_parse(&other, (*row)[1]));
        AUTO_RANGES struct ranges rest = ranges_without(&set, &other);
        assert_text(ranges_format(&rest), (*row)[2]);
    }
}
