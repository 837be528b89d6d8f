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
