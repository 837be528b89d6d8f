/* Two threads, each with a matcher, that read one graph and one jobspec. They
 * must get what one thread gets alone. Races show under ThreadSanitizer.
 */

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <hwloc.h>
#include <mortise/mortise.h>

#include "util/array.h"

#define NODES "node=4/socket=2/[core=4;gpu{model:A100};memory=1GiB]"

enum {
    ROUNDS = 10,
    JOBS = 12,
};

struct shared {
    mortise_graph_t *graph;
    mortise_jobspec_t *spec;
    char *xml;
};

/* cmocka cannot fail a test from another thread, so these return success. */

static bool put (FILE *out, char *text)
{
    bool done = text && fputs (text, out) >= 0;

    free (text);
    return done;
}

static bool read_shared (const struct shared *shared, FILE *out)
{
    static const char *const formats[] = {"tree", "json", "rv1", "graphml"};

    for (size_t i = 0; i < ARRAY_SIZE (formats); i++)
        if (mortise_graph_write (shared->graph, formats[i], out, NULL) < 0)
            return false;
    return put (out, mortise_graph_save (shared->graph))
           && put (out, mortise_jobspec_encode (shared->spec));
}

static bool place (mortise_matcher_t *matcher,
                   const mortise_jobspec_t *spec,
                   uint64_t id,
                   FILE *out)
{
    mortise_placement_t *placement =
        mortise_match (matcher, spec, 0, MORTISE_MATCH_RESERVE, NULL);
    bool done =
        placement && mortise_book (matcher, id, placement, NULL) == 0
        && mortise_placement_write (placement, id, "json", out, NULL) == 0
        && mortise_placement_write (placement, id, "rv1", out, NULL) == 0;

    mortise_placement_destroy (placement);
    return done;
}

static bool schedule (const struct shared *shared, FILE *out)
{
    mortise_matcher_t *matcher =
        mortise_matcher_create (shared->graph, NULL, NULL);
    mortise_vertex_t node = MORTISE_NO_VERTEX;
    bool done = matcher
                && mortise_matcher_set_default (matcher, "memory-per-core",
                                                "256MiB", NULL)
                       == 0;

    for (uint64_t id = 1; done && id <= JOBS; id++)
        done = place (matcher, shared->spec, id, out);
    if (done)
        node = mortise_graph_node (mortise_matcher_graph (matcher), 1);
    done = done && mortise_matcher_set_up (matcher, node, false) == 0
           && mortise_matcher_set_property (matcher, node, "a", "b") == 0
           && mortise_matcher_remove (matcher, &node, 1, NULL) == 0
           && mortise_matcher_attach (matcher, shared->graph, NULL) == 0
           && place (matcher, shared->spec, JOBS + 1, out);
    mortise_matcher_destroy (matcher);
    return done;
}

static bool load (const struct shared *shared, FILE *out)
{
    static const char yaml[] =
        "{version: 1, resources: [{type: slot, count: 1, label: a, with: "
        "[{type: core, count: 1}]}], tasks: [], attributes: {system: "
        "{duration: 1.5}}}";
    mortise_jobspec_t *spec = mortise_jobspec_parse (yaml, strlen (yaml), NULL);
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_graph_t *graph = NULL;
    bool done =
        spec && builder
        && mortise_builder_discover (builder, MORTISE_NO_PARENT, shared->xml,
                                     strlen (shared->xml), "n", NULL)
               == 0
        && (graph = mortise_builder_finish (builder, NULL))
        && put (out, mortise_graph_save (graph));

    mortise_graph_destroy (graph);
    mortise_builder_destroy (builder);
    mortise_jobspec_destroy (spec);
    return done;
}

/* Gives all that it wrote, or NULL. */
static void *work (void *shared)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream (&text, &size);
    bool done = true;

    if (!out)
        return NULL;
    for (int i = 0; done && i < ROUNDS; i++)
        done = read_shared (shared, out) && schedule (shared, out)
               && load (shared, out);
    if (fclose (out) == 0 && done)
        return text;
    free (text);
    return NULL;
}

static void race (struct shared *shared)
{
    pthread_t threads[2];
    void *results[2];
    char *alone;

    /* Threads go first, so that whatever is made on first use is made by them.
     */
    for (int i = 0; i < 2; i++)
        assert_int_equal (pthread_create (&threads[i], NULL, work, shared), 0);
    for (int i = 0; i < 2; i++)
        assert_int_equal (pthread_join (threads[i], &results[i]), 0);
    assert_non_null (alone = work (shared));
    for (int i = 0; i < 2; i++) {
        assert_true (results[i] && strcmp (results[i], alone) == 0);
        free (results[i]);
    }
    free (alone);
}

static void two_matchers_share_a_graph_and_a_jobspec (void **state)
{
    mortise_builder_t *builder = mortise_builder_create ();
    hwloc_topology_t topology;
    struct shared shared;
    int size;

    (void)state;
    assert_int_equal (hwloc_topology_init (&topology), 0);
    assert_int_equal (
        hwloc_topology_set_synthetic (topology, "pack:2 core:2 pu:2"), 0);
    assert_int_equal (hwloc_topology_load (topology), 0);
    assert_int_equal (
        hwloc_topology_export_xmlbuffer (topology, &shared.xml, &size, 0), 0);
    assert_int_equal (mortise_builder_describe (builder, MORTISE_NO_PARENT,
                                                NODES, NULL, NULL),
                      0);
    assert_non_null (shared.graph = mortise_builder_finish (builder, NULL));
    assert_non_null (shared.spec = mortise_jobspec_shape (
                         "slot=1-2/[core=2;gpu{model:A100}]", NULL));
    assert_int_equal (mortise_jobspec_set_duration (shared.spec, 60), 0);
    assert_int_equal (
        mortise_jobspec_require (shared.spec, "host:node[0-2]|rank:1", NULL),
        0);

    race (&shared);

    mortise_jobspec_destroy (shared.spec);
    mortise_graph_destroy (shared.graph);
    mortise_builder_destroy (builder);
    hwloc_free_xmlbuffer (topology, shared.xml);
    hwloc_topology_destroy (topology);
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (two_matchers_share_a_graph_and_a_jobspec),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
