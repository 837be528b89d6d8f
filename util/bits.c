#include "util/bits.h"

uint32_t bits_count (const uint64_t *map, uint32_t from, uint32_t to)
{
    uint32_t last = (to - 1) / 64;
    uint64_t mask = bits_head (from);
    int count = 0;

    for (uint32_t w = from / 64; w < last; w++, mask = UINT64_MAX)
        count += __builtin_popcountll (map[w] & mask);
    return count + __builtin_popcountll (map[last] & mask & bits_tail (to));
}
