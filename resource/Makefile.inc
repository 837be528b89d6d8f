# The graph, its builder and its readers.

libinternal_la_SOURCES += resource/builder.h
libinternal_la_SOURCES += resource/graph.h
libinternal_la_SOURCES += resource/readers/describe.c
libinternal_la_SOURCES += resource/readers/discover.c
libinternal_la_SOURCES += resource/readers/gpus.c
libinternal_la_SOURCES += resource/readers/gpus.h
libinternal_la_SOURCES += resource/readers/nodes.c
libinternal_la_SOURCES += resource/readers/nodes.h
libinternal_la_SOURCES += resource/readers/topology.c
libinternal_la_SOURCES += resource/readers/topology.h
libinternal_la_SOURCES += resource/readers/xml.c
libinternal_la_SOURCES += resource/readers/xml.h
