#include "trace/colophon.h"

#include "profile/saved_symbols.h"

#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 16 << 20 };

void colophon_put_origin(GVariantDict *dictionary, const struct origin *origin)
{
    g_variant_dict_insert(dictionary, "machine", "(^ay^ay^ayuub)", origin->name, origin->digest,
                          origin->qemu_cpu, origin->isa, origin->cores, origin->has_smt);
    g_variant_dict_insert(dictionary, "conduct", "(bbb)", origin->was_skimmed, origin->read_clock,
                          origin->counted_cpus);
    g_variant_dict_insert(dictionary, "warnings", "^aay", origin->warnings);
}

void colophon_put_ending(GVariantDict *dictionary, const struct results *results,
                         struct extent extent)
{
    uint32_t isa = 0;
    while (isa + 1 < ISA_COUNT && !g_str_equal(isa_name(isa), results->isa))
        isa++;
    g_variant_dict_insert(dictionary, "writer", "s", "cputwin " CPUTWIN_VERSION);
    g_variant_dict_insert(dictionary, "command", "^aay", results->command);
    g_variant_dict_insert(dictionary, "ending", "(uyyt)", isa, results->exit_status,
                          results->signal, results->untimed_accesses);
    g_variant_dict_insert(dictionary, "extent", "(tuub)", extent.instructions, extent.threads,
                          extent.cpus, extent.is_partial);
}

/* NULL if it cannot be read. */
static char *digest_of(const char *path)
{
    struct stat status;
    g_autofree char *text = NULL;
    size_t length;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
                   status.st_size <= MAX_SOURCE_BYTES &&
                   g_file_get_contents(path, &text, &length, NULL)
               ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const uint8_t *)text, length)
               : NULL;
}

void colophon_put_symbols(GVariantDict *dictionary, GVariant *files, GHashTable *source_paths)
{
    GVariantBuilder sources = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ays)"));
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(source_paths), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *digest = digest_of(path->data);
        if (digest)
            g_variant_builder_add(&sources, "(^ays)", path->data, digest);
    }
    g_variant_dict_insert_value(dictionary, "sources", g_variant_builder_end(&sources));
    g_variant_dict_insert_value(dictionary, "files", files);
}

static bool get_origin(struct colophon *colophon)
{
    GVariant *all = colophon->dictionary;
    struct origin *origin = &colophon->origin;
    gboolean has_smt, was_skimmed, read_clock, counted_cpus;
    if (!g_variant_lookup(all, "machine", "(^&ay^&ay^&ayuub)", &origin->name, &origin->digest,
                          &origin->qemu_cpu, &origin->isa, &origin->cores, &has_smt) ||
        !g_variant_lookup(all, "conduct", "(bbb)", &was_skimmed, &read_clock, &counted_cpus) ||
        !g_variant_lookup(all, "warnings", "^a&ay", &colophon->warnings))
        return false;
    origin->has_smt = has_smt;
    origin->was_skimmed = was_skimmed;
    origin->read_clock = read_clock;
    origin->counted_cpus = counted_cpus;
    origin->warnings = (char *const *)colophon->warnings;
    return true;
}

static bool get_ending(struct colophon *colophon)
{
    GVariant *all = colophon->dictionary;
    struct extent *extent = &colophon->extent;
    return g_variant_lookup(all, "command", "^a&ay", &colophon->command) &&
           g_variant_lookup(all, "ending", "(uyyt)", &colophon->isa, &colophon->exit_status,
                            &colophon->signal, &colophon->untimed_accesses) &&
           g_variant_lookup(all, "extent", "(tuub)", &extent->instructions, &extent->threads,
                            &extent->cpus, &extent->is_partial) &&
           colophon->command[0] && colophon->isa < ISA_COUNT && extent->cpus <= MACHINE_MAX_CPUS;
}

bool colophon_read(struct colophon *colophon, struct container *container, GError **error)
{
    *colophon = (struct colophon){0};
    g_autoptr(GByteArray) content = g_byte_array_new();
    if (!container_read_last(container, content, error))
        return false;
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(g_steal_pointer(&content));
    colophon->dictionary =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
    return (g_variant_is_normal_form(colophon->dictionary) && get_origin(colophon) &&
            get_ending(colophon) &&
            g_variant_lookup(colophon->dictionary, "files", "@a" SAVED_SYMBOLS_TYPE,
                             &colophon->files)) ||
           container_damaged(container, "does not describe a run", error);
}

void colophon_clear(struct colophon *colophon)
{
    g_clear_pointer(&colophon->files, g_variant_unref);
    g_clear_pointer(&colophon->dictionary, g_variant_unref);
    g_free(colophon->command);
    g_free(colophon->warnings);
}

void colophon_check_sources(const struct colophon *colophon, struct results *results)
{
    g_autoptr(GVariantIter) sources = NULL;
    g_variant_lookup(colophon->dictionary, "sources", "a(ays)", &sources);
    const char *first = NULL;
    unsigned count = 0;
    for (const char *path, *then;
         sources && g_variant_iter_next(sources, "(^&ay&s)", &path, &then);) {
        g_autofree char *now = digest_of(path);
        if (now && !g_str_equal(now, then) && !count++)
            first = path;
    }
    if (count)
        results_warn(results,
                     "%s%s changed since the recording: names and line numbers are those of the "
                     "recorded program, but any source that is quoted is today's",
                     first, count > 1 ? " and other source files have" : " has");
}
