/* A running job is booked again from its R, whose scheduling key records its
 * memory. One that cannot be booked is ended, and until it has gone nothing
 * else is placed on its ranks.
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "module/capture.h"
#include "module/hello.h"
#include "module/inventory.h"
#include "module/jobs.h"
#include "module/rset.h"
#include "util/error.h"

/* The R that hello gives does not show updates to the job's duration. */
static double current_expiration (flux_t *h, flux_jobid_t id, const json_t *R)
{
    flux_future_t *f = flux_rpc_pack (
        h, "job-info.lookup", FLUX_NODEID_ANY, 0, "{s:I s:[s] s:i}", "id",
        (json_int_t)id, "keys", "R", "flags",
        FLUX_JOB_LOOKUP_CURRENT | FLUX_JOB_LOOKUP_JSON_DECODE);
    double expiration;

    if (!f || flux_rpc_get_unpack (f, "{s:o}", "R", &R) < 0)
        flux_log_error (h, "job %ju: cannot look up its expiration",
                        (uintmax_t)id);
    expiration = rset_time (R, "expiration");
    flux_future_destroy (f);
    return expiration;
}

static bool has_foreign_key (const json_t *R)
{
    const json_t *key = json_object_get (R, "scheduling");
    const char *writer = json_string_value (json_object_get (key, "writer"));

    return key && (!writer || strcmp (writer, "mortise") != 0);
}

/* What R_lite alone gives the job, whatever the graph calls its hosts. This
 * changes R.
 */
static mortise_placement_t *read_lite (struct sched *sched,
                                       json_t *R,
                                       double start,
                                       double duration,
                                       mortise_error_t *error)
{
    mortise_placement_t *placement;
    char *text;

    (void)json_object_del (R, "scheduling");
    (void)json_object_del (json_object_get (R, "execution"), "nodelist");
    if (!(text = json_dumps (R, JSON_COMPACT))) {
        error_nomem (error);
        return NULL;
    }
    placement = mortise_placement_read (sched->matcher, text, strlen (text),
                                        start, duration, false, error);
    free (text);
    return placement;
}

/* Whether both have the same cores and GPUs. */
static bool agree (const mortise_placement_t *a, const mortise_placement_t *b)
{
    char *first = capture_placement (a, 0, "rlite", NULL);
    char *second = capture_placement (b, 0, "rlite", NULL);
    bool same = first && second && strcmp (first, second) == 0;

    free (first);
    free (second);
    return same;
}

/* Another scheduler's key may give the job's memory. But it may as well name
 * the vertices of a different graph, ranks that have been released, or all that
 * the instance has, so it counts only if R_lite bears it out.
 */
static int book (struct sched *sched,
                 flux_jobid_t id,
                 json_t *R,
                 const char *text,
                 mortise_error_t *error)
{
    const double instant = 1e-3;
    double start = fmin (rset_time (R, "starttime"), flux_reactor_time ());
    double end = current_expiration (sched->h, id, R);
    double duration = end > 0 ? fmax (end - start, instant) : 0;
    mortise_placement_t *full = mortise_placement_read (
        sched->matcher, text, strlen (text), start, duration, false, error);
    bool foreign = has_foreign_key (R);
    mortise_placement_t *lite =
        foreign ? read_lite (sched, R, start, duration, error) : NULL;
    int rc = -1;

    if (full && (!foreign || (lite && agree (full, lite))))
        rc = mortise_book (sched->matcher, id, full, error);
    if (rc < 0 && lite)
        rc = mortise_book (sched->matcher, id, lite, error);
    mortise_placement_destroy (full);
    mortise_placement_destroy (lite);
    return rc;
}

int hello_job (flux_t *h, const flux_msg_t *msg, const char *text, void *arg)
{
    struct sched *sched = arg;
    json_t *R = json_loads (text, 0, NULL);
    struct job *job;
    json_int_t id;
    mortise_error_t error;
    int rc = 0;

    if (!R || flux_msg_unpack (msg, "{s:I}", "id", &id) < 0
        || !(job = jobs_add (sched, id)))
        sched_fail (sched, "cannot take up a running job");
    else if ((rc = book (sched, id, R, text, &error)) < 0) {
        flux_log (h, LOG_ERR, "job %ju: %s", (uintmax_t)id, error.text);
        if (rset_ranks (R, &job->fenced, NULL) < 0
            || inventory_fence (sched, &job->fenced, 1) < 0)
            sched_fail (sched, "cannot keep new jobs off a job's ranks");
    }
    json_decref (R);
    return rc;
}

static int confirm (struct sched *sched, flux_future_t *stream)
{
    json_int_t id;
    const char *freed = NULL;
    struct ids ranks = {0};
    struct job *job;

    if (flux_rpc_get_unpack (stream, "{s:I s?s}", "id", &id, "free", &freed) < 0
        || (freed && ids_parse (&ranks, freed, NULL) < 0))
        return -1;
    if ((job = idmap_get (&sched->jobs, id))) {
        job->confirmed = true;
        if (freed)
            jobs_release_ranks (sched, job, &ranks);
    }
    ids_free (&ranks);
    return 0;
}

static int release_unconfirmed (struct sched *sched)
{
    struct job **gone = calloc (sched->jobs.count + 1, sizeof (*gone));
    size_t count = 0;
    size_t cursor = 0;
    struct job *job;

    if (!gone)
        return -1;
    while ((job = idmap_next (&sched->jobs, &cursor))) {
        if (!job->confirmed)
            gone[count++] = job;
    }
    while (count > 0)
        jobs_release (sched, gone[--count]);
    free (gone);
    return 0;
}

int hello_again (struct sched *sched)
{
    flux_future_t *stream;
    int code;

    if (sched->jobs.count == 0)
        return 0;
    if (!(stream = flux_rpc_pack (sched->h, "job-manager.sched-hello",
                                  FLUX_NODEID_ANY, FLUX_RPC_STREAMING, "{s:b}",
                                  "partial-ok", 1)))
        return -1;
    while (confirm (sched, stream) == 0)
        flux_future_reset (stream);
    code = errno;
    flux_future_destroy (stream);
    errno = code;
    return code == ENODATA ? release_unconfirmed (sched) : -1;
}
