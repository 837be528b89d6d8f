/* When scheduling passes are made. */

#ifndef MODULE_LOOP_H
#define MODULE_LOOP_H

#include "module/sched.h"

struct loop *loop_create (struct sched *sched);
void loop_destroy (struct loop *loop);

/* The passes so far, as JSON for "flux module stats". */
json_t *loop_stats (const struct loop *loop);

#endif
