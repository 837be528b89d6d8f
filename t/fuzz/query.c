/* Fuzz the scripts of "mortise query". The input's first line stands for any
 * file whose name ends in ".json", and there are no others.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/input.h"
#include "cmd/query/session.h"
#include "cmd/source.h"
#include "t/fuzz/fuzz.h"
#include "t/unit/invariants.h"

const char fuzz_name[] = "query";

static const char *only_file;

/* The linker puts these in place of the calls that reach files. */
int read_only_file (struct session *session,
                    const char *path) __asm__("__wrap_session_read");
mortise_graph_t *load_only_file (struct source *source) __asm__(
    "__wrap_source_load");

int read_only_file (struct session *session, const char *path)
{
    size_t size = strlen (only_file);

    if (!path_ends_with (path, ".json")) {
        errno = ENOENT;
        return -1;
    }
    session->file.count = 0;
    assert_return_code (array_reserve (&session->file, size + 1), errno);
    memcpy (session->file.at, only_file, size + 1);
    session->file.count = size;
    return 0;
}

mortise_graph_t *load_only_file (struct source *source)
{
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_graph_t *graph = NULL;

    (void)source;
    if (mortise_builder_read (builder, only_file, strlen (only_file), "jgf",
                              NULL)
        >= 0)
        graph = mortise_builder_finish (builder, NULL);
    mortise_builder_destroy (builder);
    return graph;
}

static void script (char *text, size_t size)
{
    struct session session = {
        .matcher = fuzz_matcher (),
        .format = size % 2 ? "simple" : "rv1",
        .out = fuzz_sink (),
        .explains = true,
        .next_id = 1,
    };
    char *next = fuzz_cut (text, '\n');

    only_file = text;
    mortise_release (session.matcher, 1);
    while (*next && !session.ended) {
        char *line = next;

        next = fuzz_cut (line, '\n');
        session_execute (&session, line);
    }
    assert_false (invariants_overbooked (session.matcher, NULL));
    mortise_matcher_destroy (session.matcher);
    jobs_free (&session.jobs);
    free (session.words.at);
    free (session.file.at);
}

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
    static const struct parser parsers[] = {{'q', script}, {0}};

    return fuzz_dispatch (parsers, data, size);
}
