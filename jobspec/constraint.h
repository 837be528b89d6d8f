/* Conditions on nodes (Flux RFC 31). */

#ifndef JOBSPEC_CONSTRAINT_H
#define JOBSPEC_CONSTRAINT_H

#include <stdbool.h>

struct constraint;

/* What a constraint may ask of a node. 'property' gives a value or NULL. */
struct constraint_node {
    const char *name;
    int rank;
    const char *(*property) (const void *arg, const char *key);
    const void *arg;
};

bool constraint_met (const struct constraint *constraint,
                     const struct constraint_node *node);

/* The constraint in RFC 35 syntax. Equal texts mean equal constraints. */
const char *constraint_text (const struct constraint *constraint);

#endif
