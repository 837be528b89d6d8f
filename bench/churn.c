/* The cost of a small job, matched, booked and released through the library, on
 * a cluster that is kept 90% full. The job released is either the one just
 * placed or, as in race's ensemble, one chosen at random. The last rows give
 * the cost of shares over that of whole leaves.
 *
 *     churn [POLICY...]
 */

#include "bench/harness.h"

enum {
    MAX_SHAPES = 8
};

struct workload {
    const char *name;
    mortise_graph_t *(*cluster) (int nodes);
    const char *scarce; /* the type of which 90% is held */
    const char *shapes[MAX_SHAPES];
};

/* The cluster of race's workloads. */
static mortise_graph_t *race_racks (int nodes)
{
    return bench_cluster (
        "rack=%d/node=32/socket=4/[core=24;gpu;memory=8{size:16,unit:GB}]",
        nodes / 32);
}

static const struct workload workloads[] = {
    {"ensemble", race_racks, "memory", {"socket/slot/[core=2;memory=16]"}},
    {"small", bench_racks, "core", {"slot/[core=2;memory=8GiB]"}},
    {"mixed",
     bench_racks,
     "core",
     {"slot/[core;memory=2GiB]", "slot/[core=2;memory=24GiB]",
      "slot/[core=4;memory=8GiB]", "slot/[core=6;gpu;memory=32GiB]",
      "slot=2/[core=4;memory=16GiB]", "slot/[core=12;memory=24GiB]"}},
};

/* bench_racks(), with each core and GPU cut in four. */
static mortise_graph_t *quartered_racks (int nodes)
{
    return bench_cluster (
        "rack=%d/node=32/socket=2/numa=2/[core=96;gpu=4;memory=128GiB]",
        nodes / 32);
}

/* Twins: a job takes the same part of a node in both, so as many are running.
 */
static const struct workload shares = {
    "shares",
    bench_racks,
    "core",
    {"slot/[core=0.25;memory=1GiB]", "slot/[core=0.5;memory=2GiB]",
     "slot/[core=1.5;memory=4GiB]", "slot/[core=2.75;memory=8GiB]",
     "slot/[core=4.5;gpu=0.25;memory=16GiB]",
     "slot/[core=9;gpu=0.5;memory=32GiB]"}};

static const struct workload wholes = {
    "wholes",
    quartered_racks,
    "core",
    {"slot/[core=1;memory=1GiB]", "slot/[core=2;memory=2GiB]",
     "slot/[core=6;memory=4GiB]", "slot/[core=11;memory=8GiB]",
     "slot/[core=18;gpu=1;memory=16GiB]", "slot/[core=36;gpu=2;memory=32GiB]"}};

struct mix {
    mortise_jobspec_t *specs[MAX_SHAPES];
    uint32_t count;
};

struct figures {
    double same; /* seconds, releasing the job just placed */
    double random;
    size_t heap; /* bytes, before any job */
};

struct row {
    struct figures small;
    struct figures large;
};

static void submit_any (struct stream *stream, const struct mix *mix)
{
    while (!stream_submit (stream,
                           mix->specs[stream_random (stream, mix->count)], 0))
        continue;
}

static void release_same (struct stream *stream, void *mix)
{
    submit_any (stream, mix);
    stream_release (stream, stream->jobs.count - 1);
}

static void release_random (struct stream *stream, void *mix)
{
    stream_release (stream,
                    stream_random (stream, (uint32_t)stream->jobs.count));
    submit_any (stream, mix);
}

static void fill (struct stream *stream,
                  const struct mix *mix,
                  const char *type,
                  int nodes)
{
    mortise_vertex_t root =
        mortise_graph_root (mortise_matcher_graph (stream->matcher), NULL);
    double all = mortise_matcher_available (stream->matcher, root, type);

    while (mortise_matcher_available (stream->matcher, root, type) > all / 10)
        for (int i = 0; i < nodes / 16; i++)
            submit_any (stream, mix);
}

static struct figures measure (const struct workload *workload,
                               const char *policy,
                               int nodes)
{
    size_t before = bench_heap ();
    struct stream stream = stream_open (workload->cluster (nodes), policy);
    struct figures figures;
    struct mix mix = {0};

    for (; mix.count < MAX_SHAPES && workload->shapes[mix.count]; mix.count++)
        mix.specs[mix.count] =
            bench_request ("%s", workload->shapes[mix.count]);
    release_same (&stream, &mix); /* which has the matcher make its index */
    figures.heap = bench_heap () - before;

    fill (&stream, &mix, workload->scarce, nodes);
    figures.same = stream_time (&stream, release_same, &mix);
    figures.random = stream_time (&stream, release_random, &mix);
    while (mix.count)
        mortise_jobspec_destroy (mix.specs[--mix.count]);
    stream_close (&stream);
    return figures;
}

static void print_pair (double small, double large)
{
    printf (" | %6.2f %6.2f %5.2fx", small * 1e6, large * 1e6, large / small);
}

static struct row report (const struct workload *workload, const char *policy)
{
    struct row row;

    row.small = measure (workload, policy, 1024);
    row.large = measure (workload, policy, 10240);
    printf ("%-9s %-11s", workload->name, policy);
    print_pair (row.small.same, row.large.same);
    print_pair (row.small.random, row.large.random);
    printf (" | %7.1f\n", (double)row.large.heap / 1e6);
    fflush (stdout);
    return row;
}

static void report_twins (const char *policy)
{
    struct row whole = report (&wholes, policy);
    struct row part = report (&shares, policy);

    printf ("%-9s %-11s | %5.2fx %5.2fx        | %5.2fx %5.2fx        |\n",
            "ratio", policy, part.small.same / whole.small.same,
            part.large.same / whole.large.same,
            part.small.random / whole.small.random,
            part.large.random / whole.large.random);
}

int main (int argc, char **argv)
{
    static const char *const all[] = {"numa", "numa-strict", "locality", "low",
                                      "high", "first",       NULL};
    const char *const *policies =
        argc > 1 ? (const char *const *)argv + 1 : all;

    printf ("%-21s | %-20s | %-20s | %s\n", "us per job, releasing",
            "the same job", "a random job", "idle MB");
    printf ("%-21s | %-20s | %-20s | %s\n", "at nodes", " 1,024 10,240",
            " 1,024 10,240", " 10,240");
    for (size_t w = 0; w < ARRAY_SIZE (workloads); w++)
        for (const char *const *policy = policies; *policy; policy++)
            report (&workloads[w], *policy);
    for (const char *const *policy = policies; *policy; policy++)
        report_twins (*policy);
    return 0;
}
