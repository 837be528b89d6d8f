/* The cost of a small job, matched, booked and released through the library, on
 * a cluster that is kept 90% full. The job released is either the one just
 * placed or, as in race's ensemble, one chosen at random. The last rows give
 * the cost of shares over that of whole leaves.
 *
 *     churn [POLICY...]
 */

#include <math.h>

#include "bench/harness.h"

enum {
    MAX_SHAPES = 8,
    TURNS = 8,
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

enum release {
    SAME_JOB,
    RANDOM_JOB,
    RELEASES,
};

/* One workload on one cluster. */
struct site {
    struct stream stream;
    struct mix mix;
    size_t heap; /* bytes, before any job */
    double seconds[RELEASES];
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

static struct site site_open (const struct workload *workload,
                              const char *policy,
                              int nodes)
{
    size_t before = bench_heap ();
    struct site site = {stream_open (workload->cluster (nodes), policy),
                        .seconds = {INFINITY, INFINITY}};
    struct mix *mix = &site.mix;

    for (; mix->count < MAX_SHAPES && workload->shapes[mix->count];
         mix->count++)
        mix->specs[mix->count] =
            bench_request ("%s", workload->shapes[mix->count]);
    release_same (&site.stream, mix); /* which has the matcher make its index */
    site.heap = bench_heap () - before;
    fill (&site.stream, mix, workload->scarce, nodes);
    return site;
}

static void site_close (struct site *site)
{
    while (site->mix.count)
        mortise_jobspec_destroy (site->mix.specs[--site->mix.count]);
    stream_close (&site->stream);
}

/* Time the sites and close them. They take turns, so that a slow spell of the
 * machine's weighs on all alike.
 */
static void compare (struct site *sites, size_t count)
{
    for (int release = 0; release < RELEASES; release++)
        for (int turn = 0; turn < TURNS; turn++)
            for (struct site *site = sites; site < sites + count; site++)
                site->seconds[release] =
                    fmin (site->seconds[release],
                          stream_time (&site->stream,
                                       release == SAME_JOB ? release_same
                                                           : release_random,
                                       &site->mix));
    while (count)
        site_close (&sites[--count]);
}

static void print_row (const char *name,
                       const char *policy,
                       const struct site sizes[2])
{
    printf ("%-9s %-11s", name, policy);
    for (int release = 0; release < RELEASES; release++) {
        double small = sizes[0].seconds[release];
        double large = sizes[1].seconds[release];

        printf (" | %6.2f %6.2f %5.2fx", small * 1e6, large * 1e6,
                large / small);
    }
    printf (" | %7.1f\n", (double)sizes[1].heap / 1e6);
    fflush (stdout);
}

static void report (const struct workload *workload, const char *policy)
{
    struct site sizes[] = {site_open (workload, policy, 1024),
                           site_open (workload, policy, 10240)};

    compare (sizes, ARRAY_SIZE (sizes));
    print_row (workload->name, policy, sizes);
}

static void report_twins (const char *policy)
{
    struct site sites[] = {
        site_open (&wholes, policy, 1024), site_open (&wholes, policy, 10240),
        site_open (&shares, policy, 1024), site_open (&shares, policy, 10240)};
    const struct site *whole = &sites[0];
    const struct site *part = &sites[2];

    compare (sites, ARRAY_SIZE (sites));
    print_row (wholes.name, policy, whole);
    print_row (shares.name, policy, part);
    printf ("%-9s %-11s", "ratio", policy);
    for (int release = 0; release < RELEASES; release++)
        printf (" | %5.2fx %5.2fx       ",
                part[0].seconds[release] / whole[0].seconds[release],
                part[1].seconds[release] / whole[1].seconds[release]);
    printf (" |\n");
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
