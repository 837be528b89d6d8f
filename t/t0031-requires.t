#!/bin/sh

test_description='--requires (RFC 35) and --exclusive'

# shellcheck source=t/setup.sh
. "$(dirname "$0")/setup.sh"

# compiles QUERY JSON, where "P" is short for "properties".
compiles() {
    exits 0 jobspec --requires "$1" slot/core &&
        json_is .attributes.system.constraints \
            "$(echo "$2" | sed 's/"P"/"properties"/g')"
}

# refuses QUERY COLUMN PATTERN
refuses() {
    rejects "--requires .*, column $2: .*$3" jobspec --requires "$1" slot/core
}

test_expect_success 'terms' '
    compiles a,b "{\"P\":[\"a\",\"b\"]}" &&
    compiles notable "{\"P\":[\"notable\"]}" &&
    compiles "properties:\"a b\"" "{\"P\":[\"a b\"]}" &&
    compiles "host:n[0,2],m" "{\"hostlist\":[\"n[0,2],m\"]}" &&
    compiles -rank:1,3 "{\"not\":[{\"ranks\":[\"1,3\"]}]}"
'

test_expect_success 'not binds tighter than and, and that than or' '
    a="{\"P\":[\"a\"]}" b="{\"P\":[\"b\"]}" c="{\"P\":[\"c\"]}" &&
    compiles "a|b||c" "{\"or\":[$a,$b,$c]}" &&
    compiles "a b&&c" "{\"and\":[$a,$b,$c]}" &&
    compiles "a or b and c" "{\"or\":[$a,{\"and\":[$b,$c]}]}" &&
    compiles "(a|b)&c" "{\"and\":[{\"or\":[$a,$b]},$c]}" &&
    compiles "not a b" "{\"and\":[{\"not\":[$a]},$b]}"
'

test_expect_success 'faults are given a column' '
    refuses "" 1 expected &&
    refuses "a and" 6 expected &&
    refuses "a or or b" 6 expected &&
    refuses "-(a|b)" 2 expected &&
    refuses "(a" 3 "expected )" &&
    refuses "a)" 2 "closes nothing" &&
    refuses "a \"b" 3 "never closed" &&
    refuses "a colour:red" 3 "unknown operator" &&
    refuses "a rank:x" 3 ranks &&
    refuses "((((((((((((((a))))))))))))))" 14 "too deeply"
'

test_expect_success 'requirements add to what a jobspec has' '
    mortise jobspec --requires -host:node0 slot/core >job.json &&
    exits 0 match --cluster node=4/core -P low -F json \
        --requires -rank:1 --requires "rank:0-1|host:node3" job.json &&
    json_is ".slots[].node" node3
'

test_expect_success '--exclusive holds whole nodes, and is kept in a jobspec' '
    exits 1 match --cluster node/core=4 --exclusive slot/core slot/core &&
    mortise jobspec --exclusive slot/core >whole.json &&
    exits 1 match --cluster node/core=4 whole.json slot/core
'

test_done
