/* Making a placement again from the R or JGF that was written of it. */

#include <errno.h>
#include <stdlib.h>

#include "resource/readers/claims.h"
#include "traverser/draft.h"
#include "traverser/matcher.h"
#include "util/error.h"

/* As in Fluxion, what is recovered is listed only in containment. */
static int add_claim (struct placement_draft *draft, const struct claim *claim)
{
    struct pick like = {.share = claim->share, .slot = NO_SLOT};

    if (draft->terrain->containment)
        like.flags = PICK_LISTED | (claim->subtree ? PICK_SUBTREE : 0);
    if (draft_route (draft, vertex_holder (claim->vertex), claim->parent) < 0)
        return -1;
    return claim->held ? draft_add_vertex (draft, claim->vertex, &like) : 0;
}

static mortise_placement_t *place_claims (struct world *world,
                                          const struct claims *claims)
{
    struct placement_draft draft = {.graph = world->graph,
                                    .terrain = &world->terrain};
    mortise_placement_t *placement;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < claims->list.count; i++)
        rc = add_claim (&draft, &claims->list.at[i]);
    placement = rc == 0 ? draft_seal (&draft) : NULL;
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
    else if (claims_read (&claims, world->graph, text, size, error) == 0
             && !(placement = place_claims (world, &claims)))
        error_nomem (error);
    free (claims.list.at);
    if (placement) {
        placement->reserved = reserved;
        placement->start = start;
        placement->duration = isinf (duration) ? 0 : duration;
    }
    return placement;
}
