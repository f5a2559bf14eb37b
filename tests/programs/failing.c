/*
 * usage: failing MODE [when-ended]    The last rank fails, while the others wait for it.
 * With when-ended, it does so in answer to SIGTERM.
 *   pointer    it writes through a null pointer
 *   recursion  it overflows its stack
 *   assertion  it calls abort
 *   abort      it calls MPI_Abort with 139, the status that a shell gives for SIGSEGV
 *   threads    four threads write through a null pointer at once
 *   restored   it raises SIGABRT, having saved and restored that handler with signal()
 *   chained    it calls abort, and its own handler calls the former one and exits with 42
 *   recovers   it handles its own fault, and goes on
 */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int *volatile nowhere;
static sigjmp_buf safe_place;

static __attribute__((noinline)) void update_cell(void)
{
    *nowhere = 1;
}

static __attribute__((noinline)) long descend(long depth) /* NOLINT(misc-no-recursion) */
{
    volatile char frame[512] = {1};
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void recover(int number)
{
    siglongjmp(safe_place, 1);
}

static void *fail_together(void *barrier)
{
    pthread_barrier_wait(barrier);
    update_cell();
    return NULL;
}

static void fail_in_threads(void)
{
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, fail_together, &barrier);
    fail_together(&barrier);
}

/* What a handler then finds on the stack looks like the information on a fault. */
static __attribute__((noinline)) void soil_stack(void)
{
    volatile char bytes[32768];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 1;
}

static void (*former_handler)(int);

static void chain(int number)
{
    if (former_handler != SIG_DFL)
        former_handler(number);
    _exit(42);
}

static __attribute__((noinline)) void fail(const char *mode)
{
    if (!strcmp(mode, "pointer") || (!strcmp(mode, "recovers") && !sigsetjmp(safe_place, 1)))
        update_cell();
    if (!strcmp(mode, "recursion"))
        printf("%ld\n", descend(0));
    if (!strcmp(mode, "threads"))
        fail_in_threads();
    if (!strcmp(mode, "restored")) {
        signal(SIGABRT, signal(SIGABRT, SIG_IGN));
        soil_stack();
        raise(SIGABRT);
    }
    if (!strcmp(mode, "chained"))
        former_handler = signal(SIGABRT, chain);
    if (!strcmp(mode, "assertion") || !strcmp(mode, "chained"))
        abort();
    if (!strcmp(mode, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 139);
    if (!strcmp(mode, "invalid-rank"))
        MPI_Send(mode, 3, MPI_CHAR, 99, 7, MPI_COMM_WORLD);
    if (!strcmp(mode, "invalid-root"))
        MPI_Bcast(&(int){0}, 1, MPI_INT, 99, MPI_COMM_WORLD);
    puts("went on");
}

static volatile sig_atomic_t was_ended;

static void note_end(int number)
{
    was_ended = 1;
}

static void await_end(int rank)
{
    signal(SIGTERM, note_end);
    fprintf(stderr, "rank %d ready\n", rank);
    while (!was_ended)
        usleep(1000);
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    if (!strcmp(argv[1], "recovers"))
        signal(SIGSEGV, recover);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 2)
        await_end(rank);
    if (rank == size - 1)
        fail(argv[1]);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
