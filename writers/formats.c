/* The table of formats, and the calls that write in them. */

#include <errno.h>
#include <mortise/matcher.h>
#include <stdlib.h>

#include "util/error.h"
#include "writers/writers.h"

enum format_flags {
    OF_GRAPH = 1,
    OF_PLACEMENT = 2,
    OF_FIND = 4,
    BY_ENTRIES = 8,  /* a placement is written from its entries */
    BY_LISTING = 16, /* or from its listing; a graph, vertex by vertex */
    AS_RANKS = 32,   /* each slot must be able to run a process */
    BY_DEVICES = 64, /* a graph has each of its cores and GPUs listed */

    OF_EITHER = OF_PLACEMENT | OF_FIND,
};

static const struct format {
    const char *name;
    unsigned flags;
    int (*write) (const struct subject *subject, struct text *out);
} formats[] = {
    {"tree", OF_GRAPH, write_tree},
    {"table", OF_PLACEMENT | BY_ENTRIES, write_table},
    {"dot", OF_GRAPH | OF_PLACEMENT | BY_ENTRIES, write_dot},
    {"json", OF_GRAPH | BY_DEVICES, write_nodes},
    {"json", OF_PLACEMENT | BY_ENTRIES, write_slots},
    {"rankfile", OF_PLACEMENT | BY_ENTRIES | AS_RANKS, write_rankfile},
    {"simple", OF_EITHER | BY_LISTING, write_simple},
    {"pretty_simple", OF_EITHER | BY_LISTING, write_pretty_simple},
    {"jgf", OF_GRAPH | OF_EITHER | BY_LISTING, write_jgf},
    {"graphml", OF_GRAPH | BY_LISTING, write_graphml},
    {"jgf_shorthand", OF_EITHER | BY_LISTING, write_jgf_shorthand},
    {"rlite", OF_EITHER, write_rlite},
    {"rv1", OF_GRAPH | OF_EITHER | BY_LISTING, write_rv1},
    {"rv1_mortise", OF_PLACEMENT, write_rv1_mortise},
    {"rv1_nosched", OF_EITHER, write_rv1_nosched},
    {"rv1_shorthand", OF_EITHER | BY_LISTING, write_rv1_shorthand},
};

static void unknown_format (unsigned of,
                            const char *name,
                            mortise_error_t *error)
{
    struct text known = {0};

    for (size_t i = 0; i < ARRAY_SIZE (formats); i++) {
        if (formats[i].flags & of) {
            text_put (&known, known.length ? ", " : "");
            text_put (&known, formats[i].name);
        }
    }
    error_set (error, EINVAL, "unknown format '%.64s'; the formats are %s",
               name, lend_text (&known, &known));
    text_free (&known);
    errno = EINVAL;
}

static const struct format *choose_format (unsigned of,
                                           const char *name,
                                           const FILE *stream,
                                           mortise_error_t *error)
{
    if (!name || !stream) {
        error_set (error, EINVAL, "a format and a stream are needed");
        return NULL;
    }
    for (size_t i = 0; i < ARRAY_SIZE (formats); i++)
        if (formats[i].flags & of && *formats[i].name == *name
            && strcmp (formats[i].name, name) == 0)
            return &formats[i];
    unknown_format (of, name, error);
    return NULL;
}

static int write_as (const struct format *format,
                     const struct subject *subject,
                     FILE *stream,
                     mortise_error_t *error)
{
    struct text out = {.stream = stream};

    if (format->write (subject, &out) < 0) {
        text_free (&out);
        return error_nomem (error);
    }
    if (out.failure == EILSEQ) {
        text_free (&out);
        return error_set (error, EINVAL,
                          "a node's name cannot stand in R's nodelist, which "
                          "takes no commas, brackets, spaces or controls");
    }
    return text_finish (&out, error);
}

/* A run of leaves that a format only sums up counts as one vertex. */
static bool lists_too_many (const struct format *format,
                            const mortise_graph_t *graph)
{
    uint64_t listed = format->flags & BY_LISTING
                          ? UINT64_MAX
                          : type_mask (graph_type (graph, "core"))
                                | type_mask (graph_type (graph, "gpu"));
    int64_t count = 0;

    if (!(format->flags & (BY_LISTING | BY_DEVICES)))
        return false;
    for (uint32_t h = 0; h < graph->nholders; h++) {
        const struct layout *layout = graph->holders[h].layout;

        for (uint32_t r = 0; r < layout->nruns; r++)
            count += listed & type_mask (layout->runs[r].type)
                         ? layout->runs[r].count
                         : 1;
        if (count > LISTING_MAX_VERTICES)
            return true;
    }
    return false;
}

static int write_graph (const struct subject *subject,
                        const char *format,
                        FILE *stream,
                        mortise_error_t *error)
{
    const struct format *row = choose_format (OF_GRAPH, format, stream, error);

    if (!row)
        return -1;
    if (lists_too_many (row, subject->graph)) {
        errno = EOVERFLOW;
        return listing_failed (error);
    }
    return write_as (row, subject, stream, error);
}

int mortise_graph_write (const mortise_graph_t *graph,
                         const char *format,
                         FILE *stream,
                         mortise_error_t *error)
{
    struct subject subject = {.graph = graph};

    return write_graph (&subject, format, stream, error);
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

    return write_graph (&subject, format, stream, error);
}

int mortise_placement_write (const mortise_placement_t *placement,
                             uint64_t id,
                             const char *format,
                             FILE *stream,
                             mortise_error_t *error)
{
    const struct format *row =
        choose_format (OF_PLACEMENT, format, stream, error);
    struct listing listing = {0};
    struct subject subject = {
        .graph = placement->graph,
        .placement = placement,
        .id = id,
    };
    int rc = 0;

    if (!row
        || (row->flags & AS_RANKS && check_rankfile (placement, error) < 0))
        return -1;
    if (row->flags & BY_ENTRIES) {
        rc = mortise_placement_entries (placement);
    } else if (row->flags & BY_LISTING) {
        rc = listing_of_placement (&listing, placement);
        subject.listing = &listing;
    }
    rc = rc < 0 ? listing_failed (error)
                : write_as (row, &subject, stream, error);
    free (listing.entries.at);
    return rc;
}

int mortise_matcher_find (const mortise_matcher_t *matcher,
                          const char *expression,
                          const char *format,
                          FILE *stream,
                          mortise_error_t *error)
{
    const struct format *row = choose_format (OF_FIND, format, stream, error);
    struct listing listing = {0};
    struct subject subject = {
        .graph = mortise_matcher_graph (matcher),
        .listing = &listing,
    };
    int rc = row ? listing_of_find (&listing, matcher, expression, error) : -1;

    if (rc == 0 && listing.entries.count > 0)
        rc = write_as (row, &subject, stream, error);
    free (listing.entries.at);
    return rc;
}
