/* Jobspecs made and changed by calls. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <jansson.h>
#include <mortise/jobspec.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"

enum {
    TOP = MORTISE_NO_PARENT
};

/* Additions and keys to set, which build
 * node=2-4/slot=3{db}/[core{id:0-3};gpu=0.5{model:T4,-x}]
 */
static const struct step {
    int resource;
    const char *word;
    int64_t count; /* 0 if 'word' is a key */
    const char *text;
} steps[] = {
    {TOP, "node", 1, NULL},       {0, "slot", 3, NULL},
    {1, "core", 1, NULL},         {1, "gpu", 500, "m"},
    {0, "count", 0, "2-4"},       {1, "label", 0, "db"},
    {2, "id", 0, "0-3"},          {3, "model", 0, "T4"},
    {3, "exclusive", 0, "false"},
};

static int take_step (mortise_resources_t *resources,
                      const struct step *step,
                      mortise_error_t *error)
{
    if (step->count)
        return mortise_resources_add (resources, step->resource, step->word,
                                      step->count, step->text, error);
    return mortise_resources_set (resources, step->resource, step->word,
                                  step->text, error);
}

static mortise_resources_t *build (void)
{
    mortise_resources_t *resources = mortise_resources_create ();

    for (size_t i = 0; i < ARRAY_SIZE (steps); i++)
        assert_true (take_step (resources, &steps[i], NULL) >= 0);
    return resources;
}

static void check_encoding (const mortise_jobspec_t *spec, const char *part)
{
    char *json = mortise_jobspec_encode (spec);

    if (!strstr (json, part))
        fail_msg ("wanted %s in %s", part, json);
    free (json);
}

static void check_like_shape (const mortise_resources_t *resources)
{
    mortise_jobspec_t *spec = mortise_jobspec_create (resources, NULL);

    assert_non_null (spec);
    check_encoding (spec, "\"count\":\"2-4\"");
    check_encoding (spec,
                    "{\"count\":3,\"label\":\"db\",\"type\":\"slot\",\"with\":["
                    "{\"count\":1,\"id\":\"0-3\",\"type\":\"core\"},"
                    "{\"count\":500,\"exclusive\":false,\"model\":\"T4\","
                    "\"type\":\"gpu\",\"unit\":\"m\"}]}]");
    mortise_jobspec_destroy (spec);
}

static void bad_calls_change_nothing (void **state)
{
    static const struct {
        struct step step;
        const char *cause;
    } cases[] = {
        {{4, "core", 1, NULL}, "no resource 4"},
        {{1, "core", -1, NULL}, "out of range"},
        {{1, "core", INT64_MAX, NULL}, "out of range"},
        {{1, "core", 1, "\xff"}, "unit is not UTF-8"},
        {{TOP, "label", 0, "x"}, "no resource -1"},
        {{3, "modle", 0, "T4"}, "modle"},
        {{3, "exclusive", 0, "yes"}, "true or false"},
    };
    mortise_resources_t *resources = build ();
    mortise_error_t error;

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        assert_int_equal (take_step (resources, &cases[i].step, &error), -1);
        assert_int_equal (errno, EINVAL);
        assert_non_null (strstr (error.text, cases[i].cause));
        check_like_shape (resources);
    }
    mortise_resources_destroy (resources);
}

static void the_whole_is_checked (void **state)
{
    mortise_resources_t *resources = mortise_resources_create ();
    mortise_error_t error;

    (void)state;
    assert_null (mortise_jobspec_create (resources, NULL));
    for (int i = 0; i < 1024; i++)
        assert_int_equal (
            mortise_resources_add (resources, i - 1, "rack", 1, NULL, NULL), i);
    assert_int_equal (
        mortise_resources_add (resources, TOP, "rack", 1, NULL, NULL), -1);
    assert_null (mortise_jobspec_create (resources, &error));
    assert_non_null (strstr (error.text, "levels deep"));
    mortise_resources_destroy (resources);
}

static void policy_and_limits (void **state)
{
    static const char text[] =
        "{version: 1, resources: [{type: core, count: 1}], tasks: [],"
        " attributes: {system: {mortise: {policy: low, limits: {core: 2}}}}}";
    mortise_jobspec_t *spec = mortise_jobspec_parse (text, strlen (text), NULL);

    (void)state;
    assert_int_equal (mortise_jobspec_set_policy (spec, "high", NULL), 0);
    assert_int_equal (mortise_jobspec_set_limit (spec, "memory", "1K", NULL),
                      0);
    assert_int_equal (mortise_jobspec_set_policy (spec, "", NULL), -1);
    assert_int_equal (mortise_jobspec_set_limit (spec, "gpu", "1", NULL), -1);
    assert_int_equal (mortise_jobspec_set_limit (spec, "core", "-1", NULL), -1);
    check_encoding (
        spec, "{\"limits\":{\"core\":2,\"memory\":1024},\"policy\":\"high\"}");
    assert_int_equal (mortise_jobspec_set_policy (spec, NULL, NULL), 0);
    assert_int_equal (mortise_jobspec_set_limit (spec, "core", "0", NULL), 0);
    assert_int_equal (mortise_jobspec_set_limit (spec, "memory", "0", NULL), 0);
    check_encoding (spec, "\"mortise\":{}");
    mortise_jobspec_destroy (spec);
}

static int countdown;

static void *failing_malloc (size_t size)
{
    return countdown-- == 0 ? NULL : malloc (size);
}

/* Each call that fails is made again, and must find nothing changed. */
static void allocations_may_fail (void **state)
{
    int turn = 0;

    (void)state;
    for (bool failed = true; failed; turn++) {
        mortise_resources_t *resources = mortise_resources_create ();
        mortise_jobspec_t *spec;

        countdown = turn;
        json_set_alloc_funcs (failing_malloc, free);
        for (size_t i = 0; i < ARRAY_SIZE (steps); i++)
            while (take_step (resources, &steps[i], NULL) < 0)
                assert_int_equal (errno, ENOMEM);
        while (!(spec = mortise_jobspec_create (resources, NULL)))
            assert_int_equal (errno, ENOMEM);
        while (mortise_jobspec_set_policy (spec, "low", NULL) < 0)
            assert_int_equal (errno, ENOMEM);
        failed = countdown < 0;
        json_set_alloc_funcs (malloc, free);
        check_encoding (spec, "\"policy\":\"low\"");
        check_like_shape (resources);
        mortise_jobspec_destroy (spec);
        mortise_resources_destroy (resources);
    }
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (bad_calls_change_nothing),
        cmocka_unit_test (the_whole_is_checked),
        cmocka_unit_test (policy_and_limits),
        cmocka_unit_test (allocations_may_fail),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
