/* Requests for resources (RFC 27), from when they come until they are answered.
 *
 * While the graph has guesses in it, its verdict that a job can never fit may
 * be wrong. Such a job is *in doubt*: it waits outside the queue, and is
 * submitted again as the truth comes in.
 */

#include <errno.h>
#include <stdlib.h>

#include "module/capture.h"
#include "module/jobs.h"
#include "module/pending.h"
#include "module/request.h"
#include "module/topology.h"
#include "util/error.h"

static void deny (struct sched *sched, const flux_msg_t *msg, const char *why)
{
    if (schedutil_alloc_respond_deny (sched->util, msg, why) < 0)
        sched_fail (sched, "cannot deny a job");
}

static void refuse (struct sched *sched, const struct job *job, const char *why)
{
    deny (sched, job->request, why);
    jobs_drop (sched, job->id);
}

static void annotate (struct sched *sched,
                      struct job *job,
                      double estimate,
                      const char *reason)
{
    job->annotated = true;
    if (schedutil_alloc_respond_annotate_pack (
            sched->util, job->request, "{s:{s:o? s:s?}}", "sched", "t_estimate",
            estimate > 0 ? json_real (estimate) : NULL, "reason_pending",
            reason)
        < 0)
        flux_log_error (sched->h, "cannot annotate a job");
}

static void doubt (struct sched *sched, struct job *job, const char *why)
{
    mortise_error_t reason;

    if (job->in_doubt)
        return;
    job->in_doubt = true;
    LIST_INSERT_HEAD (&sched->doubted, job, link);
    error_set (&reason, 0, "some ranks have yet to give their topology: %s",
               why);
    annotate (sched, job, 0, reason.text);
}

static void on_deny (uint64_t id, const char *reason, void *arg)
{
    struct sched *sched = arg;
    struct job *job = idmap_get (&sched->jobs, id);

    if (topology_has_guesses (sched))
        doubt (sched, job, reason);
    else
        refuse (sched, job, reason);
}

static void on_start (uint64_t id,
                      const mortise_placement_t *placement,
                      void *arg)
{
    struct sched *sched = arg;
    struct job *job = idmap_get (&sched->jobs, id);
    mortise_error_t error;
    char *R = capture_placement (placement, id, "rv1_mortise", &error);

    if (!R) {
        (void)mortise_queue_release (sched->queue, id);
        refuse (sched, job, error.text);
        return;
    }
    if (schedutil_alloc_respond_success_pack (
            sched->util, job->request, R,
            job->annotated ? "{s:{s:n s:n}}" : NULL, "sched", "t_estimate",
            "reason_pending")
        < 0)
        sched_fail (sched, "cannot grant a job its resources");
    flux_msg_decref (job->request);
    job->request = NULL;
    free (R);
}

static void on_wait (uint64_t id,
                     double estimate,
                     const char *reason,
                     void *arg)
{
    struct sched *sched = arg;

    annotate (sched, idmap_get (&sched->jobs, id), estimate, reason);
}

void pending_listen (struct sched *sched)
{
    mortise_queue_set_callbacks (sched->queue, on_start, on_deny, on_wait,
                                 sched);
}

/* Fails as mortise_queue_submit() does, and takes 'spec' as it does. */
static int enqueue (struct sched *sched,
                    struct job *job,
                    const char *queue,
                    mortise_jobspec_t *spec,
                    mortise_error_t *error)
{
    /* The queue is not to count a denial at every try. */
    if (job->in_doubt
        && mortise_queue_check (sched->queue, queue, spec, error) < 0)
        return -1;
    if (mortise_queue_submit (sched->queue, job->id, queue, spec, job->priority,
                              job->submitted, error)
        < 0)
        return -1;
    job->accepted = true;
    if (job->in_doubt) {
        job->in_doubt = false;
        LIST_REMOVE (job, link);
        annotate (sched, job, 0, NULL);
    }
    return 0;
}

static void submit (struct sched *sched, struct job *job)
{
    const char *queue;
    mortise_error_t error;
    mortise_jobspec_t *spec =
        request_read (sched, job->request, &queue, &error);

    if (spec && enqueue (sched, job, queue, spec, &error) == 0)
        return;
    if (spec && errno == ENODEV
        && (job->accepted ? topology_has_guesses (sched)
                          : topology_may_yet_fit (sched, spec)))
        doubt (sched, job, error.text);
    else
        refuse (sched, job, error.text);
    mortise_jobspec_destroy (spec);
}

void pending_reconsider (struct sched *sched)
{
    for (struct job *job = LIST_FIRST (&sched->doubted), *next; job;
         job = next) {
        next = LIST_NEXT (job, link);
        submit (sched, job);
    }
}

void pending_alloc (flux_t *h, const flux_msg_t *msg, void *arg)
{
    struct sched *sched = arg;
    json_int_t id;
    json_int_t priority;
    double submitted;
    struct job *job;

    (void)h;
    if (flux_request_unpack (msg, NULL, "{s:I s:I s:F}", "id", &id, "priority",
                             &priority, "t_submit", &submitted)
            < 0
        || !(job = jobs_add (sched, id))) {
        deny (sched, msg, flux_strerror (errno));
        return;
    }
    job->request = flux_msg_incref (msg);
    job->priority = priority;
    job->submitted = submitted;
    job->accepted = submitted < sched->loaded;
    submit (sched, job);
}

void pending_cancel (flux_t *h, const flux_msg_t *msg, void *arg)
{
    struct sched *sched = arg;
    const struct job *job;
    json_int_t id;

    if (flux_request_unpack (msg, NULL, "{s:I}", "id", &id) < 0) {
        flux_log_error (h, "sched.cancel");
        return;
    }
    if (!(job = idmap_get (&sched->jobs, id)) || !job->request)
        return; /* it has been answered already */
    if (!job->in_doubt)
        (void)mortise_queue_cancel (sched->queue, id);
    if (schedutil_alloc_respond_cancel (sched->util, job->request) < 0)
        sched_fail (sched, "cannot cancel a job");
    jobs_drop (sched, id);
}

void pending_prioritize (flux_t *h, const flux_msg_t *msg, void *arg)
{
    struct sched *sched = arg;
    json_t *pairs;

    if (flux_request_unpack (msg, NULL, "{s:o}", "jobs", &pairs) < 0) {
        flux_log_error (h, "sched.prioritize");
        return;
    }
    for (size_t i = 0; i < json_array_size (pairs); i++) {
        json_int_t id;
        json_int_t priority;
        struct job *job;

        if (json_unpack (json_array_get (pairs, i), "[II]", &id, &priority) < 0
            || !(job = idmap_get (&sched->jobs, id)))
            continue;
        job->priority = priority;
        (void)mortise_queue_prioritize (sched->queue, id, priority);
    }
}
