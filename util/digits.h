/* Decimal digits, whatever the locale. */

#ifndef UTIL_DIGITS_H
#define UTIL_DIGITS_H

#include <stdbool.h>
#include <stdint.h>

/* Any number of this many digits fits in an int64_t, with room to spare. */
enum {
    DIGITS_MAX = 18
};

static inline bool is_digit (char c)
{
    return c >= '0' && c <= '9';
}

/* Read the number at '*cursor' and move past it. Returns -1, without moving,
 * if there is none or it has more than DIGITS_MAX digits.
 */
static inline int64_t digits_read (const char **cursor)
{
    const char *at = *cursor;
    int64_t number = 0;

    if (!is_digit (*at))
        return -1;
    for (; is_digit (*at); at++) {
        if (at - *cursor == DIGITS_MAX)
            return -1;
        number = number * 10 + (*at - '0');
    }
    *cursor = at;
    return number;
}

/* Write 'number' so that it stops just short of 'end', with zeros in front to
 * make 'width' digits. Returns where it starts.
 */
static inline char *digits_write (char *end, uint64_t number, int width)
{
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (--width > 0 || number > 0);
    return end;
}

#endif
