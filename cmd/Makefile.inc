# The mortise command. It uses only the public API and util/, but has the
# library linked in, so that it runs from the build tree and starts quickly.
#
# Plugins are linked with the shared library, and must reach this copy instead.
# So the command has all the library's objects, exports their public symbols,
# and answers to the library's name.

bin_PROGRAMS = mortise
mortise_LDADD = $(libinternal_la_OBJECTS) $(libinternal_la_LIBADD) $(EDIT_LIBS) \
	$(ZLIB_LIBS)
mortise_LDFLAGS = -export-dynamic -Wl,-soname,$(LIBMORTISE_SONAME)
mortise_DEPENDENCIES = $(libinternal_la_OBJECTS) libutil.la

mortise_SOURCES =
mortise_SOURCES += cmd/answer.c
mortise_SOURCES += cmd/answer.h
mortise_SOURCES += cmd/cmd.h
mortise_SOURCES += cmd/flags.c
mortise_SOURCES += cmd/flags.h
mortise_SOURCES += cmd/graph.c
mortise_SOURCES += cmd/input.c
mortise_SOURCES += cmd/input.h
mortise_SOURCES += cmd/jobspec.c
mortise_SOURCES += cmd/main.c
mortise_SOURCES += cmd/match.c
mortise_SOURCES += cmd/options.c
mortise_SOURCES += cmd/options.h
mortise_SOURCES += cmd/progress.c
mortise_SOURCES += cmd/progress.h
mortise_SOURCES += cmd/query/commands.c
mortise_SOURCES += cmd/query/edit.c
mortise_SOURCES += cmd/query/inspect.c
mortise_SOURCES += cmd/query/jobs.c
mortise_SOURCES += cmd/query/jobs.h
mortise_SOURCES += cmd/query/lines.c
mortise_SOURCES += cmd/query/lines.h
mortise_SOURCES += cmd/query/place.c
mortise_SOURCES += cmd/query/query.c
mortise_SOURCES += cmd/query/release.c
mortise_SOURCES += cmd/query/session.c
mortise_SOURCES += cmd/query/session.h
mortise_SOURCES += cmd/readers/dump.c
mortise_SOURCES += cmd/readers/files.c
mortise_SOURCES += cmd/readers/files.h
mortise_SOURCES += cmd/readers/graphml.c
mortise_SOURCES += cmd/readers/graphml.h
mortise_SOURCES += cmd/readers/grug.c
mortise_SOURCES += cmd/readers/igraph.c
mortise_SOURCES += cmd/readers/igraph.h
mortise_SOURCES += cmd/readers/readers.h
mortise_SOURCES += cmd/readers/recipe.c
mortise_SOURCES += cmd/readers/recipe.h
mortise_SOURCES += cmd/readers/tags.c
mortise_SOURCES += cmd/readers/tags.h
mortise_SOURCES += cmd/replay/chart.c
mortise_SOURCES += cmd/replay/replay.c
mortise_SOURCES += cmd/replay/results.c
mortise_SOURCES += cmd/replay/results.h
mortise_SOURCES += cmd/replay/simulate.c
mortise_SOURCES += cmd/replay/simulate.h
mortise_SOURCES += cmd/replay/stream.c
mortise_SOURCES += cmd/replay/stream.h
mortise_SOURCES += cmd/replay/swf.c
mortise_SOURCES += cmd/replay/swf.h
mortise_SOURCES += cmd/report.c
mortise_SOURCES += cmd/report.h
mortise_SOURCES += cmd/request.c
mortise_SOURCES += cmd/request.h
mortise_SOURCES += cmd/run/cgroup.c
mortise_SOURCES += cmd/run/cgroup.h
mortise_SOURCES += cmd/run/child.c
mortise_SOURCES += cmd/run/child.h
mortise_SOURCES += cmd/run/environment.c
mortise_SOURCES += cmd/run/environment.h
mortise_SOURCES += cmd/run/family.c
mortise_SOURCES += cmd/run/family.h
mortise_SOURCES += cmd/run/host.c
mortise_SOURCES += cmd/run/host.h
mortise_SOURCES += cmd/run/job.c
mortise_SOURCES += cmd/run/job.h
mortise_SOURCES += cmd/run/keeper.c
mortise_SOURCES += cmd/run/keeper.h
mortise_SOURCES += cmd/run/history.h
mortise_SOURCES += cmd/run/machine.h
mortise_SOURCES += cmd/site/groups.c
mortise_SOURCES += cmd/site/model.c
mortise_SOURCES += cmd/site/properties.c
mortise_SOURCES += cmd/site/read.h
mortise_SOURCES += cmd/site/site.c
mortise_SOURCES += cmd/site/site.h
mortise_SOURCES += cmd/site/values.c
mortise_SOURCES += cmd/source.c
mortise_SOURCES += cmd/source.h
mortise_SOURCES += cmd/split.c
mortise_SOURCES += cmd/split.h
