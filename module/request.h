/* Jobspecs, as Flux sends them. */

#ifndef MODULE_REQUEST_H
#define MODULE_REQUEST_H

#include "module/sched.h"

/* Read a jobspec, refusing what R could not grant. '*queue' is set to the name
 * of the queue in which it would wait, or NULL.
 */
mortise_jobspec_t *request_read (const struct sched *sched,
                                 json_t *jobspec,
                                 const char **queue,
                                 mortise_error_t *error);

#endif
