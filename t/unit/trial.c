#include "t/unit/trial.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "t/unit/heap.h"
#include "t/unit/invariants.h"
#include "util/text.h"

static char written[1 << 18];

static void scene_open (struct scene *s, const struct trial *trial)
{
    *s = (struct scene){.stream = fmemopen (written, sizeof (written), "w")};
    assert_non_null (s->stream);
    if (trial->prepare)
        trial->prepare (s, trial->given);
}

static void scene_close (struct scene *s)
{
    mortise_builder_destroy (s->builder);
    mortise_graph_destroy (s->graph);
    mortise_resources_destroy (s->resources);
    mortise_jobspec_destroy (s->spec);
    mortise_queue_destroy (s->queue);
    mortise_matcher_destroy (s->matcher);
    mortise_placement_destroy (s->placement);
    free (s->input);
    free (s->output);
    fclose (s->stream);
}

static void put_taken (struct text *out, char *text)
{
    assert_non_null (text);
    text_printf (out, "%s\n", text);
    free (text);
}

static void put_placement (struct text *out, const mortise_placement_t *p)
{
    text_printf (out, "%d %g %g ", mortise_placement_reserved (p),
                 mortise_placement_start (p), mortise_placement_duration (p));
    put_taken (out, mortise_placement_save (p));
}

static void put_matcher (struct text *out, mortise_matcher_t *matcher)
{
    invariants_check (matcher);
    put_taken (out, mortise_graph_save (mortise_matcher_graph (matcher)));
    for (int id = 1; id <= SCENE_MAX_JOB; id++) {
        const mortise_placement_t *held = mortise_matcher_job (matcher, id);

        if (held) {
            text_printf (out, "job %d: ", id);
            put_placement (out, held);
        }
    }
}

/* All that can be seen of the scene. */
static char *dump (const struct scene *s)
{
    mortise_graph_t *built =
        s->builder ? mortise_builder_finish (s->builder, NULL) : NULL;
    mortise_jobspec_t *composed =
        s->resources ? mortise_jobspec_create (s->resources, NULL) : NULL;
    struct text out = {0};

    if (built)
        put_taken (&out, mortise_graph_save (built));
    if (composed)
        put_taken (&out, mortise_jobspec_encode (composed));
    if (s->graph)
        put_taken (&out, mortise_graph_save (s->graph));
    if (s->spec)
        put_taken (&out, mortise_jobspec_encode (s->spec));
    if (s->matcher)
        put_matcher (&out, s->matcher);
    if (s->placement)
        put_placement (&out, s->placement);
    for (int i = 0; s->queue && i < MORTISE_COUNT_MATCHES; i++)
        text_printf (&out, "%d ", (int)mortise_queue_count (s->queue, NULL, i));
    text_put (&out, s->output ? s->output : "");
    assert_int_equal (fflush (s->stream), 0);
    text_add (&out, written, ftell (s->stream));
    mortise_graph_destroy (built);
    mortise_jobspec_destroy (composed);
    return text_take (&out);
}

struct expected {
    char *before;
    char *after;
    mortise_error_t reason;
};

static void expect (const struct scene *s, const char *text, int64_t n)
{
    char *seen = dump (s);

    if (strcmp (seen, text) != 0)
        fail_msg ("allocation %d left\n%.900s\nand not\n%.900s", (int)n, seen,
                  text);
    free (seen);
}

/* Gives the call's errno, or 0. */
static int call (struct scene *s, const struct trial *trial)
{
    errno = 0;
    if (trial->call (s, trial->argument) >= 0)
        return 0;
    return errno ? errno : -1;
}

/* Returns whether the call got as far as the allocation 'n'. */
static bool attempt (const struct trial *trial,
                     const struct expected *expected,
                     int64_t n,
                     int64_t failures)
{
    int64_t blocks = heap_use ().blocks;
    struct scene s;
    bool reached;
    int code;

    scene_open (&s, trial);
    heap_fail (n, failures);
    code = call (&s, trial);
    reached = heap_recover ();
    if (reached && code == ENOMEM) {
        rewind (s.stream);
        if (!trial->piecemeal)
            expect (&s, expected->before, n);
        code = call (&s, trial);
    }
    if (code != trial->refusal
        || (code && strcmp (s.error.text, expected->reason.text) != 0))
        fail_msg ("allocation %d gave '%s': %s", (int)n, strerror (code),
                  s.error.text);
    expect (&s, expected->after, n);
    scene_close (&s);
    if (heap_use ().blocks != blocks)
        fail_msg ("allocation %d leaked %d", (int)n,
                  (int)(heap_use ().blocks - blocks));
    return reached;
}

void trial_run (void **state)
{
    const struct trial *trial = *state;
    struct expected expected;
    struct scene s;
    int64_t n = 0;

    heap_recover ();
    scene_open (&s, trial);
    expected.before = dump (&s);
    if (call (&s, trial) != trial->refusal)
        fail_msg ("'%s': %s", strerror (errno), s.error.text);
    expected.reason = s.error;
    expected.after = dump (&s);
    scene_close (&s);

    /* One failure can be overlooked; lasting ones also thwart the cleanup. */
    while (attempt (trial, &expected, n, 1))
        attempt (trial, &expected, n++, INT64_MAX);
    if (n == 0)
        fail_msg ("%s allocates nothing", trial->name);
    free (expected.before);
    free (expected.after);
}
