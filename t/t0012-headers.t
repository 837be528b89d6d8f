#!/bin/sh

test_description='Each public header compiles alone, as C11 and as C++'

. "$(dirname "$0")/setup.sh"

include=$SHARNESS_TEST_SRCDIR/../include
export include

command -v c++ >/dev/null && test_set_prereq CXX

# compiles COMPILER LANGUAGE STANDARD
compiles() {
    for header in "$include"/mortise/*.h; do
        echo "#include <mortise/${header##*/}>" |
            "$1" -x "$2" -std="$3" -pedantic -Wall -Wextra -Werror \
                -fsyntax-only -I "$include" - || return
    done
}

test_expect_success 'as C11' '
    compiles cc c c11
'

test_expect_success CXX 'as C++11, where there is a compiler for it' '
    compiles c++ c++ c++11
'

test_expect_success CXX 'C++ sees the functions by their C names' '
    cat >version.cc <<-EOF &&
	#include <mortise/mortise.h>
	const char *version () { return mortise_version (); }
	EOF
    c++ -c -I "$include" version.cc &&
    nm version.o | grep " U mortise_version$"
'

test_done
