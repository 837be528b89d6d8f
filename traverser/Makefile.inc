# Bookings, indexes and the search.

libinternal_la_SOURCES += traverser/entries.c
libinternal_la_SOURCES += traverser/entries.h
libinternal_la_SOURCES += traverser/entry.c
libinternal_la_SOURCES += traverser/placement.h
libinternal_la_SOURCES += traverser/usage.h
