/* This machine as hwloc sees it, and the part that we were started within. */

#ifndef CMD_RUN_HOST_H
#define CMD_RUN_HOST_H

#include <hwloc.h>
#include <mortise/placement.h>

#include "cmd/run/cgroup.h"

struct host {
    hwloc_topology_t topology; /* all of it, but no devices */
    hwloc_bitmap_t cpus;       /* those that we may use */
    hwloc_bitmap_t nodes;      /* NUMA nodes, likewise */
    struct cgroup cgroup;
};

/* Some cores, and the OS's numbers for their threads. */
struct cores {
    hwloc_bitmap_t cpus;
    int count;
};

/* Call host_free() even if this fails. */
int host_load (struct host *host);
void host_free (struct host *host);

/* The graph of the whole machine, whatever we may use of it, less some memory
 * for the system.
 */
mortise_graph_t *host_discover (void);

/* The variable through which hwloc is told to describe another machine, on
 * which nothing can be bound; or NULL.
 */
const char *host_stand_in (void);

/* Add to 'set' the devices of a kind that a placement has. */
int host_devices (const mortise_placement_t *placement,
                  enum mortise_device kind,
                  hwloc_bitmap_t set);

/* Add to 'set' the CPUs of a core. */
int host_core_cpus (const mortise_graph_t *graph,
                    mortise_vertex_t core,
                    hwloc_bitmap_t set);

/* How much of 'type' a placement holds, and in how many slots. */
double host_amount (const mortise_placement_t *placement, const char *type);
int host_slots (const mortise_placement_t *placement);

#endif
