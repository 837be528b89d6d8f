/* A placement in the making, for those that do not come from a search.
 *
 * Picks are added in any order, and may nest, overlap or repeat. The job gets
 * all that any of them names: sealing works out which have PICK_HELD, and
 * covers the holders beneath one that is taken whole.
 */

#ifndef TRAVERSER_DRAFT_H
#define TRAVERSER_DRAFT_H

#include "traverser/placement.h"
#include "traverser/terrain.h"

/* Zero it, then set 'graph' and 'terrain', and whatever else is wanted. */
struct placement_draft {
    mortise_graph_t *graph;
    const struct terrain *terrain;

    /* Whose times, slots and labels it has. It may be of another graph. */
    const mortise_placement_t *model;

    ARRAY (struct pick) picks;
    ARRAY (struct link) routes;
};

/* Preserves errno. */
void draft_free (struct placement_draft *draft);

int draft_add (struct placement_draft *draft, const struct pick *pick);

/* Add one vertex, with the share, slot, label and flags of 'like'. */
int draft_add_vertex (struct placement_draft *draft,
                      mortise_vertex_t vertex,
                      const struct pick *like);

/* Note that 'holder' was reached through 'parent', if that is one of its
 * parents. Others are reached through their first.
 */
int draft_route (struct placement_draft *draft,
                 uint32_t holder,
                 uint32_t parent);

/* Make the placement, with its portions in order of holder. Without a model it
 * has no slots, and runs from 0 without limit. The draft is then fit only to be
 * freed.
 */
mortise_placement_t *draft_seal (struct placement_draft *draft);

#endif
