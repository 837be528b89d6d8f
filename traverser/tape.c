#include "traverser/tape.h"

#include "util/arith.h"

int64_t tape_choose (struct tape *tape,
                     int64_t least,
                     int64_t most,
                     const bool *matters)
{
    if (least >= most)
        return most;
    if (tape->position == tape->choices.count) {
        struct choice *choice = array_push (&tape->choices);

        if (!choice)
            return -1;
        *choice = (struct choice){most, least, matters};
    }
    return min64 (tape->choices.at[tape->position++].value, most);
}

struct take tape_begin (struct tape *tape, bool closed)
{
    size_t resume = tape->position;

    if (closed)
        tape->position = tape->choices.count;
    return (struct take){tape->position, resume, closed};
}

bool tape_revise (struct tape *tape, const struct take *take, bool all)
{
    tape->position = take->start;
    for (; tape->choices.count > take->start; tape->choices.count--) {
        struct choice *last = &tape->choices.at[tape->choices.count - 1];

        if (last->value > last->least
            && (all || !last->matters || *last->matters)) {
            last->value--;
            return true;
        }
    }
    return false;
}

void tape_end (struct tape *tape, const struct take *take, bool succeeded)
{
    if (take->closed) {
        tape->choices.count = take->start;
        tape->position = take->resume;
    } else if (!succeeded) {
        tape->choices.count = tape->position = take->start;
        tape->choices.at[take->start - 1].value = 0;
    }
}
