/* Taking up the jobs that were running when the module was loaded. */

#ifndef MODULE_HELLO_H
#define MODULE_HELLO_H

#include "module/sched.h"

/* schedutil's hello callback. If it fails, Flux ends the job. */
int hello_job (flux_t *h, const flux_msg_t *msg, const char *text, void *arg);

/* The job manager drops the frees that fall due between hello and ready. Call
 * this straight after ready, to release what they would have.
 */
int hello_again (struct sched *sched);

#endif
