/* Why a request does not fit. Each stage looks for a plainer cause than the
 * next: something that the graph lacks, a container too small, a total too low,
 * and last how far the search got.
 */

#include "traverser/match.h"

#include <errno.h>

#include "traverser/walk.h"
#include "traverser/wording.h"
#include "util/arith.h"

enum {
    MAX_LISTED = 4
};

struct inquiry {
    struct search *search;
    const mortise_graph_t *graph;
    const struct plan *plan;
    struct spot root;
    const char *free; /* what to call that which is on offer */
    struct text *out;
};

/* Whether an earlier class of the type reads the same. */
static bool repeats (const mortise_graph_t *graph, uint32_t index)
{
    const struct class *class = &graph->classes[index];

    for (const struct class *other = graph->classes; other < class; other++)
        if (other->type == class->type && other->model == class->model
            && other->partition == class->partition)
            return true;
    return false;
}

static void list_kinds (const struct inquiry *inquiry, int type)
{
    const mortise_graph_t *graph = inquiry->graph;
    int count = 0;

    for (uint32_t i = 0; i < graph->nclasses && count <= MAX_LISTED; i++) {
        const struct class *class = &graph->classes[i];
        struct request kind = {.model = class->model,
                               .partition = class->partition};

        if (class->type != type || repeats (graph, i))
            continue;
        text_put (inquiry->out, count++ ? ", " : "; it has ");
        text_put (inquiry->out,
                  count > MAX_LISTED ? "and more" : graph->types[type].name);
        if (count <= MAX_LISTED)
            say_selectors (inquiry->out, &kind);
    }
}

static void explain_absence (const struct inquiry *inquiry,
                             const struct want *want)
{
    struct text *out = inquiry->out;

    for (const struct want *child = want->with; child; child = child->next) {
        if (child->hopeless
            && (want->type != NO_TYPE
                || want->request->kind != REQUEST_RESOURCE)) {
            explain_absence (inquiry, child);
            return;
        }
    }
    if (want->slot) {
        text_printf (out, "no %s in this graph has all of ",
                     want->confined ? "node" : "vertex");
        say_shape (out, inquiry->graph, want->with);
        return;
    }
    text_printf (out, "no %s", want->request->type);
    say_selectors (out, want->request);
    text_put (out, " in this graph");
    if (want->type != NO_TYPE)
        list_kinds (inquiry, want->type);
}

struct offer {
    int64_t amount; /* -1 if no container was seen */
    struct spot spot;
};

/* Improve on an offer of a unit's last item, among the vertices of 'target'
 * that have enough of the others. The walk's need rises with the best so far.
 */
static void seek_offer (const struct inquiry *inquiry,
                        struct target target,
                        uint32_t height,
                        const struct demand *unit,
                        struct offer *best)
{
    struct search *search = inquiry->search;
    struct walk *walk =
        walk_begin (search, &search->progress[target.want->index].walk, target,
                    inquiry->root);
    const struct demand_item *sought = &unit->items[unit->count - 1];
    struct demand others = *unit;
    struct demand better = *unit;

    others.count--;
    while (walk && best->amount < sought->total) {
        struct spot spot;
        int64_t amount;

        better.items[others.count].lump =
            best->amount < 0
                ? 0
                : min64 (summary_above (best->amount), sought->lump);
        walk->need = (struct summary){0};
        need_add_demand (search->terrain, &better, height, &walk->need);
        if (!walk_more (search, walk))
            break;
        spot = walk_spot (walk, walk->at++);
        amount = occupancy_amount (&spot.view->open, spot.run, sought->type);
        if (amount > best->amount
            && spot_roomy (search, spot, &others, UINT64_MAX))
            *best = (struct offer){amount, spot};
    }
}

static struct offer best_offer (const struct inquiry *inquiry,
                                const struct want *want,
                                const struct demand *unit)
{
    struct offer best = {.amount = -1};

    if (!want->slot)
        seek_offer (inquiry, (struct target){TARGET_TYPE, want, 0},
                    inquiry->search->terrain->facts[want->type].height, unit,
                    &best);
    for (int level = want->top; want->slot && level >= 0; level--)
        seek_offer (inquiry, (struct target){TARGET_CONTAINER, want, level},
                    want->levels->height[level], unit, &best);
    return best;
}

static void say_offer (const struct inquiry *inquiry,
                       const struct demand *unit,
                       const struct offer *offer)
{
    const struct type *types = inquiry->graph->types;
    const struct demand_item *sought = &unit->items[unit->count - 1];
    const struct run *run = spot_run (offer->spot);
    uint32_t holder = offer->spot.view->holder;
    struct text *out = inquiry->out;

    text_put (out, "needs ");
    for (int i = 0; i < unit->count; i++) {
        text_put (out, i == 0 ? "" : i < unit->count - 1 ? ", " : " and ");
        say_resource (out, &types[unit->items[i].type], unit->items[i].total);
    }
    text_printf (out, " in one %s; ", types[run->type].name);
    if (unit->count > 1)
        text_printf (out, "where the rest fits, the most %s%s is ",
                     types[sought->type].name, inquiry->free);
    else
        text_printf (out, "the most%s is ", inquiry->free);
    say_amount (out, &types[sought->type], offer->amount);
    text_put (out, ", on ");
    graph_name (inquiry->graph, vertex_make (holder, 0), out);
    if (offer->spot.run > 0) {
        text_char (out, '/');
        graph_name (inquiry->graph, vertex_make (holder, run->bit), out);
    }
}

static bool explain_unit (const struct inquiry *inquiry,
                          const struct want *want,
                          const struct demand *unit)
{
    struct offer offer = best_offer (inquiry, want, unit);

    if (offer.amount < 0 || offer.amount >= unit->items[unit->count - 1].total)
        return false;
    say_offer (inquiry, unit, &offer);
    return true;
}

static bool lies_in_one_holder (const struct terrain *terrain,
                                const struct want *want)
{
    if (!want->slot)
        return want->type != NO_TYPE
               && !(terrain->branching & type_mask (want->type));
    return !want->or_else
           && (want->top < want->levels->first_branching
               || (want->confined && !(terrain->branching & terrain->nodes)));
}

/* Innermost first: each type alone, and then with those before it. */
static bool explain_containers (const struct inquiry *inquiry,
                                const struct want *want)
{
    for (const struct want *child = want->with; child && !want->or_else;
         child = child->next)
        if (explain_containers (inquiry, child))
            return true;
    if (!lies_in_one_holder (inquiry->search->terrain, want))
        return false;
    for (int i = 0; i < want->unit.count; i++)
        if (explain_unit (inquiry, want,
                          &(struct demand){1, {want->unit.items[i]}}))
            return true;
    for (struct demand unit = want->unit; unit.count > 1; unit.count--)
        if (explain_unit (inquiry, want, &unit))
            return true;
    return false;
}

static bool explain_totals (const struct inquiry *inquiry)
{
    const struct search *search = inquiry->search;
    const struct demand *all = &inquiry->plan->root.unit;

    for (const struct demand_item *item = all->items;
         item < all->items + all->count; item++) {
        const struct type *type = &inquiry->graph->types[item->type];
        int64_t total =
            census_total (search->census, search->terrain->root, item->type);

        if (total < item->total) {
            text_put (inquiry->out, "needs ");
            say_resource (inquiry->out, type, item->total);
            text_put (inquiry->out, " in all; the graph has ");
            say_amount (inquiry->out, type, total);
            text_put (inquiry->out,
                      *inquiry->free
                              && search->terrain->inner & type_mask (item->type)
                          ? " idle"
                          : inquiry->free);
            return true;
        }
    }
    return false;
}

/* The innermost want that the search tried and never satisfied. */
static const struct want *stumbling_block (const struct search *search,
                                           const struct want *want)
{
    for (const struct want *child = want->with; child; child = child->next) {
        const struct want *found = stumbling_block (search, child);

        if (found)
            return found;
    }
    return search->progress[want->index].least_short > 0 ? want : NULL;
}

static void explain_progress (const struct inquiry *inquiry,
                              const struct want *want)
{
    const struct type *types = inquiry->graph->types;
    struct text *out = inquiry->out;
    const struct want *outer;
    int64_t found;

    text_put (out, "needs ");
    if (!want) {
        say_shape (out, inquiry->graph, inquiry->plan->root.with);
        text_put (out, "; its parts fit apart, but not together");
        return;
    }
    if (want->slot)
        text_printf (out, "%lld slot%s of ", (long long)want->count,
                     want->count > 1 ? "s" : "");
    else {
        say_resource (out, &types[want->type], want->amount);
        say_selectors (out, want->request);
        text_put (out, !want->exclusive
                               || !(inquiry->search->terrain->inner
                                    & type_mask (want->type))
                           ? ""
                           : " to itself");
        text_put (out, want->with ? " with " : "");
    }
    if (want->with)
        say_shape (out, inquiry->graph, want->with);
    for (outer = want->parent; outer && outer->type == NO_TYPE;)
        outer = outer->parent;
    if (outer)
        text_printf (out, " in one %s", types[outer->type].name);

    found = want->amount - inquiry->search->progress[want->index].least_short;
    text_put (out, "; there is room for ");
    if (want->slot)
        text_int (out, found);
    else
        say_amount (out, &types[want->type], found);
}

static void explain_defaults (const struct inquiry *inquiry)
{
    int count = 0;

    for (const struct want *want = &inquiry->plan->root; want;
         want = want_following (want)) {
        if (want->implied) {
            text_put (inquiry->out,
                      count++ ? " and " : " (site defaults added ");
            say_resource (inquiry->out, &inquiry->graph->types[want->type],
                          want->amount);
        }
    }
    text_put (inquiry->out, count ? " to a slot)" : "");
}

static void explain_limits (const struct inquiry *inquiry)
{
    const struct search *search = inquiry->search;
    uint32_t down =
        search->census->empty ? 0 : search->census->ledger->noffline;

    if (search->constraint)
        text_printf (inquiry->out, " (only nodes that meet '%s' count)",
                     constraint_text (search->constraint));
    if (search->node_exclusive && !search->census->empty)
        text_put (inquiry->out, " (only idle nodes count)");
    if (search_filtered (search))
        text_printf (inquiry->out,
                     " (only nodes that policy '%s' admits count)",
                     search->policy->name);
    if (down)
        text_printf (inquiry->out, " (%u node%s down)", down,
                     down > 1 ? "s are" : " is");
}

void search_explain (struct search *search,
                     const struct plan *plan,
                     struct text *out)
{
    struct inquiry inquiry = {search, search->terrain->graph, plan,
                              .free = search->census->empty ? "" : " free",
                              .out = out};
    int64_t budget = search->budget;

    if (plan->root.hopeless) {
        explain_absence (&inquiry, &plan->root);
        return;
    }
    search->budget = 0;
    search_run (search, plan, plan->top);
    search->budget = budget;
    if (search->halted == ENOMEM)
        return;
    search->halted = 0;
    search->steps_left = INT64_MAX;
    if (!(inquiry.root = search_root (search)).view) {
        graph_name (inquiry.graph, vertex_make (search->terrain->root, 0), out);
        text_put (out, " is not available");
    } else if (!explain_containers (&inquiry, &plan->root)
               && !explain_totals (&inquiry))
        explain_progress (&inquiry, stumbling_block (search, &plan->root));
    explain_limits (&inquiry);
    explain_defaults (&inquiry);
}
