/* The queue's settings, and what its calls refuse. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "t/unit/fixture.h"
#include "t/unit/rig.h"
#include "util/array.h"

static void test_bad_settings (void **state)
{
    static const char *const cases[][3] = {
        {"queue-policy", "lifo", "not 'lifo'"},
        {"match-policy", "nonesuch", "nonesuch"},
        {"queue-depth", "0", "1 or more"},
        {"queue-depth", "", "1 or more"},
        {"reservation-depth", "3x", "not '3x'"},
        {"reason-depth", "-1", "0 or more"},
        {"colour", "red", "no setting 'colour'"},
    };
    mortise_error_t error;
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core", "fcfs");
    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        assert_int_equal (mortise_queue_set (rig.queue, "a", cases[i][0],
                                             cases[i][1], &error),
                          -1);
        assert_int_equal (errno, EINVAL);
        assert_non_null (strstr (error.text, cases[i][2]));
    }
    rig_close (&rig);
}

static void test_bad_ids (void **state)
{
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core", "easy");
    rig_submit (&rig, 1, NULL, 4, 10);
    rig_submit (&rig, 2, NULL, 4, 10);
    rig_schedule (&rig);
    assert_true (mortise_queue_next (rig.queue) == 10);
    for (uint64_t id = 1; id <= 2; id++)
        assert_true (rig_submit (&rig, id, NULL, 1, 1) < 0 && errno == EEXIST);
    assert_true (mortise_queue_cancel (rig.queue, 1) < 0 && errno == ENOENT);
    assert_true (mortise_queue_prioritize (rig.queue, 1, 1) < 0
                 && errno == ENOENT);
    assert_true (mortise_queue_release (rig.queue, 2) < 0 && errno == ENOENT);
    assert_int_equal (rig_count (&rig, MORTISE_COUNT_RESERVED), 1);

    mortise_queue_destroy (rig.queue);
    assert_non_null (mortise_matcher_job (rig.matcher, 1));
    assert_null (mortise_matcher_job (rig.matcher, 2));
    mortise_matcher_destroy (rig.matcher);
}

static void assert_ranks (const struct rig *rig, uint64_t id, const char *ranks)
{
    char *actual =
        mortise_placement_ranks (mortise_matcher_job (rig->matcher, id));

    assert_string_equal (actual, ranks);
    free (actual);
}

static void test_match_policies (void **state)
{
    mortise_jobspec_t *own = mortise_jobspec_shape ("slot/core", NULL);
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core", "fcfs");
    rig_submit (&rig, 1, "a", 1, 0);
    rig_submit (&rig, 2, "b", 1, 0);
    mortise_queue_set (rig.queue, NULL, "match-policy", "low", NULL);
    mortise_queue_set (rig.queue, "a", "match-policy", "high", NULL);
    mortise_jobspec_set_policy (own, "low", NULL);
    assert_int_equal (mortise_queue_check (rig.queue, "a", own, NULL), 0);
    mortise_queue_submit (rig.queue, 3, "a", own, 0, 0, NULL);
    assert_int_equal (rig_schedule (&rig), 3);
    assert_ranks (&rig, 1, "3");
    assert_ranks (&rig, 2, "0");
    assert_ranks (&rig, 3, "1");
    assert_int_equal (
        mortise_queue_count (rig.queue, "a", MORTISE_COUNT_STARTED), 2);
    rig_close (&rig);
}

static void test_deadline_shortens (void **state)
{
    static const double asked[] = {0, 500, 20};
    static const double given[] = {70, 70, 20};
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core", "fcfs");
    mortise_queue_set_deadline (rig.queue, 100);
    for (size_t i = 0; i < ARRAY_SIZE (asked); i++)
        rig_submit (&rig, i, NULL, 1, asked[i]);
    rig.now = 30;
    assert_int_equal (rig_schedule (&rig), ARRAY_SIZE (asked));
    for (size_t i = 0; i < ARRAY_SIZE (asked); i++)
        assert_true (
            mortise_placement_duration (mortise_matcher_job (rig.matcher, i))
            == given[i]);
    rig_close (&rig);
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (test_bad_settings),
        cmocka_unit_test (test_bad_ids),
        cmocka_unit_test (test_match_policies),
        cmocka_unit_test (test_deadline_shortens),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
