/* The ceilings that a job carries for each of its slots. */

#ifndef UTIL_LIMITS_H
#define UTIL_LIMITS_H

#include <stdint.h>

/* 0 is no limit. */
struct limits {
    int64_t core;   /* in thousandths */
    int64_t memory; /* in bytes */
};

#endif
