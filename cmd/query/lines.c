/* Reading is not left to stdio, which would not say when it is about to wait.
 * Knowing that, a script's answers are written in bulk, and yet a program that
 * waits for each answer gets it.
 */

#include "cmd/query/lines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_LIBEDIT
#include <editline/readline.h>
#endif

#include "cmd/report.h"

enum {
    READ_SIZE = 1 << 16
};

/* Add input to what is not yet used. A last line is given its newline. */
static int refill (struct lines *lines)
{
    size_t kept = lines->bytes.count - lines->used;
    ssize_t got;

    if (lines->used > 0)
        memmove (lines->bytes.at, lines->bytes.at + lines->used, kept);
    lines->bytes.count = kept;
    lines->used = 0;
    if (array_reserve (&lines->bytes, READ_SIZE) < 0)
        return fail_nomem ();
    fflush (NULL);
    got = read (STDIN_FILENO, lines->bytes.at + kept, READ_SIZE);
    if (got < 0)
        return errno == EINTR ? 0 : fail_errno ("standard input");
    lines->bytes.count += (size_t)got;
    lines->ended = got == 0;
    if (lines->ended && kept > 0)
        lines->bytes.at[lines->bytes.count++] = '\n';
    return 0;
}

static char *take_line (struct lines *lines)
{
    char *line;
    char *end;

    if (lines->used == lines->bytes.count)
        return NULL;
    line = lines->bytes.at + lines->used;
    if (!(end = memchr (line, '\n', lines->bytes.count - lines->used)))
        return NULL;
    *end = '\0';
    lines->used += (size_t)(end - line) + 1;
    return line;
}

static char *read_line (struct lines *lines)
{
    char *line;

    while (!(line = take_line (lines)) && !lines->ended && !lines->failed)
        lines->failed = refill (lines) < 0;
    return line;
}

#ifdef HAVE_LIBEDIT
static char *ask (struct lines *lines)
{
    fflush (NULL);
    free (lines->bytes.at);
    lines->bytes.at = readline (lines->prompt);
    if (lines->bytes.at && *lines->bytes.at)
        add_history (lines->bytes.at);
    return lines->bytes.at;
}
#else
static char *ask (struct lines *lines)
{
    fputs (lines->prompt, stdout);
    return read_line (lines);
}
#endif

char *lines_next (struct lines *lines)
{
    char *line;

    if (!lines->prompt)
        return read_line (lines);
    if (!(line = ask (lines)) && *lines->prompt)
        putchar ('\n');
    return line;
}

void lines_free (struct lines *lines)
{
    free (lines->bytes.at);
}
