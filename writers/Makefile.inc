# Graphs and placements as text.

libinternal_la_SOURCES += writers/caption.c
libinternal_la_SOURCES += writers/criteria.c
libinternal_la_SOURCES += writers/criteria.h
libinternal_la_SOURCES += writers/dot.c
libinternal_la_SOURCES += writers/find.c
libinternal_la_SOURCES += writers/fold.c
libinternal_la_SOURCES += writers/fold.h
libinternal_la_SOURCES += writers/formats.c
libinternal_la_SOURCES += writers/graphml.c
libinternal_la_SOURCES += writers/jgf.c
libinternal_la_SOURCES += writers/jgf.h
libinternal_la_SOURCES += writers/listing.c
libinternal_la_SOURCES += writers/listing.h
libinternal_la_SOURCES += writers/nodes.c
libinternal_la_SOURCES += writers/put.c
libinternal_la_SOURCES += writers/ranks.c
libinternal_la_SOURCES += writers/ranks.h
libinternal_la_SOURCES += writers/rows.c
libinternal_la_SOURCES += writers/rows.h
libinternal_la_SOURCES += writers/rv1.c
libinternal_la_SOURCES += writers/simple.c
libinternal_la_SOURCES += writers/slots.c
libinternal_la_SOURCES += writers/table.c
libinternal_la_SOURCES += writers/terms.c
libinternal_la_SOURCES += writers/tree.c
libinternal_la_SOURCES += writers/writers.h
