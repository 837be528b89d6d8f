#include "util/array.h"

#include <stdlib.h>
#include <string.h>

int array_grow (void *at, size_t *room, size_t count, size_t size)
{
    size_t grown = *room ? 2 * *room : 8;
    void *elements;

    if (grown < count)
        grown = count;
    memcpy (&elements, at, sizeof (elements));
    if (!(elements = reallocarray (elements, grown, size)))
        return -1;
    memcpy (at, &elements, sizeof (elements));
    *room = grown;
    return 0;
}
