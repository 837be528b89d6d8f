/* Finding vertices by expression. */

#include <errno.h>
#include <mortise/mortise.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "t/unit/fixture.h"
#include "util/array.h"

/* Job 1 has all of node0, and job 58 a core of node1. Job 3 has reserved the
 * cores of node0. node2 is down, and has a property.
 */
static int set_up (void **state)
{
    mortise_builder_t *builder = mortise_builder_create ();
    int root =
        mortise_builder_add (builder, MORTISE_NO_PARENT, "cluster", 0, 1);
    mortise_matcher_t *matcher;
    int node = 0;

    for (int n = 0; n < 3; n++) {
        node = mortise_builder_add (builder, root, "node", n, 1);
        mortise_builder_add (builder, node, "core", 0, 2);
    }
    assert_int_equal (mortise_builder_set_up (builder, node, false), 0);
    assert_int_equal (mortise_builder_set_property (builder, node, "old", ""),
                      0);
    matcher = fixture_open (fixture_finish (builder), "low");
    fixture_book (matcher, 1, "slot/node");
    fixture_book (matcher, 58, "slot/core");
    fixture_book (matcher, 3, "slot/core=2");
    *state = matcher;
    return 0;
}

static int tear_down (void **state)
{
    mortise_matcher_destroy (*state);
    return 0;
}

/* What is written, for the caller to free, or NULL if the call fails. */
static char *find (const mortise_matcher_t *matcher,
                   const char *expression,
                   const char *format,
                   mortise_error_t *error)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream (&text, &size);
    int rc = mortise_matcher_find (matcher, expression, format, stream, error);
    int code = errno;

    assert_int_equal (fclose (stream), 0);
    if (rc == 0)
        return text;
    assert_int_equal (code, EINVAL);
    assert_int_equal (size, 0);
    free (text);
    return NULL;
}

/* Reduce lines like "   ---node0[1:x]" to words like "node0 ". */
static void keep_names (char *text)
{
    char *to = text;

    for (const char *at = text; *at; at = strchr (at, '\n') + 1) {
        at += strspn (at, " -");
        while (*at != '[')
            *to++ = *at++;
        *to++ = ' ';
    }
    *to = '\0';
}

static void expressions_name_vertices_and_ancestors (void **state)
{
    static const char *const cases[][2] = {
        {"status=down", "core0 core1 node2 cluster0 "},
        {"status=UP", "core0 core1 node0 core0 core1 node1 cluster0 "},
        {"sched-now=allocated", "core0 core1 node0 core0 node1 cluster0 "},
        {"sched-now=free status=up", "core1 node1 cluster0 "},
        {"sched-future=reserved", "core0 core1 node0 cluster0 "},
        {"sched-future=free and names=node[0-1]", "node0 node1 cluster0 "},
        {"jobid-alloc=1", "node0 cluster0 "},
        {"jobid-alloc=58", "core0 node1 cluster0 "},
        {"jobid-alloc=0x3a", "core0 node1 cluster0 "},
        {"jobid-alloc=f21", "core0 node1 cluster0 "},
        {"jobid-alloc=3 or jobid-reserved=1 or jobid-tag=9", ""},
        {"jobid-reserved=3", "core0 core1 node0 cluster0 "},
        {"jobid-alloc=58 names=node1", ""},
        {"jobid-span=58 names=node1", "node1 cluster0 "},
        {"property=old agfilter=t", "node2 cluster0 "},
        {"agfilter=false", ""},
        {"names=node0 or names=node1 and status=down", ""},
        {"names=node0 or (names=node1 and status=down)", "node0 cluster0 "},
        {" ((names=core1)(status=down)) ", "core1 node2 cluster0 "},
    };

    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        char *text = find (*state, cases[i][0], "simple", NULL);

        assert_non_null (text);
        keep_names (text);
        assert_string_equal (text, cases[i][1]);
        free (text);
    }
}

static void r_has_only_the_cores_that_were_found (void **state)
{
    char *text =
        find (*state, "sched-now=free names=core[0-1]", "rv1_nosched", NULL);

    assert_string_equal (
        text,
        "{\"version\": 1, \"execution\": {\"R_lite\": ["
        "{\"rank\": \"2\", \"children\": {\"core\": \"0-1\"}}, "
        "{\"rank\": \"1\", \"children\": {\"core\": \"1\"}}], "
        "\"nodelist\": [\"node[1-2]\"], \"properties\": {\"old\": \"2\"}, "
        "\"starttime\": 0, \"expiration\": 0}}\n");
    free (text);
}

static void faults_are_placed (void **state)
{
    static const struct {
        const char *expression;
        int column;
        const char *cause;
    } cases[] = {
        {"", 1, "expected KEY=VALUE"},
        {"status=up and", 14, "expected KEY=VALUE"},
        {"status=up and or status=up", 15, "expected KEY=VALUE"},
        {"()", 2, "expected KEY=VALUE"},
        {"status=up colour=red", 11, "unknown key 'colour'"},
        {"status=sideways", 8, "down or up"},
        {"property=", 10, "needs a value"},
        {"names=n[1-", 7, "bad hostlist"},
        {"jobid-alloc=18446744073709551616", 13, "not a job id"},
        {"jobid-alloc=0x", 13, "not a job id"},
        {"status=up (status=up", 11, "not closed"},
        {"status=up)", 10, "closes nothing"},
        {"((((((((((((((((((((((((((((((((((", 33, "deep"},
    };

    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        mortise_error_t error;

        assert_null (find (*state, cases[i].expression, "simple", &error));
        assert_non_null (strstr (error.text, cases[i].cause));
        assert_int_equal (error.column, cases[i].column);
    }
    assert_null (find (*state, "status=up", "table", NULL));
    assert_null (find (*state, NULL, "simple", NULL));
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (expressions_name_vertices_and_ancestors),
        cmocka_unit_test (r_has_only_the_cores_that_were_found),
        cmocka_unit_test (faults_are_placed),
    };

    return cmocka_run_group_tests (tests, set_up, tear_down);
}
