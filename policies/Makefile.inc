# The built-in policies.

libinternal_la_SOURCES += policies/builtin.c
libinternal_la_SOURCES += policies/custom.c
libinternal_la_SOURCES += policies/policy.h
