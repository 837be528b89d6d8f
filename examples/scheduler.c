/* An application's own scheduler, such as a workflow engine has inside a batch
 * allocation. It decides what runs when; Mortise says where. Tasks only pretend
 * to run: the clock jumps to the next one's end.
 *
 *   cc scheduler.c $(pkg-config --cflags --libs mortise)
 */

#include <errno.h>
#include <mortise/mortise.h>
#include <stdlib.h>

struct task {
    const char *name;
    const char *shape;
    double seconds;
    enum {
        WAITING,
        RUNNING,
        OVER
    } state;
    double end;
};

static void check (bool ok, const mortise_error_t *error)
{
    if (!ok) {
        (void)fprintf (stderr, "scheduler: %s\n",
                       error ? error->text : "out of memory");
        exit (EXIT_FAILURE);
    }
}

static mortise_matcher_t *load (const char *cluster)
{
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_matcher_t *matcher;
    mortise_graph_t *graph;
    mortise_error_t error;

    check (builder, NULL);
    check (mortise_builder_describe (builder, MORTISE_NO_PARENT, cluster, NULL,
                                     &error)
               == 0,
           &error);
    check ((graph = mortise_builder_finish (builder, &error)), &error);
    check ((matcher = mortise_matcher_create (graph, NULL, &error)), &error);
    mortise_graph_destroy (graph);
    mortise_builder_destroy (builder);
    return matcher;
}

/* Look at every node, and give the id of the last that has no GPU to waste. */
static int inspect (const mortise_matcher_t *matcher)
{
    const mortise_graph_t *graph = mortise_matcher_graph (matcher);
    mortise_vertex_t node;
    int chosen = 0;

    for (int rank = 0;
         (node = mortise_graph_node (graph, rank)) != MORTISE_NO_VERTEX;
         rank++) {
        double gpus = mortise_matcher_available (matcher, node, "gpu");

        printf ("rank %d has %g cores and %g GPUs\n", rank,
                mortise_matcher_available (matcher, node, "core"), gpus);
        if (gpus == 0)
            chosen = (int)mortise_vertex_id (graph, node);
    }
    return chosen;
}

/* Start the task if there is room. A busy cluster leaves it waiting. */
static void try_task (mortise_matcher_t *matcher,
                      struct task *task,
                      uint64_t id,
                      double now)
{
    mortise_error_t error;
    mortise_jobspec_t *spec = mortise_jobspec_shape (task->shape, &error);
    mortise_placement_t *placement;

    check (spec, &error);
    if ((placement = mortise_match (matcher, spec, now, 0, &error))) {
        check (mortise_book (matcher, id, placement, &error) == 0, &error);
        printf ("%g s: %s starts\n", now, task->name);
        check (mortise_placement_write (placement, id, "table", stdout, &error)
                   == 0,
               &error);
        task->state = RUNNING;
        task->end = now + task->seconds;
    } else if (errno == ENODEV) {
        printf ("%g s: %s can never fit: %s\n", now, task->name, error.text);
        task->state = OVER;
    } else
        check (errno == EBUSY || errno == EAGAIN, &error);
    mortise_placement_destroy (placement);
    mortise_jobspec_destroy (spec);
}

int main (void)
{
    mortise_matcher_t *matcher = load ("[node=2/[core=4;gpu];node/core=4]");
    char pinned[64];
    struct task tasks[] = {
        {.name = "database", .shape = pinned, .seconds = 100},
        {.name = "train", .shape = "slot=4/[core;gpu=0.5]", .seconds = 30},
        {.name = "render", .shape = "slot/[core=4;gpu]", .seconds = 10},
        {.name = "giant", .shape = "slot/core=64", .seconds = 10},
    };
    struct task *end = tasks + sizeof (tasks) / sizeof (tasks[0]);
    double now = 0;

    (void)snprintf (pinned, sizeof (pinned), "node{id:%d}/slot/core=2{id:2-3}",
                    inspect (matcher));
    for (;;) {
        struct task *next = NULL;

        for (struct task *task = tasks; task < end; task++) {
            if (task->state == WAITING)
                try_task (matcher, task, task - tasks, now);
            if (task->state == RUNNING && (!next || task->end < next->end))
                next = task;
        }
        if (!next)
            break;
        now = next->end;
        next->state = OVER;
        mortise_release (matcher, next - tasks);
        printf ("%g s: %s ends\n", now, next->name);
    }
    mortise_matcher_destroy (matcher);
    return EXIT_SUCCESS;
}
