/* Reporting failure. These return -1 and accept a NULL 'error'. */

#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <mortise/base.h>

/* Set errno to 'code' and describe the cause. */
__attribute__ ((format (printf, 3, 4))) int error_set (mortise_error_t *error,
                                                       int code,
                                                       const char *format,
                                                       ...);

/* As error_set(), for EINVAL at a place in the input text. */
__attribute__ ((format (printf, 4, 5))) int error_at (mortise_error_t *error,
                                                      int line,
                                                      int column,
                                                      const char *format,
                                                      ...);

int error_nomem (mortise_error_t *error);

#endif
