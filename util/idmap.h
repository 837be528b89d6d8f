/* A hash table from 64-bit ids to pointers. A zeroed struct is empty. */

#ifndef UTIL_IDMAP_H
#define UTIL_IDMAP_H

#include <stddef.h>
#include <stdint.h>

struct idmap {
    struct idmap_cell {
        uint64_t id;
        void *value; /* NULL in a vacant cell */
    } * cells;
    size_t ncells; /* a power of two, or 0 */
    size_t count;
};

void idmap_free (struct idmap *map);

void *idmap_get (const struct idmap *map, uint64_t id);

/* Make room, so that the next idmap_put() cannot fail. */
int idmap_reserve (struct idmap *map);

/* Add an id or replace its value, which must not be NULL. */
void idmap_put (struct idmap *map, uint64_t id, void *value);

/* Remove an id. Returns its value, or NULL. */
void *idmap_take (struct idmap *map, uint64_t id);

/* The values, in no order: start 'cursor' at 0 and call until NULL. */
void *idmap_next (const struct idmap *map, size_t *cursor);

#endif
