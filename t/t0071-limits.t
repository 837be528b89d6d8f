#!/bin/sh

test_description='small inputs that would cost too much (doc/limits.md)'

# shellcheck source=t/setup.sh
. "$(dirname "$0")/setup.sh"

test_expect_success 'endless input is refused' '
    rejects "standard input: it is larger than 8 MiB" jobspec - </dev/zero &&
    rejects "/dev/zero: it is larger than 8 MiB" graph --config /dev/zero &&
    rejects "standard input: a line" query --cluster node/core </dev/zero
'

test_expect_success 'a huge file is refused unread' '
    truncate -s 1025M huge &&
    rejects "huge: it is larger than 1024 MiB" graph -L huge &&
    rejects "huge: it is larger than 64 MiB" run --state state --tasks huge &&
    rm huge
'

test_expect_success 'so is a cluster of too many nodes or vertices' '
    rejects ".*too many vertices" graph --cluster node=3000000/core &&
    rejects ".*too many vertices" graph --cluster rack=2000/node=2000/core &&
    rejects ".*too many vertices" graph --cluster node/a=2000/b=2000/c &&
    rejects ".*too many vertices" graph --chunk 1MiB --cluster node/memory=99TiB &&
    rejects ".*more than 2^33" graph --cluster node=1000/core=16000000 &&
    rejects ".*more than 2097152 names" graph --cluster core --hosts "n[0-2097152]"
'

test_expect_success 'and R with too many properties' '
    jq -n "{version: 1, execution: {
        R_lite: [{rank: \"0-99999\", children: {core: \"0\"}}],
        nodelist: [\"n[0-99999]\"],
        properties: ([range(200) | {\"p\(.)\": \"0-99999\"}] | add)}}" >R &&
    rejects "R:.*properties: there are too many" graph -L R
'

for format in jgf rv1 graphml json; do
    test_expect_success "$format does not list billions of cores" '
        rejects ".*too many vertices" graph --cluster node=1000/core=4000000 \
            -F $format
    '
done

test_expect_success 'the formats that fold them do' '
    exits 0 graph --cluster node=1000/core=4000000 &&
    grep -F "core[0-3999999]" out
'

test_expect_success 'shares of very many cores of one node are refused' '
    rejects ".*too many pieces" match --cluster node/core=100000 \
        slot=100000/core=600m
'

test_done
