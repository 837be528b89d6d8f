# The graph, its builder and its readers.

libinternal_la_SOURCES += resource/builder.h
libinternal_la_SOURCES += resource/graph.h
