/* From the hosts of R, and the hwloc XML of each, to nodes. */

#ifndef RESOURCE_READERS_SURVEY_H
#define RESOURCE_READERS_SURVEY_H

#include "resource/builder.h"
#include "resource/readers/rset.h"

/* Add a node for each host, all of which have names. A failure leaves it to the
 * caller to rewind the builder.
 */
int survey_add (mortise_builder_t *builder,
                const struct rset *set,
                mortise_topology_f topology,
                void *arg,
                const struct source *source);

#endif
