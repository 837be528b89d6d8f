#include "traverser/ledger.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/arith.h"

static const struct layout *layout_of (const struct ledger *ledger,
                                       uint32_t holder)
{
    return ledger->terrain->graph->holders[holder].layout;
}

/* The load on a leaf at one moment of the window. */
static int64_t load_at (const struct account *account,
                        const struct window *window,
                        uint32_t bit,
                        double when)
{
    struct window moment = {when, nextafter (when, INFINITY),
                            window->present && when == window->start};
    int64_t load = 0;

    for (const struct booking *b = account->first; b; b = b->next) {
        if (!b->shares || !booking_overlaps (b, &moment))
            continue;
        for (const struct pick *p = b->picks; p < b->picks + b->npicks; p++)
            if (p->flags & PICK_HELD && p->bit == bit)
                load += p->share;
    }
    return load;
}

/* The greatest load on a leaf at a moment when the booking comes into play.
 * A running job does so as a present window opens, and again at its own start,
 * which is later if the window is that of a placement matched before it.
 */
static int64_t load_on_entry (const struct account *account,
                              const struct booking *booking,
                              const struct window *window,
                              uint32_t bit)
{
    int64_t load = 0;

    if (booking->start > window->start && booking->start < window->end)
        load = load_at (account, window, bit, booking->start);
    if (booking->start <= window->start
        || (window->present && booking->running))
        load = max64 (load, load_at (account, window, bit, window->start));
    return load;
}

/* A leaf's load in a window is its peak, which comes at some booking's start.
 */
static int add_peaks (const struct account *account,
                      const struct booking *booking,
                      const struct window *window,
                      struct occupancy *open,
                      struct arena *arena)
{
    for (uint32_t i = 0; i < booking->npicks; i++) {
        struct pick peak = booking->picks[i];
        const struct partial *partial;

        if (!(peak.flags & PICK_HELD) || !peak.share)
            continue;
        partial = occupancy_partial (open, peak.bit);
        if (!partial && !occupancy_idle (open, peak.bit, peak.bit + 1))
            continue;
        peak.share = load_on_entry (account, booking, window, peak.bit)
                     - (partial ? partial->load : 0);
        if (peak.share <= 0)
            continue;
        if (occupancy_reserve (open, 1, arena) < 0)
            return -1;
        occupancy_take (open, &peak);
    }
    return 0;
}

/* Close in 'open', which starts with nothing held, what the bookings hold. */
static int add_bookings (const struct account *account,
                         const struct window *window,
                         struct occupancy *open,
                         struct arena *arena)
{
    bool shares = false;

    for (const struct booking *b = account->first;
         b && (window->present || b->start < window->end); b = b->next) {
        if (!booking_overlaps (b, window))
            continue;
        shares |= b->shares;
        occupancy_block (open, b->picks, b->npicks);
    }
    occupancy_recount (open);
    for (const struct booking *b = account->first; shares && b; b = b->next)
        if (b->shares && booking_overlaps (b, window)
            && add_peaks (account, b, window, open, arena) < 0)
            return -1;
    return 0;
}

/* Whether what is kept ready is the answer for this window. */
static bool is_ready (const struct account *account,
                      const struct window *window)
{
    if (window->present && !account->nreserved)
        return true;
    for (const struct booking *b = account->first; b; b = b->next)
        if (b->running != booking_overlaps (b, window))
            return false;
    return true;
}

int ledger_window (const struct ledger *ledger,
                   uint32_t holder,
                   const struct window *window,
                   struct occupancy *open,
                   struct arena *arena)
{
    const struct account *account = &ledger->accounts[holder];
    const struct occupancy *now = account->now;

    if (is_ready (account, window))
        return occupancy_copy (open, now, arena);
    if ((now->down
             ? occupancy_init (open, now->layout, now->down, arena)
             : occupancy_copy (open, &ledger->idle[now->layout->index], arena))
        < 0)
        return -1;
    return add_bookings (account, window, open, arena);
}

static bool has_room (const struct occupancy *open, const struct pick *pick)
{
    const struct partial *partial =
        pick->share ? occupancy_partial (open, pick->bit) : NULL;

    if (partial)
        return pick->share
               <= open->layout->runs[pick->run].capacity - partial->load;
    return occupancy_idle (open, pick->bit, pick_end (pick, open->layout));
}

/* See that nothing is in the booking's way, and get all that it will need. */
static int prepare (struct ledger *ledger,
                    const struct booking *booking,
                    mortise_vertex_t *conflict)
{
    uint32_t holder = booking->holder;
    struct window window = {booking->start, booking->end, booking->running};
    struct account *account = &ledger->accounts[holder];
    struct occupancy *open = account->now;
    struct occupancy copy;

    if (booking->shares || !is_ready (account, &window)) {
        arena_reset (&ledger->scratch);
        if (ledger_window (ledger, holder, &window, open = &copy,
                           &ledger->scratch)
            < 0)
            return -1;
    }
    for (const struct pick *p = booking->picks;
         p < booking->picks + booking->npicks; p++) {
        if (!(p->flags & PICK_HELD))
            continue;
        if (!has_room (open, p)) {
            *conflict = vertex_make (holder, p->bit);
            errno = EBUSY;
            return -1;
        }
        if (p->share) {
            if (occupancy_reserve (open, 1, &ledger->scratch) < 0)
                return -1;
            occupancy_take (open, p);
        }
    }
    if (!booking->running)
        return 0;
    if (account->now == &ledger->idle[open->layout->index]) {
        struct occupancy *own = arena_alloc (&ledger->arena, sizeof (*own));

        if (!own || occupancy_copy (own, account->now, &ledger->arena) < 0)
            return -1;
        account->now = own;
    }
    if (!booking->shares)
        return 0;
    return occupancy_reserve (
        account->now, (uint32_t)min64 (booking->npicks, open->npartials),
        &ledger->arena);
}

static void enter (struct ledger *ledger, struct job *job)
{
    const mortise_placement_t *placement = job->placement;

    for (uint32_t i = 0; i < job->nbookings; i++) {
        struct booking *booking = &job->bookings[i];
        struct account *account = &ledger->accounts[booking->holder];
        struct booking *prev = account->last;

        if (!booking->npicks)
            continue;
        booking->next = NULL;
        if (booking->start >= account->latest)
            account->latest = booking->start;
        else
            for (; prev && prev->start > booking->start; prev = prev->prev)
                booking->next = prev;
        booking->prev = prev;
        *(prev ? &prev->next : &account->first) = booking;
        *(booking->next ? &booking->next->prev : &account->last) = booking;

        account->nreserved += !booking->running;
        for (uint32_t p = 0; booking->running && p < booking->npicks; p++)
            if (booking->picks[p].flags & PICK_HELD)
                occupancy_take (account->now, &booking->picks[p]);
        worklist_add (&ledger->changed, booking->holder);
    }
    if (placement->reserved) {
        ledger->nreserved++;
        ledger->first_lapse =
            fmin (ledger->first_lapse, placement_end (placement));
    }
}

static void withdraw (struct ledger *ledger, struct job *job)
{
    const mortise_placement_t *placement = job->placement;

    for (uint32_t i = 0; i < job->nbookings; i++) {
        struct booking *booking = &job->bookings[i];
        struct account *account = &ledger->accounts[booking->holder];

        if (!booking->npicks)
            continue;
        *(booking->prev ? &booking->prev->next : &account->first) =
            booking->next;
        *(booking->next ? &booking->next->prev : &account->last) =
            booking->prev;

        account->nreserved -= !booking->running;
        for (uint32_t p = booking->npicks; booking->running && p-- > 0;)
            if (booking->picks[p].flags & PICK_HELD)
                occupancy_give (account->now, &booking->picks[p]);
        worklist_add (&ledger->changed, booking->holder);
    }
    if (placement->reserved && --ledger->nreserved == 0)
        ledger->first_lapse = INFINITY;
}

static struct job *job_create (uint64_t id, mortise_placement_t *placement)
{
    struct job *job =
        malloc (sizeof (*job) + placement->nportions * sizeof (struct booking));

    if (!job)
        return NULL;
    job->id = id;
    job->placement = placement;
    job->nbookings = placement->nportions;
    placement->refs++;
    for (uint32_t i = 0; i < placement->nportions; i++) {
        struct booking *booking = &job->bookings[i];

        *booking = (struct booking){
            .start = placement->start,
            .end = placement_end (placement),
            .job = job,
            .picks = &placement->picks[placement->portions[i].first],
            .npicks = placement->portions[i].count,
            .holder = placement->portions[i].holder,
            .running = !placement->reserved,
        };
        for (const struct pick *p = booking->picks;
             p < booking->picks + booking->npicks; p++) {
            if (p->flags & PICK_HELD) {
                booking->whole |= p->bit == 0 && !p->share;
                booking->shares |= p->share != 0;
            }
        }
    }
    return job;
}

static void job_destroy (struct job *job)
{
    if (job) {
        mortise_placement_destroy (job->placement);
        free (job);
    }
}

int ledger_book (struct ledger *ledger,
                 uint64_t id,
                 mortise_placement_t *placement,
                 mortise_vertex_t *conflict)
{
    struct job *old = idmap_get (&ledger->jobs, id);
    struct job *job;

    if (idmap_reserve (&ledger->jobs) < 0
        || !(job = job_create (id, placement)))
        return -1;
    if (old)
        withdraw (ledger, old);
    for (uint32_t i = 0; i < placement->nportions; i++) {
        if (prepare (ledger, &job->bookings[i], conflict) < 0) {
            if (old)
                enter (ledger, old);
            job_destroy (job);
            return -1;
        }
    }
    enter (ledger, job);
    idmap_put (&ledger->jobs, id, job);
    job_destroy (old);
    return 0;
}

int ledger_narrow (struct ledger *ledger,
                   uint64_t id,
                   mortise_placement_t *placement)
{
    struct job *old = idmap_get (&ledger->jobs, id);
    struct job *job = job_create (id, placement);

    if (!job)
        return -1;
    withdraw (ledger, old);
    enter (ledger, job);
    idmap_put (&ledger->jobs, id, job);
    job_destroy (old);
    return 0;
}

int ledger_release (struct ledger *ledger, uint64_t id)
{
    struct job *job = idmap_take (&ledger->jobs, id);

    if (!job) {
        errno = ENOENT;
        return -1;
    }
    withdraw (ledger, job);
    job_destroy (job);
    return 0;
}

static bool is_offline (const struct ledger *ledger, uint32_t holder)
{
    const struct terrain *terrain = ledger->terrain;
    const struct place *place = &terrain->places[holder];
    const uint64_t *marks = terrain->graph->holders[holder].down;

    if (marks && bits_test (marks, 0))
        return true;
    for (uint32_t i = 0; i < place->nparents; i++)
        if (!ledger->accounts[terrain_parent (terrain, place, i)].offline)
            return false;
    return place->nparents > 0;
}

static void spread_offline (struct ledger *ledger, uint32_t holder)
{
    const struct place *place = &ledger->terrain->places[holder];
    struct account *account = &ledger->accounts[holder];

    if (account->offline == is_offline (ledger, holder))
        return;
    account->offline = !account->offline;
    if (place->node)
        ledger->noffline += account->offline ? 1 : -1;
    worklist_add (&ledger->changed, holder);
    for (uint32_t i = 0; i < place->nchildren; i++)
        spread_offline (ledger, terrain_child (ledger->terrain, place, i));
}

/* Give the account an occupancy of its own that has a bitmap of what is down.
 */
static int track_down (struct ledger *ledger, struct account *account)
{
    const struct occupancy *old = account->now;
    size_t nwords = bits_words (old->layout->nbits);
    struct arena *arena = &ledger->arena;
    struct occupancy *own = arena_alloc (arena, sizeof (*own));
    uint64_t *down = arena_calloc (arena, nwords, sizeof (*down));

    if (!own || !down || occupancy_init (own, old->layout, down, arena) < 0
        || occupancy_reserve (own, old->partials_room, arena) < 0)
        return -1;
    account->now = own;
    return 0;
}

int ledger_restatus (struct ledger *ledger, uint32_t holder)
{
    const struct layout *layout = layout_of (ledger, holder);
    const uint64_t *marks = ledger->terrain->graph->holders[holder].down;
    struct account *account = &ledger->accounts[holder];
    uint32_t nbits = layout->nbits;
    uint32_t bit = marks ? bits_next (marks, 1, nbits, true) : nbits;
    struct occupancy *now;
    uint64_t *down;

    if (bit < nbits && !account->now->down && track_down (ledger, account) < 0)
        return -1;
    spread_offline (ledger, holder);
    now = account->now;
    if (!(down = (uint64_t *)now->down))
        return 0;

    bits_clear (down, 0, nbits);
    for (; bit < nbits; bit = bits_next (marks, bit + 1, nbits, true)) {
        const struct run *run = &layout->runs[layout_run (layout, bit)];

        bits_set (down, bit, run->height ? run->end_bit : bit + 1);
    }
    now->npartials = 0;
    bits_clear (now->unheld, 0, nbits);
    occupancy_open (now, 0, 0, nbits);
    for (const struct booking *b = account->first; b; b = b->next)
        for (uint32_t p = 0; b->running && p < b->npicks; p++)
            if (b->picks[p].flags & PICK_HELD)
                occupancy_take (now, &b->picks[p]);
    worklist_add (&ledger->changed, holder);
    return 0;
}

int ledger_init (struct ledger *ledger, const struct terrain *terrain)
{
    const mortise_graph_t *graph = terrain->graph;
    struct arena *arena = &ledger->arena;

    *ledger = (struct ledger){.terrain = terrain, .first_lapse = INFINITY};
    ledger->accounts =
        arena_calloc (arena, graph->nholders, sizeof (struct account));
    ledger->idle =
        arena_calloc (arena, graph->nlayouts, sizeof (struct occupancy));
    if (!ledger->accounts || !ledger->idle
        || worklist_init (&ledger->changed, graph->nholders, arena) < 0)
        return -1;
    for (uint32_t i = 0; i < graph->nlayouts; i++)
        if (occupancy_init (&ledger->idle[i], graph->layouts[i], NULL, arena)
            < 0)
            return -1;
    for (uint32_t i = 0; i < graph->nholders; i++)
        ledger->accounts[i].now = &ledger->idle[layout_of (ledger, i)->index];
    for (uint32_t i = 0; i < graph->nholders; i++)
        if (graph->holders[i].down && ledger_restatus (ledger, i) < 0)
            return -1;
    return 0;
}

void ledger_free (struct ledger *ledger)
{
    struct job *job;

    for (size_t cursor = 0; (job = idmap_next (&ledger->jobs, &cursor));)
        job_destroy (job);
    idmap_free (&ledger->jobs);
    arena_free (&ledger->scratch);
    arena_free (&ledger->arena);
}
