/* What a matcher is made of. */

#ifndef TRAVERSER_MATCHER_H
#define TRAVERSER_MATCHER_H

#include <mortise/matcher.h>

#include "policies/plugins.h"
#include "traverser/search.h"

/* All that depends on the graph's structure, and is replaced with it. */
struct world {
    mortise_graph_t *graph;
    struct terrain terrain;
    struct ledger ledger;
    struct census *census;
    struct census *empty_census; /* made on first use */
    struct search search;
};

struct mortise_matcher {
    struct world *world;
    struct plugins plugins;
    struct policy policy; /* for jobs that name none */
    struct defaults defaults;
    int64_t budget;
};

/* A world with no jobs. It takes over the graph, even if it fails. */
struct world *world_create (mortise_graph_t *graph,
                            const char *subsystem,
                            mortise_error_t *error);
void world_destroy (struct world *world);

/* ledger_book(), with the conflict put in words. */
int world_book (struct world *world,
                uint64_t id,
                mortise_placement_t *placement,
                mortise_error_t *error);

#endif
