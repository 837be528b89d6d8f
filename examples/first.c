/* Place two tasks on a small cluster, and print where they go. */

#include <mortise/mortise.h>

int main (void)
{
    const char *cluster = "node=4/numa=2/[core=8;gpu;memory=32GiB]";
    mortise_error_t error = {.text = "out of memory"};
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_graph_t *graph = NULL;
    mortise_matcher_t *matcher = NULL;
    mortise_jobspec_t *spec = NULL;
    mortise_placement_t *placement = NULL;
    bool ok =
        builder
        && mortise_builder_describe (builder, MORTISE_NO_PARENT, cluster, NULL,
                                     &error)
               == 0
        && (graph = mortise_builder_finish (builder, &error))
        && (matcher = mortise_matcher_create (graph, NULL, &error))
        && (spec = mortise_jobspec_shape ("slot=2/[core=4;gpu]", &error))
        && (placement = mortise_match (matcher, spec, 0, 0, &error))
        && mortise_book (matcher, 1, placement, &error) == 0
        && mortise_placement_write (placement, 1, "table", stdout, &error) == 0;

    if (!ok)
        (void)fprintf (stderr, "first: %s\n", error.text);
    mortise_placement_destroy (placement);
    mortise_jobspec_destroy (spec);
    mortise_matcher_destroy (matcher);
    mortise_graph_destroy (graph);
    mortise_builder_destroy (builder);
    return !ok;
}
