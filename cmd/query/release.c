/* Commands that free what jobs hold: cancel and partial-cancel. */

#include <inttypes.h>
#include <mortise/mortise.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/query/session.h"
#include "cmd/report.h"

/* This asks Fluxion to count the vertices it visits. None are visited here. */
static int check_stats (const char *word)
{
    if (word && strcmp (word, "stats") != 0)
        return fail ("unexpected '%.80s'; only 'stats' may follow", word);
    return 0;
}

static int fail_no_job (uint64_t id)
{
    return fail ("there is no job %" PRIu64 " to cancel", id);
}

int query_cancel (struct session *session, char **args)
{
    uint64_t id;

    if (parse_number ("job id", args[0], &id) < 0 || check_stats (args[1]) < 0)
        return -1;
    return mortise_release (session->matcher, id) < 0 ? fail_no_job (id) : 0;
}

/* The ranks that an R or JGF file lists, as an idset to free. */
static char *read_ranks (struct session *session, const char *path)
{
    mortise_placement_t *part;
    mortise_error_t error;
    char *ranks;

    if (session_read (session, path) < 0) {
        fail_errno (path);
        return NULL;
    }
    part = mortise_placement_read (session->matcher, session->file.at,
                                   session->file.count, 0, 0, false, &error);
    if (!part) {
        fail_in_file (path, &error);
        return NULL;
    }
    if (!(ranks = mortise_placement_ranks (part)))
        fail_nomem ();
    mortise_placement_destroy (part);
    return ranks;
}

int query_partial_cancel (struct session *session, char **args)
{
    const mortise_placement_t *held;
    mortise_error_t error;
    uint64_t id;
    char *ranks;
    int rc;

    if (parse_number ("job id", args[0], &id) < 0
        || check_choice ("format", args[1], "jgf, rv1exec") < 0
        || check_stats (args[3]) < 0)
        return -1;
    if (!(held = mortise_matcher_job (session->matcher, id)))
        return fail_no_job (id);
    if (mortise_placement_reserved (held))
        return fail ("job %" PRIu64 " is a reservation; cancel it whole", id);
    if (!(ranks = read_ranks (session, args[2])))
        return -1;
    rc = mortise_release_ranks (session->matcher, id, ranks, &error);
    free (ranks);
    return rc < 0 ? fail_in_file (args[2], &error) : 0;
}
