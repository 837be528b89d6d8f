/* Fuzz the ways of asking: jobspecs, shapes and RFC 35 queries. */

#include "t/fuzz/fuzz.h"

const char fuzz_name[] = "requests";

static void jobspec (char *text, size_t size)
{
    mortise_error_t error;

    fuzz_use_jobspec (mortise_jobspec_parse (text, size, &error));
}

/* Lines: a shape, a query, a policy, and limits on cores and memory. */
static void shape (char *text, size_t size)
{
    char *query = fuzz_cut (text, '\n');
    char *policy = fuzz_cut (query, '\n');
    char *cores = fuzz_cut (policy, '\n');
    char *memory = fuzz_cut (cores, '\n');
    mortise_error_t error;
    mortise_jobspec_t *spec = mortise_jobspec_shape (text, &error);

    if (!spec)
        return;
    mortise_jobspec_require (spec, query, &error);
    mortise_jobspec_set_policy (spec, *policy ? policy : NULL, &error);
    mortise_jobspec_set_limit (spec, "core", cores, &error);
    mortise_jobspec_set_limit (spec, "memory", memory, &error);
    mortise_jobspec_set_exclusive (spec, size % 8 == 0);
    fuzz_use_jobspec (spec);
}

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
    static const struct parser parsers[] = {{'j', jobspec}, {'s', shape}, {0}};

    return fuzz_dispatch (parsers, data, size);
}
