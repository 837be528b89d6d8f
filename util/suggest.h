/* Guessing what a misspelt word was meant to be. */

#ifndef UTIL_SUGGEST_H
#define UTIL_SUGGEST_H

#include <stddef.h>

/* The name nearest to 'word', ignoring case, or NULL if none is near. */
const char *suggest (const char *word, const char *const names[], size_t count);

#endif
