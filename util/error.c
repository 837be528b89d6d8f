#include "util/error.h"

#include <errno.h>
#include <stdarg.h>

#include "util/unicode.h"

/* Causes quote their input, so keep its control characters off terminals. */
__attribute__ ((format (printf, 4, 0))) static void describe (
    mortise_error_t *error,
    int line,
    int column,
    const char *format,
    va_list args)
{
    if (!error)
        return;
    error->line = line;
    error->column = column;
    vsnprintf (error->text, sizeof (error->text), format, args);
    utf8_mask (error->text);
}

int error_set (mortise_error_t *error, int code, const char *format, ...)
{
    va_list args;

    va_start (args, format);
    describe (error, 0, 0, format, args);
    va_end (args);
    errno = code;
    return -1;
}

int error_at (mortise_error_t *error,
              int line,
              int column,
              const char *format,
              ...)
{
    va_list args;

    va_start (args, format);
    describe (error, line, column, format, args);
    va_end (args);
    errno = EINVAL;
    return -1;
}

int error_nomem (mortise_error_t *error)
{
    return error_set (error, ENOMEM, "out of memory");
}
