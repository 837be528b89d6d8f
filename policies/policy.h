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

/* The policy that 'name' names or describes, or NULL. Its text need not last.
 */
const struct mortise_policy_ops *policy_builtin (const char *name,
                                                 mortise_error_t *error);

/* Likewise, for Fluxion's settings: "policy=low node_exclusive=true". */
const struct mortise_policy_ops *policy_custom (const char *text,
                                                mortise_error_t *error);

#endif
