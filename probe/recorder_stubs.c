#include "probe/recorder_stubs.h"

#include "lib/messages/flat_layout.h"
#include "probe/recorder.h"

#define STUB_SIZE 16
#define STUB_COUNT 1024
#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

_Static_assert(RECORDER_DIVERSIONS <= STUB_COUNT, "each name has a stub");

/* A stub passes its number, and the arguments as they lie in memory once the registers are pushed.
 */
/* clang-format off */
__asm__(".text\n"
        ".balign " TEXT(STUB_SIZE) "\n"
        ".type recorder_stubs, @function\n"
        "recorder_stubs:\n"
        ".cfi_startproc\n"
        ".set number, 0\n"
        ".rept " TEXT(STUB_COUNT) "\n"
        "  endbr64; mov $number, %eax; jmp 1f\n"
        "  .balign " TEXT(STUB_SIZE) "\n"
        "  .set number, number + 1\n"
        ".endr\n"
        "1:\n"
        ".irp register, r9, r8, rcx, rdx, rsi, rdi\n"
        "  push %\\register; .cfi_adjust_cfa_offset 8\n"
        ".endr\n"
        "  mov %rsp, %rdi; mov %eax, %esi\n"
        "  sub $8, %rsp; .cfi_adjust_cfa_offset 8\n"
        "  call recorder_pass_on\n"
        "  add $56, %rsp; .cfi_adjust_cfa_offset -56\n"
        "  ret\n"
        ".cfi_endproc\n"
        ".size recorder_stubs, . - recorder_stubs\n");
/* clang-format on */
extern const char recorder_stubs[] __attribute__((visibility("hidden")));

static void fill_in(void)
{
    static char names[RECORDER_DIVERSIONS][sizeof "PMPI__c" + sizeof recorded_calls->name];
    for (size_t i = 0; i < RECORDER_DIVERSIONS; i++) {
        char *end = copy_text(names[i], i % 2 ? "MPI_" : "PMPI_");
        copy_text(copy_text(end, recorded_calls[i / NAMES_OF_A_CALL].name), i & 2 ? "_c" : "");
        void (*quick)(void) = recorder_quick_wrapper(i);
        void (*stub)(void) = (void (*)(void))(uintptr_t)(recorder_stubs + i * STUB_SIZE);
        recorder_diversions[i] = (struct diversion){names[i], quick ? quick : stub, NULL};
    }
}

void recorder_divert(void)
{
    static unsigned long long seen;
    if (!divert_has_found_mpi() || !slot_of(&environ ? environ : NULL, RECORD_VARIABLE))
        return;
    if (!recorder_diversions->name)
        fill_in();
    divert_new_objects(recorder_diversions, RECORDER_DIVERSIONS, &seen);
}
