#!/bin/sh

# The files in pins/ were written by the release in their names, and are never
# changed. A release that changes a format adds its own.

test_description='What a release stored still opens, and its symbols remain'

. "$(dirname "$0")/setup.sh"

pins=$SHARNESS_TEST_SRCDIR/pins
export pins

cluster='rack=2/[ssd{size:100,unit:GB};
    node{site:north}/numa=2/[core=2;gpu{model:T4};memory=512MiB]]'
export cluster

for file in "$pins"/graph-*; do
    export file
    test_expect_success "${file##*/} loads as the cluster that it was made from" '
        mortise graph --cluster "$cluster" -F jgf >expected &&
        mortise graph -L "$file" -F jgf >actual &&
        test_cmp expected actual
    '
done

for file in "$pins"/job-*; do
    export file
    test_expect_success "${file##*/} books what its job had" '
        cp "$file" job &&
        mortise query --cluster "$cluster" -d >out <<-EOF &&
	update allocate jgf job 1 0 3600
	find sched-now=allocated
	EOF
        sed -n "/SCHEDULED AT/,\$s/^ *-*\(core\|gpu\|memory\)/\1/p" out >held &&
        printf "%s\n" "core0[1:x]" "gpu0[1:x]" "memory0[256:x]" \
            "core2[1:x]" "gpu1[1:x]" "memory2[256:x]" >expected &&
        test_cmp expected held
    '
done

library=$MORTISE_BUILD_DIR/.libs/libmortise.so
export library
test -f "$library" && test_set_prereq SHARED_LIBRARY

for file in "$pins"/symbols-*; do
    export file
    test_expect_success SHARED_LIBRARY "${file##*/} are all still exported" '
        nm -D --defined-only "$library" | awk "{ print \$3 }" | sort >exported &&
        test -s "$file" &&
        sort "$file" | comm -23 - exported >lost &&
        cat lost &&
        test ! -s lost
    '
done

test_done
