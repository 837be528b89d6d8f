/* Time, ranges and alternatives: each start and each set of counts is made into
 * a problem of its own for the search.
 */

#include "t/oracle/brute.h"

#include "t/oracle/defaults.h"
#include "t/oracle/search.h"

/* A running job that is past its end blocks a match for now, but not a
 * reservation.
 */
static bool is_active (const world_t *world,
                       const job_t *job,
                       int time,
                       verdict_t verdict)
{
    if (!job->booked || time < job->start)
        return false;
    return time < job->end
           || (verdict == ALLOCATED && !job->reserved && time == world->now);
}

/* Raise 'peak' to what is held at 'time'. */
static void observe (const world_t *world,
                     int time,
                     verdict_t verdict,
                     holding_t *peak)
{
    holding_t sum = {0};

    for (const job_t *job = world->jobs; job < world->jobs + MAX_JOBS; job++) {
        if (!is_active (world, job, time, verdict))
            continue;
        peak->covered |= job->holding.covered;
        for (int v = 0; v < world->cluster.count; v++) {
            sum.load[v] += job->holding.load[v];
            if (sum.load[v] > peak->load[v])
                peak->load[v] = sum.load[v];
        }
    }
}

static problem_t empty_problem (const world_t *world, const spec_t *spec)
{
    return (problem_t){.cluster = &world->cluster,
                       .site = &world->site,
                       .policy = world->policy,
                       .spec = spec};
}

static problem_t pose (const world_t *world, const spec_t *spec, answer_t when)
{
    problem_t problem = empty_problem (world, spec);
    int end = spec->duration ? when.start + spec->duration : FOREVER;

    problem.down = world->cluster.down;
    observe (world, when.start, when.verdict, &problem.others);
    for (const job_t *job = world->jobs; job < world->jobs + MAX_JOBS; job++) {
        if (job->booked && job->start > when.start && job->start < end)
            observe (world, job->start, when.verdict, &problem.others);
    }
    return problem;
}

/* Whether an alternative to 'request' has been chosen, and whether one still
 * can be.
 */
static bool rival_chosen (const problem_t *problem, const request_t *request)
{
    for (const request_t *r = request->eldest; r != request; r = r->sibling) {
        if (r->type == XOR_SLOT && problem->counts[r - problem->spec->requests])
            return true;
    }
    return false;
}

static bool rival_follows (const request_t *request)
{
    for (const request_t *r = request->sibling; r; r = r->sibling) {
        if (r->type == XOR_SLOT)
            return true;
    }
    return false;
}

/* Try every choice of alternatives for the requests from 'index' on. Ranges
 * stay at their minimums, unless there is a target to account for.
 */
static outcome_t try_counts (problem_t *problem, int index, holding_t *holding)
{
    const request_t *request = &problem->spec->requests[index];
    outcome_t outcome = NO;
    int max;

    if (index == problem->spec->count)
        return search (problem, holding);
    if (request->implied) {
        problem->counts[index] = defaults_count (problem, request);
        return try_counts (problem, index + 1, holding);
    }
    if (request->type == XOR_SLOT) {
        bool beaten = rival_chosen (problem, request);

        problem->counts[index] = 0;
        if (beaten || rival_follows (request))
            outcome = try_counts (problem, index + 1, holding);
        if (beaten)
            return outcome;
    }
    max = problem->target ? request->max : request->min;
    for (int n = request->min; n <= max && outcome == NO;
         n += request->stride) {
        problem->counts[index] = n;
        outcome = try_counts (problem, index + 1, holding);
    }
    return outcome;
}

static outcome_t fits (problem_t problem)
{
    holding_t holding;

    return try_counts (&problem, 0, &holding);
}

/* The first time after 'time' at which anything is freed. */
static int next_end (const world_t *world, int time)
{
    int next = FOREVER;

    for (const job_t *job = world->jobs; job < world->jobs + MAX_JOBS; job++) {
        if (job->booked && job->end > time && job->end < next)
            next = job->end;
    }
    return next;
}

answer_t brute_answer (const world_t *world, const spec_t *spec)
{
    answer_t answer = {ALLOCATED, world->now};
    outcome_t outcome = fits (empty_problem (world, spec));

    if (outcome == NO)
        return (answer_t){UNSATISFIABLE, 0};
    if (outcome == YES)
        outcome = fits (pose (world, spec, answer));
    for (int time = world->now;
         spec->reserve && outcome == NO && time < FOREVER;
         time = next_end (world, time)) {
        answer = (answer_t){RESERVED, time};
        outcome = fits (pose (world, spec, answer));
    }
    if (outcome == YES)
        return answer;
    return (answer_t){outcome == NO ? BUSY : UNDECIDED, 0};
}

/* A range that is the whole of the top level is raised first, with nothing to
 * keep, so its count does not depend on the policy. Narrow it to that count.
 */
static outcome_t settle_top_range (problem_t *problem, request_t *top)
{
    int least = top->min;

    if (top->sibling || top->min == top->max)
        return YES;
    for (int i = 0; i < problem->spec->count; i++) {
        if (problem->spec->requests[i].type == XOR_SLOT)
            return YES;
    }
    for (int n = top->max; n >= least; n -= top->stride) {
        outcome_t outcome;

        top->min = top->max = n;
        if ((outcome = fits (*problem)) != NO)
            return outcome;
    }
    return NO;
}

static bool names_inner_type (const spec_t *spec)
{
    for (int i = 0; i < spec->count; i++) {
        if (spec->requests[i].type < CORE)
            return true;
    }
    return false;
}

outcome_t brute_justify (const world_t *world,
                         spec_t *spec,
                         answer_t answer,
                         const int taken[MAX_VERTICES],
                         holding_t *holding)
{
    problem_t problem = pose (world, spec, answer);
    request_t top = spec->requests[0];
    outcome_t outcome = settle_top_range (&problem, spec->requests);
    holding_t other;

    if (outcome != YES)
        return outcome;
    problem.target = taken;
    if ((outcome = try_counts (&problem, 0, holding)) == NO) {
        spec->requests[0] = top;
        return try_counts (&problem, 0, holding) == YES ? TOO_FEW : NO;
    }
    if (outcome != YES || !names_inner_type (spec))
        return outcome;
    problem.known = holding;
    return try_counts (&problem, 0, &other) == NO ? YES : AMBIGUOUS;
}
