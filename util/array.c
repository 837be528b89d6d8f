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

void array_sort (void *at,
                 size_t count,
                 size_t size,
                 int (*compare) (const void *, const void *))
{
    const char *element = at;

    for (size_t i = 1; i < count; i++, element += size) {
        if (compare (element, element + size) > 0) {
            qsort (at, count, size, compare);
            return;
        }
    }
}
