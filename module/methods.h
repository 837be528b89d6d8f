/* The requests that the module answers, besides those of schedutil. */

#ifndef MODULE_METHODS_H
#define MODULE_METHODS_H

#include "module/sched.h"

/* Each takes the struct sched as its argument. */
extern const struct flux_msg_handler_spec methods[];

#endif
