/* Each built-in policy is a table of the plugin interface and nothing more. */

#include "policies/policy.h"

#include <string.h>

#include "util/array.h"

/* clang-format off */
static const struct mortise_policy_ops policies[] = {
    POLICY (.name = "numa", .order = MORTISE_ORDER_BEST_FIT),
    POLICY (.name = "numa-aware", .order = MORTISE_ORDER_BEST_FIT),
    POLICY (.name = "numa-strict", .order = MORTISE_ORDER_BEST_FIT,
            .max_levels = 1),
    POLICY (.name = "locality", .order = MORTISE_ORDER_LOCALITY),
    POLICY (.name = "low", .order = MORTISE_ORDER_LOW_ID),
    POLICY (.name = "low-id", .order = MORTISE_ORDER_LOW_ID),
    POLICY (.name = "lonode", .order = MORTISE_ORDER_LOW_ID),
    POLICY (.name = "lonodex", .order = MORTISE_ORDER_LOW_ID,
            .node_exclusive = true),
    POLICY (.name = "high", .order = MORTISE_ORDER_HIGH_ID),
    POLICY (.name = "high-id", .order = MORTISE_ORDER_HIGH_ID),
    POLICY (.name = "hinode", .order = MORTISE_ORDER_HIGH_ID),
    POLICY (.name = "hinodex", .order = MORTISE_ORDER_HIGH_ID,
            .node_exclusive = true),
    POLICY (.name = "first", .order = MORTISE_ORDER_MOST_FREE_HIGH),
    POLICY (.name = "firstnodex", .order = MORTISE_ORDER_MOST_FREE_HIGH,
            .node_exclusive = true),
    POLICY (.name = "variation", .order = MORTISE_ORDER_PERF_CLASS),
};
/* clang-format on */

const struct mortise_policy_ops *policy_builtin (const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE (policies); i++)
        if (strcmp (policies[i].name, name) == 0)
            return &policies[i];
    return NULL;
}
