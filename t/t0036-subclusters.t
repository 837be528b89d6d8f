#!/bin/sh

test_description='Placements, and what is free, as clusters of their own'

top=$(cd "$(dirname "$0")/.." && pwd)
export top

. "$(dirname "$0")/setup.sh"

# leaves FILE...: each leaf of those graphs, with all that describes it. They
# are loaded first, to show that they can be.
leaves() {
    for file; do
        mortise graph -L "$file" -F jgf || echo unloadable
    done >loaded &&
        jq -cS '.graph | (.edges | map({(.source): true}) | add) as $inner |
            .nodes[] | select($inner[.id] | not) | .metadata |
            select(.type != "cluster") | del(.uniq_id)' loaded >unsorted &&
        sort unsorted
}

# adds_up WHOLE FOLDER: each leaf of the whole is in just one of the parts.
adds_up() {
    leaves "$1" >whole.leaves &&
        test -s whole.leaves &&
        leaves "$2"/*.json >parts.leaves &&
        test_cmp whole.leaves parts.leaves
}

# has FILE TYPE FIELD EXPECTED: that field of the graph's vertices of that type.
has() {
    exits 0 graph -L "$1" -F jgf &&
        json_is "[.graph.nodes[].metadata | select(.type == \"$2\") | $3] |
            unique[]" "$4"
}

test_expect_success 'the examples in the manual run' '
    sed -n "/^...sh$/,/^...$/p" "$top/doc/subclusters.md" |
        grep -v "^...\(sh\)\{0,1\}$" >examples.sh &&
    echo "mortise graph --cluster \"\$cluster\" -F jgf >whole.json" >>examples.sh &&
    sh -e examples.sh
'

test_expect_success 'two partitions share out the nodes' '
    adds_up whole.json partitions &&
    has partitions/1.json node .rank "0 1" &&
    has partitions/free.json node .rank "2 3 4 5" &&
    has partitions/free.json rack .name "rack1 rack2" &&
    exits 3 match -L partitions/1.json slot/node=3
'

test_expect_success 'every node is a GPU node and a CPU-only node' '
    adds_up whole.json virtual &&
    has virtual/1.json gpu .rank "0 1 2 3 4 5" &&
    has virtual/1.json core .id "0 1 8 9" &&
    has virtual/free.json core .rank "0 1 2 3 4 5" &&
    exits 3 match -L virtual/free.json slot/gpu &&
    exits 0 match -L virtual/free.json -F json slot/node=6 &&
    json_is "[.slots[] | select(.node).amounts] | unique[]" \
        "{\"core\":12,\"memory\":51539607552}"
'

test_expect_success 'every NUMA domain is a node' '
    adds_up whole.json domains &&
    has domains/1.json numa .id 0 &&
    has domains/2.json numa .id 1 &&
    has domains/2.json node .rank "0 1 2 3 4 5" &&
    exits 3 match -L domains/2.json slot/core=9
'

test_expect_success 'when nothing is free, the root is left' '
    exits 0 graph -L domains/free.json &&
    echo cluster0 >expected && test_cmp expected out
'

test_expect_success 'memory is still counted in GiB, and a part can be split' '
    exits 0 match -L virtual/1.json --split again -F json slot/memory=3 &&
    json_is ".slots[].amounts.memory" 3221225472 &&
    adds_up virtual/1.json again
'

test_expect_success 'this machine keeps the properties that bind it' '
    mortise graph -F jgf >here.json &&
    exits 0 match -P high --split here slot/core &&
    adds_up here.json here &&
    has here/1.json core ".properties | has(\"cpus\")" true
'

test_expect_success 'pools are divided, and shared devices left out' '
    exits 0 match --split shares \
        --cluster "node{old:yes}/[gpu=3;storage=2TiB;power=900{unit:W}]" \
        "slot/[gpu=1.5;storage=100GiB{-x};power=300{unit:W,-x}]" &&
    has shares/1.json node .properties.old yes &&
    has shares/1.json gpu .id 0 &&
    has shares/free.json gpu .id 2 &&
    has shares/1.json storage "[.size, .unit]" "[100,\"GiB\"]" &&
    has shares/free.json storage "[.size, .unit]" "[1948,\"GiB\"]" &&
    has shares/1.json power .size 300 &&
    has shares/free.json power .size 600
'

test_expect_success 'shares make a device only within one job' '
    exits 0 match --cluster node/gpu=2 --split halves \
        slot=2/gpu=0.5 slot/gpu=0.5 slot/gpu=0.5 &&
    leaves halves/*.json >all && test "$(wc -l <all)" -eq 1 &&
    has halves/1.json gpu .id 0
'

test_expect_success 'what is asked for but not held stays free' '
    mortise graph --cluster "node/[core=2;gpu]" -F jgf >small.json &&
    exits 0 match -L small.json --split unheld "node/[gpu;slot/core]" &&
    adds_up small.json unheld &&
    has unheld/free.json gpu .id 0
'

test_expect_success 'what is down, or beneath what is, is not free' '
    jq "(.graph.nodes[].metadata |
        select(.name | IN(\"rack0\", \"node3\", \"numa1\", \"core0\"))).status = 1" \
        whole.json >down.json &&
    exits 0 match -L down.json --split down slot/gpu &&
    has down/free.json node .rank "2 4 5" &&
    has down/free.json core .id "1 2 3 4 5 6 7" &&
    mortise graph -L down.json --free -F jgf >up.json &&
    adds_up up.json down
'

test_expect_success 'a leaf with two parents brings only the one it was reached by' '
    jq -n "{graph: {
        nodes: ([\"cluster\", \"node\", \"node\", \"core\", \"core\", \"ssd\"] |
            to_entries | map({id: \"\(.key)\", metadata: {type: .value}})),
        edges: ([[0, 1], [0, 2], [1, 3], [2, 4], [1, 5], [2, 5]] |
            map({source: \"\(.[0])\", target: \"\(.[1])\"}))}}" >linked.json &&
    exits 0 match -L linked.json --split linked "node{id:2}/slot/[core;ssd]" &&
    has linked/1.json node .id 2 &&
    has linked/1.json ssd .id 5 &&
    has linked/free.json node .id 1 &&
    exits 3 match -L linked/free.json slot/ssd
'

test_expect_success 'what the jobs of a state hold is not free' '
    exits 0 match --state state --cluster node=3/core=2 slot/core=2 &&
    rejects "job .*no cores" match --state state -F rankfile node &&
    exits 0 match --state state --split stored slot/core=2 &&
    has stored/free.json node .rank 2 &&
    mortise graph --state state --free -F jgf >rest.json &&
    test_cmp stored/free.json rest.json
'

test_expect_success 'nor is what they have reserved' '
    exits 0 match --state queue --cluster "node/[core=4;gpu]" \
        --time 1h --reserve slot/core=2 slot/core=3 &&
    mortise graph --state queue --free -F jgf >rest.json &&
    has rest.json core .id 3 &&
    exits 0 match --state queue --split queued slot/gpu &&
    has queued/free.json core .id 3
'

test_expect_success 'a refused request gets no file' '
    exits 1 match --cluster node/core=3 --split some slot/core=2 slot/core=2 &&
    test "$(echo some/*)" = "some/1.json some/free.json"
'

test_expect_success 'parts are never mixed with older ones, or overlap' '
    rejects "some: File exists" \
        match --cluster node/core --split some slot/core &&
    test -f some/1.json &&
    rejects "--split and --reserve" \
        match --cluster node/core --split later --reserve slot/core &&
    test ! -e later
'

test_done
