/* What several commands need. */

#include "cmd/query/session.h"

#include <errno.h>
#include <fcntl.h>
#include <mortise/graph.h>
#include <mortise/matcher.h>
#include <string.h>
#include <unistd.h>

#include "cmd/clock.h"
#include "cmd/report.h"
#include "util/digits.h"

static int read_all (struct session *session, int fd)
{
    session->file.count = 0;
    while (array_reserve (&session->file, BUFSIZ) == 0) {
        char *end = session->file.at + session->file.count;
        ssize_t got = read (fd, end, session->file.room - session->file.count);

        if (got == 0) {
            *end = '\0';
            return 0;
        }
        if (got > 0)
            session->file.count += (size_t)got;
        else if (errno != EINTR)
            break;
    }
    return -1;
}

/* A stream and a new buffer for each jobspec would cost more than its match. */
int session_read (struct session *session, const char *path)
{
    int fd = open (path, O_RDONLY | O_CLOEXEC);
    int saved;
    int rc;

    if (fd < 0)
        return -1;
    rc = read_all (session, fd);
    saved = errno;
    close (fd);
    errno = saved;
    return rc;
}

double session_clock (const struct session *session)
{
    return session->timed ? clock_now () : 0;
}

int parse_number (const char *what, const char *word, uint64_t *number)
{
    const char *end = word;
    int64_t value = digits_read (&end);

    if (value < 0 || *end)
        return fail ("%s '%.80s': expected a whole number of up to %d digits",
                     what, word, DIGITS_MAX);
    *number = (uint64_t)value;
    return 0;
}

int check_choice (const char *what, const char *word, const char *choices)
{
    for (const char *at = choices; *at; at += strspn (at, ", ")) {
        size_t length = strcspn (at, ",");

        if (strlen (word) == length && strncmp (at, word, length) == 0)
            return 0;
        at += length;
    }
    return fail ("%s '%.80s': expected one of %s", what, word, choices);
}

mortise_vertex_t session_lookup (const struct session *session,
                                 const char *path,
                                 const char *lament)
{
    mortise_vertex_t vertex =
        mortise_graph_lookup (mortise_matcher_graph (session->matcher), path);

    if (vertex == MORTISE_NO_VERTEX)
        fprintf (session->out, "%s path %s in resource graph.\n", lament, path);
    return vertex;
}
