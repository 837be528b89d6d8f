/* mortise graph: show the resources. */

#include <mortise/graph.h>
#include <mortise/matcher.h>

#include "cmd/report.h"
#include "cmd/source.h"

struct output {
    const char *format;
    bool only_free;
};

static const struct option_spec output_options[] = {
    {"format", 'F', OPTION_WORD, offsetof (struct output, format), "NAME",
     "tree (default), dot, json, jgf, graphml or rv1"},
    {"free", 0, OPTION_FLAG, offsetof (struct output, only_free), NULL,
     "only what is free, as a cluster of its own"},
    {0},
};

static int write_free (const mortise_graph_t *graph,
                       const char *format,
                       mortise_error_t *error)
{
    mortise_matcher_t *matcher = mortise_matcher_create (graph, NULL, error);
    mortise_graph_t *rest =
        matcher ? mortise_matcher_remainder (matcher, error) : NULL;
    int rc = rest ? mortise_graph_write (rest, format, stdout, error) : -1;

    mortise_graph_destroy (rest);
    mortise_matcher_destroy (matcher);
    return rc;
}

static enum status show (struct source *source, const struct output *output)
{
    mortise_graph_t *graph = source_load (source);
    enum status status = STATUS_DONE;
    mortise_error_t error;

    if (!graph)
        return STATUS_INVALID;
    if ((output->only_free
             ? write_free (graph, output->format, &error)
             : mortise_graph_write (graph, output->format, stdout, &error))
        < 0) {
        report ("%s", error.text);
        status = STATUS_INVALID;
    }
    mortise_graph_destroy (graph);
    return status;
}

static enum status run (int argc, char **argv)
{
    struct output output = {.format = "tree"};
    struct source source = {0};
    const struct option_group groups[] = {
        {"Output", output_options, &output},
        {"The graph (default: this machine)", source_options, &source},
        {0},
    };
    enum status status;

    if (options_parse (&graph_command, groups, argc, argv, NULL, &status))
        status = show (&source, &output);
    source_free (&source);
    return status;
}

const struct command graph_command = {
    .name = "graph",
    .summary = "show the resources of a machine or a cluster",
    .about = "Show the resource graph. The tree and dot formats fold runs of "
             "like vertices;\njgf and graphml are complete.\n",
    .examples =
        "  mortise graph\n"
        "  mortise graph --cluster 'node=4/numa=2/[core=8;gpu;memory=32GiB]'\n"
        "  mortise graph -L node.xml --hosts 'n[0-1023]' -F dot | dot -Tsvg\n",
    .run = run,
};
