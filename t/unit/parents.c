/* Matching where a vertex has two parents. */

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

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

#define TEST(name) cmocka_unit_test_setup_teardown (name, set_up, tear_down)

int main (void)
{
    const struct CMUnitTest tests[] = {
        TEST (exclusive_policy_looks_inside_the_node),
        TEST (one_job_may_hold_both_parents),
        TEST (two_jobs_may_not_hold_a_parent_each),
        TEST (the_child_serves_one_request),
    };

    return cmocka_run_group_tests_name ("parents", tests, NULL, NULL);
}
