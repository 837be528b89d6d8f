#!/bin/sh

test_description='Where the graph comes from'

. "$(dirname "$0")/setup.sh"

# topology HOST CORES: hwloc XML for one socket with 1 GiB of memory.
topology() {
    mask=$(printf 0x%x $(((1 << $2) - 1)))
    numa='nodeset="0x1" complete_nodeset="0x1"'
    all="cpuset=\"$mask\" complete_cpuset=\"$mask\" $numa"
    cat <<EOF
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
<object type="Machine" os_index="0" $all allowed_cpuset="$mask" allowed_nodeset="0x1">
<info name="HostName" value="$1"/>
<object type="Package" os_index="0" $all>
<object type="NUMANode" os_index="0" $all local_memory="1073741824"/>
EOF
    for core in $(seq 0 $(($2 - 1))); do
        mask=$(printf 0x%x $((1 << core)))
        one="os_index=\"$core\" cpuset=\"$mask\" complete_cpuset=\"$mask\" $numa"
        echo "<object type=\"Core\" $one><object type=\"PU\" $one/></object>"
    done
    printf '</object>\n</object>\n</topology>\n'
}

# holds TYPE COUNT ARGUMENT...: the graph has this many vertices of the type.
holds() {
    filter="[.graph.nodes[] | select(.metadata.type == \"$1\")] | length"
    count=$2
    shift 2
    exits 0 graph -F jgf "$@" && json_is "$filter" "$count"
}

nodes='.graph.nodes[].metadata | select(.type == "node") | .paths.containment'

test_expect_success 'make topologies' '
    mkdir site empty &&
    topology ash 2 >site/n2.xml &&
    topology elm 4 >site/n10.xml &&
    echo "not a topology" >site/notes.txt
'

test_expect_success 'this machine is the default' '
    holds node 1 &&
    exits 0 match slot/core
'

test_expect_success 'a topology loads from a file or standard input' '
    holds core 4 -L site/n10.xml &&
    holds core 4 -L site/n10.xml -f hwloc &&
    holds core 2 -L - <site/n2.xml
'

test_expect_success 'several files give a node each, in the order given' '
    holds core 6 -L site/n10.xml -L site/n2.xml &&
    json_is "$nodes" "/cluster0/elm /cluster0/ash"
'

test_expect_success 'a folder gives its XML files in version order' '
    holds core 6 -L site &&
    json_is "$nodes" "/cluster0/ash /cluster0/elm"
'

test_expect_success '--hosts repeats a file, a shape or this machine' '
    holds core 6 -L site/n2.xml --hosts "a[1-2],b" &&
    json_is "$nodes" "/cluster0/a1 /cluster0/a2 /cluster0/b" &&
    holds gpu 10 --cluster "node/[core;gpu=2]" --hosts "g[0-4]" &&
    holds node 3 --hosts "h[0-2]"
'

test_expect_success '--chunk sets how memory is cut' '
    holds memory 8 --cluster "node/[core;memory=2GiB]" &&
    holds memory 2 --cluster "node/[core;memory=2GiB]" --chunk 1GiB
'

test_expect_success 'like memory under one parent is summed, and then cut' '
    holds memory 1 --cluster "node/[memory=128MiB;core;memory=128MiB]" &&
    holds memory 7 --cluster "[memory=384M;memory=1;memory=384M]" --hosts a &&
    holds memory 2 --cluster "node/[memory=384M;memory=384M{tier:far}]" &&
    holds memory 2 --cluster "node/[memory=384M;numa/memory=384M]" &&
    holds hbm 1 --cluster "node/[memory=384M;hbm=384M]" &&
    rejects ".*too large" graph --cluster "node/[memory=5000P;memory=5000P]"
'

test_expect_success '-W keeps only the types listed' '
    holds socket 0 --cluster node/socket=2/core=3 -W node,core &&
    holds core 6 --cluster node/socket=2/core=3 -W node,core
'

test_expect_success '-W allows spaces, and warns only of a likely slip' '
    holds core 3 --cluster node/core=3 -W " node , core,gpu" &&
    test ! -s err &&
    holds core 0 --cluster node/core=3 -W node,cores &&
    grep "warning: .* .cores.* did you mean .core." err &&
    rejects "--types" graph --cluster node/core -W "node, ,core" &&
    rejects "node .* must be among" graph --cluster node=2/core -W core
'

test_expect_success 'nodes of one name draw a warning' '
    holds node 4 --cluster core --hosts "n[0-2],n1" &&
    grep "warning: two nodes are named .n1." err &&
    holds node 3 -L site -L site/n2.xml &&
    grep "warning: two nodes are named .ash." err &&
    holds node 2 -L site &&
    test ! -s err
'

test_expect_success 'in a shape, memory and storage have units of bytes' '
    holds memory 2 --cluster "node/[memory=512m;storage=9m]" &&
    json_is ".graph.nodes[-1].metadata | [.size, .unit]" "[9,\"MiB\"]" &&
    rejects ".*storage: the unit must be" graph --cluster node/storage=2TBi &&
    rejects ".*gpu: .*whole count" graph --cluster node/gpu=500m
'

test_expect_success 'in a shape, true sets a property and false does not' '
    exits 0 match --cluster "[node{ssd:false}/core;node{+ssd}/core]" \
        --requires ssd -F rv1_nosched slot/core &&
    json_is ".execution | [.nodelist[0], .properties]" \
        "[\"node1\",{\"ssd\":\"1\"}]"
'

test_expect_success 'the tree of a large cluster is folded' '
    exits 0 graph --cluster node=5000/core=12 &&
    grep -F "node[0-4999]" out &&
    grep -F "core[0-11]" out &&
    test "$(wc -l <out)" -lt 10
'

test_expect_success 'a file that cannot be loaded is named, with the cause' '
    rejects "absent.xml: No such file" graph -L absent.xml &&
    rejects "empty: no .xml files" graph -L empty &&
    rejects "site/notes.txt: not hwloc XML" graph -L site/notes.txt &&
    rejects "standard input: it is empty" graph -L - </dev/null
'

test_expect_success 'a truncated topology is refused' '
    head -n 6 site/n2.xml >cut.xml &&
    rejects "cut.xml:" graph -L cut.xml
'

test_expect_success 'a bad option is named, with the cause' '
    rejects "--cluster .*, column [0-9]*: " graph --cluster "node/[core" &&
    rejects "--cluster .*: .*count" graph --cluster node=0/core &&
    rejects "--hosts .n\[3-." graph --cluster node/core --hosts "n[3-" &&
    rejects "--chunk .1furlong." graph --chunk 1furlong &&
    rejects "--chunk .100KiB.: .*MiB" graph --chunk 100KiB &&
    rejects "--load-format .csv." graph -L site -f csv &&
    rejects ".*png" graph --cluster node/core -F png
'

test_expect_success 'options that contradict each other are refused' '
    rejects "--cluster and --load" graph -L site --cluster node/core &&
    rejects "--hosts repeats one node" graph -L site --hosts "n[0-1]" &&
    rejects "--load-format needs a file" graph -f hwloc
'

test_done
