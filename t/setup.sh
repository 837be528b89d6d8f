# shellcheck shell=sh
#
# Every sharness script sets test_description and then sources this file.
# To run one by hand:  cd build && ../t/t0001-usage.t -v

: "${SHARNESS:=/usr/share/sharness/sharness.sh}"
: "${MORTISE_BUILD_DIR:=$PWD}"

if ! test -r "$SHARNESS"; then
    echo "Bail out! sharness.sh is missing: install it, or set SHARNESS"
    exit 1
fi
if ! test -x "$MORTISE_BUILD_DIR/mortise"; then
    echo "Bail out! $MORTISE_BUILD_DIR/mortise is not built"
    exit 1
fi

# sharness puts this directory first on PATH.
export SHARNESS_BUILD_DIRECTORY="$MORTISE_BUILD_DIR"

# Fail any test whose commands are not all joined by &&.
export chain_lint=t

# A sanitizer's default exit status, 1, would pass for "does not fit now".
export ASAN_OPTIONS="exitcode=99${ASAN_OPTIONS:+:$ASAN_OPTIONS}"
export UBSAN_OPTIONS="exitcode=99${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}"

# make's job server is on descriptors that sharness reuses.
unset MAKEFLAGS MFLAGS

# shellcheck source=/dev/null
. "$SHARNESS"

# exits STATUS ARGUMENT...: run mortise into the files 'out' and 'err'.
exits() {
    expected_status=$1
    shift
    test_expect_code "$expected_status" mortise "$@" >out 2>err && return
    cat out err
    return 1
}

# rejects PATTERN ARGUMENT...: as bad input, with one message and no results.
rejects() {
    pattern=$1
    shift
    exits 2 "$@" &&
        cat err &&
        test ! -s out &&
        test "$(wc -l <err)" -eq 1 &&
        grep -q -e "^mortise: $pattern" err
}

# json_is FILTER EXPECTED: what jq gives for 'out', with spaces between results.
json_is() {
    echo "$2" >expected &&
        jq -rc "$1" out >results &&
        paste -s -d ' ' results >actual &&
        test_cmp expected actual
}

# stage_library: install the library under a new $stage, for pkg-config to find.
# Libtool cannot install to a path with a space, which the test's own has.
stage_library() {
    stage=$(mktemp -d) &&
        cleanup "rm -rf '$stage'" &&
        make -s -C "$MORTISE_BUILD_DIR" DESTDIR="$stage" \
            install-libLTLIBRARIES install-pkgincludeHEADERS \
            install-pkgconfigDATA install-data-local &&
        PKG_CONFIG_PATH=$(dirname "$(find "$stage" -name mortise.pc)") &&
        export PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR="$stage"
}
