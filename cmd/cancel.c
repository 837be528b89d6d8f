/* mortise cancel: release jobs of a shared state, all of them or none. */

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/report.h"
#include "cmd/state/state.h"
#include "util/arith.h"

static int release (const char *path, const uint64_t *ids, size_t count)
{
    struct state *state = state_open (path, NULL);
    int rc = state ? state_begin (state) : -1;

    for (size_t i = 0; rc >= 0 && i < count; i++)
        if ((i == 0 || ids[i] != ids[i - 1])
            && (rc = state_release (state, ids[i])) == 0)
            rc = fail ("%s: there is no job %" PRIu64, path, ids[i]);
    if (rc >= 0)
        rc = state_commit (state);
    state_close (state);
    return rc;
}

static int cancel (const char *path, const struct words *words)
{
    uint64_t *ids;
    int rc = 0;

    if (!path || words->count == 0)
        return fail ("cancel needs --state FILE, and a job's id");
    if (!(ids = calloc (words->count, sizeof (*ids))))
        return fail_nomem ();
    for (size_t i = 0; rc == 0 && i < words->count; i++)
        rc = state_parse_id (words->at[i], &ids[i]);
    if (rc == 0) {
        qsort (ids, words->count, sizeof (*ids), compare_uint64);
        rc = release (path, ids, words->count);
    }
    free (ids);
    return rc;
}

static enum status run (int argc, char **argv)
{
    const char *path = NULL;
    struct words words = {0};
    const struct option_group groups[] = {
        {"State", state_options, &path},
        {0},
    };
    enum status status;

    if (options_parse (&cancel_command, groups, argc, argv, &words, &status))
        status = cancel (path, &words) < 0 ? STATUS_INVALID : STATUS_DONE;
    free (words.at);
    return status;
}

const struct command cancel_command = {
    .name = "cancel",
    .summary = "release jobs of a shared state",
    .operands = "ID...",
    .about = "Free what the jobs hold, and forget them. If any id is unknown, "
             "nothing changes.\n",
    .examples = "  mortise cancel --state cluster.db 1 2\n",
    .run = run,
};
