/* Every source feeds one builder. A file format is a row of 'readers'. */

#include "cmd/source.h"

#include <dirent.h>
#include <errno.h>
#include <mortise/builder.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/input.h"
#include "cmd/readers/graphml.h"
#include "cmd/readers/readers.h"
#include "cmd/report.h"
#include "util/array.h"
#include "util/error.h"
#include "util/hostlist.h"
#include "util/quantity.h"

#define AT(member) offsetof (struct source, member)

const struct option_spec source_options[] = {
    {"load", 'L', OPTION_LIST, AT (files), "FILE",
     "a graph, a folder of XML or -; may be repeated"},
    {"load-format", 'f', OPTION_WORD, AT (format), "NAME",
     "hwloc, jgf, grug, graphml, rv1 or rv1exec"},
    {"cluster", 0, OPTION_WORD, AT (cluster), "SHAPE",
     "a described cluster, such as node=4/core=8"},
    {"hosts", 0, OPTION_WORD, AT (hosts), "HOSTLIST",
     "repeat one node under these names"},
    {"chunk", 0, OPTION_WORD, AT (chunk), "SIZE",
     "the size of memory chunks (default: 256MiB)"},
    {"types", 'W', OPTION_WORD, AT (types), "TYPES",
     "keep only these types, such as node,core,gpu"},
    {0},
};

struct load {
    const struct source *source;
    const struct reader *reader; /* NULL to go by each file's content */
    mortise_builder_t *builder;
    const char *file; /* the one being read, for warnings */
    size_t files_read;
};

struct reader {
    const char *name;
    bool (*recognises) (const struct input *input);
    int (*read) (const struct load *load,
                 const struct input *input,
                 mortise_error_t *error);
};

static bool is_hwloc (const struct input *input)
{
    return strstr (input->text, "<topology") != NULL;
}

static int read_hwloc (const struct load *load,
                       const struct input *input,
                       mortise_error_t *error)
{
    return mortise_builder_discover (load->builder, MORTISE_NO_PARENT,
                                     input->text, input->size,
                                     load->source->hosts, error);
}

/* Byte order marks and the zeros of UTF-16 may come before the brace. */
static bool is_json (const struct input *input)
{
    size_t i = 0;

    while (i < input->size
           && strchr (" \t\r\n\xef\xbb\xbf\xfe\xff", input->text[i]))
        i++;
    return input->text[i] == '{';
}

static int read_json (const struct load *load,
                      const struct input *input,
                      mortise_error_t *error)
{
    const char *format = load->source->format;

    if (load->source->hosts)
        return error_set (error, EINVAL,
                          "JGF and R name their own nodes, so --hosts cannot "
                          "repeat them");
    if (format && strcmp (format, "rv1exec_force") == 0)
        format = "rv1exec";
    return mortise_builder_read (load->builder, input->text, input->size,
                                 format, error);
}

static int check_no_hosts (const struct load *load, mortise_error_t *error)
{
    if (load->source->hosts)
        return error_set (error, EINVAL,
                          "GRUG and GraphML name their own nodes, so --hosts "
                          "cannot repeat them");
    return 0;
}

static bool is_recipe (const struct input *input)
{
    return is_grug (input->text);
}

static int read_recipe (const struct load *load,
                        const struct input *input,
                        mortise_error_t *error)
{
    if (check_no_hosts (load, error) < 0)
        return -1;
    return grug_read (load->builder, input->text, input->size, error);
}

static bool is_dump (const struct input *input)
{
    return is_graphml (input->text);
}

static int read_dump (const struct load *load,
                      const struct input *input,
                      mortise_error_t *error)
{
    if (check_no_hosts (load, error) < 0)
        return -1;
    return dump_read (load->builder, input->text, input->size, error);
}

static const struct reader readers[] = {
    {"grug", is_recipe, read_recipe}, {"graphml", is_dump, read_dump},
    {"jgf", is_json, read_json},      {"rv1", is_json, read_json},
    {"rv1exec", is_json, read_json},  {"rv1exec_force", is_json, read_json},
    {"hwloc", is_hwloc, read_hwloc},
};

static const struct reader *reader_named (const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE (readers); i++)
        if (strcmp (readers[i].name, name) == 0)
            return &readers[i];
    return NULL;
}

static const struct reader *reader_for (const struct input *input)
{
    for (size_t i = 0; i < ARRAY_SIZE (readers); i++)
        if (readers[i].recognises (input))
            return &readers[i];
    return NULL;
}

static int add_input (struct load *load, const struct input *input)
{
    const struct reader *reader = load->reader;
    mortise_error_t error;
    int rc;

    if (!reader && !(reader = reader_for (input)))
        return fail ("%s: %s", input->name,
                     input->size ? "not hwloc XML, JGF or R" : "it is empty");
    load->file = input->name;
    rc = reader->read (load, input, &error);
    load->file = NULL;
    return rc < 0 ? fail_in_file (input->name, &error) : 0;
}

static int add_file (struct load *load, const char *path)
{
    struct input input;
    int rc;

    if (load->files_read++ > 0 && load->source->hosts)
        return fail ("--hosts repeats one node, so it takes one file");
    if (input_read (&input, path) < 0)
        return -1;
    rc = add_input (load, &input);
    free (input.text);
    return rc;
}

static int add_file_in (struct load *load, const char *folder, const char *name)
{
    const char *slash = path_ends_with (folder, "/") ? "" : "/";
    char *path;
    int rc;

    if (asprintf (&path, "%s%s%s", folder, slash, name) < 0)
        return fail_nomem ();
    rc = add_file (load, path);
    free (path);
    return rc;
}

static int is_xml_entry (const struct dirent *entry)
{
    return entry->d_name[0] != '.' && path_ends_with (entry->d_name, ".xml");
}

/* Files are taken in version order, so that n2.xml ranks before n10.xml. */
static int add_folder (struct load *load, const char *folder)
{
    struct dirent **entries;
    int count = scandir (folder, &entries, is_xml_entry, versionsort);
    int rc = 0;

    if (count < 0)
        return fail_errno (folder);
    if (count == 0)
        rc = fail ("%s: no .xml files in this folder", folder);
    for (int i = 0; i < count; i++) {
        if (rc == 0)
            rc = add_file_in (load, folder, entries[i]->d_name);
        free (entries[i]);
    }
    free (entries);
    return rc;
}

static int add_files (struct load *load)
{
    const struct source *source = load->source;

    if (source->format && !(load->reader = reader_named (source->format)))
        return fail ("--load-format '%s': unknown format", source->format);
    for (size_t i = 0; i < source->files.count; i++) {
        const char *path = source->files.at[i];

        if ((path_is_folder (path) ? add_folder : add_file) (load, path) < 0)
            return -1;
    }
    return 0;
}

static int add_resources (struct load *load)
{
    const struct source *source = load->source;
    mortise_error_t error;

    if (source->files.count > 0)
        return add_files (load);
    if (source->cluster) {
        if (mortise_builder_describe (load->builder, MORTISE_NO_PARENT,
                                      source->cluster, source->hosts, &error)
            < 0)
            return fail_in_argument ("--cluster", source->cluster, &error);
        return 0;
    }
    if (mortise_builder_discover (load->builder, MORTISE_NO_PARENT, NULL, 0,
                                  source->hosts, &error)
        < 0)
        return fail_in_file ("this machine", &error);
    return 0;
}

static void warn (const char *message, void *arg)
{
    const struct load *load = arg;

    if (load->file)
        report ("%s: warning: %s", load->file, message);
    else
        report ("warning: %s", message);
}

static int set_chunk (mortise_builder_t *builder, const char *size)
{
    mortise_error_t error;
    int64_t bytes;

    if (quantity_bytes (size, 0, &bytes, &error) < 0)
        return fail_in_argument ("--chunk", size, &error);
    if (mortise_builder_set_chunk (builder, bytes) < 0)
        return fail ("--chunk '%s': must be a whole number of MiB, at least 1",
                     size);
    return 0;
}

static int set_types (mortise_builder_t *builder, const char *types)
{
    if (mortise_builder_set_types (builder, types) == 0)
        return 0;
    if (errno == ENOMEM)
        return fail_nomem ();
    return fail ("--types '%s': must be a list such as node,core", types);
}

static int configure (struct load *load)
{
    const struct source *source = load->source;

    mortise_builder_set_warn (load->builder, warn, load);
    if (source->chunk && set_chunk (load->builder, source->chunk) < 0)
        return -1;
    if (source->types && set_types (load->builder, source->types) < 0)
        return -1;
    return 0;
}

/* Left to a reader, a bad hostlist would be blamed on the file or shape. */
static int check_hosts (const char *text)
{
    mortise_error_t error;
    struct hosts *hosts = hosts_parse (text, &error);
    size_t count;

    if (!hosts)
        return fail_in_argument ("--hosts", text, &error);
    count = hosts_count (hosts);
    hosts_destroy (hosts);
    return count > 0 ? 0 : fail ("--hosts '%s': names no host", text);
}

static int check (const struct source *source)
{
    if (source->cluster && source->files.count > 0)
        return fail ("--cluster and --load cannot be used together");
    if (source->format && source->files.count == 0)
        return fail ("--load-format needs a file to load, with -L");
    return source->hosts ? check_hosts (source->hosts) : 0;
}

/* A line means something only if there is no doubt about its file. */
static void report_unfinished (const struct load *load,
                               const mortise_error_t *error)
{
    if (error->line > 0 && load->files_read == 1) {
        const char *path = load->source->files.at[0];

        fail_in_file (strcmp (path, "-") ? path : "standard input", error);
    } else {
        report ("%s", error->text);
    }
}

mortise_graph_t *source_load (const struct source *source)
{
    struct load load = {.source = source};
    mortise_graph_t *graph = NULL;
    mortise_error_t error;

    if (check (source) < 0)
        return NULL;
    if (!(load.builder = mortise_builder_create ())) {
        fail_nomem ();
        return NULL;
    }
    if (configure (&load) == 0 && add_resources (&load) == 0
        && !(graph = mortise_builder_finish (load.builder, &error)))
        report_unfinished (&load, &error);
    mortise_builder_destroy (load.builder);
    return graph;
}

void source_free (struct source *source)
{
    free (source->files.at);
}
