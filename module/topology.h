/* Learning what is inside each rank's node. */

#ifndef MODULE_TOPOLOGY_H
#define MODULE_TOPOLOGY_H

#include "module/sched.h"

/* Make a matcher of the inventory's R, and of what its ranks say. */
mortise_matcher_t *topology_load (struct sched *sched, mortise_error_t *error);

/* Ask the rank for its topology, if it is up and that is still a guess. */
int topology_follow (struct sched *sched, int rank);

/* Replace the guesses for the ranks that have answered and are idle. */
int topology_graft (struct sched *sched, mortise_error_t *error);

#endif
