#include "resource/twins.h"

#include <errno.h>
#include <stdlib.h>

#include "util/error.h"

static int refuse (const struct twins *twins,
                   mortise_vertex_t added,
                   const char *complaint,
                   mortise_error_t *error)
{
    char *path = mortise_vertex_path (twins->addition, added);

    if (!path)
        return error_nomem (error);
    error_set (error, EINVAL, "%s in the addition %s", path, complaint);
    free (path);
    return -1;
}

static int pair (struct twins *twins,
                 mortise_vertex_t added,
                 mortise_vertex_t present,
                 mortise_error_t *error)
{
    struct twin *twin = idmap_get (&twins->map, added);

    if (twin)
        return twin->present == present
                   ? 0
                   : refuse (twins, added,
                             "has the paths of two different vertices", error);
    if (idmap_reserve (&twins->map) < 0
        || !(twin = arena_alloc (&twins->arena, sizeof (*twin))))
        return error_nomem (error);
    *twin = (struct twin){added, present, NULL};
    idmap_put (&twins->map, added, twin);
    *(twins->last ? &twins->last->next : &twins->first) = twin;
    twins->last = twin;
    return 0;
}

/* The vertex at the top of a subsystem, or beneath a twin, that has the name of
 * 'added'.
 */
static int find_namesake (const struct twins *twins,
                          const struct twin *parent,
                          uint32_t subsystem,
                          mortise_vertex_t added,
                          mortise_vertex_t *found)
{
    int index = graph_subsystem (twins->graph,
                                 twins->addition->subsystems[subsystem].name);
    char *name = mortise_vertex_name (twins->addition, added);

    if (!name)
        return -1;
    *found = index < 0
                 ? MORTISE_NO_VERTEX
                 : graph_child (twins->graph,
                                parent ? parent->present : MORTISE_NO_VERTEX,
                                (uint32_t)index, name);
    free (name);
    return 0;
}

static int pair_root (struct twins *twins,
                      uint32_t subsystem,
                      mortise_error_t *error)
{
    const char *name = twins->addition->subsystems[subsystem].name;
    mortise_vertex_t root = mortise_graph_root (twins->addition, name);
    mortise_vertex_t found;

    if (root == MORTISE_NO_VERTEX)
        return 0;
    if (mortise_graph_root (twins->graph, name) == MORTISE_NO_VERTEX) {
        twins->novel = true;
        return 0;
    }
    if (find_namesake (twins, NULL, subsystem, root, &found) < 0)
        return error_nomem (error);
    if (found == MORTISE_NO_VERTEX)
        return refuse (twins, root, "is not the graph's root", error);
    return pair (twins, root, found, error);
}

/* Brokers may share a host: a namesake that is given a new rank is new too. */
static bool has_new_rank (const struct twins *twins, mortise_vertex_t added)
{
    const mortise_graph_t *addition = twins->addition;
    const struct holder *node = &addition->holders[vertex_holder (added)];

    return node->rank >= 0 && !node->default_rank
           && mortise_graph_node (addition, node->rank) == added
           && mortise_graph_node (twins->graph, node->rank)
                  == MORTISE_NO_VERTEX;
}

static int pair_child (struct twins *twins,
                       const struct twin *parent,
                       uint32_t subsystem,
                       mortise_vertex_t child,
                       mortise_error_t *error)
{
    mortise_vertex_t found;

    if (find_namesake (twins, parent, subsystem, child, &found) < 0)
        return error_nomem (error);
    if (found != MORTISE_NO_VERTEX && !has_new_rank (twins, child))
        return pair (twins, child, found, error);
    twins->novel = true;
    return 0;
}

static int pair_children (struct twins *twins,
                          const struct twin *parent,
                          mortise_error_t *error)
{
    uint32_t index = vertex_holder (parent->added);
    const struct holder *holder = &twins->addition->holders[index];
    const struct run *runs = holder->layout->runs;
    uint32_t top = layout_run (holder->layout, vertex_bit (parent->added));

    for (uint32_t r = top + 1; r < runs[top].end; r = runs[r].end)
        for (uint32_t n = 0; n < runs[r].count; n++)
            if (pair_child (twins, parent, GRAPH_CONTAINMENT,
                            vertex_make (index, runs[r].bit + n), error)
                < 0)
                return -1;
    for (uint32_t i = 0; top == 0 && i < holder->nchildren; i++) {
        struct link link = twins->addition->children[holder->first_child + i];

        if (pair_child (twins, parent, link.subsystem,
                        vertex_make (link.child, 0), error)
            < 0)
            return -1;
    }
    return 0;
}

int twins_find (struct twins *twins, mortise_error_t *error)
{
    for (uint32_t s = 0; s < twins->addition->nsubsystems; s++)
        if (pair_root (twins, s, error) < 0)
            return -1;
    for (const struct twin *twin = twins->first; twin; twin = twin->next)
        if (pair_children (twins, twin, error) < 0)
            return -1;
    return 0;
}

void twins_free (struct twins *twins)
{
    idmap_free (&twins->map);
    arena_free (&twins->arena);
}
