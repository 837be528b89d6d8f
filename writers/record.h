/* Mortise's own "scheduling" key for a job's R: see doc/formats.md. */

#ifndef WRITERS_RECORD_H
#define WRITERS_RECORD_H

#include "writers/ranks.h"

/* Write the key's value. 'holdings' are the placement's, and get sorted. */
int record_put (const mortise_placement_t *placement,
                struct holdings *holdings,
                struct text *out);

#endif
