/* Making a placement again from the text that was written of it. */

#include <errno.h>
#include <stdlib.h>

#include "resource/readers/claims.h"
#include "traverser/chunks.h"
#include "traverser/matcher.h"
#include "traverser/save.h"
#include "util/error.h"

static int add_holder (const mortise_graph_t *graph,
                       mortise_vertex_t vertex,
                       void *draft)
{
    static const struct pick like = {.slot = NO_SLOT};

    (void)graph;
    return vertex_bit (vertex) ? 0 : draft_add_vertex (draft, vertex, &like);
}

/* A draft covers only what lies beneath a vertex in the matcher's subsystem, so
 * in any other than containment, what the vertex contains is added here. As in
 * Fluxion, none of it is then listed.
 */
static int add_claim (struct placement_draft *draft, const struct claim *claim)
{
    struct pick like = {.share = claim->share, .slot = NO_SLOT};

    if (draft_route (draft, vertex_holder (claim->vertex), claim->parent) < 0)
        return -1;
    if (!claim->held)
        return 0;
    if (draft->terrain->containment)
        like.flags = PICK_LISTED | (claim->subtree ? PICK_SUBTREE : 0);
    else if (!claim->share && vertex_bit (claim->vertex) == 0)
        return mortise_graph_walk (draft->graph, claim->vertex, NULL,
                                   add_holder, draft);
    return draft_add_vertex (draft, claim->vertex, &like);
}

static mortise_placement_t *place_claims (struct world *world,
                                          struct claims *claims,
                                          struct window window,
                                          mortise_error_t *error)
{
    struct placement_draft draft = {.graph = world->graph,
                                    .terrain = &world->terrain};
    mortise_placement_t *placement = NULL;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < claims->list.count; i++)
        rc = add_claim (&draft, &claims->list.at[i]);
    if (rc == 0)
        rc = chunks_choose (&draft, claims, &world->ledger, &window, error);
    else
        error_nomem (error);
    if (rc == 0 && !(placement = draft_seal (&draft)))
        error_nomem (error);
    draft_free (&draft);
    return placement;
}

mortise_placement_t *mortise_placement_read (mortise_matcher_t *matcher,
                                             const char *text,
                                             size_t size,
                                             double start,
                                             double duration,
                                             bool reserved,
                                             mortise_error_t *error)
{
    struct world *world = matcher->world;
    mortise_placement_t *placement = NULL;
    struct claims claims = {0};

    if (!isfinite (start))
        error_set (error, EINVAL, "a start must be finite");
    else if (!(duration >= 0))
        error_set (error, EINVAL, "a duration must be 0 or more");
    else if (placement_is_saved (text, size))
        placement = placement_restore (world, text, size, error);
    else if (claims_read (&claims, world->graph, text, size, error) == 0)
        placement = place_claims (
            world, &claims,
            window_of (start, duration > 0 ? duration : INFINITY, !reserved),
            error);
    free (claims.list.at);
    free (claims.bytes.at);
    if (placement) {
        placement->reserved = reserved;
        placement->start = start;
        placement->duration = isinf (duration) ? 0 : duration;
    }
    return placement;
}
