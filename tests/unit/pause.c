/* A pause that meets a system call, which can begin just after the pause was judged safe. */
#include "lib/stacks/pause.h"
#include "lib/util/deadline.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSES = 20 };

static char data[8 << 20];

static bool reads_whole(const char *device)
{
    AUTO_CLOSE int source = open(device, O_RDONLY);
    return read(source, data, sizeof data) == sizeof data;
}

static bool reads_random_bytes(void)
{
    return reads_whole("/dev/urandom");
}

static bool reads_zeros(void)
{
    return reads_whole("/dev/zero");
}

static bool gets_random_bytes(void)
{
    return getrandom(data, sizeof data, 0) == sizeof data;
}

static bool waits_for_events(void)
{
    AUTO_CLOSE int events = epoll_create1(0);
    return epoll_wait(events, &(struct epoll_event){0}, 1, 100) == 0;
}

static void assert_unnoticed_by(bool (*call_succeeds)(void))
{
#ifndef __x86_64__
    print_message("Calls are begun again only on x86-64\n");
    skip();
#endif
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child) {
        while (call_succeeds())
            continue;
        _exit(1);
    }
    char stack[STACK_COPY_LIMIT];
    struct capture capture = {.pid = child, .thread = child, .memory = -1, .stack = stack};
    for (int i = 0; i < PAUSES; i++) {
        sleep_ms(5);
        pause_and_copy(&capture);
    }
    int status = 0;
    kill(child, SIGKILL);
    bool was_running = waitpid(child, &status, 0) == child && WIFSIGNALED(status);
    assert_true(was_running);
    if (!capture.register_count) {
        print_message("It could not be paused: %s\n", capture.trouble);
        skip();
    }
}

TEST(a_pause_cuts_no_read_of_random_bytes_short)
{
    assert_unnoticed_by(reads_random_bytes);
    assert_unnoticed_by(gets_random_bytes);
}

TEST(a_pause_cuts_no_read_of_zeros_short)
{
    assert_unnoticed_by(reads_zeros);
}

TEST(a_pause_cuts_no_wait_short)
{
    assert_unnoticed_by(waits_for_events);
}
