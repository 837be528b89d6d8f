/* Counting what the library allocates, and making it fail. A program that uses
 * this is linked with heap_wraps, and has one thread.
 *
 * jansson's allocations are included. hwloc does not survive the failure of its
 * own, and neither it nor libyaml has hooks: of those two, only the calls that
 * the library makes are failed, and only hwloc's handles are counted.
 */

#ifndef T_UNIT_HEAP_H
#define T_UNIT_HEAP_H

#include <stdbool.h>
#include <stdint.h>

struct heap_use {
    int64_t blocks;
    int64_t bytes;
};

/* Call this before anything is allocated. */
void heap_watch (void);

struct heap_use heap_use (void);

/* Let 'successes' allocations through, then fail the next 'failures'. */
void heap_fail (int64_t successes, int64_t failures);

/* Stop failing. Returns whether any allocation did. */
bool heap_recover (void);

#endif
