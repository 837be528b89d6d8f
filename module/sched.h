/* The state that the parts of the broker module share. */

#ifndef MODULE_SCHED_H
#define MODULE_SCHED_H

#include <flux/core.h>
#include <flux/schedutil.h>
#include <jansson.h>
#include <mortise/mortise.h>
#include <sys/queue.h>

#include "util/idmap.h"

struct sched {
    flux_t *h;
    schedutil_t *util;
    flux_msg_handler_t **handlers;
    struct config *config;
    struct inventory *inventory;
    struct loop *loop;
    mortise_matcher_t *matcher;
    mortise_queue_t *queue;
    struct idmap jobs; /* those that wait or hold resources, by id */
    LIST_HEAD (, job) doubted;
    double loaded; /* when the module was */
    bool failed;
};

/* Log the cause and end the module, since its book can no longer be trusted.
 * Jobs go on running, and are taken up again when it is next loaded.
 */
void sched_fail (struct sched *sched, const char *cause);

#endif
