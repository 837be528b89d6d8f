#!/bin/sh
# shellcheck disable=SC2016

test_description='a cluster that commands share through a state file'

fixture=$(cd "$(dirname "$0")" && pwd)/state-v1.sql
export fixture

# shellcheck source=t/setup.sh
. "$(dirname "$0")/setup.sh"

# untouched PATTERN FILE: every command refuses the file, and leaves it alone.
untouched() {
    cp "$2" before &&
        rejects "$2: $1" match --state "$2" slot/core &&
        rejects "$2: $1" graph --state "$2" &&
        rejects "$2: $1" jobs --state "$2" &&
        rejects "$2: $1" cancel --state "$2" 1 &&
        cmp before "$2"
}

# await FILE ID STATUS: wait for the clock to change what a job is.
await() {
    for _ in $(seq 300); do
        test "$(mortise jobs --state "$1" -F json |
            jq -r "select(.id == $2).status")" = "$3" && return
        sleep 0.1
    done
    return 1
}

# race FIRST: make every 16th of 150 requests, killing every third midway. Those
# get no leak check, which complains if it is killed while it looks.
race() {
    for n in $(seq "$1" 16 150); do
        spared=$((n % 3 != 0))
        ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=$spared" \
            mortise match --state race -F json slot/core >"answer.$n" 2>>race.err &
        if test $spared -eq 0; then
            sleep "0.0$((n % 7))$((n % 10))"
            kill -9 $! 2>/dev/null
        fi
        wait $! 2>/dev/null
    done
}

export cores='.id as $id | .slots[]? | "\($id) \(.node) \(.ids.core)"'

test_expect_success 'commands see one another, and ids never repeat' '
    exits 0 match --state s --cluster node/core=2 slot/core &&
    exits 1 match --state s -F json slot/core slot/core &&
    json_is "[.id, .slots[0].ids.core]" "[2,\"1\"] [3,null]" &&
    exits 0 cancel --state s 2 &&
    exits 0 match --state s -F json slot/core &&
    json_is "[.id, .slots[0].ids.core]" "[4,\"1\"]"
'
test_expect_success 'an unknown id or a contradiction changes nothing' '
    cp s before &&
    rejects "s: there is no job 2" cancel --state s 1 2 &&
    rejects "s: there is no job 2" jobs --state s 2 &&
    rejects ".x. is not a job" cancel --state s x &&
    rejects "s: .*contradict" match --state s --cluster node/core=3 slot/core &&
    echo "policy: low" >site.yaml &&
    rejects "s: .*contradict" graph --state s --cluster node/core=2 \
        --config site.yaml &&
    exits 0 graph --state s --cluster node/core=2 &&
    cmp before s &&
    rejects "absent: No such file" jobs --state absent &&
    test ! -e absent
'
test_expect_success 'the stored graph is the one that was given' '
    shape="rack=2/[ssd=2{size:9};node=2/numa=2/[core=2;gpu{a:b};memory=1GiB]]" &&
    mortise graph --cluster "$shape" -F jgf >expected &&
    mortise graph --cluster "$shape" --state whole >/dev/null &&
    mortise graph --state whole -F jgf >actual &&
    test_cmp expected actual
'
test_expect_success 'a job with slots inside slots is stored whole' '
    exits 0 match --state nested --cluster node=2/core=2 \
        "slot=2{outer}/node/slot{inner}/core" &&
    exits 0 jobs --state nested 1 &&
    exits 1 match --state nested slot/core &&
    exits 0 cancel --state nested 1 &&
    exits 0 match --state nested slot=4/core
'
test_expect_success 'shares add up, and are given back' '
    exits 0 match --state halves --cluster node/core --cores 0.5 &&
    exits 0 match --state halves --cores 0.5 &&
    exits 1 match --state halves --cores 0.1 &&
    exits 0 cancel --state halves 1 &&
    exits 1 match --state halves --cores 0.6 &&
    exits 0 match --state halves --cores 0.5
'
test_expect_success 'burst is the same alone as in the list' '
    exits 0 match --state b --cluster node/core=8 --cores 1 --cores-limit 2 &&
    exits 0 match --state b slot/core slot/core=2 &&
    exits 0 jobs --state b -F json &&
    json_is .burst "2 2 4" &&
    for id in 1 2 3; do mortise jobs --state b -F json $id; done >alone &&
    test_cmp out alone
'
test_expect_success 'a reservation is kept clear, and can be backfilled' '
    exits 0 match --state r --cluster node/core=2 --time 1h slot/core &&
    exits 0 match --state r --time 1h --reserve slot/core=2 &&
    exits 1 match --state r --time 2h slot/core &&
    exits 0 match --state r --time 1m slot/core &&
    exits 0 jobs --state r -F json &&
    json_is .status "allocated reserved allocated"
'
test_expect_success 'a reservation waits for an overrun, then starts or lapses' '
    exits 0 match --state d --cluster node/core=2 --time 1s --reserve \
        slot/core=2 slot/core &&
    exits 0 match --state d --time 1h --reserve slot/core &&
    await d 2 "" &&
    await d 3 reserved &&
    exits 0 cancel --state d 1 &&
    await d 3 allocated &&
    exits 1 match --state d slot/core=2
'
test_expect_success 'format version 1 opens' '
    sqlite3 v1 <"$fixture" &&
    exits 0 jobs --state v1 -F json &&
    json_is "[.id, .status, .slots[0].ids.core, .slots[0].amounts.core]" \
        "[1,\"allocated\",\"0\",1] [2,\"allocated\",\"2\",0.5] [3,\"reserved\",\"0\",1]" &&
    exits 0 match --state v1 --time 1h -F json slot/core &&
    json_is "[.id, .slots[0].ids.core, .slots[0].amounts.memory]" \
        "[5,\"3\",1073741824]" &&
    exits 0 cancel --state v1 1 2 3 5 &&
    exits 0 match --state v1 slot=8/core
'
test_expect_success 'foreign, newer and damaged files are left untouched' '
    echo >text &&
    untouched "not a Mortise state file" text &&
    sqlite3 other "CREATE TABLE t (x)" &&
    untouched "not a Mortise state file" other &&
    cp s newer &&
    sqlite3 newer "PRAGMA user_version = 2" &&
    untouched "written by a newer" newer &&
    head -c 8192 s >short &&
    untouched "the state file is damaged" short &&
    cp s altered &&
    sqlite3 altered "UPDATE sums SET placement = placement || char (32)" &&
    untouched "the state file is damaged" altered
'
test_expect_success 'what is not a file is refused' '
    rejects "--state ..: expected a file" match --state "" slot/core &&
    mkfifo pipe &&
    rejects "pipe: not a regular file" match --state pipe slot/core &&
    test ! -e pipe-journal
'
test_expect_success 'a first use that outgrows the cache may be killed' '
    wide=$(head -c 100000 /dev/zero | tr "\0" x) &&
    for n in $(seq 40); do
        echo "- {hosts: n$n, topology: core=1, properties: {a: $wide$n}}"
    done | { echo nodes: && cat; } >wide.yaml &&
    { mortise match --state wide --config wide.yaml slot/core >/dev/null & } &&
    until test -s wide || ! kill -0 $!; do sleep 0.01; done &&
    { kill -9 $! || :; } &&
    { wait $! || :; } &&
    exits 0 match --state wide --config wide.yaml slot/core
'
test_expect_success 'a full disk grants nothing, and changes nothing' '
    exits 0 graph --state full --cluster node/core=512 &&
    cp full before &&
    for blocks in 1 $(($(wc -c <full) / 512)); do
        (
            # In a build for coverage, its own files cannot be written either.
            export GCOV_PREFIX="$PWD/counts" GCOV_ERROR_FILE=/dev/null &&
            ulimit -f $blocks &&
            rejects "full: " match --state full $(yes slot/core | head -n 500)
        ) &&
        cmp before full || return 1
    done &&
    exits 0 match --state full slot/core=512
'
test_expect_success 'of 150 racing for 128 cores, none is given twice or lost' '
    exits 0 graph --state race --cluster node=4/core=32 &&
    for first in $(seq 16); do
        race "$first" &
    done &&
    wait &&
    test_must_be_empty race.err &&
    cat answer.* | jq -r "$cores" | sort >granted &&
    test -s granted &&
    mortise jobs --state race -F json | jq -r "$cores" | sort >stored &&
    comm -23 granted stored >forgotten &&
    test_must_be_empty forgotten &&
    exits 1 match --state race $(yes slot/core | head -n 129) &&
    mortise jobs --state race -F json | jq -r "$cores" >all &&
    test "$(wc -l <all)" -eq 128 &&
    cut -d " " -f 2- all | sort -u >distinct &&
    test "$(wc -l <distinct)" -eq 128
'

test_done
