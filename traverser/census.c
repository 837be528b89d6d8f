#include "traverser/census.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "traverser/index.h"

static struct stock *stock_create (struct census *census)
{
    size_t ntypes = census->terrain->graph->ntypes;

    return arena_calloc (&census->arena, 1,
                         sizeof (struct stock) + ntypes * sizeof (int64_t));
}

/* Play the reservations in order, to see how long what is free stays so. */
static int foresee (struct census *census,
                    const struct account *account,
                    struct stock *stock)
{
    struct arena *scratch = &census->ledger->scratch;
    int core = census->terrain->core;
    const struct booking *booking = account->first;
    struct occupancy open;

    while (booking && booking->running)
        booking = booking->next;
    if (!booking)
        return 0;
    stock->summary.idle_until = booking->start;
    if (booking->whole || core == NO_TYPE || !stock->totals[core]) {
        stock->summary.cores_until = booking->start;
        return 0;
    }
    arena_reset (scratch);
    if (occupancy_copy (&open, account->now, scratch) < 0)
        return -1;
    for (; booking; booking = booking->next) {
        if (booking->running)
            continue;
        for (const struct pick *p = booking->picks;
             p < booking->picks + booking->npicks; p++)
            if (p->flags & PICK_HELD && !p->share)
                occupancy_take (&open, p);
        if (!occupancy_amount (&open, 0, core)) {
            stock->summary.cores_until = booking->start;
            break;
        }
    }
    return 0;
}

static int take_stock (struct census *census, uint32_t holder)
{
    const struct account *account = &census->ledger->accounts[holder];
    struct census_row *row = &census->rows[holder];

    if (account->offline) {
        row->stock = census->nothing;
        return 0;
    }
    if (!account->first && !account->now->down) {
        row->stock = census->idle[account->now->layout->index];
        return 0;
    }
    if (!row->own && !(row->own = stock_create (census)))
        return -1;
    row->stock = row->own;
    summary_of (&row->own->summary, row->own->totals, census->terrain,
                account->now);
    return account->nreserved ? foresee (census, account, row->own) : 0;
}

/* Add a change in a holder's total to those of all that count it. */
static void add_upward (struct census *census,
                        uint32_t holder,
                        int type,
                        int64_t change)
{
    for (; holder != NO_HOLDER; holder = census->terrain->places[holder].parent)
        if (census->rows[holder].totals)
            census->rows[holder].totals[type] += change;
}

int census_refresh (struct census *census)
{
    struct worklist *changed = &census->ledger->changed;
    int ntypes = census->terrain->graph->ntypes;

    while (!census->empty && changed->count) {
        uint32_t holder = worklist_take (changed);
        const struct census_row *row = &census->rows[holder];
        int64_t before[GRAPH_MAX_TYPES];
        int result;

        if (!census->terrain->places[holder].tree_order)
            continue;
        memcpy (before, row->stock->totals, ntypes * sizeof (*before));
        result = take_stock (census, holder);
        for (int type = 0; type < ntypes; type++)
            if (row->stock->totals[type] != before[type])
                add_upward (census, holder, type,
                            row->stock->totals[type] - before[type]);
        for (int i = 0; i < census->nindexes; i++)
            index_touch (census->indexes[i], holder);
        if (result < 0) {
            worklist_add (changed, holder);
            return -1;
        }
    }
    return 0;
}

/* Count the graph as empty. The ledger lists the accounts that are not. */
static int count_empty (struct census *census)
{
    const struct terrain *terrain = census->terrain;
    const mortise_graph_t *graph = terrain->graph;
    struct arena *arena = &census->arena;

    census->rows =
        arena_calloc (arena, graph->nholders, sizeof (*census->rows));
    census->idle =
        arena_calloc (arena, graph->nlayouts, sizeof (struct stock *));
    if (!census->rows || !census->idle
        || !(census->nothing = stock_create (census)))
        return -1;
    for (uint32_t i = 0; i < graph->nlayouts; i++) {
        struct stock *stock = stock_create (census);

        if (!stock)
            return -1;
        summary_of (&stock->summary, stock->totals, terrain,
                    &census->ledger->idle[i]);
        census->idle[i] = stock;
    }
    for (uint32_t i = 0; i < graph->nholders; i++) {
        struct census_row *row = &census->rows[i];

        row->stock = census->idle[graph->holders[i].layout->index];
        if (terrain->places[i].nchildren
            && !(row->totals =
                     arena_calloc (arena, graph->ntypes, sizeof (int64_t))))
            return -1;
    }
    for (uint32_t i = 0; i < terrain->nupward; i++) {
        uint32_t holder = terrain->upward[i];

        for (int type = 0; type < graph->ntypes; type++)
            add_upward (census, holder, type,
                        census->rows[holder].stock->totals[type]);
    }
    return 0;
}

struct census *census_create (struct ledger *ledger, bool empty)
{
    struct census *census = malloc (sizeof (*census));

    if (!census)
        return NULL;
    *census = (struct census){
        .terrain = ledger->terrain, .ledger = ledger, .empty = empty};
    if (count_empty (census) < 0) {
        census_destroy (census);
        return NULL;
    }
    return census;
}

void census_destroy (struct census *census)
{
    int saved_errno = errno;

    if (!census)
        return;
    for (int i = 0; i < census->nindexes; i++)
        index_destroy (census->indexes[i]);
    arena_free (&census->arena);
    free (census);
    errno = saved_errno;
}
