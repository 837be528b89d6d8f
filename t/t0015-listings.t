#!/bin/sh

test_description='Placements in the formats of Fluxion'

. "$(dirname "$0")/setup.sh"

# writes FORMAT ARGUMENT...: match on three small nodes.
writes() {
    format=$1
    shift
    exits 0 match -F "$format" -P low \
        --cluster 'node=3/socket=2/[core=2;gpu;memory=1GiB]' "$@"
}

# lines_are LINE...: 'out', without its margin.
lines_are() {
    printf '      %s\n' "$@" >expected &&
        test_cmp expected out
}

held='.graph.nodes[].metadata | select(.exclusive)'
lite='.execution.R_lite[] | "\(.rank):\(.children.core):\(.children.gpu)"'

test_expect_success 'simple lists what was asked for, then its ancestors' '
    writes simple slot/core &&
    lines_are "------------core0[1:x]" "---------socket0[1:s]" \
        "------node0[1:s]" "---cluster0[1:s]"
'

test_expect_success 'what lies between held vertices is exclusive too' '
    writes pretty_simple slot/node/core &&
    lines_are "---cluster0[1:shared]" "------node0[1:exclusive]" \
        "---------socket0[1:exclusive]" "------------core0[1:exclusive]"
'

test_expect_success 'only a literal exclusive lists a whole subtree' '
    writes simple slot/node &&
    test "$(wc -l <out)" -eq 2 &&
    writes simple "slot/node{exclusive:true}" &&
    test "$(grep -c ":x]" out)" -eq 17
'

test_expect_success 'a share shows its amount' '
    writes simple slot/gpu=0.25 &&
    grep -F "gpu0[0.25:x]" out &&
    writes jgf slot/gpu=0.25 &&
    json_is "$held | .name, .size, .unit" "gpu0 250 m"
'

test_expect_success 'jgf has an edge into each vertex but the root' '
    writes jgf slot/node/core=2 &&
    json_is "$held | .name" "core0 core1 socket0 node0" &&
    json_is ".graph | [.edges[].target] == [.nodes[:-1][].id]" true
'

test_expect_success 'the shorthand stops at a held vertex, and says so' '
    writes jgf_shorthand slot/node/core=2 slot/core &&
    json_is "$held | .name" "node0 core0" &&
    json_is ".writer, (.graph.edges | length)" "fluxion:jgf_shorthand 1 null 3"
'

test_expect_success 'R has the cores and GPUs that held nodes cover' '
    writes rv1_nosched --time 90s slot=2/node &&
    json_is "$lite" "0-1:0-3:0-1" &&
    json_is ".execution | .nodelist[], .starttime, .expiration" \
        "node[0-1] 0 90" &&
    json_is .scheduling null
'

test_expect_success "Fluxion's R has what is listed, and Flux's what is held" '
    writes rv1_nosched slot/node/core=3 "node{x}/slot/core" &&
    json_is "$lite" "0:0-2:null 1:0-3:0-1" &&
    writes rv1_nosched "[slot{a}/node;slot{b}/node/gpu;slot{c}/node]" &&
    json_is "$lite" "0,2:0-3:0-1 1:null:0" &&
    writes rv1_mortise slot/node/core=3 &&
    json_is "$lite" "0:0-3:0-1"
'

test_expect_success 'R has all of a rack only if that is listed whole' '
    racks=rack=2/node=2/core=2 &&
    exits 0 match -F rv1_nosched --cluster "$racks" \
        "[rack{x}/node/slot{a}/core;slot{b}/rack/node=2/core]" &&
    json_is "$lite" "2-3:0:null 0-1:0-1:null"
'

test_expect_success 'only the R that is meant for Flux counts slots' '
    writes rv1_mortise slot=2/node &&
    json_is .execution.nslots 2 &&
    writes rv1 slot=2/node &&
    json_is .execution.nslots null
'

test_expect_success 'only ranks with equal children are folded' '
    writes rlite slot/core node=3/slot/core &&
    json_is ".[] | .rank, .children.core" "0 0 1-2 0 0 1"
'

test_expect_success 'hosts are in order of rank under any policy' '
    exits 0 match -F rv1_nosched -P high --cluster node=3/core slot=3/core &&
    json_is "$lite" "0-2:0:null" &&
    json_is ".execution.nodelist[]" "node[0-2]"
'

test_expect_success 'rv1 carries the JGF of a placement' '
    writes jgf slot/gpu &&
    jq -c . out >graph &&
    writes rv1 slot/gpu &&
    json_is .scheduling "$(cat graph)"
'

test_expect_success 'a graph is written as R' '
    exits 0 graph -F rv1 --cluster "node=2/[core=2;gpu]" &&
    json_is "$lite" "0-1:0-1:0" &&
    json_is ".scheduling.graph.nodes | length" 9
'

test_expect_success 'R repeats hosts, and has all but local properties' '
    cat >R <<-EOF &&
	{"version": 1, "execution": {
	  "R_lite": [{"rank": "0-2", "children": {"core": "0"}}],
	  "nodelist": ["oak,oak,elm"],
	  "properties": {"fast": "0,2", "+batch": "0-2"}}}
	EOF
    exits 0 match -F rv1_nosched -L R slot=3/node &&
    json_is ".execution | .nodelist[], .properties" \
        "oak,oak,elm {\"fast\":\"0,2\"}" &&
    exits 0 graph -F rv1 -L R &&
    json_is ".execution.properties | keys[]" "+batch fast"
'

test_expect_success 'a refusal goes to standard error' '
    exits 1 match -F rv1 --cluster node/core slot/core slot/core &&
    test "$(wc -l <out)" -eq 1 &&
    grep "job 2" err
'

test_done
