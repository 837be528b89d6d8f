/* Building text. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/text.h"

static void expect (struct text *text, const char *expected)
{
    char *string = text_take (text);

    assert_non_null (string);
    assert_string_equal (string, expected);
    free (string);
}

static void numbers_are_written_shortly (void **state)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {0, "0"},
        {3600, "3600"},
        {0.5, "0.5"},
        {-1.25, "-1.25"},
        {0.000001, "0.000001"},
        {-1e-9, "0"},
        {0.9999999, "1"},
        {1700000000.125, "1700000000.125"},
        {1e20, "1000000000000000000e2"},
    };
    struct text text = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        text_real (&text, cases[i].number);
        expect (&text, cases[i].text);
    }
    text_int (&text, INT64_MIN);
    expect (&text, "-9223372036854775808");
    text_real (&text, NAN);
    assert_int_equal (text_finish (&text, NULL), -1);
    assert_int_equal (errno, EINVAL);
}

static void sizes_take_the_largest_unit (void **state)
{
    static const struct {
        int64_t bytes;
        const char *text;
    } cases[] = {
        {0, "0 B"},
        {1023, "1023 B"},
        {1024, "1 KiB"},
        {INT64_C (3) << 39, "1.5 TiB"},
        {INT64_C (2015) << 28, "503.75 GiB"},
        {INT64_MAX, "8 EiB"},
    };
    struct text text = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        text_bytes (&text, cases[i].bytes);
        expect (&text, cases[i].text);
    }
}

static void any_string_makes_valid_json (void **state)
{
    static const char *const cases[][2] = {
        {"", "\"\""},
        {"a\"b\\c\n\1", "\"a\\\"b\\\\c\\n\\u0001\""},
        {"\xc3\xa9", "\"\xc3\xa9\""},
        {"\xc3", "\"\\ufffd\""},
        {"\xc0\x80", "\"\\ufffd\\ufffd\""},
        {"\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\""},
    };
    struct text text = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        text_json (&text, cases[i][0]);
        expect (&text, cases[i][1]);
    }
}

static void a_stream_gets_what_memory_would (void **state)
{
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream (&data, &size);
    struct text streamed = {.stream = stream};
    struct text kept = {0};

    (void)state;
    for (int i = 0; i < 1000; i++) {
        text_printf (&streamed, "%*d", i, i);
        text_printf (&kept, "%*d", i, i);
    }
    assert_true (streamed.room < kept.length);
    assert_int_equal (text_finish (&streamed, NULL), 0);
    assert_int_equal (fclose (stream), 0);
    expect (&kept, data);
    free (data);
}

static void a_failed_write_is_reported (void **state)
{
    char byte = 0;
    FILE *stream = fmemopen (&byte, 1, "r");
    struct text text = {.stream = stream};
    mortise_error_t error;

    (void)state;
    text_put (&text, "lost");
    assert_int_equal (text_finish (&text, &error), -1);
    assert_non_null (strstr (error.text, "cannot write"));
    fclose (stream);
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (numbers_are_written_shortly),
        cmocka_unit_test (sizes_take_the_largest_unit),
        cmocka_unit_test (any_string_makes_valid_json),
        cmocka_unit_test (a_stream_gets_what_memory_would),
        cmocka_unit_test (a_failed_write_is_reported),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
