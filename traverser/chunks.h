/* Choosing chunks for a job that is known to have so many bytes in a domain. */

#ifndef TRAVERSER_CHUNKS_H
#define TRAVERSER_CHUNKS_H

#include "resource/readers/claims.h"
#include "traverser/draft.h"
#include "traverser/ledger.h"

/* Add to the draft, for each claim of bytes, chunks that no job has during the
 * window, be they down or not. Fails with EBUSY if there are too few.
 */
int chunks_choose (struct placement_draft *draft,
                   struct claims *claims,
                   const struct ledger *ledger,
                   const struct window *window,
                   mortise_error_t *error);

#endif
