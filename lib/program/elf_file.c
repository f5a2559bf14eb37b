#include "lib/program/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { ENTRIES_LIMIT = 4096, X86_ISA_NEEDED = 0x8002, CHECKSUM_LIMIT = 64 << 20 };
#define PROCESSOR_PROPERTY 0xc0000000U

/* The linker's name for this program's own header. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static void read_dynamic(struct elf_file *file, Elf_Data *data, size_t names)
{
    GElf_Dyn entry;
    for (int i = 0; i < ENTRIES_LIMIT && gelf_getdyn(data, i, &entry) && entry.d_tag; i++) {
        const char *text = elf_strptr(file->elf, names, entry.d_un.d_val);
        if (entry.d_tag == DT_NEEDED && text)
            strings_add(&file->needed, text);
        else if (entry.d_tag == DT_SONAME)
            file->soname = text;
        else if (entry.d_tag == DT_RPATH)
            file->rpath = text;
        else if (entry.d_tag == DT_RUNPATH)
            file->runpath = text;
    }
}

static void read_version_needs(struct elf_file *file, Elf_Data *data, size_t names)
{
    GElf_Verneed need = {.vn_next = 1};
    GElf_Vernaux entry;
    int budget = ENTRIES_LIMIT;
    for (unsigned at = 0; need.vn_next && budget-- > 0 && gelf_getverneed(data, (int)at, &need);
         at += need.vn_next) {
        unsigned next = at + need.vn_aux;
        for (int i = 0; i < need.vn_cnt && budget-- > 0 && gelf_getvernaux(data, (int)next, &entry);
             i++, next += entry.vna_next) {
            struct version_need found = {elf_strptr(file->elf, names, need.vn_file),
                                         elf_strptr(file->elf, names, entry.vna_name)};
            if (found.library && found.version && !(entry.vna_flags & VER_FLG_WEAK))
                *APPEND(&file->version_needs) = found;
        }
    }
}

static void read_versions(struct elf_file *file, Elf_Data *data, size_t names)
{
    GElf_Verdef version = {.vd_next = 1};
    GElf_Verdaux name;
    int budget = ENTRIES_LIMIT;
    for (unsigned at = 0;
         version.vd_next && budget-- > 0 && gelf_getverdef(data, (int)at, &version) &&
         gelf_getverdaux(data, (int)(at + version.vd_aux), &name);
         at += version.vd_next)
        if (elf_strptr(file->elf, names, name.vda_name))
            strings_add(&file->versions, elf_strptr(file->elf, names, name.vda_name));
}

static void read_properties(struct elf_file *file, const unsigned char *bytes, size_t size)
{
    struct {
        uint32_t type, size, value;
    } property;
    for (size_t at = 0; at + sizeof property <= size; at += 8 + (property.size + 7UL) / 8 * 8) {
        memcpy(&property, bytes + at, sizeof property);
        if (property.type == (PROCESSOR_PROPERTY | X86_ISA_NEEDED))
            file->isa_levels = property.value;
    }
}

static void read_notes(struct elf_file *file, Elf_Data *data)
{
    GElf_Nhdr note;
    size_t name = 0;
    size_t content = 0;
    for (size_t at = 0; (at = gelf_getnote(data, at, &note, &name, &content));) {
        const unsigned char *bytes = data->d_buf;
        if (note.n_namesz != sizeof "GNU" || memcmp(bytes + name, "GNU", sizeof "GNU") != 0)
            continue;
        if (note.n_type == NT_GNU_PROPERTY_TYPE_0 && own_header.e_machine == EM_X86_64)
            read_properties(file, bytes + content, note.n_descsz);
        for (size_t i = 0; note.n_type == NT_GNU_BUILD_ID && i < note.n_descsz && i < 8; i++)
            text_append(&file->build_id, "%02x", bytes[content + i]);
    }
}

static const char *terminated(Elf_Data *data, size_t at)
{
    const char *bytes = data ? data->d_buf : NULL;
    return bytes && at < data->d_size && memchr(bytes + at, 0, data->d_size - at) ? bytes + at
                                                                                  : NULL;
}

static void read_section(struct elf_file *file, Elf_Scn *section, const GElf_Shdr *header,
                         const char *name)
{
    if (!(header->sh_flags & SHF_ALLOC))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return;
    if (header->sh_type == SHT_DYNAMIC) {
        read_dynamic(file, data, header->sh_link);
    } else if (header->sh_type == SHT_GNU_verneed) {
        read_version_needs(file, data, header->sh_link);
    } else if (header->sh_type == SHT_GNU_verdef) {
        read_versions(file, data, header->sh_link);
    } else if (header->sh_type == SHT_NOTE) {
        read_notes(file, data);
    } else if (header->sh_type == SHT_DYNSYM) {
        file->symbols = data;
        file->symbol_count = data->d_size / sizeof(ElfW(Sym));
        file->symbol_names = header->sh_link;
    } else if (text_equal(name, ".interp")) {
        file->interpreter = terminated(data, 0);
    } else if (text_equal(name, ".rodata")) {
        file->constants = data;
    }
}

static const char *read_content(struct elf_file *file)
{
    GElf_Ehdr header;
    GElf_Shdr section_header;
    size_t names = 0;
    if (!gelf_getehdr(file->elf, &header))
        return "no compiled program";
    file->foreign = header.e_machine != own_header.e_machine ||
                    header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS];
    if (file->foreign)
        return NULL;
    if (elf_getshdrstrndx(file->elf, &names) < 0 || !elf_nextscn(file->elf, NULL))
        return "cut short, or stripped of its sections";
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &section_header))
            read_section(file, section, &section_header,
                         elf_strptr(file->elf, names, section_header.sh_name));
    return NULL;
}

struct elf_file *elf_file_open(const char *path, const char **problem)
{
    struct stat status;
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) < 0 || !S_ISREG(status.st_mode)) {
        *problem = "unreadable";
        return NULL;
    }
    struct elf_file *file = allocate(sizeof *file);
    file->path = text_copy(path);
    elf_version(EV_CURRENT);
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    *problem = read_content(file);
    if (*problem) {
        elf_file_close(file);
        return NULL;
    }
    elf_cntl(file->elf, ELF_C_FDDONE);
    return file;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    strings_clear(&file->needed);
    strings_clear(&file->versions);
    free(file->version_needs.items);
    free(file->build_id);
    free(file->path);
    free(file);
}

/* The name of a symbol that is defined, or that is not; NULL for one of the other kind. */
static const char *symbol_at(const struct elf_file *file, size_t index, bool defined,
                             GElf_Sym *symbol)
{
    if (!gelf_getsym(file->symbols, (int)index, symbol) ||
        (symbol->st_shndx != SHN_UNDEF) != defined)
        return NULL;
    return elf_strptr(file->elf, file->symbol_names, symbol->st_name);
}

/* Much faster than walking the symbols, and most of the names that are asked for are absent. */
static bool mentions(const struct elf_file *file, const char *text)
{
    const Elf_Data *names = elf_getdata(elf_getscn(file->elf, file->symbol_names), NULL);
    return names && names->d_buf && memmem(names->d_buf, names->d_size, text, strlen(text));
}

static bool find_export(const struct elf_file *file, const char *name, GElf_Sym *symbol)
{
    if (!mentions(file, name))
        return false;
    for (size_t i = 0; i < file->symbol_count; i++)
        if (text_equal(symbol_at(file, i, true, symbol), name))
            return true;
    return false;
}

bool elf_file_exports(const struct elf_file *file, const char *name)
{
    return find_export(file, name, &(GElf_Sym){0});
}

bool elf_file_imports(const struct elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->symbol_count; i++)
        if (text_equal(symbol_at(file, i, false, &(GElf_Sym){0}), name))
            return true;
    return false;
}

bool elf_file_calls_mpi(const struct elf_file *file, const char *function)
{
    size_t length = strlen(function);
    for (size_t i = 0; i < file->symbol_count; i++) {
        const char *name = symbol_at(file, i, false, &(GElf_Sym){0});
        if (!name || strncasecmp(name, "mpi_", 4) != 0 ||
            strncasecmp(name + 4, function, length) != 0)
            continue;
        const char *rest = name + 4 + length;
        if (!*rest || list_has("_,__,_c,_f08_,_f08ts_,_cptr_", rest))
            return true;
    }
    return false;
}

struct strings elf_file_exports_after(const struct elf_file *file, const char *prefix)
{
    struct strings found = {0};
    if (!mentions(file, prefix))
        return found;
    for (size_t i = 0; i < file->symbol_count; i++) {
        const char *name = symbol_at(file, i, true, &(GElf_Sym){0});
        if (text_starts(name, prefix))
            strings_add(&found, name + strlen(prefix));
    }
    return found;
}

/* The section that holds an exported object, and where in it. */
static Elf_Data *data_of(const struct elf_file *file, const char *name, size_t *at)
{
    GElf_Sym symbol;
    GElf_Shdr header;
    Elf_Scn *section =
        find_export(file, name, &symbol) ? elf_getscn(file->elf, symbol.st_shndx) : NULL;
    if (!section || !gelf_getshdr(section, &header))
        return NULL;
    *at = symbol.st_value - header.sh_addr;
    return elf_getdata(section, NULL);
}

const char *elf_file_text_of(const struct elf_file *file, const char *name)
{
    size_t at = 0;
    Elf_Data *data = data_of(file, name, &at);
    return terminated(data, at);
}

uint32_t elf_file_number_of(const struct elf_file *file, const char *name)
{
    size_t at = 0;
    uint32_t number = 0;
    const Elf_Data *data = data_of(file, name, &at);
    if (data && data->d_buf && at < data->d_size && sizeof number <= data->d_size - at)
        memcpy(&number, (const char *)data->d_buf + at, sizeof number);
    return number;
}

const char *elf_file_constant(const struct elf_file *file, const char *part, const char *previous)
{
    if (!file->constants)
        return NULL;
    const char *first = file->constants->d_buf;
    const char *from = previous ? previous + strlen(previous) : first;
    const char *found =
        memmem(from, file->constants->d_size - (size_t)(from - first), part, strlen(part));
    while (found && found > from && found[-1])
        found--;
    return found ? terminated(file->constants, (size_t)(found - first)) : NULL;
}

char *elf_file_identity(const struct elf_file *file)
{
    size_t size = 0;
    elf_rawfile(file->elf, &size);
    if (file->build_id)
        return text_format("build %s", file->build_id);
    if (size > CHECKSUM_LIMIT)
        return text_format("%zu bytes", size);
    return text_format("checksum %08lx", (unsigned long)gelf_checksum(file->elf) & UINT32_MAX);
}
