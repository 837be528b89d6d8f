/* The cores and GPUs of each rank: the "execution" key of R (Flux RFC 20). */

#ifndef WRITERS_RANKS_H
#define WRITERS_RANKS_H

#include "writers/writers.h"

/* Picks in one holder. Those without PICK_HELD do not count. */
struct holding {
    const struct pick *picks;
    uint32_t npicks;
    int rank;
};

/* A zeroed struct with its graph is empty. Release it by freeing 'list.at'. */
struct holdings {
    const mortise_graph_t *graph;
    ARRAY (struct holding) list;
};

/* The picks are borrowed. Those outside nodes are left out. */
static inline int holdings_add (struct holdings *holdings,
                                const struct pick *picks,
                                uint32_t npicks)
{
    int rank = npicks ? holdings->graph->holders[picks->holder].rank : -1;

    if (rank < 0)
        return 0;
    if (array_reserve (&holdings->list, 1) < 0)
        return -1;
    holdings->list.at[holdings->list.count++] =
        (struct holding){picks, npicks, rank};
    return 0;
}

/* By rank. */
void holdings_sort (struct holdings *holdings);

enum ranks_detail {
    RANKS_LITE,    /* the value of R_lite alone */
    RANKS_FOR_JOB, /* the members R_lite, nodelist and properties */
    RANKS_ALL,     /* those, with the instance's own '+' properties */
};

/* A rank with neither cores nor GPUs is left out. This sorts the holdings. */
int ranks_write (struct holdings *holdings,
                 enum ranks_detail detail,
                 struct text *out);

#endif
