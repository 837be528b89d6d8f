/* The cost of a small job, matched, booked and released through the library, on
 * a cluster that is kept 90% full. Each step releases a job chosen at random
 * and places another.
 *
 *     churn [POLICY...]
 */

#include "bench/harness.h"

enum {
    NODE_CORES = 96,

    MAX_SHAPES = 8,
};

struct workload {
    const char *name;
    struct {
        const char *shape;
        double cores;
    } jobs[MAX_SHAPES];
};

static const struct workload workloads[] = {
    {"small", {{"slot/[core=2;memory=8GiB]", 2}}},
    {"mixed",
     {{"slot/[core;memory=2GiB]", 1},
      {"slot/[core=2;memory=24GiB]", 2},
      {"slot/[core=4;memory=8GiB]", 4},
      {"slot/[core=6;gpu;memory=32GiB]", 6},
      {"slot=2/[core=4;memory=16GiB]", 8},
      {"slot/[core=12;memory=24GiB]", 12}}},
};

struct mix {
    mortise_jobspec_t *specs[MAX_SHAPES];
    uint32_t count;
};

static uint32_t submit_any (struct stream *stream, const struct mix *mix)
{
    for (;;) {
        uint32_t choice = stream_random (stream, mix->count);

        if (stream_submit (stream, mix->specs[choice], 0))
            return choice;
    }
}

static void churn (struct stream *stream, void *mix)
{
    stream_release (stream,
                    stream_random (stream, (uint32_t)stream->jobs.count));
    submit_any (stream, mix);
}

/* Seconds for each step. Sets 'heap' to the bytes in use before any job. */
static double measure (const struct workload *workload,
                       const char *policy,
                       int nodes,
                       size_t *heap)
{
    size_t before = bench_heap ();
    struct stream stream = stream_open (bench_racks (nodes), policy);
    struct mix mix = {0};
    double seconds;

    for (; mix.count < MAX_SHAPES && workload->jobs[mix.count].shape;
         mix.count++)
        mix.specs[mix.count] =
            bench_request ("%s", workload->jobs[mix.count].shape);

    /* One job has the matcher make its index. */
    submit_any (&stream, &mix);
    stream_release (&stream, 0);
    *heap = bench_heap () - before;

    for (double cores = 0; cores < 0.9 * nodes * NODE_CORES;)
        cores += workload->jobs[submit_any (&stream, &mix)].cores;
    seconds = stream_time (&stream, churn, &mix);
    while (mix.count)
        mortise_jobspec_destroy (mix.specs[--mix.count]);
    stream_close (&stream);
    return seconds;
}

int main (int argc, char **argv)
{
    static const char *const all[] = {"numa", "numa-strict", "locality", "low",
                                      "high", "first",       NULL};
    const char *const *policies =
        argc > 1 ? (const char *const *)argv + 1 : all;

    printf ("%-8s %-12s %12s %13s %7s %12s\n", "jobs", "policy", "1,024 nodes",
            "10,240 nodes", "growth", "larger, idle");
    for (size_t w = 0; w < ARRAY_SIZE (workloads); w++) {
        for (const char *const *policy = policies; *policy; policy++) {
            size_t heap;
            double small = measure (&workloads[w], *policy, 1024, &heap);
            double large = measure (&workloads[w], *policy, 10240, &heap);

            printf ("%-8s %-12s %9.2f us %10.2f us %6.2fx %9.1f MB\n",
                    workloads[w].name, *policy, small * 1e6, large * 1e6,
                    large / small, (double)heap / 1e6);
            fflush (stdout);
        }
    }
    return 0;
}
