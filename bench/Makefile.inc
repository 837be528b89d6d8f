# Benchmarks. They are built with everything else, and never installed.

noinst_PROGRAMS =
