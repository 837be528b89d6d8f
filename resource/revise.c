#include "resource/revise.h"

#include <errno.h>
#include <stdlib.h>

#include "resource/amend.h"
#include "resource/twins.h"
#include "util/error.h"

static const enum keep altered = KEEP_SOME;
static const enum keep removed = KEEP_NONE;

/* Mark a vertex, and as altered those above it that have no mark yet. */
static int mark (struct revision *revision,
                 const mortise_graph_t *graph,
                 mortise_vertex_t vertex,
                 const enum keep *keep)
{
    for (;; keep = &altered) {
        if (idmap_reserve (&revision->marks) < 0)
            return -1;
        idmap_put (&revision->marks, vertex, (void *)keep);
        if (vertex_bit (vertex) == 0)
            return 0;
        vertex = mortise_vertex_parent (graph, vertex);
        if (idmap_get (&revision->marks, vertex))
            return 0;
    }
}

static enum keep keep_as_marked (mortise_vertex_t vertex, void *marks)
{
    const enum keep *keep = idmap_get (marks, vertex);

    return keep ? *keep : KEEP_ALL;
}

static int feed (struct revision *revision, const mortise_graph_t *graph)
{
    revision->extract = (struct extract){
        .graph = graph,
        .builder = mortise_builder_create (),
        .keep = keep_as_marked,
        .arg = &revision->marks,
    };
    return revision->extract.builder ? extract_feed (&revision->extract) : -1;
}

static int finish (struct revision *revision, mortise_error_t *error)
{
    revision->graph = extract_finish (&revision->extract, error);
    return revision->graph ? 0 : -1;
}

struct graft {
    struct twins twins;
    const struct extract *stock; /* of the graph that is added to */
};

static enum keep keep_added (mortise_vertex_t vertex, void *arg)
{
    const struct graft *graft = arg;

    return idmap_get (&graft->twins.map, vertex) ? KEEP_SOME : KEEP_ALL;
}

static int item_of_twin (mortise_vertex_t vertex, void *arg)
{
    const struct graft *graft = arg;
    const struct twin *twin = idmap_get (&graft->twins.map, vertex);

    return extract_item (graft->stock, twin->present);
}

/* Leave it to the builder to rank the new nodes whose defaults are taken. */
static void unrank (const struct twins *twins, const struct extract *scion)
{
    for (uint32_t i = 0; i < twins->addition->nnodes; i++) {
        uint32_t index = twins->addition->nodes[i];
        const struct holder *node = &twins->addition->holders[index];
        mortise_vertex_t vertex = vertex_make (index, 0);

        if (node->default_rank && !idmap_get (&twins->map, vertex)
            && mortise_graph_node (twins->graph, node->rank)
                   != MORTISE_NO_VERTEX)
            (void)mortise_builder_set_rank (scion->builder,
                                            extract_item (scion, vertex), -1);
    }
}

static int feed_both (struct revision *revision, struct graft *graft)
{
    const struct twins *twins = &graft->twins;
    struct extract scion = {
        .graph = twins->addition,
        .keep = keep_added,
        .stand_in = item_of_twin,
        .arg = graft,
    };
    int result;

    for (const struct twin *twin = twins->first; twin; twin = twin->next)
        if (mark (revision, twins->graph, twin->present, &altered) < 0)
            return -1;
    if (feed (revision, twins->graph) < 0)
        return -1;
    scion.builder = revision->extract.builder;
    if ((result = extract_feed (&scion)) == 0)
        unrank (twins, &scion);
    extract_free (&scion);
    return result;
}

int revise_attach (struct revision *revision,
                   const mortise_graph_t *graph,
                   const mortise_graph_t *addition,
                   mortise_error_t *error)
{
    struct graft graft = {{.graph = graph, .addition = addition},
                          &revision->extract};
    int result = twins_find (&graft.twins, error);

    if (result == 0 && graft.twins.novel)
        result = feed_both (revision, &graft) < 0 ? error_nomem (error)
                                                  : finish (revision, error);
    twins_free (&graft.twins);
    return result;
}

static int check_removable (const mortise_graph_t *graph,
                            mortise_vertex_t vertex,
                            mortise_error_t *error)
{
    if (!graph_has (graph, vertex))
        return error_set (error, EINVAL, "there is no such vertex to remove");
    for (uint32_t s = 0; s < graph->nsubsystems; s++)
        if (vertex == vertex_make (graph->subsystems[s].root, 0))
            return error_set (error, EINVAL, "the root of %s cannot be removed",
                              graph->subsystems[s].name);
    return 0;
}

int revise_remove (struct revision *revision,
                   const mortise_graph_t *graph,
                   const mortise_vertex_t *vertices,
                   size_t count,
                   mortise_error_t *error)
{
    if (count == 0)
        return 0;
    for (size_t i = 0; i < count; i++) {
        if (check_removable (graph, vertices[i], error) < 0)
            return -1;
        if (mark (revision, graph, vertices[i], &removed) < 0)
            return error_nomem (error);
    }
    return feed (revision, graph) < 0 ? error_nomem (error)
                                      : finish (revision, error);
}

int revise_property (struct revision *revision,
                     const mortise_graph_t *graph,
                     mortise_vertex_t vertex,
                     struct property property)
{
    struct properties *set = properties_with (graph_properties (graph, vertex),
                                              property.key, property.value);
    const struct extract *extract = &revision->extract;
    int result = -1;

    if (set && mark (revision, graph, vertex, &altered) == 0
        && feed (revision, graph) == 0
        && builder_set_properties (extract->builder,
                                   extract_item (extract, vertex), set)
               == 0)
        result = finish (revision, NULL);
    free (set);
    return result;
}

void revision_free (struct revision *revision)
{
    int saved_errno = errno;

    mortise_graph_destroy (revision->graph);
    mortise_builder_destroy (revision->extract.builder);
    extract_free (&revision->extract);
    idmap_free (&revision->marks);
    errno = saved_errno;
}
