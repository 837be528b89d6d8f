/* What one command asks for: its options, and the request that they make. */

#ifndef CMD_RUN_JOB_H
#define CMD_RUN_JOB_H

#include <mortise/base.h>

#include "cmd/flags.h"
#include "cmd/run/history.h"

/* Starts zeroed. flag_options fills 'flags', and job_options the rest. */
struct job {
    struct flags flags;
    const char *time;
    const char *key;
    bool exclusive;
};

extern const struct option_spec job_options[];

/* The request, of unlimited duration, and in 'seconds' the time limit or 0.
 * 'past' is the key's record, or NULL; it supplies the memory if no flag does.
 * Nothing is printed.
 */
mortise_jobspec_t *job_request (const struct job *job,
                                const struct usage *past,
                                double *seconds,
                                mortise_error_t *error);

#endif
