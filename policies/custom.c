/* Fluxion's custom policies, such as "policy=low node_exclusive=true".
 *
 * The settings allow only eight different policies, so each has a table.
 */

#include <errno.h>
#include <string.h>

#include "policies/policy.h"
#include "util/error.h"

/* The first three are the bits of an index into 'policies'. */
enum setting {
    HIGH,
    EXCLUSIVE,
    MOST_FREE,
    NODE_CENTRIC,
    SETTINGS
};

static const struct {
    const char *key;
    const char *off;
    const char *on;
} settings[SETTINGS] = {
    [HIGH] = {"policy", "low", "high"},
    [EXCLUSIVE] = {"node_exclusive", "false", "true"},
    [MOST_FREE] = {"stop_on_1_matches", "false", "true"},
    [NODE_CENTRIC] = {"node_centric", "false", "true"},
};

#define CUSTOM(text, how, whole)                          \
    POLICY (.name = (text), .order = MORTISE_ORDER_##how, \
            .node_exclusive = (whole))

static const struct mortise_policy_ops policies[1 << NODE_CENTRIC] = {
    CUSTOM ("policy=low", LOW_ID, false),
    CUSTOM ("policy=high", HIGH_ID, false),
    CUSTOM ("policy=low node_exclusive=true", LOW_ID, true),
    CUSTOM ("policy=high node_exclusive=true", HIGH_ID, true),
    CUSTOM ("policy=low stop_on_1_matches=true", MOST_FREE_LOW, false),
    CUSTOM ("policy=high stop_on_1_matches=true", MOST_FREE_HIGH, false),
    CUSTOM ("policy=low node_exclusive=true stop_on_1_matches=true",
            MOST_FREE_LOW,
            true),
    CUSTOM ("policy=high node_exclusive=true stop_on_1_matches=true",
            MOST_FREE_HIGH,
            true),
};

/* Sets of settings, a bit for each. */
struct choices {
    unsigned given;
    unsigned on;
};

/* Move past 'word' if it is next, and followed by 'end' or by nothing. */
static bool take (const char **at, const char *word, char end)
{
    size_t length = strlen (word);

    if (strncmp (*at, word, length) != 0
        || ((*at)[length] != end && (*at)[length] != '\0'))
        return false;
    *at += length + ((*at)[length] == end);
    return true;
}

static int take_setting (const char **at,
                         struct choices *choices,
                         mortise_error_t *error)
{
    for (unsigned i = 0; i < SETTINGS; i++) {
        if (!take (at, settings[i].key, '='))
            continue;
        if (choices->given & 1U << i)
            return error_set (error, EINVAL, "%s is given twice",
                              settings[i].key);
        choices->given |= 1U << i;
        if (take (at, settings[i].on, ' '))
            choices->on |= 1U << i;
        else if (!take (at, settings[i].off, ' '))
            return error_set (error, EINVAL, "%s must be %s or %s",
                              settings[i].key, settings[i].on, settings[i].off);
        return 0;
    }
    return error_set (error, EINVAL,
                      "unknown setting at '%.64s'; try policy, node_exclusive, "
                      "stop_on_1_matches or node_centric",
                      *at);
}

const struct mortise_policy_ops *policy_custom (const char *text,
                                                mortise_error_t *error)
{
    struct choices choices = {0};

    while (*(text += strspn (text, " ")))
        if (take_setting (&text, &choices, error) < 0)
            return NULL;
    if (!(choices.given & 1U << HIGH)) {
        error_set (error, EINVAL,
                   "a custom policy needs policy=low or policy=high");
        return NULL;
    }
    return &policies[choices.on & ~(1U << NODE_CENTRIC)];
}
