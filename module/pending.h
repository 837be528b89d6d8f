/* Jobs that wait for resources. */

#ifndef MODULE_PENDING_H
#define MODULE_PENDING_H

#include "module/sched.h"

/* schedutil's callbacks. Each takes the struct sched as its argument. */
void pending_alloc (flux_t *h, const flux_msg_t *msg, void *arg);
void pending_cancel (flux_t *h, const flux_msg_t *msg, void *arg);
void pending_prioritize (flux_t *h, const flux_msg_t *msg, void *arg);

/* Answer the job manager as the queue decides. */
void pending_listen (struct sched *sched);

/* Submit again the jobs that are in doubt, as the graph has changed. */
void pending_reconsider (struct sched *sched);

#endif
