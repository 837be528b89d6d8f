# Requests.

libinternal_la_SOURCES += jobspec/constraint.h
libinternal_la_SOURCES += jobspec/count.h
libinternal_la_SOURCES += jobspec/jobspec.h
