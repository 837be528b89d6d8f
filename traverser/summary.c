#include "traverser/summary.h"

#include <math.h>
#include <string.h>

#include "util/arith.h"
#include "util/quantity.h"

enum {
    FLOAT_DROPPED_BITS = 14, /* of 23 in the fraction */
    FLOAT_BIAS = 126 << (23 - FLOAT_DROPPED_BITS),
};

/* Joint lanes step through these, in eighths of a core rounded up. They are
 * the counts that people ask for.
 */
static const int16_t steps[SUMMARY_STEPS] = {
    0, 1, 8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024};

/* The top bits of a float rise with its value. */
static int16_t grade (int64_t amount)
{
    float real = (float)min64 (amount, AMOUNT_MAX + 1);
    int32_t bits;

    memcpy (&bits, &real, sizeof (bits));
    return (int16_t)max64 ((bits >> FLOAT_DROPPED_BITS) - FLOAT_BIAS, 0);
}

int64_t summary_above (int64_t amount)
{
    int32_t bits = (grade (amount) + 1 + FLOAT_BIAS) << FLOAT_DROPPED_BITS;
    float real;

    memcpy (&real, &bits, sizeof (real));
    return max64 ((int64_t)real, amount + 1);
}

static inline void lift (int16_t *lane, int16_t to)
{
    *lane = (int16_t)(*lane > to ? *lane : to);
}

static inline void lift_tier (struct summary *summary,
                              uint32_t tier,
                              const struct trio *trio)
{
    int16_t eighths =
        (int16_t)((min64 (trio->cores, INT64_C (1000) * MILLI) + MILLI / 8 - 1)
                  / (MILLI / 8));
    int16_t cores = grade (trio->cores);
    int16_t memory = grade (trio->memory);
    int16_t *joint = summary->memory[tier];

    for (int i = 0; i < SUMMARY_STEPS; i++)
        lift (&joint[i], (int16_t)(eighths >= steps[i] ? memory : 0));
    lift (&summary->most[tier].cores, cores);
    if (trio->gpus) {
        lift (&summary->most[tier].gpus, grade (trio->gpus));
        lift (&summary->most[tier].cores_by_gpu, cores);
        lift (&summary->most[tier].memory_by_gpu, memory);
    }
}

static uint32_t tier_of (uint32_t height)
{
    return height > SUMMARY_TIERS ? SUMMARY_TIERS - 1 : height - (height > 0);
}

void summary_add_trio (struct summary *summary,
                       uint32_t height,
                       const struct trio *trio)
{
    lift_tier (summary, tier_of (height), trio);
}

void summary_add_class (struct summary *summary, int class, int64_t amount)
{
    lift (&summary->classes[class % SUMMARY_CLASSES], grade (amount));
}

struct tally {
    const struct terrain *terrain;
    const struct occupancy *open;
    struct summary *summary;
    int64_t *totals;
    int64_t classes[SUMMARY_CLASSES];
};

static inline void tally_whole (struct tally *tally,
                                struct trio *trio,
                                const struct run *run,
                                int64_t amount)
{
    int64_t *lane = &tally->classes[run->class % SUMMARY_CLASSES];

    *lane = add64 (*lane, amount);
    tally->totals[run->type] += amount;
    trio_add (trio, tally->terrain, run->type, amount);
}

/* Add to 'trio' the largest part of a leaf of each type in the runs [from, to).
 */
static void add_largest_parts (const struct tally *tally,
                               struct trio *trio,
                               uint32_t from,
                               uint32_t to)
{
    const struct occupancy *open = tally->open;
    struct trio largest = {0};

    for (const struct partial *p = open->partials;
         p < open->partials + open->npartials; p++) {
        struct trio part = {0};

        if (p->run < from || p->run >= to)
            continue;
        trio_add (&part, tally->terrain, open->layout->runs[p->run].type,
                  partial_room (open, p));
        largest.cores = max64 (largest.cores, part.cores);
        largest.memory = max64 (largest.memory, part.memory);
        largest.gpus = max64 (largest.gpus, part.gpus);
    }
    trio->cores += largest.cores;
    trio->memory += largest.memory;
    trio->gpus += largest.gpus;
}

/* Tally the vertex that is run r and the runs beneath it up to 'end', adding
 * its whole leaves to 'outer'. Returns whether all of it is open.
 */
static bool tally_vertex (struct tally *tally,
                          uint32_t r,
                          uint32_t end,
                          struct trio *outer)
{
    const struct occupancy *open = tally->open;
    const struct run *runs = open->layout->runs;
    struct trio trio = {0};
    bool all_open = open->nopen[r];

    for (uint32_t c = r + 1; c < end; c = runs[c].end) {
        if (runs[c].height)
            all_open &= tally_vertex (tally, c, runs[c].end, &trio);
        else {
            tally_whole (tally, &trio, &runs[c],
                         open->nopen[c] * runs[c].capacity);
            all_open &= open->nopen[c] == runs[c].count;
        }
    }
    if (all_open
        || (open->down && open->nopen[r]
            && occupancy_idle (open, runs[r].bit, runs[r].end_bit)))
        tally_whole (tally, &trio, &runs[r], runs[r].capacity);
    outer->cores += trio.cores;
    outer->memory += trio.memory;
    outer->gpus += trio.gpus;

    if (open->npartials)
        add_largest_parts (tally, &trio, r, end);
    if (r > 0)
        lift_tier (tally->summary, tier_of (runs[r].height), &trio);
    for (uint32_t tier = tier_of (end > 1 ? runs[0].height : 0);
         r == 0 && tier < SUMMARY_TIERS; tier++)
        lift_tier (tally->summary, tier, &trio);
    return all_open;
}

void summary_of (struct summary *summary,
                 int64_t *totals,
                 const struct terrain *terrain,
                 const struct occupancy *open)
{
    struct tally tally = {terrain, open, summary, totals, {0}};
    uint32_t nruns = terrain_nruns (terrain, open->layout);
    uint32_t nclasses =
        (uint32_t)min64 (terrain->graph->nclasses, SUMMARY_CLASSES);
    struct trio all = {0};

    *summary =
        (struct summary){.cores_until = INFINITY, .idle_until = INFINITY};
    memset (totals, 0, terrain->graph->ntypes * sizeof (*totals));
    tally_vertex (&tally, 0, nruns, &all);

    /* The middle tier stands for the lowest containers too. */
    for (int i = 0; i < SUMMARY_STEPS; i++)
        lift (&summary->memory[1][i], summary->memory[0][i]);
    lift (&summary->most[1].cores, summary->most[0].cores);
    lift (&summary->most[1].gpus, summary->most[0].gpus);
    lift (&summary->most[1].cores_by_gpu, summary->most[0].cores_by_gpu);
    lift (&summary->most[1].memory_by_gpu, summary->most[0].memory_by_gpu);

    for (uint32_t i = 0; i < nclasses; i++)
        summary->classes[i] = grade (tally.classes[i]);
    for (uint32_t i = 0; i < open->npartials; i++) {
        const struct partial *partial = &open->partials[i];
        const struct run *run = &open->layout->runs[partial->run];
        int64_t room = partial->run < nruns ? partial_room (open, partial) : 0;

        totals[run->type] += room;
        summary_add_class (
            summary, (int)run->class,
            add64 (tally.classes[run->class % SUMMARY_CLASSES], room));
    }
}
