/* A policy that takes the coolest node first, and none that is too hot.
 *
 * A node's "temperature" property is in whole degrees; one without it comes
 * last. COOLEST_MAX in the environment is the highest allowed, 80 by default.
 */

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <mortise/mortise.h>

struct settings {
    double max_degrees;
};

/* NaN unless the text is a whole number. */
static double parse_degrees (const char *text)
{
    char *end;
    long degrees = strtol (text, &end, 10);

    return end > text && !*end ? (double)degrees : NAN;
}

static double temperature (const mortise_matcher_t *matcher,
                           mortise_vertex_t node)
{
    const char *text = mortise_vertex_property (mortise_matcher_graph (matcher),
                                                node, "temperature");

    return text ? parse_degrees (text) : NAN;
}

static void *create (const mortise_matcher_t *matcher, mortise_error_t *error)
{
    const char *text = getenv ("COOLEST_MAX");
    double max_degrees = parse_degrees (text ? text : "80");
    struct settings *settings;

    (void)matcher;
    if (isnan (max_degrees)) {
        *error = (mortise_error_t){.text = "COOLEST_MAX is not a whole number"};
        errno = EINVAL;
        return NULL;
    }
    if ((settings = malloc (sizeof (*settings))))
        settings->max_degrees = max_degrees;
    return settings;
}

static bool not_too_hot (void *state,
                         const mortise_matcher_t *matcher,
                         mortise_vertex_t node)
{
    const struct settings *settings = state;
    double degrees = temperature (matcher, node);

    return isnan (degrees) || degrees <= settings->max_degrees;
}

static double coolness (void *state,
                        const mortise_matcher_t *matcher,
                        mortise_vertex_t node)
{
    (void)state;
    return -temperature (matcher, node);
}

const struct mortise_policy_ops mortise_policy = {
    .abi = MORTISE_POLICY_ABI,
    .size = sizeof (struct mortise_policy_ops),
    .name = "coolest",
    .order = MORTISE_ORDER_BEST_FIT,
    .create = create,
    .destroy = free,
    .filter = not_too_hot,
    .score = coolness,
};
