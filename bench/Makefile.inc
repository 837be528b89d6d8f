# Benchmarks. They are built with everything else, and never installed.

noinst_PROGRAMS =

bench_harness = bench/harness.c bench/harness.h

noinst_PROGRAMS += bench/churn
bench_churn_SOURCES = bench/churn.c $(bench_harness)
bench_churn_LDADD = libinternal.la

noinst_PROGRAMS += bench/scaling
bench_scaling_SOURCES = bench/scaling.c $(bench_harness)
bench_scaling_LDADD = libinternal.la
