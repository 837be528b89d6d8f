/* Bitmaps as bare arrays of words. Ranges are [from, to), and not empty. */

#ifndef UTIL_BITS_H
#define UTIL_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t bits_words (size_t nbits)
{
    return (nbits + 63) / 64;
}

static inline bool bits_test (const uint64_t *map, uint32_t bit)
{
    return map[bit / 64] >> (bit % 64) & 1;
}

/* The bits of a word from that of 'from' upward, and below that of 'to'. */
static inline uint64_t bits_head (uint32_t from)
{
    return UINT64_MAX << (from % 64);
}

static inline uint64_t bits_tail (uint32_t to)
{
    return UINT64_MAX >> (-to % 64);
}

static inline void bits_set (uint64_t *map, uint32_t from, uint32_t to)
{
    uint32_t last = (to - 1) / 64;
    uint64_t mask = bits_head (from);

    for (uint32_t w = from / 64; w < last; w++, mask = UINT64_MAX)
        map[w] |= mask;
    map[last] |= mask & bits_tail (to);
}

static inline void bits_clear (uint64_t *map, uint32_t from, uint32_t to)
{
    uint32_t last = (to - 1) / 64;
    uint64_t mask = bits_head (from);

    for (uint32_t w = from / 64; w < last; w++, mask = UINT64_MAX)
        map[w] &= ~mask;
    map[last] &= ~(mask & bits_tail (to));
}

static inline bool bits_any (const uint64_t *map, uint32_t from, uint32_t to)
{
    uint32_t last = (to - 1) / 64;
    uint64_t mask = bits_head (from);

    for (uint32_t w = from / 64; w < last; w++, mask = UINT64_MAX)
        if (map[w] & mask)
            return true;
    return map[last] & mask & bits_tail (to);
}

static inline uint32_t bits_count (const uint64_t *map,
                                   uint32_t from,
                                   uint32_t to)
{
    uint32_t last = (to - 1) / 64;
    uint64_t mask = bits_head (from);
    int count = 0;

    for (uint32_t w = from / 64; w < last; w++, mask = UINT64_MAX)
        count += __builtin_popcountll (map[w] & mask);
    return count + __builtin_popcountll (map[last] & mask & bits_tail (to));
}

/* The first bit in the range that equals 'value', or 'to'. The range may be
 * empty.
 */
static inline uint32_t bits_next (const uint64_t *map,
                                  uint32_t from,
                                  uint32_t to,
                                  bool value)
{
    for (; from < to; from = (from | 63) + 1) {
        uint64_t word = (value ? map[from / 64] : ~map[from / 64]) >> from % 64;

        if (word) {
            from += (uint32_t)__builtin_ctzll (word);
            break;
        }
    }
    return from < to ? from : to;
}

/* One past the last bit in the range that equals 'value', or 'from'. The range
 * may be empty.
 */
static inline uint32_t bits_prev (const uint64_t *map,
                                  uint32_t from,
                                  uint32_t to,
                                  bool value)
{
    for (; to > from; to = (to - 1) & ~63U) {
        uint64_t word = map[(to - 1) / 64];

        if ((word = (value ? word : ~word) << -to % 64)) {
            to -= (uint32_t)__builtin_clzll (word);
            break;
        }
    }
    return to > from ? to : from;
}

#endif
