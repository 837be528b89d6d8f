/* The mix is that of a university's cluster: most jobs are small, most of the
 * time goes to the few that are wide, and sizes come in doublings. Every slot
 * fits in an empty NUMA domain, so that every policy can run every job.
 */

#include "bench/trace.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORTEST = 10,
    LONGEST = 12 * 60,
};

static const double load = 0.9;

/* 'least', doubled any number of times up to 'most'. */
struct sizes {
    int least;
    int most;
};

struct kind {
    int weight;
    struct sizes nodes; /* 0 leaves that to the matcher */
    struct sizes slots; /* in each node, if nodes are asked for */
    struct sizes cores;
    struct sizes gib_per_core;
};

/* The weights in each table add up to 100. */
static const struct kind cpu_kinds[] = {
    {30, {0, 0}, {1, 1}, {1, 1}, {1, 4}},   /* serial */
    {30, {0, 0}, {1, 1}, {2, 16}, {1, 4}},  /* threaded */
    {15, {0, 0}, {1, 1}, {2, 4}, {8, 16}},  /* memory-heavy */
    {5, {0, 0}, {2, 8}, {2, 4}, {8, 16}},   /* and parallel */
    {14, {0, 0}, {4, 16}, {1, 4}, {1, 4}},  /* small MPI */
    {4, {0, 0}, {16, 64}, {6, 12}, {1, 2}}, /* wide MPI with threads */
    {2, {2, 8}, {4, 4}, {12, 24}, {2, 2}},  /* the same, by the node */
};

static const struct kind gpu_kinds[] = {
    {70, {0, 0}, {1, 1}, {4, 16}, {2, 4}}, /* one GPU */
    {10, {0, 0}, {1, 1}, {4, 8}, {8, 8}},  /* with its data in memory */
    {15, {1, 1}, {2, 4}, {6, 12}, {4, 8}}, /* several in a node */
    {5, {2, 4}, {4, 4}, {6, 12}, {4, 8}},  /* distributed training */
};

mortise_graph_t *trace_site (void)
{
    return bench_cluster (
        "[rack=%d/node=%d/socket=2/numa=2/[core=24;memory=96GiB];"
        "rack=%d/node=%d/socket=2/numa=2/[core=24;gpu;memory=128GiB]]",
        CPU_RACKS, RACK_NODES, GPU_RACKS, RACK_NODES);
}

static int draw_size (uint64_t *random, struct sizes sizes)
{
    uint32_t choices = 1;

    while (sizes.least && sizes.least << choices <= sizes.most)
        choices++;
    return sizes.least << bench_random (random, choices);
}

/* Uniform in the logarithm. */
static int draw_minutes (uint64_t *random)
{
    return (int)(SHORTEST
                 * pow ((double)LONGEST / SHORTEST,
                        bench_random (random, 1000) / 1000.0));
}

static struct job draw_job (uint64_t *random, const struct kind *kind, int gpus)
{
    struct job job = {.gpus = gpus};
    int lot = (int)bench_random (random, 100);
    char within[32] = "";
    int nodes;

    while ((lot -= kind->weight) >= 0)
        kind++;
    job.arrival = (int)bench_random (random, TRACE_END);
    job.minutes = draw_minutes (random);
    job.slots = draw_size (random, kind->slots);
    job.cores = draw_size (random, kind->cores);
    job.gib = job.cores * draw_size (random, kind->gib_per_core);
    if ((nodes = draw_size (random, kind->nodes)))
        snprintf (within, sizeof (within), "node=%d/", nodes);
    job.spec =
        bench_request ("%sslot=%d/[core=%d;%smemory=%dGiB]", within, job.slots,
                       job.cores, gpus ? "gpu;" : "", job.gib);
    job.slots *= nodes ? nodes : 1;
    if (mortise_jobspec_set_duration (job.spec, job.minutes * 60.0) < 0)
        bench_fail ("duration", NULL);
    return job;
}

static int compare_arrivals (const void *a, const void *b)
{
    const struct job *x = a;
    const struct job *y = b;

    return x->arrival != y->arrival ? x->arrival - y->arrival
                                    : x->serial - y->serial;
}

trace_t trace_create (uint64_t seed)
{
    double gpu_time = load * SITE_GPUS * TRACE_END;
    double core_time = load * SITE_CORES * TRACE_END;
    trace_t trace = {0};

    do {
        struct job job = gpu_time > 0 ? draw_job (&seed, gpu_kinds, 1)
                                      : draw_job (&seed, cpu_kinds, 0);

        gpu_time -= job.minutes * job.slots * job.gpus;
        core_time -= job.minutes * job.slots * job.cores;
        job.serial = (int)trace.count;
        if (array_reserve (&trace, 1) < 0)
            bench_fail ("trace", NULL);
        trace.at[trace.count++] = job;
    } while (core_time > 0);
    qsort (trace.at, trace.count, sizeof (*trace.at), compare_arrivals);
    return trace;
}

void trace_destroy (trace_t *trace)
{
    for (size_t i = 0; i < trace->count; i++)
        mortise_jobspec_destroy (trace->at[i].spec);
    free (trace->at);
}
