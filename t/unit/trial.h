/* Making one call of the library again and again, with each of its allocations
 * failing in turn.
 */

#ifndef T_UNIT_TRIAL_H
#define T_UNIT_TRIAL_H

#include <mortise/mortise.h>

enum {
    SCENE_MAX_JOB = 16
};

/* What a call works on, and what it gives. Any part may be NULL. */
struct scene {
    mortise_builder_t *builder;
    mortise_graph_t *graph;
    mortise_resources_t *resources;
    mortise_jobspec_t *spec;
    mortise_matcher_t *matcher;
    mortise_placement_t *placement;
    mortise_queue_t *queue;
    char *input;
    char *output;
    FILE *stream;
    mortise_error_t error;
};

struct trial {
    const char *name;
    void (*prepare) (struct scene *scene, const char *text); /* or NULL */
    const char *given;
    int (*call) (struct scene *scene, const char *text);
    const char *argument;
    int refusal;    /* the errno that it gives with memory to spare, or 0 */
    bool piecemeal; /* what it did before it failed may stand */
};

/* A cmocka test whose state is a trial. Each attempt must give the result that
 * the call gives with memory to spare; or else ENOMEM, with the scene as it was
 * and fit for the call to be repeated. None may leak.
 */
void trial_run (void **state);

#endif
