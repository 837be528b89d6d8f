/* Handlers only tell the queue what has happened. Before the reactor sleeps, a
 * prepare watcher sees when a pass is due, and a check watcher makes it.
 *
 * The reactor takes one message a turn, so for a burst to cost one pass, the
 * pass must wait until the messages run out. It also rests after each pass in
 * proportion to its cost, so that a steady stream is taken in batches.
 */

#include <math.h>
#include <stdlib.h>

#include "module/inventory.h"
#include "module/loop.h"
#include "module/topology.h"

/* The most that either kind of waiting delays a pass. */
static const double max_delay_seconds = 0.1;
static const double rest_per_second_worked = 20;

struct loop {
    struct sched *sched;
    flux_watcher_t *prepare;
    flux_watcher_t *check;
    flux_watcher_t *timer; /* only wakes the reactor */
    double now;            /* never goes back, though the clock may */
    double rested;         /* when the next pass may be made */
    double deferred;       /* since when a pass has given way, or 0 */
    json_int_t passes;
    double seconds;
};

static double read_clock (struct loop *loop)
{
    double now = flux_reactor_time ();

    if (now < loop->now) {
        loop->rested = 0;
        loop->deferred = 0;
    }
    return loop->now = fmax (loop->now, now);
}

static double next_pass (const struct loop *loop)
{
    const struct sched *sched = loop->sched;

    if (sched->inventory->graft_due)
        return loop->rested;
    return fmax (mortise_queue_next (sched->queue), loop->rested);
}

static void on_prepare (flux_reactor_t *reactor,
                        flux_watcher_t *watcher,
                        int events,
                        void *arg)
{
    struct loop *loop = arg;
    double next = next_pass (loop);

    (void)reactor, (void)watcher, (void)events;
    flux_watcher_stop (loop->timer);
    if (isfinite (next)) {
        flux_timer_watcher_reset (loop->timer,
                                  fmax (next - read_clock (loop), 0), 0);
        flux_watcher_start (loop->timer);
    }
}

static bool gives_way (struct loop *loop)
{
    int events = flux_pollevents (loop->sched->h);

    if (events < 0 || !(events & FLUX_POLLIN))
        return false;
    if (loop->deferred == 0)
        loop->deferred = loop->now;
    return loop->now - loop->deferred < max_delay_seconds;
}

static void make_pass (struct loop *loop)
{
    struct sched *sched = loop->sched;
    double start = loop->now;
    double cost;
    mortise_error_t error;

    if ((sched->inventory->graft_due && topology_graft (sched, &error) < 0)
        || mortise_queue_schedule (sched->queue, start, &error) < 0)
        sched_fail (sched, error.text);
    cost = read_clock (loop) - start;
    loop->rested =
        loop->now + fmin (cost * rest_per_second_worked, max_delay_seconds);
    loop->deferred = 0;
    loop->passes++;
    loop->seconds += cost;
}

static void on_check (flux_reactor_t *reactor,
                      flux_watcher_t *watcher,
                      int events,
                      void *arg)
{
    struct loop *loop = arg;
    double now = read_clock (loop);

    (void)reactor, (void)watcher, (void)events;
    if (now >= next_pass (loop) && !gives_way (loop))
        make_pass (loop);
}

struct loop *loop_create (struct sched *sched)
{
    flux_reactor_t *reactor = flux_get_reactor (sched->h);
    struct loop *loop = calloc (1, sizeof (*loop));

    if (!loop)
        return NULL;
    loop->sched = sched;
    if (!(loop->prepare =
              flux_prepare_watcher_create (reactor, on_prepare, loop))
        || !(loop->check = flux_check_watcher_create (reactor, on_check, loop))
        || !(loop->timer =
                 flux_timer_watcher_create (reactor, 0, 0, NULL, NULL))) {
        loop_destroy (loop);
        return NULL;
    }
    flux_watcher_start (loop->prepare);
    flux_watcher_start (loop->check);
    return loop;
}

void loop_destroy (struct loop *loop)
{
    if (!loop)
        return;
    flux_watcher_destroy (loop->prepare);
    flux_watcher_destroy (loop->check);
    flux_watcher_destroy (loop->timer);
    free (loop);
}

json_t *loop_stats (const struct loop *loop)
{
    return json_pack ("{s:I s:f}", "count", loop->passes, "seconds",
                      loop->seconds);
}
