#include "lib/hostid/choice.h"
#include "tests/unit/unit.h"

#include <arpa/inet.h>

TEST(only_an_unsound_host_id_is_replaced)
{
    static const struct {
        const char *words;
        uint32_t id;
        int file_size;
        bool replaced;
    } cases[] = {{"", 0x61303235, 9, true},       {"", 0x007f0101, -1, true},
                 {"", 0x007f0101, 4, true},       {"", 0, 4, true},
                 {"", 0x04030201, 4, false},      {"", 0x127f3456, 4, false},
                 {"hostid", 0x04030201, 4, true}, {"hostid", 0x4d0a0100, -1, false},
                 {"check", 0, 4, false}};
    EACH_CASE (row, cases) {
        CLEANUP(policy_clear) struct policy policy = {0};
        assert_null(policy_parse(&policy, row->words));
        AUTO_PLAN struct plan plan = plan_create(&policy, settings_of(""));
        struct hostid_choice choice = hostid_decide(
            &plan,
            &(struct hostid_facts){true, row->id, row->file_size, inet_addr("10.77.0.1"), false},
            true);
        assert_int_equal(choice.replace, row->replaced);
        assert_int_equal(choice.id, row->replaced ? 0x4d0a0100 : row->id);
    }
}
