/* UTF-8, and the wide encodings: UTF-16 and UTF-32. */

#include "util/unicode.h"

#include <string.h>

#include "util/array.h"

enum {
    BYTE_ORDER_MARK = 0xfeff,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    LAST_CODE = 0x10ffff,
};

static size_t decode (const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *s = (const unsigned char *)text;
    size_t length;

    if ((*code = *s) < 0x80)
        return 1;
    if (*s < 0xc0 || *s > 0xf4)
        return 0;
    length = 2U + (*s >= 0xe0) + (*s >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((s[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (s[i] & 0x3fU);
    }
    if (*code < least[length] || *code > LAST_CODE
        || (*code >= HIGH_SURROGATE && *code <= 0xdfff))
        return 0;
    return length;
}

size_t utf8_length (const char *text)
{
    uint32_t code;

    return decode (text, &code);
}

size_t utf8_printable (const char *text)
{
    uint32_t code;
    size_t length = decode (text, &code);
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0);

    return control || code == 0xfffe || code == 0xffff ? 0 : length;
}

bool is_utf8 (const char *text)
{
    size_t length;

    while (*text && (length = utf8_length (text)) > 0)
        text += length;
    return !*text;
}

void utf8_mask (char *text)
{
    while (*text) {
        size_t length = utf8_printable (text);

        if (length == 0)
            *text++ = '?';
        text += length;
    }
}

size_t utf8_mark (const char *text, size_t size)
{
    return size >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

char *utf8_put (char *out, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

struct encoding {
    size_t width; /* of a unit, in bytes */
    bool big_endian;
};

static uint32_t unit_at (const char *at, const struct encoding *encoding)
{
    uint32_t unit = 0;

    for (size_t i = 0; i < encoding->width; i++)
        unit = unit << 8
               | (unsigned char)
                   at[encoding->big_endian ? i : encoding->width - 1 - i];
    return unit;
}

static bool is_ascii (uint32_t unit)
{
    return unit > 0 && unit < 0x80;
}

/* UTF-32 is tried first, since its mark can begin with UTF-16's. */
static const struct encoding *wide_encoding (const char *text, size_t size)
{
    static const struct encoding all[] = {
        {4, false}, {4, true}, {2, false}, {2, true}};

    for (const struct encoding *e = all; e < all + ARRAY_SIZE (all); e++)
        if ((size >= e->width && unit_at (text, e) == BYTE_ORDER_MARK)
            || (size >= 2 * e->width && is_ascii (unit_at (text, e))
                && is_ascii (unit_at (text + e->width, e))))
            return e;
    return NULL;
}

bool is_wide (const char *text, size_t size)
{
    return wide_encoding (text, size) != NULL;
}

char *wide_convert (char *out, const char *text, size_t size)
{
    const struct encoding *e = wide_encoding (text, size);

    for (size_t i = 0; e && size - i >= e->width; i += e->width) {
        uint32_t code = unit_at (text + i, e);

        if (code >> 10 == HIGH_SURROGATE >> 10 && size - i >= 2 * e->width
            && unit_at (text + i + e->width, e) >> 10 == LOW_SURROGATE >> 10) {
            i += e->width;
            code = 0x10000 + ((code - HIGH_SURROGATE) << 10)
                   + (unit_at (text + i, e) - LOW_SURROGATE);
        }
        if (i > 0 || code != BYTE_ORDER_MARK)
            out = utf8_put (out, code > LAST_CODE ? HIGH_SURROGATE : code);
    }
    return out;
}
