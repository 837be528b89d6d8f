/* The built-in policies. */

#ifndef POLICIES_POLICY_H
#define POLICIES_POLICY_H

#include <mortise/policy.h>

/* A table with the given members. */
#define POLICY(...)                                                            \
    {                                                                          \
        .abi = MORTISE_POLICY_ABI, .size = sizeof (struct mortise_policy_ops), \
        __VA_ARGS__                                                            \
    }

/* The policy of that name, or NULL. */
const struct mortise_policy_ops *policy_builtin (const char *name);

/* The one that Fluxion's settings describe: "policy=low node_exclusive=true".
 */
const struct mortise_policy_ops *policy_custom (const char *text,
                                                mortise_error_t *error);

#endif
