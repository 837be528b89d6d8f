#!/bin/sh

test_description='files as people save them'

# shellcheck source=t/setup.sh
. "$(dirname "$0")/setup.sh"

# reads FILE ARGUMENT...: however FILE is saved as 'saved', the result is one.
reads() {
    file=$1
    shift
    cp "$file" saved && mortise "$@" <saved >expected && test -s expected &&
        { printf '\357\273\277' && sed 's/$/\r/' "$file"; } >windows || return
    for encoding in UTF-8 UTF-16LE UTF-16BE UTF-32LE unmarked; do
        case $encoding in
        unmarked) iconv -f UTF-8 -t UTF-16LE "$file" ;;
        *) LC_ALL=C sed "s/\"UTF-8\"/\"$encoding\"/" windows |
            iconv -f UTF-8 -t $encoding ;;
        esac >saved &&
            exits 0 "$@" <saved && test_cmp expected out || return
    done
}

test_expect_success 'a jobspec, in YAML and in JSON' '
    cat >job.yaml <<-\EOF &&
	version: 1

	resources:
	- {type: slot, count: "4", label: tâche, with: [{type: core, count: 2.0}]}
	tasks: [{command: [app], slot: tâche, count: {per_slot: 1}}]
	attributes: {}
	EOF
    reads job.yaml jobspec - &&
    json_is ".resources[0] | .count, .label, .with[0].count" "4 tâche 2" &&
    jq . out >job.json &&
    reads job.json jobspec -
'

test_expect_success 'a size in place of a count says where its unit goes' '
    sed "s/core, count: 2.0/memory, count: 8 GiB/" job.yaml >sized.yaml &&
    rejects "sized.yaml:.*count: .8 GiB. .*its unit as .unit." jobspec sized.yaml
'

test_expect_success 'a site file, with a merge key and a name beyond ASCII' '
    cat >site.yaml <<-\EOF &&
	nodes:
	- &all {hosts: "nœud[0-1]", topology: "[ core = 4 ; memory = 8 GiB ]"}
	- {<<: *all, hosts: nœud2}
	EOF
    reads site.yaml graph --config - &&
    grep -F "nœud[0-2]" out
'

for format in jgf rv1 graphml; do
    test_expect_success "a graph in $format" '
        mortise graph --config site.yaml -F $format >graph &&
        reads graph graph -L - &&
        grep "nœud" out
    '
done

test_expect_success 'a topology in hwloc XML' '
    cat >node.xml <<-\EOF &&
	<?xml version="1.0" encoding="UTF-8"?>
	<topology version="2.0">
	<object type="Machine" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
	<object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
	<object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
	<object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
	</object>
	</object>
	</topology>
	EOF
    reads node.xml graph -L - &&
    grep core0 out
'

test_expect_success 'a query script, with any line ending' '
    printf "match allocate slot/core\n# é\nmatch allocate slot/core" >script &&
    reads script query --cluster node/core=2 &&
    grep "JOBID=2" out &&
    tr "\n" "\r" <script >old &&
    exits 0 query --cluster node/core=2 <old &&
    test_cmp expected out
'

test_expect_success 'a no-break space after a key is named' '
    printf "defaults:\n  memory-per-core:\302\2402GiB\n" >pasted.yaml &&
    rejects "pasted.yaml:2: .*no-break space" graph --config pasted.yaml
'

# In Turkish, the lower case of I is not i, and a comma marks the decimals.
test_expect_success 'the library calls nothing that heeds the locale' '
    nm -D -u "$MORTISE_BUILD_DIR/.libs/libmortise.so" >calls &&
    grep -q -w strtod_l calls &&
    ! grep -E -w "strn?casecmp|strcasestr|strtod|atof|to(low|upp)er|__ctype_.*" calls
'

test_done
