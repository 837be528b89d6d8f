/* Using what the processor has, while the build stays portable. */

#ifndef UTIL_CPU_H
#define UTIL_CPU_H

/* Compile a static function twice, with all that it calls: as usual, and with
 * hardware popcount and 256-bit vectors. The dynamic loader picks one.
 */
#ifdef HAVE_TARGET_CLONES
#define CPU_TUNED __attribute__ ((flatten, target_clones ("avx2", "default")))
#else
#define CPU_TUNED
#endif

#endif
