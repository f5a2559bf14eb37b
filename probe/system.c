#include "probe/system.h"

#include <linux/limits.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long fourth __asm__("r10") = d;
    register long fifth __asm__("r8") = e;
    register long sixth __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* The compiler calls these two for large structs. Only the probe sees them. */
void *memset(void *to, int value, size_t size);
void *memset(void *to, int value, size_t size)
{
    for (volatile char *byte = to; size--;)
        *byte++ = (char)value;
    return to;
}

void *memcpy(void *to, const void *from, size_t size);
void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *pages_take(size_t size)
{
    long address =
        SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return address < 0 ? NULL : (void *)address;
}

void pages_give_back(void *pages, size_t size)
{
    SYSTEM_CALL(SYS_munmap, pages, size);
}

int64_t clock_ms(void)
{
    struct timespec now = {0};
    SYSTEM_CALL(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void pause_ms(int milliseconds)
{
    SYSTEM_CALL(SYS_poll, 0, 0, milliseconds);
}

size_t length_of(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *after(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return *prefix ? NULL : text;
}

bool is_same(const char *one, const char *other)
{
    const char *rest = after(one, other);
    return rest && !*rest;
}

const char *base_name(const char *path)
{
    for (const char *at = path; *at; at++)
        if (*at == '/')
            path = at + 1;
    return path;
}

uint64_t number_in(const char *digits)
{
    uint64_t number = 0;
    while (*digits >= '0' && *digits <= '9')
        number = number * 10 + (uint64_t)(*digits++ - '0');
    return number;
}

char *copy_text(char *to, const char *text)
{
    while ((*to = *text++))
        to++;
    return to;
}

char *copy_number(char *to, uint64_t number)
{
    if (number >= 10)
        to = copy_number(to, number / 10);
    return copy_text(to, (const char[]){(char)('0' + number % 10), '\0'});
}

char **slot_of(char **environment, const char *name)
{
    for (char **slot = environment; slot && *slot; slot++) {
        const char *rest = after(*slot, name);
        if (rest && *rest == '=')
            return slot;
    }
    return NULL;
}

const char *variable_value(const char *name)
{
    char **slot = slot_of(&environ ? environ : NULL, name);
    return slot ? *slot + length_of(name) + 1 : NULL;
}

struct process_name process_name(void)
{
    struct process_name name = {""};
    SYSTEM_CALL(SYS_prctl, PR_GET_NAME, name.text);
    return name;
}

bool process_name_is(const char *name)
{
    return is_same(process_name().text, name);
}

bool program_name_is(const char *name)
{
    char path[PATH_MAX] = "";
    SYSTEM_CALL(SYS_readlink, "/proc/self/exe", path, sizeof path - 1);
    return is_same(base_name(path), name);
}
