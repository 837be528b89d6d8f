/* The tables of formats, and the calls that write in them. */

#include <errno.h>
#include <mortise/matcher.h>

#include "util/error.h"
#include "writers/writers.h"

struct format {
    const char *name;
    int (*write) (const struct subject *subject, struct text *out);
};

static const struct format graph_formats[] = {
    {"tree", write_tree}, {"dot", write_dot}, {"json", write_nodes},
    {"jgf", write_jgf},   {NULL, NULL},
};

static const struct format placement_formats[] = {
    {"table", write_table},
    {"json", write_slots},
    {"dot", write_dot},
    {NULL, NULL},
};

static int unknown_format (const struct format *formats,
                           const char *name,
                           mortise_error_t *error)
{
    struct text known = {0};

    for (const struct format *format = formats; format->name; format++) {
        text_put (&known, format == formats ? "" : ", ");
        text_put (&known, format->name);
    }
    error_set (error, EINVAL, "unknown format '%.64s'; the formats are %s",
               name, lend_text (&known, &known));
    text_free (&known);
    errno = EINVAL;
    return -1;
}

static int write_as (const struct format *formats,
                     const char *name,
                     const struct subject *subject,
                     FILE *stream,
                     mortise_error_t *error)
{
    const struct format *format = formats;
    struct text out = {.stream = stream};

    if (!name || !stream)
        return error_set (error, EINVAL, "a format and a stream are needed");
    while (format->name && strcmp (format->name, name) != 0)
        format++;
    if (!format->name)
        return unknown_format (formats, name, error);
    if ((subject->placement
         && mortise_placement_entries (subject->placement) < 0)
        || format->write (subject, &out) < 0) {
        text_free (&out);
        return error_nomem (error);
    }
    return text_finish (&out, error);
}

int mortise_graph_write (const mortise_graph_t *graph,
                         const char *format,
                         FILE *stream,
                         mortise_error_t *error)
{
    struct subject subject = {.graph = graph};

    return write_as (graph_formats, format, &subject, stream, error);
}

int mortise_matcher_write (const mortise_matcher_t *matcher,
                           const char *format,
                           FILE *stream,
                           mortise_error_t *error)
{
    struct subject subject = {
        .graph = mortise_matcher_graph (matcher),
        .matcher = matcher,
    };

    return write_as (graph_formats, format, &subject, stream, error);
}

int mortise_placement_write (const mortise_placement_t *placement,
                             uint64_t id,
                             const char *format,
                             FILE *stream,
                             mortise_error_t *error)
{
    struct subject subject = {
        .graph = placement->graph,
        .placement = placement,
        .id = id,
    };

    return write_as (placement_formats, format, &subject, stream, error);
}
