/* The parts of a slot instance that live in nodes share one node. */

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <mortise/mortise.h>

/* Returns 0, or the errno of the refusal. */
static int match (const char *cluster, const char *shape, int flags)
{
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_jobspec_t *spec = mortise_jobspec_shape (shape, NULL);
    mortise_graph_t *graph;
    mortise_matcher_t *matcher;
    mortise_placement_t *placement;
    int result;

    assert_non_null (spec);
    assert_true (mortise_builder_describe (builder, MORTISE_NO_PARENT, cluster,
                                           NULL, NULL)
                 >= 0);
    graph = mortise_builder_finish (builder, NULL);
    assert_non_null (graph);
    matcher = mortise_matcher_create (graph, NULL, NULL);
    assert_non_null (matcher);
    placement = mortise_match (matcher, spec, 0, flags, NULL);
    result = placement ? 0 : errno;
    mortise_placement_destroy (placement);
    mortise_matcher_destroy (matcher);
    mortise_graph_destroy (graph);
    mortise_jobspec_destroy (spec);
    mortise_builder_destroy (builder);
    return result;
}

static void flexible_slots_within_a_slot_share_its_node (void **state)
{
    const char *shape = "slot/[slot/core=2;slot=2/core]";

    (void)state;
    assert_int_equal (match ("node=2/core", shape, MORTISE_MATCH_FLEXIBLE),
                      ENODEV);
    assert_int_equal (match ("node=2/core=3", shape, MORTISE_MATCH_FLEXIBLE),
                      0);
}

static void what_is_outside_nodes_is_spread_over_instances (void **state)
{
    (void)state;
    assert_int_equal (match ("rack/[fpga=3;node=3/fpga]", "slot=3/fpga=2", 0),
                      0);
    assert_int_equal (match ("rack/[fpga=2;node=4/fpga]", "slot=3/fpga=2", 0),
                      ENODEV);
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (flexible_slots_within_a_slot_share_its_node),
        cmocka_unit_test (what_is_outside_nodes_is_spread_over_instances),
    };

    return cmocka_run_group_tests_name ("confine", tests, NULL, NULL);
}
