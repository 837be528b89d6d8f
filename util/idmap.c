/* Open addressing with linear probing, at most half full. */

#include "util/idmap.h"

#include <stdlib.h>

/* Ids tend to be consecutive, so four in a row share a cache line. */
static size_t home (const struct idmap *map, uint64_t id)
{
    int bits = __builtin_ctzll (map->ncells);

    return (size_t)(((id >> 2) * UINT64_C (0x9e3779b97f4a7c15) >> (64 - bits))
                    ^ (id & 3));
}

/* The cell that has the id, or else the vacant one where it belongs. */
static size_t probe (const struct idmap *map, uint64_t id)
{
    size_t i = home (map, id);

    while (map->cells[i].value && map->cells[i].id != id)
        i = (i + 1) & (map->ncells - 1);
    return i;
}

void idmap_free (struct idmap *map)
{
    free (map->cells);
    *map = (struct idmap){0};
}

void *idmap_get (const struct idmap *map, uint64_t id)
{
    return map->count ? map->cells[probe (map, id)].value : NULL;
}

int idmap_reserve (struct idmap *map)
{
    struct idmap grown = {.ncells = map->ncells ? 2 * map->ncells : 16};

    if (2 * map->count < map->ncells)
        return 0;
    if (!(grown.cells = calloc (grown.ncells, sizeof (*grown.cells))))
        return -1;
    for (size_t i = 0; i < map->ncells; i++)
        if (map->cells[i].value)
            idmap_put (&grown, map->cells[i].id, map->cells[i].value);
    free (map->cells);
    *map = grown;
    return 0;
}

void idmap_put (struct idmap *map, uint64_t id, void *value)
{
    struct idmap_cell *cell = &map->cells[probe (map, id)];

    map->count += !cell->value;
    *cell = (struct idmap_cell){id, value};
}

void *idmap_take (struct idmap *map, uint64_t id)
{
    size_t mask = map->ncells - 1;
    size_t hole;
    void *value;

    if (!map->count || !(value = map->cells[hole = probe (map, id)].value))
        return NULL;

    /* Pull back each later cell that the hole would cut off from its home. */
    for (size_t i = (hole + 1) & mask; map->cells[i].value;
         i = (i + 1) & mask) {
        size_t displacement = (i - home (map, map->cells[i].id)) & mask;

        if (displacement >= ((i - hole) & mask)) {
            map->cells[hole] = map->cells[i];
            hole = i;
        }
    }
    map->cells[hole].value = NULL;
    map->count--;
    return value;
}

void *idmap_next (const struct idmap *map, size_t *cursor)
{
    while (*cursor < map->ncells) {
        void *value = map->cells[(*cursor)++].value;

        if (value)
            return value;
    }
    return NULL;
}
