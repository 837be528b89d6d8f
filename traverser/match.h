/* The stages of a match, above the single run of a search. */

#ifndef TRAVERSER_MATCH_H
#define TRAVERSER_MATCH_H

#include "traverser/search.h"

/* passes.c */

/* Place one of the alternatives, in the narrowest containers that will do, and
 * return it. If none fits, 'halted' says whether that is not certain.
 */
struct plan *search_passes (struct search *search, struct plan *plans);

/* Raise the ranges of the plan that is on the trail. */
bool search_raise (struct search *search, struct plan *plan);

/* reserve.c */

/* Prepare to try the starts from 'now' on. The search is looking at the
 * present. */
struct sweep *sweep_create (struct search *search,
                            const struct plan *plans,
                            double now,
                            double duration);

/* Have the search look at the next start that is worth trying, if any. */
bool sweep_next (struct sweep *sweep);

/* seal.c */

mortise_placement_t *search_seal (struct search *search,
                                  mortise_graph_t *graph,
                                  double duration);

/* explain.c */

/* Say why a plan does not fit in the search's present setting. */
void search_explain (struct search *search,
                     const struct plan *plan,
                     struct text *out);

#endif
