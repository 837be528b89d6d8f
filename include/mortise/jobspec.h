/* Requests. A jobspec knows nothing of graphs, and can be matched any number
 * of times, by any matcher.
 */

#ifndef MORTISE_JOBSPEC_H
#define MORTISE_JOBSPEC_H

#include <mortise/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Read a Flux jobspec (RFC 14 or 25) in YAML or JSON. */
MORTISE_EXPORT mortise_jobspec_t *mortise_jobspec_parse (
    const char *text,
    size_t size,
    mortise_error_t *error);

/* Read a shape (RFC 46), such as "slot=4/[core=2;memory=8GiB]". */
MORTISE_EXPORT mortise_jobspec_t *mortise_jobspec_shape (
    const char *shape,
    mortise_error_t *error);

MORTISE_EXPORT void mortise_jobspec_destroy (mortise_jobspec_t *spec);

/* The jobspec as canonical JSON, on one line. The caller frees it. */
MORTISE_EXPORT char *mortise_jobspec_encode (const mortise_jobspec_t *spec);

/* In seconds; 0 is unlimited. */
MORTISE_EXPORT double mortise_jobspec_duration (const mortise_jobspec_t *spec);
MORTISE_EXPORT int mortise_jobspec_set_duration (mortise_jobspec_t *spec,
                                                 double seconds);

/* Use only nodes that meet 'query', in the syntax of RFC 35, as well as any
 * constraint that the jobspec has already. A bare word is a property; the
 * operators are properties, host (or hosts, hostlist) and rank (or ranks).
 */
MORTISE_EXPORT int mortise_jobspec_require (mortise_jobspec_t *spec,
                                            const char *query,
                                            mortise_error_t *error);

/* Whether to use only idle nodes, and hold each of them whole. */
MORTISE_EXPORT int mortise_jobspec_set_exclusive (mortise_jobspec_t *spec,
                                                  bool exclusive);

#ifdef __cplusplus
}
#endif

#endif
