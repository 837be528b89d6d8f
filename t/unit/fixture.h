/* What unit tests start from. A step that fails, fails the test in progress. */

#ifndef T_UNIT_FIXTURE_H
#define T_UNIT_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <mortise/mortise.h>

/* A builder that has what 'shape' describes. A 'chunk' of 0 is the default. */
static inline mortise_builder_t *fixture_builder (const char *shape,
                                                  int64_t chunk)
{
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_error_t error;

    assert_non_null (builder);
    if (chunk)
        assert_int_equal (mortise_builder_set_chunk (builder, chunk), 0);
    if (mortise_builder_describe (builder, MORTISE_NO_PARENT, shape, NULL,
                                  &error)
        < 0)
        fail_msg ("%s: %s", shape, error.text);
    return builder;
}

/* Add one vertex, and return its item. */
static inline int fixture_add (mortise_builder_t *builder,
                               int parent,
                               const char *type,
                               int64_t id)
{
    int item = mortise_builder_add (builder, parent, type, id, 1);

    assert_true (item >= 0);
    return item;
}

/* This destroys the builder. */
static inline mortise_graph_t *fixture_finish (mortise_builder_t *builder)
{
    mortise_error_t error;
    mortise_graph_t *graph = mortise_builder_finish (builder, &error);

    if (!graph)
        fail_msg ("%s", error.text);
    mortise_builder_destroy (builder);
    return graph;
}

/* This destroys the graph. A 'policy' of NULL is the default. */
static inline mortise_matcher_t *fixture_open (mortise_graph_t *graph,
                                               const char *policy)
{
    mortise_matcher_t *matcher;

    assert_non_null (graph);
    assert_non_null (matcher = mortise_matcher_create (graph, NULL, NULL));
    if (policy)
        assert_int_equal (mortise_matcher_set_policy (matcher, policy, NULL),
                          0);
    mortise_graph_destroy (graph);
    return matcher;
}

static inline mortise_matcher_t *fixture_matcher (const char *shape,
                                                  int64_t chunk,
                                                  const char *policy)
{
    return fixture_open (fixture_finish (fixture_builder (shape, chunk)),
                         policy);
}

/* Book a shape for a minute, at its earliest start from 0. */
static inline void fixture_book (mortise_matcher_t *matcher,
                                 uint64_t id,
                                 const char *shape)
{
    mortise_jobspec_t *spec = mortise_jobspec_shape (shape, NULL);
    mortise_placement_t *placement;

    assert_non_null (spec);
    assert_int_equal (mortise_jobspec_set_duration (spec, 60), 0);
    placement = mortise_match (matcher, spec, 0, MORTISE_MATCH_RESERVE, NULL);
    assert_non_null (placement);
    assert_int_equal (mortise_book (matcher, id, placement, NULL), 0);
    mortise_placement_destroy (placement);
    mortise_jobspec_destroy (spec);
}

/* The next of a seeded series of numbers below 'limit'. */
static inline unsigned fixture_random (uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*seed >> 33) % limit);
}

#endif
