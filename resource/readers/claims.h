/* What a job's R or JGF names in a graph that exists. */

#ifndef RESOURCE_READERS_CLAIMS_H
#define RESOURCE_READERS_CLAIMS_H

#include "resource/graph.h"
#include "util/array.h"

struct claim {
    mortise_vertex_t vertex;
    int64_t share;   /* an amount; 0 for all of the vertex */
    uint32_t parent; /* the holder it was named through, or NO_HOLDER */
    bool held;       /* or else it is only on the way to others */
    bool subtree;    /* it stands for a listing of all that is beneath it */
};

struct claims {
    ARRAY (struct claim) list;
};

/* Append the claims in 'text'. They may nest and repeat. */
int claims_read (struct claims *claims,
                 const mortise_graph_t *graph,
                 const char *text,
                 size_t size,
                 mortise_error_t *error);

#endif
