/* Fitting a plan's wants to vertices, depth first. */

#include "traverser/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "traverser/implied.h"
#include "util/arith.h"

/* Whether a want's walk starts afresh or goes on from the last instance's. */
enum start {
    AFRESH,
    ONWARD
};

typedef bool (*body_f) (struct search *search,
                        const struct want *want,
                        struct spot spot,
                        enum start start);

static bool place_beneath (struct search *search,
                           const struct want *want,
                           struct spot within,
                           enum start start);

int64_t search_choose (struct search *search,
                       const struct want *want,
                       struct spot spot,
                       int64_t least,
                       int64_t most)
{
    const bool *matters =
        spot_branches (search, spot) ? NULL : &spot.view->contested;
    int64_t choice;

    if (!search->revising || !want->contended)
        return most;
    if ((choice = tape_choose (&search->tape, least, most, matters)) < 0)
        return search_nomem (search);
    return choice;
}

/* Run 'body' once, and undo what it took if it fails. */
static bool try_once (struct search *search,
                      body_f body,
                      const struct want *want,
                      struct spot spot,
                      enum start start)
{
    size_t nsteps = search->trail.count;
    struct instance instance = search->instance;
    int32_t ninstances = search->ninstances;
    uint32_t nslots = search->nslots;
    bool placed = body (search, want, spot, start) && !search->halted;

    search->instance = instance;
    search_step (search);
    if (!placed) {
        trail_undo (search, nsteps);
        search->ninstances = ninstances;
        search->nslots = nslots;
    }
    return placed;
}

/* Try 'body' at one vertex, in every way that revision allows. */
static bool attempt (struct search *search,
                     body_f body,
                     const struct want *want,
                     struct spot spot,
                     enum start start)
{
    struct take take;
    bool placed;

    if (!search->revising)
        return try_once (search, body, want, spot, start);
    if (!search_choose (search, want, spot, 0, 1))
        return false;
    take = tape_begin (&search->tape, !want->contended);
    do
        placed = try_once (search, body, want, spot, AFRESH);
    while (
        !placed && !search->halted
        && tape_revise (&search->tape, &take, !spot_branches (search, spot)));
    tape_end (&search->tape, &take, placed);
    return placed;
}

bool want_may_have (const struct search *search,
                    const struct want *want,
                    uint32_t holder,
                    const struct run *run,
                    uint32_t bit)
{
    mortise_vertex_t vertex = vertex_make (holder, bit);
    const struct ids *ids = want->request->ids;

    if (ids
        && !ids_has (ids, bit ? run->id + (bit - run->bit)
                              : search->terrain->graph->holders[holder].id))
        return false;
    return !want->pins
           || bsearch (&vertex, want->pins, want->npins, sizeof (vertex),
                       compare_uint64);
}

static void note_shortfall (struct search *search,
                            const struct want *want,
                            int64_t left)
{
    int64_t *least = &search->progress[want->index].least_short;

    *least = *least < 0 ? max64 (left, 0) : min64 (*least, max64 (left, 0));
}

/* Place what a want has beneath one candidate, and take the candidate. */
static bool match_vertex (struct search *search,
                          const struct want *want,
                          struct spot spot,
                          enum start start)
{
    size_t first = search->trail.count;

    search->instance.first_step = first;
    if (!place_beneath (search, want, spot, start))
        return false;
    if (want->exclusive)
        return trail_cover (search, want, spot, first);
    return trail_take (search, want, spot, spot_run (spot)->bit, 1, 0);
}

/* Whether a want would fare here as in any other idle holder of this layout. */
static bool is_typical (struct search *search,
                        const struct want *want,
                        struct spot spot)
{
    return spot.run == 0 && !spot_branches (search, spot)
           && !spot.view->open.down && !search->plan->ranged
           && !(search->revising && want->contended)
           && spot_idle (search, spot);
}

static bool take_vertex (struct search *search,
                         const struct want *want,
                         struct spot spot)
{
    const struct layout **barren = &search->progress[want->index].barren;
    const struct layout *layout = spot.view->open.layout;

    if (*barren == layout && is_typical (search, want, spot))
        return false;
    if (attempt (search, match_vertex, want, spot, AFRESH))
        return true;
    if (is_typical (search, want, spot))
        *barren = layout;
    return false;
}

/* Take from the walk's present run toward 'left'. Returns the amount. */
static int64_t take_candidates (struct search *search,
                                const struct want *want,
                                const struct walk *walk,
                                int64_t left)
{
    struct spot spot = walk_spot (walk, walk->at);
    const struct run *run = spot_run (spot);

    if (!spot.view->open.nopen[spot.run] || !want_accepts (want, run))
        return 0;
    if (!run->height && !spot_branches (search, spot))
        return want->with ? 0 : leaves_take (search, want, walk, left);
    if (!spot_roomy (search, spot, &want->unit, UINT64_MAX)
        || !want_may_have (search, want, spot.view->holder, run, run->bit)
        || (want->exclusive && !spot_idle (search, spot)))
        return 0;
    return take_vertex (search, want, spot) ? run->capacity : 0;
}

static bool record_route (struct search *search, const struct walk *walk)
{
    return !search->terrain->linked || walk_record_route (search, walk);
}

static bool place_share (struct search *search,
                         const struct want *want,
                         struct spot within,
                         int64_t share)
{
    struct walk *walk =
        walk_begin (search, &search->progress[want->index].walk,
                    (struct target){TARGET_TYPE, want, 0}, within);

    for (; walk && walk_more (search, walk); walk->at = walk->nitems)
        if (leaves_share (search, want, walk, share))
            return record_route (search, walk);
    return false;
}

/* Default memory may depend on which node it is in. */
static int64_t amount_at (const struct search *search,
                          const struct want *want,
                          struct spot within)
{
    const struct terrain *terrain = search->terrain;
    uint32_t home = search->instance.home;
    uint32_t holder =
        home == ANY_HOME || home == NO_HOLDER ? within.view->holder : home;

    if (!want->implied || !search->plan->options->defaults->memory_share)
        return want->amount;
    return max64 (want->amount,
                  implied_amount (search->plan, terrain, want->parent,
                                  want->type,
                                  terrain->graph->holders[holder].layout));
}

static bool place_resource (struct search *search,
                            const struct want *want,
                            struct spot within,
                            enum start start)
{
    struct walk *walk = search->progress[want->index].walk;
    bool spills = !want->with && !(search->terrain->inner & want->types)
                  && search_fits_best (search);
    int64_t left = amount_at (search, want, within);
    int64_t least = want->divisible
                        ? max64 (search->terrain->facts[want->type].capacity, 1)
                        : 1;

    if (start == AFRESH || want->divisible)
        walk = walk_begin (search, &search->progress[want->index].walk,
                           (struct target){TARGET_TYPE, want, 0}, within);
    for (; walk && left >= least && walk_more (search, walk); walk->at++) {
        int64_t taken;

        if (spills && walk->nitems - walk->at > 1)
            nearest_first (search, want, walk, left);
        taken = take_candidates (search, want, walk, left);
        if (taken && !record_route (search, walk))
            break;
        left -= taken;
        if (left < least)
            break;
    }
    if (left > 0 && want->divisible && place_share (search, want, within, left))
        left = 0;
    note_shortfall (search, want, left);
    return left <= 0;
}

static bool place_at_home (struct search *search,
                           const struct want *slot,
                           struct spot container,
                           enum start start)
{
    struct progress *progress = &search->progress[slot->index];
    struct walk *homes = progress->homes;

    if (start == AFRESH) {
        if (!(homes = walk_begin (search, &progress->homes,
                                  (struct target){TARGET_HEIGHT, slot, 0},
                                  container)))
            return false;
    }
    for (; walk_more (search, homes); homes->at++) {
        struct spot node = walk_spot (homes, homes->at);

        if (!spot_roomy (search, node, &slot->unit, ~search->terrain->outside))
            continue;
        search->instance.home = node.view->holder;
        if (attempt (search, place_beneath, slot, container, AFRESH))
            return true;
        search->instance.home = ANY_HOME;
    }
    search->instance.home = NO_HOLDER;
    return place_beneath (search, slot, container, AFRESH);
}

/* Whether an instance has yet to choose among the nodes of its container. */
static bool needs_home (const struct search *search,
                        const struct want *slot,
                        struct spot container)
{
    return slot->homed && search->instance.home == ANY_HOME
           && !search->terrain->places[container.view->holder].in_node
           && spot_branches (search, container);
}

static bool place_instance (struct search *search,
                            const struct want *slot,
                            struct spot container,
                            enum start start)
{
    uint32_t nslots = search->nslots;
    bool placed;

    search->instance.first_step = search->trail.count;
    if (slot->request->label) {
        search->instance.slot = search->ninstances++;
        search->instance.label = slot->label;
    }
    if (needs_home (search, slot, container))
        placed = place_at_home (search, slot, container, start);
    else
        placed = place_beneath (search, slot, container, start);

    /* Only instances that contain no other are counted. */
    if (placed && slot->request->label && search->nslots == nslots)
        search->nslots++;
    return placed;
}

/* Put up to 'left' instances in one container. Returns how many. */
static int64_t fill (struct search *search,
                     const struct want *slot,
                     struct spot container,
                     int64_t left)
{
    int64_t count = 0;

    if (!spot_roomy (search, container, &slot->unit, UINT64_MAX))
        return 0;
    while (count < left
           && attempt (search, place_instance, slot, container,
                       count ? ONWARD : AFRESH))
        count++;
    return count;
}

/* A slot of one vertex needs no container if that would only impose racks on
 * the order of nodes, or if the vertex is the one that it is to be placed in.
 */
static bool needs_container (const struct search *search,
                             const struct want *slot,
                             struct spot within)
{
    const struct want *part = slot->with;

    if (slot->or_else || part->next || part->slot || part->count > 1)
        return true;
    if (within.inclusive && part->type == spot_run (within)->type)
        return false;
    return !search->across
           || !(search->terrain->nodes & type_mask (part->type));
}

static int64_t fill_level (struct search *search,
                           const struct want *slot,
                           struct spot within,
                           int level,
                           int64_t left)
{
    struct walk *walk =
        walk_begin (search, &search->progress[slot->index].walk,
                    (struct target){TARGET_CONTAINER, slot, level}, within);
    int64_t count = 0;

    for (; walk && count < left && walk_more (search, walk); walk->at++) {
        int64_t more =
            fill (search, slot, walk_spot (walk, walk->at), left - count);

        if (more && !record_route (search, walk))
            break;
        count += more;
    }
    return count;
}

/* The lowest containers first, and in each level the slot's shapes in order. */
static int64_t fill_levels (struct search *search,
                            const struct want *slot,
                            struct spot within,
                            int64_t left)
{
    int64_t count = 0;

    for (int level = 0; level <= search->pass && count < left; level++)
        for (const struct want *shape = slot; shape && count < left;
             shape = shape->or_else)
            if (!shape->hopeless && level <= shape->top)
                count +=
                    fill_level (search, shape, within, level, left - count);
    return count;
}

static bool place_slot (struct search *search,
                        const struct want *slot,
                        struct spot within)
{
    int64_t left = slot->amount;

    if (needs_container (search, slot, within))
        left -= fill_levels (search, slot, within, left);
    else
        left -= fill (search, slot, within, left);
    note_shortfall (search, slot, left);
    return left == 0;
}

static bool place_want (struct search *search,
                        const struct want *want,
                        struct spot within,
                        enum start start)
{
    return want->slot ? place_slot (search, want, within)
                      : place_resource (search, want, within, start);
}

bool fit_want (struct search *search,
               const struct want *want,
               struct spot within)
{
    return place_want (search, want, within, AFRESH);
}

static bool place_each (struct search *search,
                        const struct want *want,
                        struct spot within,
                        enum start start)
{
    if (search->reordering && want->rivalry)
        return reorder_siblings (search, want->with, within);
    for (const struct want *child = want->with; child; child = child->next)
        if (!place_want (search, child, within, start))
            return false;
    return true;
}

/* Try to put all that is beneath a want under one holder of the given height.
 */
static bool place_together (struct search *search,
                            const struct want *want,
                            struct spot within,
                            int height)
{
    struct walk *walk =
        walk_begin (search, &search->progress[want->index].homes,
                    (struct target){TARGET_HEIGHT, want, height}, within);

    for (; walk && walk_more (search, walk); walk->at++) {
        struct spot spot = walk_spot (walk, walk->at);

        spot.inclusive = true;
        if (spot_roomy (search, spot, &want->unit, UINT64_MAX)
            && attempt (search, place_each, want, spot, AFRESH))
            return true;
    }
    return false;
}

/* Best fit prefers one node for everything, and locality then one rack. */
static bool place_beneath (struct search *search,
                           const struct want *want,
                           struct spot within,
                           enum start start)
{
    if (want->plural && !want->slot && !search->revising
        && search_fits_best (search)) {
        int top = (int)search->terrain->places[within.view->holder].height;

        if (search->policy->order != MORTISE_ORDER_LOCALITY)
            top = (int)min64 (top, 1);
        for (int height = want->nodes > 1; height < top; height++)
            if (place_together (search, want, within, height))
                return true;
    }
    return place_each (search, want, within, start);
}

/* Before revising among the top wants, see that each has room by itself. */
static bool each_fits_alone (struct search *search, struct spot root)
{
    const struct want *first = search->plan->root.with;

    for (const struct want *want = first; want && first->next;
         want = want->next) {
        bool fits = attempt (search, place_want, want, root, AFRESH);

        trail_undo (search, 0);
        search->ninstances = 0;
        search->nslots = 0;
        search->tape.position = search->tape.choices.count = 0;
        if (!fits)
            return false;
    }
    return true;
}

bool fit_plan (struct search *search, struct spot root)
{
    if (search->revising && !each_fits_alone (search, root))
        return false;
    return attempt (search, place_beneath, &search->plan->root, root, AFRESH);
}
