/* libFuzzer's entry. FUZZ_TARGET chooses a target; without it, their names are printed. */
#include "tests/fuzz/fuzz.h"
#include "tests/stand_in.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

STAND_IN(access);
STAND_IN(fopen);
STAND_IN(open);

static struct input current;
static void (*chosen)(const struct input *input);
static const char *files_part;

void target_register(const char *name, void (*run)(const struct input *input))
{
    if (!getenv("FUZZ_TARGET"))
        puts(name);
    if (text_equal(getenv("FUZZ_TARGET"), name))
        chosen = run;
}

void require(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "does not hold: %s\n", condition);
        abort();
    }
}

const struct input *input_now(void)
{
    return &current;
}

void input_stands_for_files(const char *part)
{
    files_part = part;
}

/* The empty path names no file. */
static const char *path_for_reading(const char *path)
{
    if (!files_part)
        return path;
    return strstr(path, files_part) ? current.path : "";
}

int fake_access(const char *path, int mode)
{
    return real_access(path_for_reading(path), mode);
}

FILE *fake_fopen(const char *path, const char *mode)
{
    return real_fopen(*mode == 'r' ? path_for_reading(path) : path, mode);
}

int fake_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = open_mode(flags, arguments);
    va_end(arguments);
    return real_open((flags & O_ACCMODE) == O_RDONLY ? path_for_reading(path) : path, flags, mode);
}

int input_as_socket(const struct input *input)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    REQUIRE(write(ends[1], input->bytes, input->size) == (ssize_t)input->size);
    close(ends[1]);
    return ends[0];
}

json_object *input_objects(const struct input *input)
{
    json_object *objects = json_object_new_array();
    AUTO_STRINGS struct strings lines = strings_split(input->text, "\n");
    EACH_STRING (line, &lines) {
        json_object *object = object_parse(*line);
        if (object)
            json_object_array_add(objects, object);
    }
    return objects;
}

char *mock_path(const char *name)
{
    return text_format("%s/%s", (char *)must(getenv("FUZZ_MOCKS")), name);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    if (!chosen)
        exit(getenv("FUZZ_TARGET") != NULL);
    current.file = memfd_create("input", 0);
    current.path = text_format("/proc/%d/fd/%d", getpid(), current.file);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    REQUIRE(ftruncate(current.file, 0) == 0 &&
            pwrite(current.file, data, size, 0) == (ssize_t)size &&
            lseek(current.file, 0, SEEK_SET) == 0);
    AUTO_FREE char *text = must(strndup((const char *)data, size));
    current.bytes = (const char *)data;
    current.size = size;
    current.text = text;
    chosen(&current);
    files_part = NULL;
    return 0;
}
