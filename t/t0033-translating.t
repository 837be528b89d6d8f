#!/bin/sh

test_description='Every example in doc/translating.md is placed'

page=$(cd "$(dirname "$0")/.." && pwd)/doc/translating.md

. "$(dirname "$0")/setup.sh"

command=$(grep '^mortise match' "$page")
# shellcheck disable=SC2016
sed -n 's/^|.* | `\([^`]*\)` |$/\1/p' "$page" >examples
grep '^| ' "$page" | grep -v -e '| Mortise |$' -e '| No equivalent' >rows

test_expect_success 'each row has an example, or says that there is none' '
    test -s examples &&
    test "$(wc -l <examples)" -eq "$(wc -l <rows)"
'

while read -r example <&8; do
    test_expect_success "$example" "
        $command -F json $example >out &&
        json_is .status allocated
    "
done 8<examples

test_done
