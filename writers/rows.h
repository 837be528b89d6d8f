/* A placement's entries, folded into rows.
 *
 * Consecutive entries that hold equal amounts in the same part of one node
 * share a row. Then rows that differ only in their slots and nodes are merged.
 */

#ifndef WRITERS_ROWS_H
#define WRITERS_ROWS_H

#include "writers/writers.h"

struct row {
    size_t position;
    const char *key; /* equal in rows that can be merged */
    const char *label;
    const char *each; /* what one entry holds, in words */
    int64_t remote_bytes;
    uint64_t outer; /* the types above its node */
    struct ids slots;
    struct ids nodes; /* holders */
    struct ids *ids;  /* by type */
};

struct table {
    const mortise_placement_t *placement;
    const mortise_graph_t *graph;
    ARRAY (struct row) rows;
    uint64_t named;  /* the types that have a column */
    uint64_t leaves; /* those that come last */
    struct digest digest;
    struct text scratch;
    struct arena arena;
};

/* 'table' must be freed even if this fails. */
int table_fill (struct table *table, const mortise_placement_t *placement);
void table_free (struct table *table);

#endif
