/* Moving a matcher, with its jobs, to a revised graph. */

#ifndef TRAVERSER_REBUILD_H
#define TRAVERSER_REBUILD_H

#include "resource/revise.h"
#include "traverser/matcher.h"

/* The matcher is as it was unless every job could be carried over. */
int matcher_rebuild (mortise_matcher_t *matcher,
                     const struct revision *revision,
                     mortise_error_t *error);

#endif
