/* Policies. A policy orders candidates; it never decides whether one fits. */

#ifndef MORTISE_POLICY_H
#define MORTISE_POLICY_H

#include <mortise/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MORTISE_POLICY_ABI 1

/* Orders that the matcher serves from indexes. */
enum mortise_order {
    MORTISE_ORDER_BEST_FIT,       /* all nodes by fewest cores free */
    MORTISE_ORDER_LOCALITY,       /* fewest racks and nodes */
    MORTISE_ORDER_LOW_ID,         /* depth first, by ascending id */
    MORTISE_ORDER_HIGH_ID,        /* depth first, by descending id */
    MORTISE_ORDER_MOST_FREE_LOW,  /* most cores free first, then as LOW_ID */
    MORTISE_ORDER_MOST_FREE_HIGH, /* most cores free first, then as HIGH_ID */
    MORTISE_ORDER_PERF_CLASS,     /* all nodes by perf_class, then as LOW_ID */
};

struct mortise_policy_ops {
    unsigned abi; /* MORTISE_POLICY_ABI */
    size_t size;  /* of this structure, which later releases may extend */
    const char *name;
    enum mortise_order order;

    /* Use only idle nodes, and hold each of them whole. */
    bool node_exclusive;

    /* How many levels of container a slot's cores, GPUs and memory may span:
     * 1 keeps them in the lowest. 0 sets no limit.
     */
    unsigned max_levels;

    /* Optional, and asked of every node that might have room. A node that
     * 'filter' rejects is not used. Nodes are tried by descending 'score', and
     * in 'order' among equals. Both may look at the matcher, and must give the
     * same answer for as long as it does not change.
     */
    bool (*filter) (const mortise_matcher_t *matcher, mortise_vertex_t node);
    double (*score) (const mortise_matcher_t *matcher, mortise_vertex_t node);
};

#ifdef __cplusplus
}
#endif

#endif
