/* Changing a matcher's graph while it has jobs. */

#include <errno.h>
#include <string.h>

#include "resource/amend.h"
#include "traverser/index.h"
#include "traverser/rebuild.h"
#include "util/unicode.h"

int mortise_matcher_set_up (mortise_matcher_t *matcher,
                            mortise_vertex_t vertex,
                            bool up)
{
    struct world *world = matcher->world;

    if (!graph_has (world->graph, vertex)) {
        errno = EINVAL;
        return -1;
    }
    if (mortise_vertex_up (world->graph, vertex) == up)
        return 0;
    if (graph_set_up (world->graph, vertex, up) < 0)
        return -1;
    if (ledger_restatus (&world->ledger, vertex_holder (vertex)) < 0) {
        (void)graph_set_up (world->graph, vertex, !up);
        return -1;
    }
    return 0;
}

static int reclassify (mortise_matcher_t *matcher,
                       mortise_vertex_t vertex,
                       struct property property)
{
    struct revision revision = {0};
    int result =
        revise_property (&revision, matcher->world->graph, vertex, property);

    if (result == 0)
        result = matcher_rebuild (matcher, &revision, NULL);
    revision_free (&revision);
    return result;
}

int mortise_matcher_set_property (mortise_matcher_t *matcher,
                                  mortise_vertex_t vertex,
                                  const char *key,
                                  const char *value)
{
    struct world *world = matcher->world;
    const char *old;

    if (!graph_has (world->graph, vertex) || !key || !*key || !is_utf8 (key)
        || (value && !is_utf8 (value))) {
        errno = EINVAL;
        return -1;
    }
    old = mortise_vertex_property (world->graph, vertex, key);
    if (old && value ? strcmp (old, value) == 0 : old == value)
        return 0;
    if (strcmp (key, PROPERTY_MODEL) == 0
        || strcmp (key, PROPERTY_PARTITION) == 0)
        return reclassify (matcher, vertex, (struct property){key, value});
    if (graph_set_property (world->graph, vertex, key, value) < 0)
        return -1;
    index_forget_properties (world->census);
    if (world->empty_census)
        index_forget_properties (world->empty_census);
    return 0;
}

int mortise_matcher_attach (mortise_matcher_t *matcher,
                            const mortise_graph_t *addition,
                            mortise_error_t *error)
{
    struct revision revision = {0};
    int result =
        revise_attach (&revision, matcher->world->graph, addition, error);

    if (result == 0)
        result = matcher_rebuild (matcher, &revision, error);
    revision_free (&revision);
    return result;
}

int mortise_matcher_remove (mortise_matcher_t *matcher,
                            const mortise_vertex_t *vertices,
                            size_t count,
                            mortise_error_t *error)
{
    struct revision revision = {0};
    int result = revise_remove (&revision, matcher->world->graph, vertices,
                                count, error);

    if (result == 0)
        result = matcher_rebuild (matcher, &revision, error);
    revision_free (&revision);
    return result;
}
