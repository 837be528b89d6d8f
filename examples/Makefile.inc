# Programs that the manual shows. The tests build and run them.

noinst_PROGRAMS += examples/first
examples_first_LDADD = libmortise.la
