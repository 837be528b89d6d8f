/* The queue: stories told as tables, a comparison with a simulation that only
 * counts cores, and the cost of events when very many jobs wait.
 */

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <mortise/mortise.h>

#include "t/unit/fixture.h"
#include "util/array.h"

struct rig {
    mortise_matcher_t *matcher;
    mortise_queue_t *queue;
    double now;
    char log[1024];
};

static void rig_open (struct rig *rig, const char *cluster, const char *policy)
{
    *rig = (struct rig){.matcher = fixture_matcher (cluster, 0, NULL)};
    assert_non_null (rig->queue = mortise_queue_create (rig->matcher));
    assert_int_equal (
        mortise_queue_set (rig->queue, NULL, "queue-policy", policy, NULL), 0);
}

static void rig_close (struct rig *rig)
{
    mortise_queue_destroy (rig->queue);
    mortise_matcher_destroy (rig->matcher);
}

static int submit (struct rig *rig,
                   uint64_t id,
                   const char *name,
                   int cores,
                   double duration)
{
    mortise_jobspec_t *spec;
    char shape[32];
    int result;

    snprintf (shape, sizeof (shape), "slot=%d/core", cores);
    assert_non_null (spec = mortise_jobspec_shape (shape, NULL));
    mortise_jobspec_set_duration (spec, duration);
    result =
        mortise_queue_submit (rig->queue, id, name, spec, 0, rig->now, NULL);
    if (result < 0)
        mortise_jobspec_destroy (spec);
    return result;
}

static int schedule (struct rig *rig)
{
    int started = mortise_queue_schedule (rig->queue, rig->now, NULL);

    assert_true (started >= 0);
    assert_true (mortise_queue_next (rig->queue) > rig->now);
    return started;
}

static uint64_t count (const struct rig *rig, enum mortise_counter counter)
{
    return mortise_queue_count (rig->queue, NULL, counter);
}

__attribute__ ((format (printf, 2, 3))) static void note (struct rig *rig,
                                                          const char *format,
                                                          ...)
{
    size_t used = strlen (rig->log);
    va_list args;

    if (used)
        rig->log[used++] = ' ';
    va_start (args, format);
    vsnprintf (rig->log + used, sizeof (rig->log) - used - 1, format, args);
    va_end (args);
}

static void note_start (uint64_t id,
                        const mortise_placement_t *placement,
                        void *arg)
{
    assert_false (mortise_placement_reserved (placement));
    note (arg, "+%" PRIu64, id);
}

static void note_denial (uint64_t id, const char *reason, void *arg)
{
    assert_true (*reason);
    note (arg, "!%" PRIu64, id);
}

static void note_wait (uint64_t id,
                       double estimate,
                       const char *reason,
                       void *arg)
{
    note (arg, "%" PRIu64 "@%g%s", id, estimate, reason ? "?" : "");
}

/* A step, which is followed by a pass unless 'log' is NULL. The log has +ID for
 * a start, !ID for a denial, and ID@ESTIMATE for news of a job that waits, with
 * a question mark if it has a reason.
 */
struct step {
    enum {
        END,
        SUBMIT, /* id, cores, duration, queue */
        RELEASE,
        RELEASE_RANKS, /* id, ranks */
        CANCEL,
        PRIORITIZE, /* id, priority */
        TIME,
        DEADLINE,
        UP, /* rank, whether */
        REMOVE,
        SET, /* key, value */
    } action;
    int id;
    int amount;
    int duration;
    const char *name;
    const char *value;
    const char *log;
};

#define JOB(id, cores, time, log)                \
    {                                            \
        SUBMIT, id, cores, time, NULL, NULL, log \
    }
#define JOB_IN(name, id, cores, time, log)       \
    {                                            \
        SUBMIT, id, cores, time, name, NULL, log \
    }
#define DO(action, id, log)               \
    {                                     \
        action, id, 0, 0, NULL, NULL, log \
    }
#define DO2(action, id, amount, log)           \
    {                                          \
        action, id, amount, 0, NULL, NULL, log \
    }
#define WITH(key, value, log)         \
    {                                 \
        SET, 0, 0, 0, key, value, log \
    }

/* Each is told of four nodes with one core each. */
static const struct story {
    const char *name;
    const char *policy;
    struct step steps[14];
} stories[] = {
    {"fcfs lets nothing pass",
     "fcfs",
     {JOB (1, 3, 10, "+1"), JOB (2, 2, 10, ""), JOB (3, 1, 1, ""),
      DO (RELEASE, 1, "+2 +3")}},
    {"order is priority, then submit time, then id",
     "fcfs",
     {JOB (3, 1, 0, NULL), JOB (2, 1, 0, NULL), DO (TIME, 5, NULL),
      JOB (1, 1, 0, NULL), JOB (4, 1, 0, NULL),
      DO2 (PRIORITIZE, 4, 1, "+4 +2 +3 +1")}},
    {"an impossible job stalls nothing",
     "fcfs",
     {JOB (1, 5, 10, "!1"), JOB (2, 4, 10, "+2")}},
    {"cancelling the head lets the next go",
     "fcfs",
     {JOB (1, 3, 10, "+1"), JOB (2, 2, 10, ""), JOB (3, 1, 1, ""),
      DO (CANCEL, 2, "+3")}},
    {"a partial release makes room",
     "fcfs",
     {JOB (1, 4, 10, "+1"),
      JOB (2, 2, 10, ""),
      {RELEASE_RANKS, 1, 0, 0, "0", NULL, ""},
      {RELEASE_RANKS, 1, 0, 0, "3", NULL, "+2"}}},
    {"easy backfills what does not delay the head",
     "easy",
     {JOB (1, 3, 10, "+1"), JOB (2, 4, 10, "2@10"), JOB (3, 1, 11, ""),
      JOB (4, 1, 10, "+4"), DO (TIME, 10, NULL), DO (RELEASE, 4, NULL),
      DO (RELEASE, 1, "+2 3@20")}},
    {"a new head takes over the reservation",
     "easy",
     {JOB (1, 4, 10, "+1"), JOB (2, 4, 10, "2@10"), JOB (3, 4, 10, ""),
      DO2 (PRIORITIZE, 3, 1, "3@10 2@0"), DO (CANCEL, 3, "2@10")}},
    {"conservative gives every job a start",
     "conservative",
     {JOB (1, 4, 10, "+1"), JOB (2, 4, 10, "2@10"), JOB (3, 4, 10, "3@20"),
      JOB (4, 4, 10, "4@30"), DO (CANCEL, 3, "4@20"),
      WITH ("queue-policy", "fcfs", "2@0 4@0")}},
    {"hybrid reserves as deep as it is told",
     "hybrid",
     {WITH ("reservation-depth", "2", ""), JOB (1, 4, 10, "+1"),
      JOB (2, 4, 10, "2@10"), JOB (3, 4, 10, "3@20"), JOB (4, 4, 10, ""),
      WITH ("reservation-depth", NULL, "4@30")}},
    {"depth bounds a pass",
     "easy",
     {WITH ("queue-depth", "2", ""), JOB (1, 3, 10, "+1"),
      JOB (2, 4, 10, "2@10"), JOB (3, 4, 10, ""), JOB (4, 1, 1, ""),
      DO (CANCEL, 3, "+4")}},
    {"queues do not block each other",
     "fcfs",
     {JOB_IN ("a", 1, 3, 0, "+1"), JOB_IN ("a", 2, 3, 0, ""),
      JOB_IN ("a", 3, 1, 0, ""), JOB_IN ("b", 4, 1, 0, "+4")}},
    {"order holds across queues",
     "fcfs",
     {JOB_IN ("a", 1, 2, 0, NULL), JOB_IN ("b", 2, 2, 0, NULL),
      JOB_IN ("a", 3, 2, 0, "+1 +2")}},
    {"a promise holds against any job of another queue",
     "easy",
     {JOB_IN ("a", 1, 2, 10, "+1"), JOB_IN ("a", 2, 1, 5, "+2"),
      JOB_IN ("a", 3, 4, 10, "3@10"), JOB_IN ("b", 4, 1, 50, "4@20"),
      DO2 (PRIORITIZE, 4, 9, ""), DO (RELEASE, 2, ""),
      DO (RELEASE, 1, "+3 4@10")}},
    {"only limited jobs pass one that has no start time",
     "easy",
     {JOB (1, 2, 0, "+1"), JOB (2, 4, 10, ""), JOB (3, 1, 0, ""),
      JOB (4, 1, 50, "+4"), DO (RELEASE, 1, "2@50"), JOB (5, 1, 51, ""),
      DO (RELEASE, 4, "+2 3@10")}},
    {"a job that is cut to the deadline counts as unlimited",
     "easy",
     {DO (DEADLINE, 100, ""), JOB (1, 2, 0, "+1"), JOB (2, 4, 10, ""),
      JOB (3, 1, 500, ""), JOB (4, 1, 50, "+4"), DO (TIME, 100, NULL),
      DO (RELEASE, 4, NULL), DO (RELEASE, 1, ""),
      DO (DEADLINE, 0, "+2 3@110")}},
    {"a job that waits for down nodes holds nothing back",
     "fcfs",
     {DO2 (UP, 0, false, ""), JOB (1, 1, 0, "+1"), JOB (2, 4, 10, ""),
      JOB (3, 1, 0, "+3"), DO2 (UP, 0, true, ""), JOB (4, 1, 1, ""),
      DO (RELEASE, 1, ""), DO (RELEASE, 3, "+2")}},
    {"nor does it use up the reservation",
     "easy",
     {DO2 (UP, 0, false, ""), JOB (1, 2, 10, "+1"), JOB (2, 4, 10, ""),
      JOB (3, 3, 10, "3@10"), DO2 (UP, 0, true, "2@10 3@0")}},
    {"removing a node denies what no longer fits",
     "easy",
     {WITH ("queue-depth", "1", ""), JOB (1, 4, 10, "+1"),
      JOB (2, 3, 10, "2@10"), JOB (3, 4, 10, ""), DO (REMOVE, 3, "!3")}},
    {"nothing passes a head that an overrun delays",
     "easy",
     {JOB (1, 3, 10, "+1"), JOB (2, 2, 10, "2@10"), DO (TIME, 10, ""),
      DO (TIME, 50, "2@50"), JOB (3, 1, 1, ""), DO (RELEASE, 1, "+2 +3")}},
    {"late reservations of two queues do not lock each other out",
     "easy",
     {JOB (1, 4, 10, "+1"), JOB_IN ("a", 2, 4, 10, "2@10"),
      JOB_IN ("b", 3, 4, 10, "3@20"), DO (TIME, 15, "2@15 3@25"),
      DO (TIME, 16, NULL), DO (RELEASE, 1, "+2 3@26")}},
    {"reasons are told once, to the first few",
     "easy",
     {WITH ("reason-depth", "2", ""), JOB (1, 4, 10, "+1"),
      JOB (2, 4, 10, "2@10?"), JOB (3, 4, 10, "3@0?"), JOB (4, 4, 10, ""),
      WITH ("queue-depth", "9", ""), DO (CANCEL, 2, "3@10? 4@0?")}},
};

static int act (struct rig *rig, const struct step *step)
{
    mortise_queue_t *queue = rig->queue;
    mortise_vertex_t node =
        mortise_graph_node (mortise_matcher_graph (rig->matcher), step->id);

    switch (step->action) {
        case SUBMIT:
            if (submit (rig, step->id, step->name, step->amount, step->duration)
                    < 0
                && errno == ENODEV)
                note (rig, "!%d", step->id);
            return 0;
        case RELEASE:
            return mortise_queue_release (queue, step->id);
        case RELEASE_RANKS:
            return mortise_queue_release_ranks (queue, step->id, step->name,
                                                NULL);
        case CANCEL:
            return mortise_queue_cancel (queue, step->id);
        case PRIORITIZE:
            return mortise_queue_prioritize (queue, step->id, step->amount);
        case TIME:
            rig->now = step->id;
            return 0;
        case DEADLINE:
            return mortise_queue_set_deadline (queue, step->id);
        case UP:
            mortise_queue_notify (queue, MORTISE_CHANGE_STATUS);
            return mortise_matcher_set_up (rig->matcher, node, step->amount);
        case REMOVE:
            mortise_queue_notify (queue, MORTISE_CHANGE_GRAPH);
            return mortise_matcher_remove (rig->matcher, &node, 1, NULL);
        default:
            return mortise_queue_set (queue, NULL, step->name, step->value,
                                      NULL);
    }
}

static void test_story (void **state)
{
    const struct story *story = *state;
    struct rig rig;

    rig_open (&rig, "node=4/core", story->policy);
    mortise_queue_set (rig.queue, NULL, "reason-depth", "0", NULL);
    mortise_queue_set_callbacks (rig.queue, note_start, note_denial, note_wait,
                                 &rig);
    for (const struct step *step = story->steps; step->action; step++) {
        assert_int_equal (act (&rig, step), 0);
        if (!step->log)
            continue;
        schedule (&rig);
        if (strcmp (rig.log, step->log) != 0)
            fail_msg ("step %td gave '%s'", step - story->steps + 1, rig.log);
        rig.log[0] = '\0';
    }
    rig_close (&rig);
}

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
    submit (&rig, 1, NULL, 4, 10);
    submit (&rig, 2, NULL, 4, 10);
    schedule (&rig);
    assert_true (mortise_queue_next (rig.queue) == 10);
    for (uint64_t id = 1; id <= 2; id++)
        assert_true (submit (&rig, id, NULL, 1, 1) < 0 && errno == EEXIST);
    assert_true (mortise_queue_cancel (rig.queue, 1) < 0 && errno == ENOENT);
    assert_true (mortise_queue_prioritize (rig.queue, 1, 1) < 0
                 && errno == ENOENT);
    assert_true (mortise_queue_release (rig.queue, 2) < 0 && errno == ENOENT);
    assert_int_equal (count (&rig, MORTISE_COUNT_RESERVED), 1);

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
    submit (&rig, 1, "a", 1, 0);
    submit (&rig, 2, "b", 1, 0);
    mortise_queue_set (rig.queue, NULL, "match-policy", "low", NULL);
    mortise_queue_set (rig.queue, "a", "match-policy", "high", NULL);
    mortise_jobspec_set_policy (own, "low", NULL);
    assert_int_equal (mortise_queue_check (rig.queue, "a", own, NULL), 0);
    mortise_queue_submit (rig.queue, 3, "a", own, 0, 0, NULL);
    assert_int_equal (schedule (&rig), 3);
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
        submit (&rig, i, NULL, 1, asked[i]);
    rig.now = 30;
    assert_int_equal (schedule (&rig), ARRAY_SIZE (asked));
    for (size_t i = 0; i < ARRAY_SIZE (asked); i++)
        assert_true (
            mortise_placement_duration (mortise_matcher_job (rig.matcher, i))
            == given[i]);
    rig_close (&rig);
}

enum {
    CORES = 16,
    JOBS = 200,
    SEEDS = 20
};

struct job {
    int submitted;
    int cores;
    int duration;
    int start; /* -1 until it does */
};

static int draw (uint64_t *seed, int limit)
{
    return (int)fixture_random (seed, (size_t)limit);
}

/* The cores that the jobs started so far leave free at 'time'. */
static int free_at (const struct job *jobs, int time)
{
    int cores = CORES;

    for (const struct job *job = jobs; job < jobs + JOBS; job++)
        if (job->start >= 0 && job->start + job->duration > time)
            cores -= job->cores;
    return cores;
}

static bool has_started (const struct rig *rig, uint64_t id)
{
    const mortise_placement_t *held = mortise_matcher_job (rig->matcher, id);

    return held && !mortise_placement_reserved (held);
}

/* Check the queue's pass against one of the textbook algorithms. A job that
 * outlasts the head's start may run on cores that the head does not need, but
 * need not: the queue reserves particular cores.
 */
static void simulate (const struct rig *rig,
                      struct job *jobs,
                      int now,
                      bool backfill)
{
    const struct job *head = NULL;
    int shadow = now;

    for (struct job *job = jobs; job < jobs + JOBS && job->submitted <= now;
         job++) {
        bool started = has_started (rig, job - jobs);
        bool starts;

        if (job->start >= 0)
            continue;
        starts = job->cores <= free_at (jobs, now) && (!head || backfill);
        if (starts && head && now + job->duration > shadow)
            starts =
                started && job->cores + head->cores <= free_at (jobs, shadow);
        if (starts != started)
            fail_msg ("job %td differs at %d", job - jobs, now);
        if (starts)
            job->start = now;
        else if (!head)
            for (head = job; free_at (jobs, shadow) < head->cores;)
                shadow++;
    }
}

/* Play one instant on the queue. Returns whether anything happened. */
static bool play (struct rig *rig, const struct job *jobs, int now)
{
    bool eventful = false;

    rig->now = now;
    for (int i = 0; i < JOBS; i++) {
        if (jobs[i].start >= 0 && jobs[i].start + jobs[i].duration == now)
            assert_int_equal (mortise_queue_release (rig->queue, i), 0);
        else if (jobs[i].submitted == now)
            submit (rig, i, NULL, jobs[i].cores, jobs[i].duration);
        else
            continue;
        eventful = true;
    }
    schedule (rig);
    return eventful;
}

static void draw_jobs (struct job *jobs, uint64_t seed)
{
    for (int i = 0, time = 0; i < JOBS; i++) {
        jobs[i].submitted = time += draw (&seed, 8);
        jobs[i].cores = 1 + draw (&seed, CORES >> draw (&seed, 3));
        jobs[i].duration = 1 + draw (&seed, 30);
        jobs[i].start = -1;
    }
}

static void compare (const char *policy, uint64_t seed)
{
    struct job jobs[JOBS];
    struct rig rig;

    draw_jobs (jobs, seed);
    rig_open (&rig, "node=4/core=4", policy);
    for (int now = 0; count (&rig, MORTISE_COUNT_STARTED) < JOBS; now++)
        if (play (&rig, jobs, now))
            simulate (&rig, jobs, now, strcmp (policy, "easy") == 0);
    rig_close (&rig);
}

static void test_against_counting (void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        compare ("fcfs", seed);
        compare ("easy", seed);
    }
}

static uint64_t matches_in_pass (struct rig *rig)
{
    uint64_t before = count (rig, MORTISE_COUNT_MATCHES);

    rig->now++;
    schedule (rig);
    return count (rig, MORTISE_COUNT_MATCHES) - before;
}

static void test_long_queue (void **state)
{
    enum {
        PENDING = 100000
    };
    uint64_t seed = 1;
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core=4", "easy");
    mortise_queue_set (rig.queue, NULL, "queue-depth", "1000000", NULL);
    submit (&rig, 0, NULL, CORES - 1, 1000);
    for (int id = 1; id <= PENDING; id++)
        submit (&rig, id, NULL, 2 + draw (&seed, 8), 1 + draw (&seed, 5000));
    assert_in_range (matches_in_pass (&rig), 1, 200);
    assert_int_equal (count (&rig, MORTISE_COUNT_PENDING), PENDING);
    assert_int_equal (matches_in_pass (&rig), 0);

    submit (&rig, PENDING + 1, NULL, CORES, 1);
    assert_int_equal (matches_in_pass (&rig), 1);
    submit (&rig, PENDING + 2, NULL, 1, 1);
    assert_int_equal (matches_in_pass (&rig), 1);
    assert_int_equal (count (&rig, MORTISE_COUNT_STARTED), 2);

    mortise_queue_cancel (rig.queue, PENDING / 2);
    assert_int_equal (matches_in_pass (&rig), 0);
    mortise_queue_prioritize (rig.queue, PENDING / 3, -1);
    assert_in_range (matches_in_pass (&rig), 0, 1);
    mortise_queue_release (rig.queue, PENDING + 2);
    assert_in_range (matches_in_pass (&rig), 1, 200);
    rig_close (&rig);
}

static void test_punctual_end_keeps_reservations (void **state)
{
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core", "conservative");
    mortise_queue_set (rig.queue, NULL, "reason-depth", "0", NULL);
    mortise_queue_set_callbacks (rig.queue, NULL, NULL, note_wait, &rig);
    submit (&rig, 1, NULL, 3, 10);
    submit (&rig, 2, NULL, 1, 1);
    submit (&rig, 3, NULL, 4, 10);
    submit (&rig, 4, NULL, 4, 10);
    assert_int_equal (schedule (&rig), 2);
    mortise_queue_release (rig.queue, 2);
    assert_int_equal (matches_in_pass (&rig), 0);
    assert_int_equal (count (&rig, MORTISE_COUNT_RESERVED), 2);
    rig_close (&rig);
}

static void test_unheard_reservations_are_put_off (void **state)
{
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core", "conservative");
    submit (&rig, 1, "a", 3, 10);
    submit (&rig, 2, "a", 3, 10);
    submit (&rig, 3, "a", 4, 10);
    submit (&rig, 4, "a", 4, 10);
    assert_int_equal (schedule (&rig), 1);
    assert_int_equal (count (&rig, MORTISE_COUNT_RESERVED), 1);
    assert_int_equal (matches_in_pass (&rig), 0);

    /* It would delay job 3, but not job 2. */
    submit (&rig, 5, "b", 1, 25);
    assert_int_equal (schedule (&rig), 0);
    assert_true (mortise_placement_start (mortise_matcher_job (rig.matcher, 3))
                 == 20);
    submit (&rig, 6, "a", 1, 15);
    assert_int_equal (schedule (&rig), 1);
    assert_true (has_started (&rig, 6));

    submit (&rig, 7, "a", 4, 10);
    schedule (&rig);
    assert_null (mortise_matcher_job (rig.matcher, 7));
    mortise_queue_set_callbacks (rig.queue, NULL, NULL, note_wait, &rig);
    schedule (&rig);
    assert_string_equal (rig.log, "7@65?");
    rig_close (&rig);
}

static void note_reason (uint64_t id,
                         double estimate,
                         const char *reason,
                         void *arg)
{
    (void)estimate;
    note (arg, "%" PRIu64 ": %s", id, reason ? reason : "");
}

static void test_reason_of_a_parked_job (void **state)
{
    const struct step down = DO2 (UP, 0, false, NULL);
    const struct step up = DO2 (UP, 0, true, NULL);
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=4/core", "easy");
    mortise_queue_set_callbacks (rig.queue, NULL, NULL, note_reason, &rig);
    act (&rig, &down);
    submit (&rig, 1, NULL, 3, 10);
    submit (&rig, 2, NULL, 4, 10);
    submit (&rig, 3, NULL, 4, 10);
    schedule (&rig);
    assert_string_equal (rig.log, "2: too much of what it needs is down "
                                  "3: too much of what it needs is down");
    rig.log[0] = '\0';
    act (&rig, &up);
    schedule (&rig);
    assert_non_null (strstr (rig.log, "3: needs"));
    assert_null (strstr (rig.log, "down"));
    rig_close (&rig);
}

/* What it does not look at has no reservation, and so may not overtake. */
static void test_conservative_is_bounded (void **state)
{
    enum {
        DEPTH = 512
    };
    struct rig rig;

    (void)state;
    rig_open (&rig, "node=2/core", "conservative");
    submit (&rig, 0, NULL, 1, 10);
    for (int id = 1; id <= DEPTH; id++)
        submit (&rig, id, NULL, 2, 10);
    submit (&rig, DEPTH + 1, NULL, 1, 1);
    assert_int_equal (schedule (&rig), 1);
    mortise_queue_cancel (rig.queue, DEPTH);
    assert_int_equal (schedule (&rig), 1);
    assert_int_equal (count (&rig, MORTISE_COUNT_RESERVED), DEPTH - 1);
    rig_close (&rig);
}

static void ignore_wait (uint64_t id,
                         double estimate,
                         const char *reason,
                         void *arg)
{
    (void)id, (void)estimate, (void)reason, (void)arg;
}

/* Whether anybody listens for estimates makes no difference to who starts,
 * under a match policy that does not look at what is free when it is asked.
 */
static void test_putting_off_changes_no_start (void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
        struct job jobs[JOBS];
        struct rig rigs[2];

        draw_jobs (jobs, seed);
        for (struct rig *rig = rigs; rig < rigs + 2; rig++) {
            rig_open (rig, "node=4/core=4", "conservative");
            mortise_queue_set (rig->queue, NULL, "match-policy", "low", NULL);
        }
        mortise_queue_set (rigs[1].queue, NULL, "reason-depth", "0", NULL);
        mortise_queue_set_callbacks (rigs[1].queue, NULL, NULL, ignore_wait,
                                     NULL);
        for (int now = 0; count (rigs, MORTISE_COUNT_STARTED) < JOBS; now++) {
            play (&rigs[0], jobs, now);
            play (&rigs[1], jobs, now);
            for (int i = 0; i < JOBS; i++) {
                bool started = has_started (&rigs[0], i);

                assert_int_equal (started, has_started (&rigs[1], i));
                if (started && jobs[i].start < 0)
                    jobs[i].start = now;
            }
        }
        rig_close (&rigs[0]);
        rig_close (&rigs[1]);
    }
}

int main (void)
{
    enum {
        OTHERS = 11
    };
    struct CMUnitTest tests[OTHERS + ARRAY_SIZE (stories)] = {
        cmocka_unit_test (test_bad_settings),
        cmocka_unit_test (test_bad_ids),
        cmocka_unit_test (test_match_policies),
        cmocka_unit_test (test_deadline_shortens),
        cmocka_unit_test (test_against_counting),
        cmocka_unit_test (test_long_queue),
        cmocka_unit_test (test_punctual_end_keeps_reservations),
        cmocka_unit_test (test_unheard_reservations_are_put_off),
        cmocka_unit_test (test_putting_off_changes_no_start),
        cmocka_unit_test (test_reason_of_a_parked_job),
        cmocka_unit_test (test_conservative_is_bounded),
    };

    for (size_t i = 0; i < ARRAY_SIZE (stories); i++)
        tests[OTHERS + i] = (struct CMUnitTest){
            .name = stories[i].name,
            .test_func = test_story,
            .initial_state = (void *)&stories[i],
        };
    return cmocka_run_group_tests (tests, NULL, NULL);
}
