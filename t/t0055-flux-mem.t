#!/bin/sh

test_description='The --mem option of the commands that submit jobs'

FLUX_CLI_PLUGINPATH=$(cd "$(dirname "$0")/../module/cli" && pwd)
export FLUX_CLI_PLUGINPATH PYTHONDONTWRITEBYTECODE=1
flux_size=1

. "$(dirname "$0")/flux.sh"

# asks EXPECTED COMMAND...: the jobspec's resources, outermost first.
asks() {
    expected=$1 command=$2
    shift 2
    flux "$command" --dry-run "$@" >out &&
        json_is '.resources[] | recurse(.with[]?) |
            "\(.type)=\(.count)\(.unit // "")"' "$expected"
}

# refuses PATTERN OPTION...
refuses() {
    pattern=$1
    shift
    test_must_fail flux submit "$@" true 2>err &&
        cat err &&
        test "$(wc -l <err)" -eq 1 &&
        grep -q -e "$pattern" err
}

test_expect_success 'without --mem, no memory is asked for' '
    asks "slot=1 core=1" run true
'

test_expect_success 'the size goes into each slot' '
    asks "slot=3 core=2 memory=4G" run -n3 -c2 --mem=4G true &&
    asks "node=2 slot=2 core=1 memory=500MB" submit -N2 -n4 --mem 500MB true &&
    asks "node=2 slot=1 core=1 memory=1gib" run -N2 --exclusive --mem=1gib true &&
    asks "slot=4 core=1 memory=2G" run --cores=4 --mem=2G true
'

test_expect_success 'batch and alloc have the option' '
    asks "slot=2 core=1 memory=4G" batch -n2 --mem=4G --wrap true &&
    asks "node=1 slot=1 core=1 memory=4G" alloc -N1 --mem=4G true
'

test_expect_success 'a batch script can give it as a directive' '
    printf "#!/bin/sh\n# flux: -n2 --mem=3G\ntrue\n" >script &&
    asks "slot=2 core=1 memory=3G" batch script
'

test_expect_success 'fractions and huge counts are rounded up to MiB' '
    asks "slot=1 core=1 memory=1536MiB" run --mem=1.5G true &&
    asks "slot=1 core=1 memory=1MiB" run --mem=.5K true &&
    asks "slot=1 core=1 memory=4097MiB" run --mem=4294967297B true
'

test_expect_success 'a bad size is refused with its cause' '
    refuses "--mem: .lots. is not a size" --mem=lots &&
    refuses "--mem: .-1G. is not a size" --mem=-1G &&
    refuses "--mem: .. is not a size" --mem= &&
    refuses "needs a unit" --mem=4 &&
    refuses "unknown unit .X." --mem=4X &&
    refuses "more than zero" --mem=0G &&
    refuses "too large" --mem=99999999T
'

test_expect_success 'a shape, which would discard the size, is refused' '
    refuses "with --resources-shape" --mem=1G --resources-shape=slot/core
'

test_expect_success 'jobs that ask for memory run' '
    flux module load sched-mortise &&
    flux run -o cpu-affinity=off -n2 -c2 --mem=4G echo ran >out &&
    test "$(wc -l <out)" -eq 2 &&
    flux run -o cpu-affinity=off -N1 --exclusive --mem=1.5G true
'

test_expect_success 'bulksubmit and --cc keep the size' '
    flux bulksubmit --wait -o cpu-affinity=off --mem=2G true ::: a >ids &&
    flux submit --wait -o cpu-affinity=off --mem=3G --cc=1 true >>ids &&
    xargs -I ID flux job info ID jobspec <ids >out &&
    json_is ".resources[0].with[1].count" "2 3"
'

test_expect_success 'a job waits for memory although cores are free' '
    first=$(hold -n2 --mem=15G) &&
    await "$first" start &&
    second=$(hold --mem=4G) &&
    waits "$second" &&
    flux cancel "$first" &&
    await "$second" start &&
    end_jobs
'

test_expect_success 'a job that asks for more than there is is denied' '
    test_must_fail flux run --mem=1T true 2>err &&
    grep memory err
'

test_expect_success 'the scheduler unloads' '
    flux module remove sched-mortise
'

test_done
