/* JSON Graph Format as Fluxion reads it, for all or some of a graph.
 *
 * Call jgf_open(), jgf_vertex() for each vertex, jgf_edges(), jgf_edge() for
 * each edge, and jgf_close(). A vertex's number depends on the graph alone.
 */

#ifndef WRITERS_JGF_H
#define WRITERS_JGF_H

#include "writers/writers.h"

struct jgf {
    const mortise_graph_t *graph;
    struct text *out;
    const char *newline;
    bool empty;       /* the array being written has no element yet */
    int64_t *numbers; /* of each holder; the rest of its layout follows it */

    /* Siblings come together, so the path of the last parent is kept. */
    mortise_vertex_t parent;
    struct text path;
    struct text scratch;
};

/* 'newline' goes before each element: "\n", or "" to keep to one line. */
int jgf_open (struct jgf *jgf,
              const mortise_graph_t *graph,
              const char *newline,
              struct text *out);
void jgf_vertex (struct jgf *jgf, mortise_vertex_t vertex);
void jgf_edges (struct jgf *jgf);
void jgf_edge (struct jgf *jgf,
               mortise_vertex_t parent,
               mortise_vertex_t child,
               uint32_t subsystem);
void jgf_close (struct jgf *jgf);

#endif
