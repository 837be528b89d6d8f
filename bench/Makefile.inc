# Benchmarks. They are built with everything else, and never installed.

noinst_PROGRAMS =

bench_harness = bench/harness.c bench/harness.h

noinst_PROGRAMS += bench/churn
bench_churn_SOURCES = bench/churn.c $(bench_harness)
bench_churn_LDADD = libinternal.la
