/* A long life of mixed operations leaves a matcher sound, and no larger.
 * MORTISE_SOAK gives their number, in place of a short run's.
 */

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <mortise/mortise.h>

#include "t/unit/heap.h"
#include "t/unit/invariants.h"
#include "util/array.h"

enum {
    SHORT_RUN = 20000,
    NODES = 8,
    JOBS = 32,
    CHECK_EVERY = 100,
};

static const char *const shapes[] = {
    "slot/core",
    "slot=3/[core=2;memory=512MiB]",
    "slot/[core=0.5;gpu=0.25]",
    "node=2/slot/core=3",
    "node=1-3/slot/core=2+",
    "slot=2/node",
    "slot/rack",
    "slot/socket",
    "slot=2/ssd=1GiB{-x}",
};

static const char *const policies[] = {"numa", "first", "high", "lonodex"};

struct job {
    uint64_t id; /* never used twice, as in a real system */
    double end;
};

struct soak {
    mortise_graph_t *graph;
    mortise_matcher_t *matcher;
    struct job jobs[JOBS];
    uint64_t last_id;
    double now;
    unsigned short seed[3];
};

static size_t pick (struct soak *soak, size_t count)
{
    return nrand48 (soak->seed) % count;
}

/* One that was removed is MORTISE_NO_VERTEX. */
static mortise_vertex_t pick_node (struct soak *soak)
{
    return mortise_graph_node (mortise_matcher_graph (soak->matcher),
                               (int)pick (soak, NODES));
}

/* Operations. Each returns whether it found something to do. */

static bool cancel (struct soak *soak)
{
    return mortise_release (soak->matcher, soak->jobs[pick (soak, JOBS)].id)
           == 0;
}

static bool place (struct soak *soak, int flags)
{
    struct job *job = &soak->jobs[pick (soak, JOBS)];
    const char *shape = shapes[pick (soak, ARRAY_SIZE (shapes))];
    const char *policy = policies[pick (soak, ARRAY_SIZE (policies))];
    mortise_jobspec_t *spec = mortise_jobspec_shape (shape, NULL);
    double duration = (double)(1 + pick (soak, 100));
    mortise_placement_t *placement;
    char query[32];

    mortise_release (soak->matcher, job->id);
    assert_int_equal (mortise_jobspec_set_duration (spec, duration), 0);
    assert_int_equal (mortise_jobspec_set_policy (spec, policy, NULL), 0);
    /* Ever new constraints must not make a cache grow. */
    snprintf (query, sizeof (query), "-rank:%zu", pick (soak, 1000000));
    if (pick (soak, 8) == 0)
        assert_int_equal (mortise_jobspec_require (spec, query, NULL), 0);
    placement = mortise_match (soak->matcher, spec, soak->now, flags, NULL);
    mortise_jobspec_destroy (spec);
    if (!placement) {
        assert_true (errno == EBUSY || errno == ENODEV);
        return false;
    }
    assert_false (invariants_takes_down (placement));
    *job = (struct job){++soak->last_id,
                        mortise_placement_start (placement) + duration};
    assert_int_equal (mortise_book (soak->matcher, job->id, placement, NULL),
                      0);
    mortise_placement_destroy (placement);
    return true;
}

static bool allocate (struct soak *soak)
{
    return place (soak, 0);
}

static bool reserve (struct soak *soak)
{
    return place (soak, MORTISE_MATCH_RESERVE);
}

static bool release_rank (struct soak *soak)
{
    uint64_t id = soak->jobs[pick (soak, JOBS)].id;
    char rank[] = {(char)('0' + pick (soak, NODES)), '\0'};

    if (mortise_release_ranks (soak->matcher, id, rank, NULL) == 0)
        return true;
    assert_true (errno == ENOENT || errno == EINVAL);
    return false;
}

static bool set_duration (struct soak *soak)
{
    uint64_t id = soak->jobs[pick (soak, JOBS)].id;

    if (mortise_set_duration (soak->matcher, id, (double)(1 + pick (soak, 100)),
                              NULL)
        == 0)
        return true;
    assert_true (errno == ENOENT || errno == EBUSY);
    return false;
}

static bool set_status (struct soak *soak)
{
    mortise_vertex_t node = pick_node (soak);

    if (node == MORTISE_NO_VERTEX)
        return false;
    assert_int_equal (
        mortise_matcher_set_up (soak->matcher, node, pick (soak, 4) > 0), 0);
    return true;
}

/* Nor must ever new values be kept. */
static bool set_property (struct soak *soak)
{
    mortise_vertex_t node = pick_node (soak);
    char value[32];

    if (node == MORTISE_NO_VERTEX)
        return false;
    snprintf (value, sizeof (value), "%zu", pick (soak, 1000000));
    assert_int_equal (
        mortise_matcher_set_property (soak->matcher, node, "load", value), 0);
    return true;
}

static bool remove_node (struct soak *soak)
{
    mortise_vertex_t node = pick_node (soak);

    if (node == MORTISE_NO_VERTEX)
        return false;
    assert_int_equal (mortise_matcher_remove (soak->matcher, &node, 1, NULL),
                      0);
    return true;
}

static bool attach (struct soak *soak)
{
    if (mortise_matcher_attach (soak->matcher, soak->graph, NULL) == 0)
        return true;
    assert_int_equal (errno, EBUSY);
    return false;
}

static bool let_time_pass (struct soak *soak)
{
    soak->now += (double)pick (soak, 10);
    for (int i = 0; i < JOBS; i++)
        if (soak->jobs[i].end <= soak->now)
            mortise_release (soak->matcher, soak->jobs[i].id);
    return true;
}

static const struct {
    bool (*run) (struct soak *soak);
    size_t percent;
} operations[] = {
    {allocate, 25},     {reserve, 25},     {cancel, 10},
    {release_rank, 15}, {set_duration, 5}, {set_status, 6},
    {set_property, 3},  {remove_node, 1},  {attach, 2},
    {let_time_pass, 8},
};

static size_t pick_operation (struct soak *soak)
{
    size_t lot = pick (soak, 100);
    size_t i = 0;

    while (lot >= operations[i].percent)
        lot -= operations[i++].percent;
    return i;
}

/* Returns the mean size of the heap. */
static int64_t live (struct soak *soak, long count)
{
    long done[ARRAY_SIZE (operations)] = {0};
    int64_t bytes = 0;

    for (long n = 1; n <= count; n++) {
        size_t i = pick_operation (soak);

        done[i] += operations[i].run (soak);
        if (n % CHECK_EVERY == 0)
            invariants_check (soak->matcher);
        bytes += heap_use ().bytes;
    }
    for (size_t i = 0; i < ARRAY_SIZE (operations); i++)
        assert_true (done[i] > 0);
    return bytes / count;
}

static void a_matcher_stays_sound_and_its_heap_flat (void **state)
{
    const char *asked = getenv ("MORTISE_SOAK");
    long count = asked ? strtol (asked, NULL, 10) : SHORT_RUN;
    mortise_builder_t *builder = mortise_builder_create ();
    struct soak soak = {.seed = {1, 2, 3}};
    int64_t quarters[4];

    (void)state;
    assert_true (count >= SHORT_RUN);
    assert_int_equal (
        mortise_builder_describe (
            builder, MORTISE_NO_PARENT,
            "rack=2/node=4/socket=2/[core=4;gpu;memory=1GiB;ssd=4GiB]", NULL,
            NULL),
        0);
    assert_non_null (soak.graph = mortise_builder_finish (builder, NULL));
    mortise_builder_destroy (builder);
    assert_non_null (soak.matcher =
                         mortise_matcher_create (soak.graph, NULL, NULL));

    for (size_t i = 0; i < ARRAY_SIZE (quarters); i++) {
        quarters[i] = live (&soak, count / 4);
        print_message ("# a mean of %lld bytes\n", (long long)quarters[i]);
    }
    assert_true (quarters[3] < quarters[0] + quarters[0] / 10);

    for (int i = 0; i < JOBS; i++)
        mortise_release (soak.matcher, soak.jobs[i].id);
    invariants_check_empty (soak.matcher);
    mortise_matcher_destroy (soak.matcher);
    mortise_graph_destroy (soak.graph);
    assert_int_equal (heap_use ().blocks, 0);
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (a_matcher_stays_sound_and_its_heap_flat),
    };

    heap_watch ();
    return cmocka_run_group_tests (tests, NULL, NULL);
}
