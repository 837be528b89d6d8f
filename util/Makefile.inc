# What the library and its fronts share.

libutil_la_SOURCES += util/arena.c
libutil_la_SOURCES += util/arena.h
libutil_la_SOURCES += util/array.c
libutil_la_SOURCES += util/array.h
libutil_la_SOURCES += util/bits.c
libutil_la_SOURCES += util/bits.h
libutil_la_SOURCES += util/digits.h
libutil_la_SOURCES += util/error.c
libutil_la_SOURCES += util/error.h
libutil_la_SOURCES += util/hostlist.c
libutil_la_SOURCES += util/hostlist.h
libutil_la_SOURCES += util/idset.c
libutil_la_SOURCES += util/idset.h
libutil_la_SOURCES += util/quantity.c
libutil_la_SOURCES += util/quantity.h
libutil_la_SOURCES += util/range.c
libutil_la_SOURCES += util/range.h
libutil_la_SOURCES += util/shape.c
libutil_la_SOURCES += util/shape.h
libutil_la_SOURCES += util/text.c
libutil_la_SOURCES += util/text.h
libutil_la_SOURCES += util/version.c
