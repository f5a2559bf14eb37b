#include "tests/unit/made_elf.h"

#include "tests/unit/unit.h"

#include <link.h>
#include <stdio.h>
#include <sys/stat.h>

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

enum section { NAMES = 1, LOADER, CONSTANTS, SYMBOLS, DYNAMIC, VERSIONS, NEEDS, NOTES, SECTIONS };
enum { SECTION_ROOM = 1024 };
static const uint32_t X86_ISA_NEEDED = 0xc0008002;

struct image {
    ElfW(Ehdr) header;
    ElfW(Shdr) sections[SECTIONS];
    char bytes[SECTIONS][SECTION_ROOM];
};

/* Returns where in the section the bytes are. */
static uint32_t add(struct image *image, enum section section, const void *bytes, size_t size)
{
    size_t at = image->sections[section].sh_size;
    assert_true(at + size <= SECTION_ROOM);
    memcpy(image->bytes[section] + at, bytes, size);
    image->sections[section].sh_size += size;
    return (uint32_t)at;
}

static uint32_t add_text(struct image *image, enum section section, const char *text)
{
    return add(image, section, text, strlen(text) + 1);
}

static void add_headers(struct image *image)
{
    static const struct {
        const char *name;
        uint32_t type;
    } kinds[] = {[NAMES] = {".dynstr", SHT_STRTAB},
                 [LOADER] = {".interp", SHT_PROGBITS},
                 [CONSTANTS] = {".rodata", SHT_PROGBITS},
                 [SYMBOLS] = {".dynsym", SHT_DYNSYM},
                 [DYNAMIC] = {".dynamic", SHT_DYNAMIC},
                 [VERSIONS] = {".gnu.version_d", SHT_GNU_verdef},
                 [NEEDS] = {".gnu.version_r", SHT_GNU_verneed},
                 [NOTES] = {".note", SHT_NOTE}};
    image->header = own_header;
    image->header.e_phnum = 0;
    image->header.e_shoff = offsetof(struct image, sections);
    image->header.e_shnum = SECTIONS;
    image->header.e_shstrndx = NAMES;
    add_text(image, NAMES, "");
    for (size_t i = NAMES; i < SECTIONS; i++) {
        ElfW(Shdr) *section = &image->sections[i];
        section->sh_name = add_text(image, NAMES, kinds[i].name);
        section->sh_type = kinds[i].type;
        section->sh_flags = SHF_ALLOC;
        section->sh_link = NAMES;
        section->sh_offset = offsetof(struct image, bytes) + i * SECTION_ROOM;
    }
}

static void add_symbols(struct image *image, const char *list, uint16_t section)
{
    AUTO_STRINGS struct strings names = strings_split(list, " ");
    EACH_STRING (name, &names) {
        ElfW(Sym) symbol = {.st_name = add_text(image, NAMES, *name), .st_shndx = section};
        add(image, SYMBOLS, &symbol, sizeof symbol);
    }
}

static void add_dynamic(struct image *image, int tag, const char *list)
{
    AUTO_STRINGS struct strings names = strings_split(list, " ");
    EACH_STRING (name, &names) {
        ElfW(Dyn) entry = {tag, {add_text(image, NAMES, *name)}};
        add(image, DYNAMIC, &entry, sizeof entry);
    }
}

static void add_versions(struct image *image, const struct made_elf *file)
{
    if (file->has_version) {
        ElfW(Verdef) version = {.vd_cnt = 1, .vd_aux = sizeof version};
        ElfW(Verdaux) name = {.vda_name = add_text(image, NAMES, file->has_version)};
        add(image, VERSIONS, &version, sizeof version);
        add(image, VERSIONS, &name, sizeof name);
    }
    if (file->needs_version) {
        AUTO_STRINGS struct strings needs = strings_split(file->needs, " ");
        ElfW(Verneed) need = {
            .vn_cnt = 1, .vn_file = add_text(image, NAMES, *needs.items), .vn_aux = sizeof need};
        ElfW(Vernaux) name = {.vna_name = add_text(image, NAMES, file->needs_version)};
        add(image, NEEDS, &need, sizeof need);
        add(image, NEEDS, &name, sizeof name);
    }
}

static void add_note(struct image *image, uint32_t type, const void *content, uint32_t size)
{
    add(image, NOTES, &(ElfW(Nhdr)){sizeof "GNU", size, type}, sizeof(ElfW(Nhdr)));
    add_text(image, NOTES, "GNU");
    add(image, NOTES, content, size);
}

void made_elf_write(const struct made_elf *file, const char *path)
{
    AUTO_FREE struct image *image = allocate(sizeof *image);
    AUTO_STRINGS struct strings constants = strings_split(file->constants, "|");
    add_headers(image);
    if (file->loader)
        add_text(image, LOADER, file->loader);
    EACH_STRING (constant, &constants)
        add_text(image, CONSTANTS, *constant);
    add_symbols(image, file->imports, SHN_UNDEF);
    add_symbols(image, file->exports, CONSTANTS);
    add_dynamic(image, DT_SONAME, file->name);
    add_dynamic(image, DT_NEEDED, file->needs);
    add_versions(image, file);
    uint32_t property[] = {X86_ISA_NEEDED, sizeof(uint32_t), 1U << file->isa_level >> 1, 0};
    add_note(image, NT_GNU_PROPERTY_TYPE_0, property, sizeof property);
    if (file->build_id)
        add_note(image, NT_GNU_BUILD_ID, file->build_id, (uint32_t)strlen(file->build_id));

    FILE *stream = must(fopen(path, "we"));
    assert_int_equal(fwrite(image, sizeof *image, 1, stream), 1);
    assert_int_equal(fclose(stream), 0);
    assert_int_equal(chmod(path, 0700), 0);
}
