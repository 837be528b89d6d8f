/* What the fuzz targets share. A target fails by a cmocka assertion, or through
 * a sanitizer. None reads or writes a file that its input names.
 */

#ifndef T_FUZZ_FUZZ_H
#define T_FUZZ_FUZZ_H

#include <mortise/mortise.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Each target defines these. Its inputs are in t/fuzz/corpus/NAME. */
extern const char fuzz_name[];
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Declare 'mock' as what the linker's --wrap puts in place of 'function'. */
#define FUZZ_REPLACE(function, mock) \
    __typeof__ (function) (mock) __asm__("__wrap_" #function)

/* A table of these ends with one that has no letter. */
struct parser {
    char letter;
    void (*run) (char *text, size_t size); /* 'text' ends with a NUL */
};

/* Give the rest of the input to the parser that its first byte names. */
int fuzz_dispatch (const struct parser *parsers,
                   const uint8_t *data,
                   size_t size);

/* End 'text' at its first 'separator', and return what follows, or "". */
char *fuzz_cut (char *text, char separator);

/* A stream that discards what it is given. */
FILE *fuzz_sink (void);

/* Two racks of two nodes, with sockets, cores, GPUs, memory and storage. */
const mortise_graph_t *fuzz_cluster (void);

/* A matcher of that cluster, in which job 1 runs and a node is down. */
mortise_matcher_t *fuzz_matcher (void);

/* Write it in every format, and ask it every question. */
void fuzz_use_placement (const mortise_placement_t *placement);

/* Encode it, then match and book it in fuzz_matcher(). Destroys 'spec', which
 * may be NULL.
 */
void fuzz_use_jobspec (mortise_jobspec_t *spec);

/* If the graph is small, write it in every format and place jobs on it.
 * Destroys 'graph', which may be NULL.
 */
void fuzz_use_graph (mortise_graph_t *graph);

/* Use the builder's graph if 'rc' says that it was filled, and destroy it. */
void fuzz_use_builder (mortise_builder_t *builder, int rc);

#endif
