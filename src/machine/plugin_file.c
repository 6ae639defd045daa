#include "machine/plugin_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#define SYMBOL "cputwin_plugin"
#define BUILD_IT "build one with `cc -shared -fPIC $(pkg-config --cflags cputwin)`"

static const char *const kind_names[] = {
    [CPUTWIN_KIND_PREDICTOR] = "a branch predictor",
    [CPUTWIN_KIND_PREFETCHER] = "a prefetcher",
    [CPUTWIN_KIND_REPLACEMENT] = "a replacement policy",
};

/* The linker's name for the header of the file that this code is in. */
extern const Elf64_Ehdr __ehdr_start;

static bool check_header(Elf *elf, GError **error)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_type != ET_DYN)
        return fail(error, "is not a shared object; " BUILD_IT);
    if (header.e_machine != __ehdr_start.e_machine || gelf_getclass(elf) != ELFCLASS64)
        return fail(error, "was built for another processor; a plug-in runs on this computer, not "
                           "on the simulated one, so build it with plain `cc`");
    size_t sections;
    if (elf_getshdrnum(elf, &sections) != 0 || !sections)
        return fail(error, "is cut short, or has no section headers; build it again");
    return true;
}

static bool find_symbol(Elf *elf, GElf_Sym *symbol)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, symbol); i++)
            if (symbol->st_shndx != SHN_UNDEF &&
                g_strcmp0(elf_strptr(elf, header.sh_link, symbol->st_name), SYMBOL) == 0)
                return true;
    }
    return false;
}

/* NULL unless the file holds all of the symbol's value. */
static const char *symbol_bytes(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || !gelf_getshdr(section, &header))
        return NULL;
    uint64_t offset = symbol->st_value - header.sh_addr;
    return offset <= data->d_size && symbol->st_size <= data->d_size - offset
               ? (const char *)data->d_buf + offset
               : NULL;
}

static bool read_declaration(Elf *elf, struct cputwin_declaration *declared, GError **error)
{
    GElf_Sym symbol;
    if (!find_symbol(elf, &symbol))
        return fail(error, "has no symbol " SYMBOL "; declare it with CPUTWIN_PREDICTOR, "
                           "CPUTWIN_PREFETCHER or CPUTWIN_REPLACEMENT, from cputwin_plugin.h");
    const char *bytes = symbol_bytes(elf, &symbol);
    if (!bytes || symbol.st_size < sizeof declared->version)
        return fail(error, "has a declaration that is not constant; give its macro only constants");
    memcpy(declared, bytes, MIN(symbol.st_size, sizeof *declared));
    declared->create_predictor = NULL;
    declared->create_prefetcher = NULL;
    declared->create_replacement = NULL;
    if (declared->version != CPUTWIN_PLUGIN_VERSION)
        return fail(error,
                    "was built for version %u of the plug-in interface, but this cputwin has "
                    "version %d; build it again with this cputwin's cputwin_plugin.h",
                    declared->version, CPUTWIN_PLUGIN_VERSION);
    if (symbol.st_size != sizeof *declared || !declared->kind ||
        declared->kind >= G_N_ELEMENTS(kind_names))
        return fail(error, "has a " SYMBOL " that no macro of cputwin_plugin.h made; use one");
    return true;
}

static bool read_bytes(struct plugin_file *file, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length;
    g_autoptr(GError) problem = NULL;
    if (!g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "is not a file; " BUILD_IT);
    if (!g_file_get_contents(file->path, &bytes, &length, &problem))
        return fail(error, "cannot be read: %s", problem->message);
    file->digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, length);
    bool ok = check_header(elf, error) && read_declaration(elf, &file->declared, error);
    elf_end(elf);
    return ok;
}

static bool check_parameter(const struct cputwin_parameter *parameter,
                            const struct cputwin_parameter *first, GError **error)
{
    const char *name = parameter->name;
    if (!memchr(name, 0, sizeof parameter->name) ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
        return fail(error, "declares a parameter '%.*s'; use up to %d letters, digits and '_'",
                    CPUTWIN_NAME_BYTES, name, CPUTWIN_NAME_BYTES - 1);
    for (; first < parameter; first++)
        if (g_str_equal(first->name, name))
            return fail(error, "declares the parameter '%s' twice; keep one", name);
    if (!(parameter->min <= parameter->fallback && parameter->fallback <= parameter->max))
        return fail(error,
                    "declares '%s' with a default outside its range; the order is name, "
                    "default, least, most",
                    name);
    if (parameter->type != CPUTWIN_TYPE_NUMBER &&
        (parameter->min < 0 || parameter->max > UINT32_MAX))
        return fail(error,
                    "declares '%s' as a count, which lies within 0 to 2^32 - 1; use "
                    "CPUTWIN_NUMBER",
                    name);
    return true;
}

bool plugin_file_read(struct plugin_file *file, const char *path, enum cputwin_kind kind,
                      GError **error)
{
    *file = (struct plugin_file){.path = realpath(path, NULL)};
    if (!file->path)
        return fail(error, "cannot be read: %s. A machine file's paths start from its own folder",
                    g_strerror(errno));
    if (!read_bytes(file, error))
        return false;
    if (file->declared.kind != kind)
        return fail(error, "is %s, not %s", kind_names[file->declared.kind], kind_names[kind]);
    const struct cputwin_parameter *parameters = file->declared.parameters;
    for (size_t i = 0; i < CPUTWIN_MAX_PARAMETERS && *parameters[i].name; i++) {
        if (!check_parameter(&parameters[i], parameters, error))
            return false;
        file->parameter_count++;
    }
    return true;
}

/* dlopen answers with the code that it first found at a path, whatever is there now. */
static bool check_unchanged(const struct plugin_file *file, const void *declaration, GError **error)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    (void)locker;
    static GHashTable *digests;
    if (!digests)
        digests = g_hash_table_new(NULL, NULL);
    const char *first = g_hash_table_lookup(digests, declaration);
    if (!first)
        g_hash_table_insert(digests, (void *)declaration, g_strdup(file->digest));
    return !first || g_str_equal(first, file->digest) ||
           fail(error, "has changed since this process loaded it; start again, or give the new "
                       "one another name");
}

bool plugin_file_load(struct plugin_file *file, GError **error)
{
    void *handle = dlopen(file->path, RTLD_NOW | RTLD_LOCAL);
    const struct cputwin_declaration *declaration = handle ? dlsym(handle, SYMBOL) : NULL;
    if (!declaration)
        return fail(error, "cannot be loaded: %s", dlerror());
    if (!check_unchanged(file, declaration, error))
        return false;
    file->declared = *declaration;
    return true;
}

void plugin_file_clear(struct plugin_file *file)
{
    free(file->path);
    g_free(file->digest);
}
