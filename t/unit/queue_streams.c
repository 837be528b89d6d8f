/* The queue on seeded streams of jobs, against a simulation that only counts
 * cores, and against itself.
 */

#include <string.h>

#include "t/unit/fixture.h"
#include "t/unit/rig.h"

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
        bool started = rig_started (rig, job - jobs);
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
            rig_submit (rig, i, NULL, jobs[i].cores, jobs[i].duration);
        else
            continue;
        eventful = true;
    }
    rig_schedule (rig);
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
    for (int now = 0; rig_count (&rig, MORTISE_COUNT_STARTED) < JOBS; now++)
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
        for (int now = 0; rig_count (rigs, MORTISE_COUNT_STARTED) < JOBS;
             now++) {
            play (&rigs[0], jobs, now);
            play (&rigs[1], jobs, now);
            for (int i = 0; i < JOBS; i++) {
                bool started = rig_started (&rigs[0], i);

                assert_int_equal (started, rig_started (&rigs[1], i));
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
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (test_against_counting),
        cmocka_unit_test (test_putting_off_changes_no_start),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
