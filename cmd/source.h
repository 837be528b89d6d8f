/* Where the graph comes from: the options that say so, and loading it. */

#ifndef CMD_SOURCE_H
#define CMD_SOURCE_H

#include <mortise/base.h>

#include "cmd/options.h"

/* A zeroed struct means this machine. */
struct source {
    struct words files;
    const char *format;
    const char *hosts;
    const char *cluster;
    const char *chunk;
    const char *types;
};

extern const struct option_spec source_options[];

mortise_graph_t *source_load (const struct source *source);
void source_free (struct source *source);

#endif
