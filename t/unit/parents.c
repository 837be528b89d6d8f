/* Matching where a vertex has two parents. */

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <mortise/mortise.h>

#include "t/unit/fixture.h"

/* One node, with two sockets that have a core each and one GPU between them. */
static int set_up (void **state)
{
    mortise_builder_t *builder = mortise_builder_create ();
    int root = fixture_add (builder, MORTISE_NO_PARENT, "cluster", 0);
    int node = fixture_add (builder, root, "node", 0);
    int gpu = fixture_add (builder, MORTISE_NO_PARENT, "gpu", 0);

    for (int id = 0; id < 2; id++) {
        int socket = fixture_add (builder, node, "socket", id);

        fixture_add (builder, socket, "core", id);
        assert_int_equal (mortise_builder_link (builder, socket, gpu, NULL), 0);
    }
    *state = fixture_open (fixture_finish (builder), NULL);
    return 0;
}

/* Two nodes, with a core each and one drive between them. */
static int set_up_pair (void **state)
{
    mortise_builder_t *builder = mortise_builder_create ();
    int root = fixture_add (builder, MORTISE_NO_PARENT, "cluster", 0);
    int ssd = fixture_add (builder, MORTISE_NO_PARENT, "ssd", 0);

    for (int id = 0; id < 2; id++) {
        int node = fixture_add (builder, root, "node", id);

        fixture_add (builder, node, "core", 0);
        assert_int_equal (mortise_builder_link (builder, node, ssd, NULL), 0);
    }
    *state = fixture_open (fixture_finish (builder), NULL);
    return 0;
}

/* A node with two cores that also hangs from a PDU, matched by power. */
static int set_up_power (void **state)
{
    mortise_builder_t *builder = fixture_builder ("node/core=2", 0);
    int node = mortise_builder_last_node (builder);
    int pdu = fixture_add (builder, MORTISE_NO_PARENT, "pdu", 0);
    mortise_graph_t *graph;

    assert_int_equal (mortise_builder_link (builder, pdu, node, "power"), 0);
    graph = fixture_finish (builder);
    assert_non_null (*state = mortise_matcher_create (graph, "power", NULL));
    mortise_graph_destroy (graph);
    return 0;
}

static int tear_down (void **state)
{
    mortise_matcher_destroy (*state);
    return 0;
}

/* Returns 0, or the errno of the refusal. */
static int allocate (mortise_matcher_t *matcher, uint64_t id, const char *shape)
{
    mortise_jobspec_t *spec = mortise_jobspec_shape (shape, NULL);
    mortise_placement_t *placement;

    assert_non_null (spec);
    placement = mortise_match (matcher, spec, 0, 0, NULL);
    mortise_jobspec_destroy (spec);
    if (!placement)
        return errno;
    assert_int_equal (mortise_book (matcher, id, placement, NULL), 0);
    mortise_placement_destroy (placement);
    return 0;
}

static void exclusive_policy_looks_inside_the_node (void **state)
{
    assert_int_equal (mortise_matcher_set_policy (*state, "lonodex", NULL), 0);
    assert_int_equal (allocate (*state, 1, "slot/core"), 0);
    assert_int_equal (allocate (*state, 2, "slot/core"), EBUSY);
}

static void one_job_may_hold_both_parents (void **state)
{
    assert_int_equal (allocate (*state, 1, "slot=2/socket"), 0);
    assert_int_equal (allocate (*state, 2, "slot/gpu"), EBUSY);
    assert_int_equal (mortise_release (*state, 1), 0);
    assert_int_equal (allocate (*state, 2, "slot/gpu"), 0);
}

static void two_jobs_may_not_hold_a_parent_each (void **state)
{
    assert_int_equal (allocate (*state, 1, "slot/socket"), 0);
    assert_int_equal (allocate (*state, 2, "slot/socket"), EBUSY);
}

static void the_child_serves_one_request (void **state)
{
    assert_int_equal (allocate (*state, 1, "slot=2/socket/gpu"), ENODEV);
}

static int available (const mortise_matcher_t *matcher,
                      const char *path,
                      const char *type)
{
    const mortise_graph_t *graph = mortise_matcher_graph (matcher);

    return (int)mortise_matcher_available (
        matcher, mortise_graph_lookup (graph, path), type);
}

static void the_child_is_available_once_beneath_each (void **state)
{
    assert_int_equal (available (*state, "/cluster0/node0/socket0", "gpu"), 1);
    assert_int_equal (available (*state, "/cluster0/node0/socket1", "gpu"), 1);
    assert_int_equal (available (*state, "/cluster0", "gpu"), 1);
}

static void assert_ranks (const mortise_matcher_t *matcher,
                          const char *expected)
{
    char *ranks = mortise_placement_ranks (mortise_matcher_job (matcher, 1));

    assert_string_equal (ranks, expected);
    free (ranks);
}

static void exclusive_policy_holds_only_the_node_in_use (void **state)
{
    static const char *const shapes[] = {"slot/node", "slot/ssd"};

    assert_int_equal (mortise_matcher_set_policy (*state, "hinodex", NULL), 0);
    for (int i = 0; i < 2; i++) {
        assert_int_equal (allocate (*state, 1, shapes[i]), 0);
        assert_ranks (*state, "1");
        assert_int_equal (available (*state, "/cluster0", "core"), 1);
        assert_int_equal (mortise_release (*state, 1), 0);
    }
}

static void a_drive_of_two_nodes_goes_with_the_last (void **state)
{
    assert_int_equal (
        allocate (*state, 1,
                  "[node{id:0}/slot{a}/core;node{id:1}/slot{b}/[core;ssd]]"),
        0);
    assert_int_equal (mortise_release_ranks (*state, 1, "0", NULL), 0);
    assert_ranks (*state, "1");
    assert_int_equal (allocate (*state, 2, "slot/ssd"), EBUSY);
    assert_int_equal (mortise_release_ranks (*state, 1, "1", NULL), 0);
    assert_null (mortise_matcher_job (*state, 1));
}

static void a_share_of_a_node_is_read_back (void **state)
{
    mortise_placement_t *placement;
    mortise_graph_t *subgraph;
    char *text;

    assert_int_equal (allocate (*state, 1, "slot/node=0.5"), 0);
    assert_non_null (
        text = mortise_placement_save (mortise_matcher_job (*state, 1)));
    placement =
        mortise_placement_read (*state, text, strlen (text), 0, 0, false, NULL);
    assert_non_null (placement);
    assert_int_equal (mortise_book (*state, 2, placement, NULL), 0);
    assert_int_equal (mortise_book (*state, 3, placement, NULL), -1);

    /* Neither job has the cores to itself. */
    assert_non_null (subgraph = mortise_placement_subgraph (placement, NULL));
    assert_int_equal (mortise_graph_lookup (subgraph, "/cluster0/node0/core0"),
                      MORTISE_NO_VERTEX);
    mortise_graph_destroy (subgraph);
    mortise_placement_destroy (placement);
    free (text);
}

#define TEST_ON(set_up, name) \
    cmocka_unit_test_setup_teardown (name, set_up, tear_down)
#define TEST(name) TEST_ON (set_up, name)

int main (void)
{
    const struct CMUnitTest tests[] = {
        TEST (exclusive_policy_looks_inside_the_node),
        TEST (one_job_may_hold_both_parents),
        TEST (two_jobs_may_not_hold_a_parent_each),
        TEST (the_child_serves_one_request),
        TEST (the_child_is_available_once_beneath_each),
        TEST_ON (set_up_pair, exclusive_policy_holds_only_the_node_in_use),
        TEST_ON (set_up_pair, a_drive_of_two_nodes_goes_with_the_last),
        TEST_ON (set_up_power, a_share_of_a_node_is_read_back),
    };

    return cmocka_run_group_tests_name ("parents", tests, NULL, NULL);
}
