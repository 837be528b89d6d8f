#!/bin/sh

test_description='Flags that build a request'

. "$(dirname "$0")/setup.sh"

# builds SHAPE FLAG...: the flags ask for the same resources as the shape.
builds() {
    mortise jobspec "$1" >shape.json &&
        shift &&
        exits 0 jobspec "$@" &&
        test_cmp shape.json out
}

# holds 'CORES GPUS MIB' FLAG...: what the first slot gets on a roomy node.
holds() {
    amounts=$1
    shift
    exits 0 match -F json --chunk 4MiB \
        --cluster 'node/[core=40;gpu=2;memory=16GiB]' "$@" &&
        json_is '.slots[0].amounts | .core, .gpu // 0, (.memory // 0) / 1048576' \
            "$amounts"
}

test_expect_success 'slots are counted in all, or on each node' '
    builds slot=3/core --slots 3 &&
    builds node=2/slot/core --nodes 2 &&
    builds node=2/slot=3/core=4 --nodes 2 --slots 3 --cores 4
'

test_expect_success 'cores and GPUs may be shares' '
    builds slot/core=0.5 --cores 500m &&
    builds slot/core=2 --cores 2000m &&
    builds "slot/[core=1.5;gpu=0.25]" --cpu 1.5 --gpu .25
'

test_expect_success 'GPUs may have a model and a partition' '
    builds "slot/gpu=8{model:A100}" --gpus A100:8 &&
    builds "slot/gpu{model:\"Tesla T4\"}" --gpus "Tesla T4" &&
    builds "slot/gpu=0.5{model:\"3090\"}" --gpus 3090:0.5 &&
    builds "slot/gpu=2{partition:1g.5gb}" --gpus 2 --gpu-partition 1g.5gb
'

test_expect_success 'shared memory is added to memory, and a disk is shared' '
    builds "slot/[core;memory=1536MiB]" --memory 1G --shm 512Mi &&
    builds "slot/[core;memory=2GiB]" --memory 2G --shm auto &&
    builds "slot/[core;memory=2GB]" --shm 2GB &&
    builds "slot/[core;storage=10GiB{-x}]" --disk 10G
'

test_expect_success 'zero is none, where a slot can do without' '
    builds slot/core --memory 0 --gpus 0 --disk 0GiB --shm 0
'

test_expect_success 'the options for any request apply' '
    exits 0 jobspec --cores 2 --time 1m --requires ssd --exclusive &&
    json_is ".attributes.system | .duration, .constraints, .mortise.exclusive" \
        "60 {\"properties\":[\"ssd\"]} true"
'

test_expect_success 'limits are attributes, and read back' '
    exits 0 jobspec --cpu-limit 1.5 --memory-limit 1G &&
    json_is ".attributes.system.mortise.limits | .core, .memory" \
        "1500m 1073741824" &&
    mv out limited.json &&
    exits 0 jobspec limited.json &&
    test_cmp limited.json out
'

test_expect_success 'stock defaults follow from GPUs, or else from limits' '
    holds "2 2 200" --gpus 2 &&
    holds "0.5 0.5 52" --gpus 0.5 &&
    holds "1 1 100" --gpus 1 --cores-limit 30 --memory-limit 8G &&
    holds "2 0 1024" --cores-limit 20 --memory-limit 10G &&
    holds "1 0 1024" --memory-limit 10G
'

test_expect_success 'they give way to what is asked, and to a limit' '
    holds "12 2 1024" --gpus 2 --cores 12 --memory 1G &&
    holds "1 2 200" --gpus 2 --cores-limit 1
'

test_expect_success 'they leave shapes alone' '
    exits 0 match -F json --cluster "node/[core;gpu;memory=1GiB]" slot/gpu &&
    json_is ".slots[0].amounts | keys" "[\"gpu\"]"
'

while IFS='|' read -r flags message <&8; do
    test_expect_success "$flags is refused" "
        rejects \"$message\" jobspec $flags &&
        rejects \"$message\" match --cluster node/core $flags
    "
done 8<<'END'
--slots 0|--slots '0': expected a whole number
--slots 1.5|--slots '1.5': expected a whole number
--slots 99999999999999999|--slots: the count is out of range
--nodes -1|--nodes '-1': expected a whole number
--cores 0|--cores '0': it must be more than 0
--cpu -2|--cpu: '-2' is not a count
--cores 0.0001|--cores: .*finer than a thousandth
--cores 1 --cpu 2|--cpu is another name for --cores
--memory 8|--memory: '8' needs a unit
--memory -1G|--memory: '-1G' is not a size
--memory 8000000T --shm 8000000T|--shm .*too large
--gpus -1|--gpus: '-1' is not a count
--gpus ''|--gpus: '' is not a count
--gpus :2|--gpus ':2': expected a model
--gpus A100:|--gpus: '' is not a count
--gpu A100:0|--gpu 'A100:0': a model needs a count
--gpus gpu:a100:2|--gpus: 'a100:2' is not a count
--gpu-partition 1g.5gb|--gpu-partition .*with --gpus
--gpus 0 --gpu-partition 1g.5gb|--gpu-partition .*with --gpus
--gpus 1 --gpu-partition ''|--gpu-partition '': expected a name
--disk 1parsec|--disk: unknown unit
--shm big|--shm: 'big' is not a size
--cores-limit 0|--cores-limit '0': it must be more than 0
--memory-limit 0|--memory-limit '0': it must be more than 0
--cores 4 --cpu-limit 2|--cpu-limit 2 is below --cores 4
--memory 2G --memory-limit 1G|--memory-limit 1G is below --memory 2G
--shm 2G --memory-limit 1G|--memory-limit 1G is below --shm 2G
--memory 2G --shm 2G --memory-limit 3G|--memory-limit 3G is below .* plus --shm
--cores 2 slot/core|--cores builds a request, so it cannot go with 'slot/core'
END

test_expect_success 'a model must be text' '
    rejects "--gpus: the model is not UTF-8" jobspec --gpus "$(printf "A\377")"
'

test_done
