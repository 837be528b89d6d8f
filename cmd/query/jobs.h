/* What a session remembers of its jobs, even once they are cancelled. */

#ifndef CMD_QUERY_JOBS_H
#define CMD_QUERY_JOBS_H

#include <stdbool.h>

#include "util/arena.h"
#include "util/idmap.h"

struct job {
    uint64_t id;
    double start;   /* later than 0 for a reservation */
    double elapsed; /* seconds that it took to place */
    char origin[];  /* the file or shape that asked for it */
};

/* A zeroed struct has no jobs. */
struct jobs {
    struct idmap by_id;
    struct arena arena;
};

/* Make a record, and room for jobs_add() to file it without failing. */
struct job *jobs_prepare (struct jobs *jobs, uint64_t id, const char *origin);

/* This replaces any earlier job of the same id. */
void jobs_add (struct jobs *jobs, struct job *job);

/* The jobs by ascending id, followed by NULL. The caller frees the list. */
const struct job **jobs_sorted (const struct jobs *jobs);

void jobs_free (struct jobs *jobs);

#endif
