/* Which vertices of an addition are already in a graph: those whose paths, in
 * any subsystem, exist there.
 */

#ifndef RESOURCE_TWINS_H
#define RESOURCE_TWINS_H

#include "resource/graph.h"

/* Zero it, then set the two graphs. */
struct twins {
    const mortise_graph_t *graph;
    const mortise_graph_t *addition;

    struct idmap map; /* of struct twin, by vertex of the addition */
    bool novel;       /* the addition has a vertex or a link that is new */
    struct twin *first;
    struct twin *last;
    struct arena arena;
};

struct twin {
    mortise_vertex_t added;
    mortise_vertex_t present;
    struct twin *next;
};

/* Fails with EINVAL if a subsystem's roots differ, or if one vertex has the
 * paths of two.
 */
int twins_find (struct twins *twins, mortise_error_t *error);

void twins_free (struct twins *twins);

#endif
