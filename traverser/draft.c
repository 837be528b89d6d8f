#include "traverser/draft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/arith.h"
#include "util/bits.h"

void draft_free (struct placement_draft *draft)
{
    int saved_errno = errno;

    free (draft->picks.at);
    free (draft->routes.at);
    errno = saved_errno;
}

int draft_add (struct placement_draft *draft, const struct pick *pick)
{
    struct pick *copy = array_push (&draft->picks);

    if (!copy)
        return -1;
    *copy = *pick;
    return 0;
}

int draft_add_vertex (struct placement_draft *draft,
                      mortise_vertex_t vertex,
                      const struct pick *like)
{
    struct pick pick = *like;

    pick.holder = vertex_holder (vertex);
    pick.bit = vertex_bit (vertex);
    pick.run = layout_run (draft->graph->holders[pick.holder].layout, pick.bit);
    pick.count = 1;
    return draft_add (draft, &pick);
}

int draft_route (struct placement_draft *draft,
                 uint32_t holder,
                 uint32_t parent)
{
    const struct place *place = &draft->terrain->places[holder];

    for (uint32_t i = 1; i < place->nparents; i++) {
        if (terrain_parent (draft->terrain, place, i) != parent)
            continue;
        if (array_reserve (&draft->routes, 1) < 0)
            return -1;
        draft->routes.at[draft->routes.count++] =
            (struct link){parent, holder, draft->terrain->subsystem};
    }
    return 0;
}

/* Give each holder beneath one that is taken whole a pick of its own. Those are
 * appended, and so have their turn too. All of these are marked in 'whole'.
 */
static int cover_holders (struct placement_draft *draft, uint64_t *whole)
{
    int rc = 0;

    for (size_t i = 0; i < draft->picks.count; i++) {
        const struct pick *pick = &draft->picks.at[i];

        if (pick_takes_holder (pick))
            bits_set (whole, pick->holder, pick->holder + 1);
    }
    for (size_t i = 0; rc == 0 && i < draft->picks.count; i++) {
        struct pick cover = draft->picks.at[i];
        const struct place *place = &draft->terrain->places[cover.holder];

        if (!pick_takes_holder (&cover))
            continue;
        cover.flags = PICK_HELD;
        for (uint32_t c = 0; rc == 0 && c < place->nchildren; c++) {
            cover.holder = terrain_child (draft->terrain, place, c);
            if (bits_test (whole, cover.holder))
                continue;
            bits_set (whole, cover.holder, cover.holder + 1);
            rc = draft_add (draft, &cover);
        }
    }
    return rc;
}

/* By holder, and outer before inner. Of equals, one that was held stays so. */
static int compare_picks (const void *left, const void *right)
{
    const struct pick *a = left;
    const struct pick *b = right;

    if (a->holder != b->holder)
        return COMPARE (a->holder, b->holder);
    if (a->bit != b->bit)
        return COMPARE (a->bit, b->bit);
    if (a->count != b->count)
        return COMPARE (b->count, a->count);
    if (a->share != b->share)
        return COMPARE (a->share, b->share);
    if ((a->flags ^ b->flags) & PICK_HELD)
        return a->flags & PICK_HELD ? -1 : 1;
    return a->slot != b->slot ? COMPARE (a->slot, b->slot)
                              : COMPARE (a->flags, b->flags);
}

static int compare_routes (const void *left, const void *right)
{
    const struct link *a = left;
    const struct link *b = right;

    return a->child != b->child ? COMPARE (a->child, b->child)
                                : COMPARE (a->parent, b->parent);
}

static bool continues (const struct pick *last, const struct pick *pick)
{
    return last->holder == pick->holder && last->run == pick->run
           && last->bit + last->count == pick->bit && !last->share
           && !pick->share && last->slot == pick->slot
           && last->label == pick->label && last->flags == pick->flags;
}

static bool repeats (const struct pick *last, const struct pick *pick)
{
    return last->holder == pick->holder && last->bit == pick->bit
           && last->count == pick->count && !last->share && !pick->share
           && last->slot == pick->slot;
}

/* Hold the outermost of the sorted picks, and join those that are alike. */
static void settle (struct placement_draft *draft)
{
    struct pick *picks = draft->picks.at;
    uint32_t covered = 0; /* the holder's bits before this are dealt with */
    size_t count = 0;

    for (size_t i = 0; i < draft->picks.count; i++) {
        struct pick pick = picks[i];
        uint32_t end =
            pick_end (&pick, draft->graph->holders[pick.holder].layout);

        if (count > 0 && picks[count - 1].holder != pick.holder)
            covered = 0;
        pick.flags &= (uint16_t)~PICK_HELD;
        if (end > covered) {
            if (pick.bit < covered) {
                pick.bit = covered;
                pick.count = end - covered;
            }
            pick.flags |= PICK_HELD;
            covered = pick.share ? covered : end;
        }
        if (count > 0 && continues (&picks[count - 1], &pick))
            picks[count - 1].count += pick.count;
        else if (count > 0 && repeats (&picks[count - 1], &pick))
            picks[count - 1].flags |= pick.flags;
        else
            picks[count++] = pick;
    }
    draft->picks.count = count;
}

static bool is_covered (const struct terrain *terrain,
                        const uint64_t *whole,
                        uint32_t holder)
{
    const struct place *place = &terrain->places[holder];

    for (uint32_t i = 0; i < place->nparents; i++)
        if (bits_test (whole, terrain_parent (terrain, place, i)))
            return true;
    return false;
}

/* What was held as part of a vertex that the job has since lost must be listed
 * in its own right. Otherwise R would leave it out, and it would be free once
 * the job was recovered from that. A leaf that is then held whole takes in the
 * shares that were asked of it, so as not to be listed as just those.
 */
static void list_outermost (struct placement_draft *draft,
                            const uint64_t *whole)
{
    struct pick *picks = draft->picks.at;
    const struct pick *outer = NULL;
    size_t count = 0;

    for (size_t i = 0; i < draft->picks.count; i++) {
        struct pick *pick = &picks[count++];

        *pick = picks[i];
        if (is_covered (draft->terrain, whole, pick->holder))
            continue;
        if (pick->flags & PICK_HELD) {
            pick->flags |= PICK_LISTED;
            outer = pick;
        } else if (pick->share && outer && outer->run == pick->run)
            count--;
    }
    draft->picks.count = count;
}

/* Turn the picks that were added into those of a placement. */
static int finish_picks (struct placement_draft *draft)
{
    uint64_t *whole =
        calloc (bits_words (draft->graph->nholders), sizeof (*whole));
    int rc = whole ? cover_holders (draft, whole) : -1;

    if (rc == 0) {
        array_sort (draft->picks.at, draft->picks.count, sizeof (struct pick),
                    compare_picks);
        settle (draft);
        if (draft->model || draft->terrain->containment)
            list_outermost (draft, whole);
    }
    free (whole);
    return rc;
}

/* Count the holders that have picks or a route, and fill in any 'portions'. */
static size_t apportion (const struct placement_draft *draft,
                         struct portion *portions)
{
    const struct pick *picks = draft->picks.at;
    const struct link *routes = draft->routes.at;
    size_t count = 0;

    for (size_t p = 0, r = 0; p < draft->picks.count || r < draft->routes.count;
         count++) {
        struct portion portion = {NO_HOLDER, .first = (uint32_t)p};

        if (p < draft->picks.count)
            portion.holder = picks[p].holder;
        if (r < draft->routes.count && routes[r].child < portion.holder)
            portion.holder = routes[r].child;
        portion.parent = draft->terrain->places[portion.holder].parent;
        for (; p < draft->picks.count && picks[p].holder == portion.holder; p++)
            portion.count++;
        while (r < draft->routes.count && routes[r].child == portion.holder)
            portion.parent = routes[r++].parent;
        if (portions)
            portions[count] = portion;
    }
    return count;
}

static void follow_model (mortise_placement_t *placement,
                          const mortise_placement_t *model,
                          char *label_bytes)
{
    placement->reserved = model->reserved;
    placement->start = model->start;
    placement->duration = model->duration;
    placement->limits = model->limits;
    placement->nslots = model->nslots;
    for (uint32_t i = 0; i < model->nlabels; i++) {
        placement->labels[i] = label_bytes;
        label_bytes = stpcpy (label_bytes, model->labels[i]) + 1;
    }
}

mortise_placement_t *draft_seal (struct placement_draft *draft)
{
    const mortise_placement_t *model = draft->model;
    struct placement_size size = {.nlabels = model ? model->nlabels : 0};
    mortise_placement_t *placement;
    char *label_bytes;

    if (finish_picks (draft) < 0)
        return NULL;
    array_sort (draft->routes.at, draft->routes.count, sizeof (struct link),
                compare_routes);
    size.npicks = draft->picks.count;
    size.nportions = apportion (draft, NULL);
    for (size_t i = 0; i < size.nlabels; i++)
        size.label_bytes += strlen (model->labels[i]) + 1;
    if (!(placement = placement_create (draft->graph, &size, &label_bytes)))
        return NULL;
    placement->subsystem = draft->terrain->subsystem;
    if (model)
        follow_model (placement, model, label_bytes);
    if (size.npicks)
        memcpy (placement->picks, draft->picks.at,
                size.npicks * sizeof (struct pick));
    apportion (draft, placement->portions);
    return placement;
}
