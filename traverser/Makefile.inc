# Bookings, indexes and the search.

libinternal_la_SOURCES += traverser/placement.h
libinternal_la_SOURCES += traverser/usage.h
