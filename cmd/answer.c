/* The library writes placements; refusals are worded here. */

#include "cmd/answer.h"

#include <errno.h>
#include <inttypes.h>
#include <mortise/placement.h>
#include <stdlib.h>

#include "cmd/report.h"
#include "util/array.h"
#include "util/text.h"

#define REFUSAL "job %" PRIu64 " %s: %s"

static const struct verdict verdicts[] = {
    {EBUSY, "busy", "does not fit now", STATUS_BUSY},
    {EAGAIN, "undecided", "is undecided", STATUS_BUSY},
    {ENODEV, "unsatisfiable", "can never fit", STATUS_UNSATISFIABLE},
};

const struct verdict *verdict_find (int code)
{
    for (size_t i = 0; i < ARRAY_SIZE (verdicts); i++)
        if (verdicts[i].code == code)
            return &verdicts[i];
    return NULL;
}

static void refuse_in_words (const struct answer *answer, struct text *out)
{
    text_printf (out, REFUSAL "\n", answer->id, answer->verdict->phrase,
                 answer->reason.text);
}

static void refuse_in_json (const struct answer *answer, struct text *out)
{
    text_printf (out, "{\"id\": %" PRIu64 ", \"status\": \"%s\", \"reason\": ",
                 answer->id, answer->verdict->name);
    text_json (out, answer->reason.text);
    text_put (out, "}\n");
}

/* A format that has no way to refuse leaves that to standard error. */
static const struct answer_format {
    const char *name;
    void (*refuse) (const struct answer *answer, struct text *out);
} formats[] = {
    {"table", refuse_in_words}, {"json", refuse_in_json}, {"dot", NULL},
    {"simple", NULL},           {"pretty_simple", NULL},  {"jgf", NULL},
    {"jgf_shorthand", NULL},    {"rlite", NULL},          {"rv1", NULL},
    {"rv1_nosched", NULL},      {"rv1_shorthand", NULL},  {"rv1_mortise", NULL},
    {"rankfile", NULL},
};

const struct answer_format *answer_format_find (const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE (formats); i++)
        if (strcmp (formats[i].name, name) == 0)
            return &formats[i];
    report ("--format '%s': unknown format; try table, json or dot, or "
            "Fluxion's simple, pretty_simple, jgf, jgf_shorthand, rlite, rv1, "
            "rv1_nosched or rv1_shorthand, or rv1_mortise or rankfile",
            name);
    return NULL;
}

/* Of the formats, only a rankfile cannot express every placement. */
int answer_check (const struct answer *answer,
                  const struct answer_format *format)
{
    mortise_error_t error;
    char *text = NULL;
    FILE *rehearsal;
    size_t size;
    int rc;

    if (!answer->placement || strcmp (format->name, "rankfile") != 0)
        return 0;
    if (!(rehearsal = open_memstream (&text, &size)))
        return fail_nomem ();
    rc = mortise_placement_write (answer->placement, answer->id, format->name,
                                  rehearsal, &error);
    (void)fclose (rehearsal);
    free (text);
    return rc < 0 ? fail ("job %" PRIu64 ": %s", answer->id, error.text) : 0;
}

static int print_refusal (const struct answer *answer,
                          const struct answer_format *format,
                          mortise_error_t *error)
{
    struct text out = {.stream = stdout};

    if (!format->refuse) {
        report (REFUSAL, answer->id, answer->verdict->phrase,
                answer->reason.text);
        return 0;
    }
    format->refuse (answer, &out);
    return text_finish (&out, error);
}

int answer_print (const struct answer *answer,
                  const struct answer_format *format)
{
    mortise_error_t error;
    int rc = answer->placement ? mortise_placement_write (
                 answer->placement, answer->id, format->name, stdout, &error)
                               : print_refusal (answer, format, &error);

    return rc < 0 ? fail ("%s", error.text) : 0;
}
