/* From the hosts of R to nodes. */

#ifndef RESOURCE_READERS_RLITE_H
#define RESOURCE_READERS_RLITE_H

#include "resource/builder.h"
#include "resource/readers/rset.h"

/* Add a node under the root for each host, all of which have names.
 * 'topologies' is RFC 49's list of children, or NULL. A failure leaves it to
 * the caller to rewind the builder.
 */
int rlite_add (mortise_builder_t *builder,
               const struct rset *set,
               json_t *topologies,
               const struct source *source);

#endif
