/* A main() for builds without libFuzzer: give the target each kept input. */

#include <errno.h>
#include <glob.h>
#include <stdlib.h>

#include "t/fuzz/fuzz.h"

static void replay (const char *path)
{
    static uint8_t data[1 << 16];
    FILE *file = fopen (path, "r");
    size_t size;

    print_message ("# %s\n", path);
    assert_non_null (file);
    size = fread (data, 1, sizeof (data), file);
    assert_true (feof (file));
    fclose (file);
    assert_int_equal (LLVMFuzzerTestOneInput (data, size), 0);
}

static void the_corpus_does_no_harm (void **state)
{
    const char *top = getenv ("srcdir");
    char *pattern;
    glob_t paths;

    (void)state;
    assert_return_code (asprintf (&pattern, "%s/t/fuzz/corpus/%s/*",
                                  top ? top : ".", fuzz_name),
                        errno);
    assert_int_equal (glob (pattern, 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        replay (paths.gl_pathv[i]);
    globfree (&paths);
    free (pattern);
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (the_corpus_does_no_harm),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
