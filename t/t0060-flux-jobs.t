#!/bin/sh

test_description='sched-mortise schedules the jobs of a Flux instance'

# shellcheck source=t/flux.sh
. "$(dirname "$0")/flux.sh"

# rpc TOPIC JSON
rpc() {
    flux python -c 'import flux, json, sys
print(json.dumps(flux.Flux().rpc(sys.argv[1], sys.argv[2]).get()))' "$@"
}

test_expect_success 'the module exports only what Flux looks for' '
    nm -D --defined-only "$FLUX_MODULE_PATH_PREPEND/sched-mortise.so" >out &&
    test "$(cut -d " " -f 3 out | paste -s -d " ")" = "mod_main mod_name"
'

test_expect_success 'it loads, and learns the memory of each NUMA domain' '
    configure "sched-mortise.queue-policy = \"easy\"" &&
    flux module load sched-mortise &&
    rpc sched-mortise.graph "{\"format\": \"tree\"}" | jq -r .text >out &&
    grep "memory 16 GiB" out
'

test_expect_success 'the graph is refused in an unknown format' '
    test_must_fail rpc sched-mortise.graph "{\"format\": \"gif\"}" 2>err &&
    grep "format.*gif" err
'

test_expect_success 'memory limits how many jobs run at once' '
    for i in 1 2 3 4; do hold_memory 14 || return 1; done >running &&
    fifth=$(hold_memory 14) &&
    for job in $(cat running); do await $job start || return 1; done &&
    waits $fifth &&
    listed $fifth ".annotations.sched.reason_pending | test(\"memory\")" &&
    stats_show ".running == 4 and .jobs.pending == 1"
'

test_expect_success 'its view of the resources is reported' '
    rpc sched.resource-status {} >out &&
    json_is ".all.execution.R_lite[] | .rank, .children.core" "0-1 0-7" &&
    json_is ".allocated.execution.R_lite[] | .rank, .children.core" "0-1 0,4" &&
    json_is .down null
'

test_expect_success 'a job that waits can be canceled' '
    job=$(hold_memory 14) &&
    waits $job &&
    flux cancel $job &&
    await $job clean &&
    stats_show ".jobs.canceled == 1"
'

test_expect_success 'a job whose urgency is raised goes first' '
    job=$(hold_memory 14) &&
    waits $job &&
    flux job urgency $job 20 &&
    flux cancel $(head -n 1 running) &&
    await $job start &&
    eventually listed $job ".t_run and .annotations.sched.reason_pending == null" &&
    waits $fifth &&
    end_jobs
'

test_expect_success 'a short job is backfilled, and a long one is not' '
    first=$(hold -n12 -t10m) &&
    wide=$(hold -n16 -t10m) &&
    long=$(hold -n4 -t1h) &&
    short=$(hold -n2 -t5m) &&
    await $short start &&
    waits $wide &&
    waits $long
'

# starts_after JOB OTHER: JOB is expected to start when OTHER expires.
starts_after() {
    end=$(flux job info "$2" R | jq .execution.expiration) &&
        eventually listed "$1" "(.annotations.sched.t_estimate // 0) - $end | fabs < 1"
}

test_expect_success 'the estimate follows an update to a duration' '
    starts_after $wide $first &&
    flux update --wait $first duration=20m &&
    starts_after $wide $first
'

test_expect_success 'the update outlasts a reload' '
    flux module reload sched-mortise &&
    eventually stats_show ".jobs.reserved == 1" &&
    starts_after $wide $first &&
    end_jobs
'

test_expect_success 'a job that overruns keeps its resources, reload or not' '
    configure "sched-mortise.queue-policy = \"easy\"" \
        "job-manager.housekeeping.command = [\"sleep\", \"600\"]" &&
    late=$(hold -N2 -n16 -t0.5s) &&
    await $late clean &&
    listed $late ".exception_type == \"timeout\"" &&
    job=$(hold -n1) &&
    waits $job &&
    flux module reload sched-mortise &&
    eventually stats_show ".running == 1 and .jobs.pending == 1" &&
    waits $job &&
    configure &&
    flux housekeeping kill --all &&
    await $job start &&
    end_jobs
'

test_expect_success 'a drained rank gets no jobs until it is undrained' '
    flux resource drain 0 &&
    job=$(hold -N1 -n8) &&
    await $job start &&
    listed $job ".ranks == \"1\"" &&
    job=$(hold -n1) &&
    waits $job &&
    flux resource undrain 0 &&
    await $job start &&
    end_jobs
'

test_expect_success 'impossible jobs are denied, and stall nothing' '
    is_denied $(hold -N3) node &&
    is_denied $(hold_memory 33) memory &&
    is_denied $(hold --requires=absent) "" &&
    is_denied $(hold --resources-shape="slot/memory=1{unit:GiB}") "no core" &&
    flux run -o cpu-affinity=off true
'

test_expect_success 'memory beside the slot is on the node where the job runs' '
    shape="[slot/core;memory=20{unit:GiB}]" &&
    for rank in 0 1; do
        job=$(hold --resources-shape="$shape") &&
        await $job start &&
        listed $job ".ranks == \"$rank\"" || return 1
    done &&
    waits $(hold --resources-shape="$shape") &&
    is_denied $(hold --resources-shape="[slot/core;memory=33{unit:GiB}]") memory &&
    is_denied $(hold --resources-shape="[node/slot/core;memory=1{unit:GiB}]") \
        "in a node or a slot" &&
    end_jobs
'

test_expect_success 'shares are denied by name' '
    is_denied $(hold --resources-shape="slot/core=500{unit:m}") \
        "share of a core" &&
    is_denied $(hold --resources-shape="slot/[core;memory=1{unit:MiB,-x}]") \
        "share of a memory"
'

test_expect_success 'feasibility refuses a job at submission' '
    configure "ingest.validator.plugins = [\"feasibility\"]" &&
    test_must_fail hold_memory 33 2>err &&
    grep memory err &&
    flux run -o cpu-affinity=off true
'

test_done
