/* Kinds of work that might hide a cliff, each at two sizes ten times apart.
 *
 *     scaling [NAME...]
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/harness.h"
#include "util/text.h"

#define SMALL_JOB "slot/[core=2;memory=8GiB]"

enum {
    NLAYOUTS = 20
};

static struct stream open_racks (int nodes, const char *policy)
{
    return stream_open (bench_racks (nodes), policy);
}

static void replace_job (struct stream *stream, void *spec)
{
    stream_release (stream,
                    stream_random (stream, (uint32_t)stream->jobs.count));
    stream_expect (stream, spec, 0);
}

/* Book 'count' jobs, time replacing them, and clean up. */
static double churn (struct stream *stream, mortise_jobspec_t *spec, int count)
{
    double seconds;

    while (count-- > 0)
        stream_expect (stream, spec, 0);
    seconds = stream_time (stream, replace_job, spec);
    mortise_jobspec_destroy (spec);
    stream_close (stream);
    return seconds;
}

static double flat (int nodes)
{
    struct stream stream = stream_open (
        bench_cluster ("node=%d/[core=8;memory=32GiB]", nodes), "first");

    return churn (&stream, bench_request ("slot/[core=4;memory=8GiB]"),
                  nodes * 9 / 5);
}

static double layouts (int nodes)
{
    struct text shape = {0};
    struct stream stream;
    char *text;

    for (int i = 0; i < NLAYOUTS; i++)
        text_printf (&shape,
                     "%snode=%d/socket=%d/numa=%d/[core=%d;memory=%dGiB%s]",
                     i ? ";" : "", nodes / NLAYOUTS, 1 + i % 2, 1 + i % 3,
                     8 + i, 64 + 8 * i, i % 4 ? "" : ";gpu");
    if (!(text = text_take (&shape)))
        bench_fail ("layouts", NULL);
    stream = stream_open (bench_cluster ("[%s]", text), "numa");
    free (text);
    return churn (&stream, bench_request (SMALL_JOB), 20 * nodes);
}

static double constraint (int nodes)
{
    struct stream stream = open_racks (nodes, "numa");
    mortise_jobspec_t *spec = bench_request (SMALL_JOB);
    mortise_error_t error;

    for (int rank = 99; rank < nodes; rank += 100) {
        mortise_vertex_t node =
            mortise_graph_node (mortise_matcher_graph (stream.matcher), rank);

        if (mortise_matcher_set_property (stream.matcher, node, "rare", "") < 0)
            bench_fail ("property", NULL);
    }
    if (mortise_jobspec_require (spec, "rare", &error) < 0)
        bench_fail ("constraint", &error);
    return churn (&stream, spec, nodes / 100 * 43);
}

/* A tenth of the nodes are free for good. The rest are free now, but each has
 * about ten reservations, the first of which is too soon for a small job.
 */
static double reservations (int count)
{
    int nodes = count / 300 * 32;
    struct stream stream = open_racks (nodes, "numa");
    mortise_jobspec_t *wide = bench_request ("slot=%d/node", nodes * 9 / 10);
    mortise_jobspec_t *whole = bench_request ("slot/node");
    mortise_jobspec_t *small = bench_request (SMALL_JOB);
    mortise_error_t error;
    char ranks[32];

    snprintf (ranks, sizeof (ranks), "rank:0-%d", nodes * 9 / 10 - 1);
    if (mortise_jobspec_require (whole, ranks, &error) < 0)
        bench_fail ("constraint", &error);
    mortise_jobspec_set_duration (wide, 60);
    mortise_jobspec_set_duration (small, 600);
    stream_expect (&stream, wide, 0);
    for (int i = 0; i < count; i++) {
        mortise_jobspec_set_duration (whole,
                                      600.0 * (1 + stream_random (&stream, 6)));
        stream_expect (&stream, whole, MORTISE_MATCH_RESERVE);
    }
    stream_release (&stream, 0);
    stream.jobs.count = 0; /* so that only small jobs are replaced */
    mortise_jobspec_destroy (wide);
    mortise_jobspec_destroy (whole);
    return churn (&stream, small, nodes / 10 * 43);
}

static double slots (int count)
{
    struct stream stream = open_racks (count / 3000 * 32 + 32, "numa");

    return churn (&stream, bench_request ("slot=%d/[core;memory=1GiB]", count),
                  1)
           / count;
}

static void check (struct stream *stream, void *arg)
{
    mortise_jobspec_t **specs = arg;
    mortise_error_t error;

    if (mortise_match (stream->matcher, specs[0], 0, 0, &error)
        || errno != EBUSY
        || mortise_match (stream->matcher, specs[1], 0, 0, &error)
        || errno != ENODEV)
        bench_fail ("verdict", &error);
}

/* One refusal of each kind, with its reason, on a cluster with little left. */
static double satisfiability (int nodes)
{
    struct stream stream = open_racks (nodes, "numa");
    mortise_jobspec_t *filler =
        bench_request ("node=%d/numa=4/slot/core=23", nodes);
    mortise_jobspec_t *specs[] = {bench_request ("node=4/slot=4/[core=8;gpu]"),
                                  bench_request ("slot/[core;memory=1TiB]")};
    double seconds;

    stream_expect (&stream, filler, 0);
    seconds = stream_time (&stream, check, specs) / 2;
    mortise_jobspec_destroy (filler);
    mortise_jobspec_destroy (specs[0]);
    mortise_jobspec_destroy (specs[1]);
    stream_close (&stream);
    return seconds;
}

static double endurance (int jobs)
{
    size_t before = bench_heap ();
    struct stream stream = open_racks (1024, "numa");
    mortise_jobspec_t *spec = bench_request (SMALL_JOB);

    mortise_jobspec_set_duration (spec, 3600);
    for (int i = 0; i < 1024 * 43; i++)
        stream_expect (&stream, spec, 0);
    for (int i = 0; i < jobs; i++) {
        stream.now++;
        replace_job (&stream, spec);
    }
    printf ("(heap after %d jobs: %.2f MB)\n", jobs,
            (double)(bench_heap () - before) / 1e6);
    return churn (&stream, spec, 0);
}

/* The JGF of about so many megabytes, to be freed. */
static char *make_jgf (int megabytes, size_t *size)
{
    char *text = NULL;

    for (size_t nodes = 32, pass = 0; pass < 2; pass++) {
        mortise_graph_t *graph =
            bench_cluster ("node=%zu/socket=2/[core=24;gpu]", nodes);
        FILE *stream;

        free (text);
        if (!(stream = open_memstream (&text, size))
            || mortise_graph_write (graph, "jgf", stream, NULL) < 0
            || fclose (stream) != 0)
            bench_fail ("jgf", NULL);
        mortise_graph_destroy (graph);
        nodes = nodes * megabytes * 1000000 / *size;
    }
    return text;
}

static double jgf (int megabytes)
{
    size_t size;
    char *text = make_jgf (megabytes, &size);
    double start = bench_clock ();
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_graph_t *graph;
    mortise_error_t error;
    double seconds;

    if (!builder)
        bench_fail ("jgf", NULL);
    if (mortise_builder_read (builder, text, size, NULL, &error) < 0
        || !(graph = mortise_builder_finish (builder, &error)))
        bench_fail ("jgf", &error);
    seconds = bench_clock () - start;
    mortise_graph_destroy (graph);
    mortise_builder_destroy (builder);
    free (text);
    return seconds / ((double)size / 1e6);
}

static const struct {
    const char *name;
    double (*measure) (int size);
    int size; /* the smaller */
    const char *of;
    const char *per;
} kinds[] = {
    {"flat", flat, 10000, "nodes", "job"},
    {"layouts", layouts, 1000, "nodes", "job"},
    {"constraint", constraint, 1024, "nodes", "job"},
    {"reservations", reservations, 1000, "reservations", "job"},
    {"slots", slots, 100000, "slots", "slot"},
    {"satisfiability", satisfiability, 1024, "nodes", "refusal"},
    {"endurance", endurance, 100000, "jobs", "job"},
    {"jgf", jgf, 10, "MB", "MB"},
};

int main (int argc, char **argv)
{
    printf ("%-15s %-20s %-8s %12s %12s %7s\n", "kind", "size", "per", "at 1x",
            "at 10x", "growth");
    for (size_t k = 0; k < ARRAY_SIZE (kinds); k++) {
        bool chosen = argc == 1;
        double small;
        double large;

        for (int i = 1; i < argc; i++)
            chosen |= strcmp (argv[i], kinds[k].name) == 0;
        if (!chosen)
            continue;
        small = kinds[k].measure (kinds[k].size);
        large = kinds[k].measure (kinds[k].size * 10);
        printf ("%-15s %7d %-12s %-8s %9.2f us %9.2f us %6.2fx\n",
                kinds[k].name, kinds[k].size, kinds[k].of, kinds[k].per,
                small * 1e6, large * 1e6, large / small);
        fflush (stdout);
    }
    return 0;
}
