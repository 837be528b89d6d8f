#!/bin/sh

test_description='sched-mortise follows ranks that come late, and that go'

flux_size=3

# shellcheck source=t/flux.sh
. "$(dirname "$0")/flux.sh"

test_expect_success 'a job waits for a rank whose topology is not yet known' '
    flux resource drain 2 &&
    flux exec -r 2 flux module remove resource &&
    flux module load sched-mortise &&
    large=$(hold_memory 30 --requires=rank:2) &&
    waits $large &&
    small=$(hold_memory 10 --requires=rank:2)
'

test_expect_success 'when the rank comes up, its own topology decides' '
    other=$(hold_memory 30 --requires=rank:0 --urgency=20) &&
    await $other start &&
    sed -i "s/$((16 << 30))/$((8 << 30))/" "$FLUX_HWLOC_XMLFILE" &&
    flux exec -r 2 flux module load resource &&
    flux resource undrain 2 &&
    is_denied $large memory &&
    await $small start &&
    waits $(hold_memory 30 --requires=rank:0) &&
    end_jobs
'

test_expect_success 'a drained rank is asked, so its jobs keep their memory' '
    await $(hold_memory 10 --requires=rank:2) start &&
    flux resource drain 2 &&
    flux module reload sched-mortise &&
    flux resource undrain 2 &&
    await $(hold_memory 6 --requires=rank:2) start &&
    waits $(hold_memory 1 --requires=rank:2) &&
    end_jobs
'

# Rank 2 comes back with twice the memory of the others.
test_expect_success 'a wrong guess does not cost a pending job its place' '
    flux module remove sched-mortise &&
    flux resource drain 2 &&
    flux exec -r 2 flux module remove resource &&
    large=$(hold_memory 60) &&
    huge=$(hold_memory 65) &&
    unwanted=$(hold_memory 60) &&
    flux module load sched-mortise &&
    waits $large &&
    listed $large ".annotations.sched.reason_pending | test(\"topology\")" &&
    flux cancel $unwanted &&
    await $unwanted clean &&
    is_denied $(hold -N4) node &&
    is_denied $(hold_memory 60) memory &&
    stats_show ".running == 0" &&
    sed -i "s/$((8 << 30))/$((32 << 30))/" "$FLUX_HWLOC_XMLFILE" &&
    flux exec -r 2 flux module load resource &&
    flux resource undrain 2 &&
    await $large start &&
    is_denied $huge memory &&
    end_jobs
'

test_expect_success 'a rank that is like no other is waited for' '
    flux module remove sched-mortise &&
    flux resource drain 2 &&
    flux exec -r 2 flux module remove resource &&
    flux kvs get resource.R >R.before &&
    flux R encode -r 0-1 -c 0-7 -H "a,b" >parts &&
    flux R encode -r 2 -c 0-8 -H c >>parts &&
    flux R append <parts >R &&
    flux resource reload --force R &&
    configure "ingest.validator.plugins = [\"feasibility\"]" &&
    flux module load sched-mortise &&
    job=$(hold -N1 -n9) &&
    waits $job &&
    test_must_fail hold -N1 -n10 &&
    end_jobs &&
    configure &&
    flux module remove sched-mortise &&
    flux resource reload --force R.before &&
    flux exec -r 2 flux module load resource &&
    flux resource undrain 2 &&
    flux module load sched-mortise
'

test_expect_success 'when the instance shrinks, what no longer fits is denied' '
    job=$(hold --requires=rank:0) &&
    await $job start &&
    wide=$(hold -N3 -n24) &&
    waits $wide &&
    flux overlay disconnect 2 &&
    is_denied $wide "" &&
    flux cancel $job &&
    await $(hold -N2) start &&
    end_jobs
'

test_expect_success "fake resources do not get this machine's topology" '
    cat >script <<-\EOF &&
	flux module load sched-mortise &&
	flux run -N4 -n8 --setattr=exec.test.run_duration=0.001s true &&
	! flux run --resources-shape="slot/[core;memory=1{unit:GiB}]" true
	EOF
    flux start --test-size=1 --conf=fake-resources.nnodes=4 \
        --conf=fake-resources.cores-per-node=2 sh script
'

test_done
