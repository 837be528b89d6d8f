/* Subgraphs where time matters, which the command's split does not allow. */

#include <mortise/mortise.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "t/unit/fixture.h"

/* It takes over the graph. */
static mortise_matcher_t *matcher_of (mortise_graph_t *graph)
{
    return fixture_open (graph, NULL);
}

static mortise_matcher_t *describe (const char *shape)
{
    return fixture_matcher (shape, 0, NULL);
}

/* How much of the type the graph offers. It takes over the graph. */
static int offered (mortise_graph_t *graph, const char *type)
{
    mortise_matcher_t *matcher = matcher_of (graph);
    mortise_vertex_t root =
        mortise_graph_root (mortise_matcher_graph (matcher), NULL);
    int amount = (int)mortise_matcher_available (matcher, root, type);

    mortise_matcher_destroy (matcher);
    return amount;
}

static int left (const mortise_matcher_t *matcher, const char *type)
{
    return offered (mortise_matcher_remainder (matcher, NULL), type);
}

static void reserved_is_not_free (void **state)
{
    mortise_matcher_t *matcher = describe ("node/core=4");
    const mortise_placement_t *later;

    (void)state;
    fixture_book (matcher, 1, "slot/core=2");
    fixture_book (matcher, 2, "slot/core=3");
    later = mortise_matcher_job (matcher, 2);
    assert_true (mortise_placement_reserved (later));
    assert_int_equal (
        offered (mortise_placement_subgraph (later, NULL), "core"), 3);
    assert_int_equal (left (matcher, "core"), 1);
    assert_int_equal (mortise_release (matcher, 2), 0);
    assert_int_equal (left (matcher, "core"), 2);
    mortise_matcher_destroy (matcher);
}

static void pool_keeps_room_for_its_peak (void **state)
{
    mortise_matcher_t *matcher = describe ("node/[core;power=900{unit:W}]");

    (void)state;
    fixture_book (matcher, 1, "slot/[core;power=300{unit:W,-x}]");
    fixture_book (matcher, 2, "slot/[core;power=500{unit:W,-x}]");
    assert_int_equal (left (matcher, "power"), 400);
    mortise_matcher_destroy (matcher);
}

static void released_ranks_change_sides (void **state)
{
    mortise_matcher_t *matcher = describe ("rack/node=3/core=4");
    const mortise_placement_t *kept;

    (void)state;
    fixture_book (matcher, 1, "slot/rack");
    assert_int_equal (left (matcher, "core"), 0);
    assert_int_equal (mortise_release_ranks (matcher, 1, "1", NULL), 0);
    kept = mortise_matcher_job (matcher, 1);
    assert_int_equal (offered (mortise_placement_subgraph (kept, NULL), "core"),
                      8);
    assert_int_equal (left (matcher, "core"), 4);
    mortise_matcher_destroy (matcher);
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (reserved_is_not_free),
        cmocka_unit_test (pool_keeps_room_for_its_peak),
        cmocka_unit_test (released_ranks_change_sides),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
