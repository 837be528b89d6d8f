/* A census: each holder's summary and totals, with the indexes that sort them.
 *
 * A matcher has one of what is free now, brought up to date when a match
 * begins, and one of the empty graph. The first bounds what any window that
 * begins now can offer, because running jobs stand in the way of all of those.
 */

#ifndef TRAVERSER_CENSUS_H
#define TRAVERSER_CENSUS_H

#include "traverser/ledger.h"
#include "traverser/summary.h"

enum {
    CENSUS_MAX_INDEXES = 16
};

/* What is free in one holder's layout. */
struct stock {
    struct summary summary;
    int64_t totals[]; /* by type */
};

struct census_row {
    const struct stock *stock; /* 'own', its layout's idle one, or nothing */
    struct stock *own;
    int64_t *totals; /* with child holders: of all beneath it, counted once */
};

struct census {
    const struct terrain *terrain;
    struct ledger *ledger;
    bool empty;
    struct census_row *rows;   /* by holder */
    const struct stock **idle; /* by layout */
    const struct stock *nothing;
    struct index *indexes[CENSUS_MAX_INDEXES]; /* most recently used first */
    int nindexes;
    struct arena arena;
};

struct census *census_create (struct ledger *ledger, bool empty);
void census_destroy (struct census *census);

/* Catch up with the ledger. */
int census_refresh (struct census *census);

/* What running jobs leave open in the holder, as this census sees it. */
static inline const struct occupancy *census_occupancy (
    const struct census *census,
    uint32_t holder)
{
    const struct occupancy *now = census->ledger->accounts[holder].now;

    return census->empty ? &census->ledger->idle[now->layout->index] : now;
}

static inline bool census_offline (const struct census *census, uint32_t holder)
{
    return !census->empty && census->ledger->accounts[holder].offline;
}

/* The amount of a type that is free at or beneath the holder. */
static inline int64_t census_total (const struct census *census,
                                    uint32_t holder,
                                    int type)
{
    const struct census_row *row = &census->rows[holder];

    if (type == NO_TYPE)
        return 0;
    return row->totals ? row->totals[type] : row->stock->totals[type];
}

#endif
