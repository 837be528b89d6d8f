/* Questions about what running jobs hold. */

#include "traverser/usage.h"

#include <errno.h>

#include "traverser/matcher.h"
#include "util/quantity.h"

int64_t usage_held (const mortise_matcher_t *matcher, mortise_vertex_t vertex)
{
    const struct occupancy *now =
        matcher->world->ledger.accounts[vertex_holder (vertex)].now;
    uint32_t bit = vertex_bit (vertex);
    const struct partial *partial = occupancy_partial (now, bit);

    if (partial)
        return partial->load;
    if (occupancy_idle (now, bit, bit + 1))
        return 0;
    return now->layout->runs[layout_run (now->layout, bit)].capacity;
}

bool usage_idle (const mortise_matcher_t *matcher, uint32_t holder)
{
    const struct occupancy *now = matcher->world->ledger.accounts[holder].now;

    return occupancy_idle (now, 0, now->layout->nbits);
}

static bool lies_within (const struct terrain *terrain,
                         uint32_t holder,
                         uint32_t top)
{
    const struct place *place = &terrain->places[holder];

    for (uint32_t i = 0; holder != top && i < place->nparents; i++)
        if (lies_within (terrain, terrain_parent (terrain, place, i), top))
            return true;
    return holder == top;
}

/* A holder beneath 'top' counts once: under its first parent within that. */
static uint32_t counted_under (const struct terrain *terrain,
                               uint32_t holder,
                               uint32_t top)
{
    const struct place *place = &terrain->places[holder];
    uint32_t i = 0;

    while (i + 1 < place->nparents
           && !lies_within (terrain, terrain_parent (terrain, place, i), top))
        i++;
    return terrain_parent (terrain, place, i);
}

static int64_t available_in_holder (const struct world *world,
                                    uint32_t holder,
                                    uint32_t top,
                                    int type)
{
    const struct place *place = &world->terrain.places[holder];
    const struct account *account = &world->ledger.accounts[holder];
    int64_t amount =
        account->offline ? 0 : occupancy_amount (account->now, 0, type);

    for (uint32_t i = 0; i < place->nchildren; i++) {
        uint32_t child = terrain_child (&world->terrain, place, i);

        if (counted_under (&world->terrain, child, top) == holder)
            amount += available_in_holder (world, child, top, type);
    }
    return amount;
}

int64_t usage_available (const struct world *world,
                         mortise_vertex_t vertex,
                         int type)
{
    uint32_t holder = vertex_holder (vertex);
    const struct account *account = &world->ledger.accounts[holder];
    const struct occupancy *now = account->now;
    uint32_t bit = vertex_bit (vertex);
    uint32_t r = layout_run (now->layout, bit);
    const struct run *run = &now->layout->runs[r];
    const struct partial *partial;

    if (bit == 0)
        return available_in_holder (world, holder, holder, type);
    if (account->offline)
        return 0;
    if (run->count == 1 || run->type != type)
        return occupancy_amount (now, r, type);
    if ((partial = occupancy_partial (now, bit)))
        return partial_room (now, partial);
    return bits_test (now->closed, bit) ? 0 : run->capacity;
}

double mortise_matcher_available (const mortise_matcher_t *matcher,
                                  mortise_vertex_t vertex,
                                  const char *name)
{
    const struct world *world = matcher->world;
    int type = graph_type (world->graph, name);

    if (!graph_has (world->graph, vertex)) {
        errno = EINVAL;
        return -1;
    }
    if (type == NO_TYPE)
        return 0;
    return (double)usage_available (world, vertex, type)
           / (world->graph->types[type].bytes ? 1 : MILLI);
}
