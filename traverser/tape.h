/* The tape of choices, by which the search revises without continuations.
 *
 * The search is a deterministic function of the choices on the tape. A choice
 * is a number, which starts at its greatest: how many leaves to take, or
 * whether to take a candidate at all. When an attempt fails, the last choice
 * within it that can go lower does so, and the attempt is run again.
 *
 * An attempt whose outcome nothing later depends on is *closed*: it keeps its
 * choices to itself and drops them when it ends, so the work of revising many
 * such attempts adds up rather than multiplies.
 */

#ifndef TRAVERSER_TAPE_H
#define TRAVERSER_TAPE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/array.h"

struct choice {
    int64_t value;
    int64_t least;
    const bool *matters; /* NULL if it always does */
};

struct tape {
    ARRAY (struct choice) choices;
    size_t position;
};

/* The part of the tape that belongs to one attempt. */
struct take {
    size_t start;
    size_t resume; /* the position before it, if it is closed */
    bool closed;
};

/* The next choice, in [least, most], or -1 if memory runs out. */
int64_t tape_choose (struct tape *tape,
                     int64_t least,
                     int64_t most,
                     const bool *matters);

/* An attempt that is not closed must follow the choice, of 1, to make it. */
struct take tape_begin (struct tape *tape, bool closed);

/* Set up the attempt's next run. Unless 'all', choices that do not matter are
 * left as they are. Returns false if there is none.
 */
bool tape_revise (struct tape *tape, const struct take *take, bool all);

void tape_end (struct tape *tape, const struct take *take, bool succeeded);

#endif
