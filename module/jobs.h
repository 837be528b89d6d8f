/* Jobs, from their requests to their last frees. */

#ifndef MODULE_JOBS_H
#define MODULE_JOBS_H

#include "module/sched.h"
#include "util/idset.h"

struct job {
    flux_jobid_t id;
    const flux_msg_t *request; /* while it waits */
    bool annotated;
    bool confirmed;    /* by the second hello */
    struct ids fenced; /* its ranks, if what it holds could not be booked */
};

/* Each takes the struct sched as its argument. */
extern const struct schedutil_ops jobs_ops;

/* Answer the job manager as the queue decides. */
void jobs_listen (struct sched *sched);

struct job *jobs_add (struct sched *sched, flux_jobid_t id);
void jobs_destroy (struct sched *sched);

/* Free all that a running job holds, and forget it; or free what it still holds
 * of some ranks.
 */
void jobs_release (struct sched *sched, const struct job *job);
void jobs_release_ranks (struct sched *sched,
                         const struct job *job,
                         const struct ids *ranks);

/* Add the ranks in which running jobs hold anything. */
int jobs_ranks (const struct sched *sched, struct ids *ranks);

/* Make a running job end at 'expiration', or never if that is 0. */
int jobs_expire (struct sched *sched,
                 flux_jobid_t id,
                 double expiration,
                 mortise_error_t *error);

/* The instance's expiration has moved: so do those of jobs that end with it. */
void jobs_follow_instance (struct sched *sched, double from, double to);

#endif
