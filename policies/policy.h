/* The built-in policies. */

#ifndef POLICIES_POLICY_H
#define POLICIES_POLICY_H

#include <mortise/policy.h>

/* The policy that 'name' names or describes, or NULL. Its text need not last.
 */
const struct mortise_policy_ops *policy_builtin (const char *name,
                                                 mortise_error_t *error);

#endif
