/* Text that is built piece by piece, in memory or on its way to a stream.
 *
 * A zeroed struct is empty text in memory; set 'stream' to have it written
 * there as it accumulates. A failure is remembered and reported once, by
 * text_take() or text_finish(). Nothing here depends on the locale.
 */

#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <mortise/base.h>
#include <string.h>

struct text {
    char *data; /* not terminated */
    size_t length;
    size_t room;
    FILE *stream;
    int failure; /* an errno value, or 0 */
};

/* text_add(), when there is no room to spare. */
void text_extend (struct text *text, const char *bytes, size_t length);

static inline void text_add (struct text *text,
                             const char *bytes,
                             size_t length)
{
    if (length >= text->room - text->length) {
        text_extend (text, bytes, length);
        return;
    }
    memcpy (text->data + text->length, bytes, length);
    text->length += length;
}

static inline void text_put (struct text *text, const char *string)
{
    text_add (text, string, strlen (string));
}

static inline void text_char (struct text *text, char c)
{
    text_add (text, &c, 1);
}

void text_int (struct text *text, int64_t number);

/* The shortest decimal that keeps six places: "3600", "0.5". A number that is
 * not finite is a failure, EINVAL.
 */
void text_real (struct text *text, double number);

/* A size for people: "16 GiB", "1.5 TiB", "100 B". */
void text_bytes (struct text *text, int64_t bytes);

/* A JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void text_json (struct text *text, const char *string);

/* The content of an XML element. What XML cannot hold becomes U+FFFD. */
void text_xml (struct text *text, const char *string);

/* For anything but floating point. */
__attribute__ ((format (printf, 2, 3))) void text_printf (struct text *text,
                                                          const char *format,
                                                          ...);

/* These three end the text's life. text_take() gives a string to free(), or
 * NULL. text_finish() hands the rest to the stream. text_free() discards it.
 */
char *text_take (struct text *text);
int text_finish (struct text *text, mortise_error_t *error);
void text_free (struct text *text);

#endif
