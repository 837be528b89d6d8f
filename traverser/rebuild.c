#include "traverser/rebuild.h"

#include <errno.h>
#include <stdlib.h>

#include "traverser/draft.h"
#include "util/error.h"

struct move {
    const struct extract *extract;
    struct world *world; /* the new one */
    mortise_error_t *error;
};

static int refuse_share (const struct move *move, mortise_vertex_t vertex)
{
    char *path = mortise_vertex_path (move->world->graph, vertex);

    if (!path)
        return error_nomem (move->error);
    error_set (move->error, EBUSY,
               "a job has a share of %s, so nothing can go beneath it", path);
    free (path);
    return -1;
}

static int carry_pick (const struct move *move,
                       struct placement_draft *draft,
                       const struct pick *old)
{
    struct pick pick = *old;

    for (uint32_t done = 0; done < old->count; done += pick.count) {
        mortise_vertex_t vertex = extract_translate (
            move->extract, vertex_make (old->holder, old->bit + done),
            &pick.count);

        if (vertex == MORTISE_NO_VERTEX)
            continue;
        if (pick.count > old->count - done)
            pick.count = old->count - done;
        pick.holder = vertex_holder (vertex);
        pick.bit = vertex_bit (vertex);
        pick.run =
            layout_run (draft->graph->holders[pick.holder].layout, pick.bit);
        if (pick.share
            && !terrain_is_leaf (draft->terrain, pick.holder, pick.run))
            return refuse_share (move, vertex);
        if (draft_add (draft, &pick) < 0)
            return error_nomem (move->error);
    }
    return 0;
}

/* What has become of a holder: NO_HOLDER if it is gone, or is one no longer. */
static uint32_t carry_holder (const struct move *move, uint32_t holder)
{
    mortise_vertex_t vertex;
    uint32_t count;

    if (holder == NO_HOLDER)
        return NO_HOLDER;
    vertex = extract_translate (move->extract, vertex_make (holder, 0), &count);
    return vertex == MORTISE_NO_VERTEX || vertex_bit (vertex) > 0
               ? NO_HOLDER
               : vertex_holder (vertex);
}

static int carry_placement (const struct move *move,
                            struct placement_draft *draft)
{
    const mortise_placement_t *old = draft->model;

    for (uint32_t i = 0; i < old->npicks; i++)
        if (carry_pick (move, draft, &old->picks[i]) < 0)
            return -1;
    for (uint32_t i = 0; i < old->nportions; i++) {
        uint32_t holder = carry_holder (move, old->portions[i].holder);
        uint32_t parent = carry_holder (move, old->portions[i].parent);

        if (holder != NO_HOLDER && draft_route (draft, holder, parent) < 0)
            return error_nomem (move->error);
    }
    return 0;
}

static int carry_job (const struct move *move, const struct job *job)
{
    struct placement_draft draft = {
        .graph = move->world->graph,
        .terrain = &move->world->terrain,
        .model = job->placement,
    };
    mortise_placement_t *placement = NULL;
    int result = carry_placement (move, &draft);

    if (result == 0 && !(placement = draft_seal (&draft)))
        result = error_nomem (move->error);
    if (placement)
        result = world_book (move->world, job->id, placement, move->error);
    mortise_placement_destroy (placement);
    draft_free (&draft);
    return result;
}

static int carry_jobs (const struct move *move,
                       const struct idmap *jobs,
                       bool reserved)
{
    const struct job *job;

    for (size_t cursor = 0; (job = idmap_next (jobs, &cursor));)
        if (job->placement->reserved == reserved && carry_job (move, job) < 0)
            return -1;
    return 0;
}

int matcher_rebuild (mortise_matcher_t *matcher,
                     const struct revision *revision,
                     mortise_error_t *error)
{
    struct world *old = matcher->world;
    const char *subsystem = old->graph->subsystems[old->terrain.subsystem].name;
    struct move move = {.extract = &revision->extract, .error = error};

    if (!revision->graph)
        return 0;
    revision->graph->refs++;
    if (!(move.world = world_create (revision->graph, subsystem, error)))
        return -1;
    /* Running jobs go first. Booking one counts all the others against it, even
     * those that began later, and with a lapsed reservation on top a shared
     * leaf could seem overfull.
     */
    if (carry_jobs (&move, &old->ledger.jobs, false) < 0
        || carry_jobs (&move, &old->ledger.jobs, true) < 0) {
        world_destroy (move.world);
        return -1;
    }
    matcher->world = move.world;
    world_destroy (old);
    return 0;
}
