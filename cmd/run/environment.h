/* The environment that tells a command what it has been given. */

#ifndef CMD_RUN_ENVIRONMENT_H
#define CMD_RUN_ENVIRONMENT_H

#include "cmd/run/child.h"
#include "util/array.h"

/* Starts zeroed. */
struct environment {
    ARRAY (const char *) variables; /* ended by NULL */
    ARRAY (char *) made;            /* those of them that it owns */
};

/* Ours, with the child's variables, OMP_NUM_THREADS, and those for GPUs. */
int environment_make (struct environment *environment,
                      const struct child *child);
void environment_free (struct environment *environment);

#endif
