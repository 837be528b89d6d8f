# The built-in policies, and the loader of plugins.

AM_CPPFLAGS += -DPOLICY_DIR='"$(policydir)"'

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(policydir)"

libinternal_la_SOURCES += policies/builtin.c
libinternal_la_SOURCES += policies/custom.c
libinternal_la_SOURCES += policies/plugins.c
libinternal_la_SOURCES += policies/plugins.h
libinternal_la_SOURCES += policies/policy.h
