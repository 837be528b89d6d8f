/* A first-in, first-out queue of small integers, each in it at most once. */

#ifndef UTIL_WORKLIST_H
#define UTIL_WORKLIST_H

#include <stdbool.h>
#include <stdint.h>

#include "util/arena.h"

struct worklist {
    uint32_t *ring;
    bool *queued;
    uint32_t size;
    uint32_t head;
    uint32_t count;
};

/* For integers below 'size'. */
static inline int worklist_init (struct worklist *list,
                                 uint32_t size,
                                 struct arena *arena)
{
    *list = (struct worklist){
        .ring = arena_alloc (arena, size * sizeof (*list->ring)),
        .queued = arena_calloc (arena, size, sizeof (*list->queued)),
        .size = size,
    };
    return list->ring && list->queued ? 0 : -1;
}

static inline void worklist_add (struct worklist *list, uint32_t item)
{
    uint32_t tail = list->head + list->count;

    if (list->queued[item])
        return;
    list->queued[item] = true;
    list->ring[tail < list->size ? tail : tail - list->size] = item;
    list->count++;
}

/* The list must not be empty. */
static inline uint32_t worklist_take (struct worklist *list)
{
    uint32_t item = list->ring[list->head];

    list->queued[item] = false;
    if (--list->count == 0 || ++list->head == list->size)
        list->head = 0;
    return item;
}

#endif
