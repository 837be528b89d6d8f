/* A seeded week of jobs, for a site of 256 nodes in racks of 32. */

#ifndef BENCH_TRACE_H
#define BENCH_TRACE_H

#include "bench/harness.h"

/* A node has 4 NUMA domains. In the last racks, each domain has a GPU. */
enum {
    CPU_RACKS = 6,
    GPU_RACKS = 2,
    RACK_NODES = 32,
    CPU_NODES = CPU_RACKS * RACK_NODES,
    GPU_NODES = GPU_RACKS * RACK_NODES,
    NODE_CORES = 96,
    NODE_GPUS = 4,
    SITE_CORES = (CPU_NODES + GPU_NODES) * NODE_CORES,
    SITE_GPUS = GPU_NODES * NODE_GPUS,
};

/* Times are in minutes. */
enum {
    DAY = 24 * 60,
    TRACE_END = 7 * DAY,
};

struct job {
    int arrival;
    int serial; /* orders those of one minute */
    int minutes;
    int slots;
    int cores; /* these three are for each slot */
    int gib;
    int gpus;
    mortise_jobspec_t *spec;
};

/* In order of arrival. */
typedef ARRAY (struct job) trace_t;

mortise_graph_t *trace_site (void);

/* Jobs that ask for 90% of the site's GPU time and 90% of its core time. */
trace_t trace_create (uint64_t seed);
void trace_destroy (trace_t *trace);

#endif
