#include "traverser/terrain.h"

#include <stdlib.h>
#include <string.h>

#include "util/arith.h"

enum {
    HOLDER_BITS = 24,
    MAX_CACHED_LEVELS = 64,
};

/* Narrow a holder's links, which are sorted by subsystem, to this one's. */
static void narrow (const struct terrain *terrain,
                    const struct link *links,
                    uint32_t *first,
                    uint32_t *count)
{
    while (*count && links[*first].subsystem < terrain->subsystem) {
        ++*first;
        --*count;
    }
    while (*count && links[*first + *count - 1].subsystem > terrain->subsystem)
        --*count;
}

static void note_run (struct terrain *terrain, const struct run *run)
{
    struct type_facts *facts = &terrain->facts[run->type];
    uint64_t type = type_mask (run->type);

    if (!(terrain->present & type)) {
        facts->sole_class = (int)run->class;
        facts->capacity = run->capacity;
    }
    if (facts->sole_class != (int)run->class)
        facts->sole_class = NO_CLASS;
    if (facts->capacity != run->capacity)
        facts->capacity = 0;
    terrain->present |= type;
    if (terrain->graph->classes[run->class].partition)
        terrain->partitioned |= type;
    if (terrain->containment && run->height) {
        terrain->inner |= type;
        facts->below |= run->below;
        facts->height = (uint32_t)max64 (facts->height, run->height);
    }
}

static void note_place (struct terrain *terrain,
                        const struct place *place,
                        const struct layout *layout)
{
    uint64_t type = type_mask (place->type);
    uint64_t own = terrain->containment ? layout->runs[0].below : 0;

    if (place->node)
        terrain->nodes |= type;
    else
        own |= type;
    if (place->in_node)
        terrain->inside |= own;
    else
        terrain->outside |= own;
    terrain->facts[place->type].below |= place->below;
    if (place->nchildren) {
        terrain->inner |= type;
        terrain->branching |= type;
    }
    terrain->linked |= place->nparents > 1;
}

struct survey {
    bool *noted; /* by layout */
    uint32_t count;
};

static void survey (struct terrain *terrain,
                    struct survey *so_far,
                    uint32_t index,
                    bool in_node)
{
    const mortise_graph_t *graph = terrain->graph;
    const struct holder *holder = &graph->holders[index];
    const struct layout *layout = holder->layout;
    struct place *place = &terrain->places[index];
    int type = layout->runs[0].type;
    bool node = !in_node && graph->types[type].node;

    *place = (struct place){
        .parent = graph_parent (graph, index, terrain->subsystem),
        .first_child = holder->first_child,
        .nchildren = holder->nchildren,
        .first_parent = holder->first_parent,
        .nparents = holder->nparents,
        .nnodes = node,
        .tree_order = ++so_far->count,
        .height = node ? 0 : -1,
        .type = (int8_t)type,
        .in_node = in_node || node,
        .node = node,
        .below = terrain->containment ? layout->runs[0].below : 0,
    };
    narrow (terrain, graph->children, &place->first_child, &place->nchildren);
    narrow (terrain, graph->parents, &place->first_parent, &place->nparents);

    for (uint32_t i = 0; i < place->nchildren; i++) {
        uint32_t child = terrain_child (terrain, place, i);
        const struct place *beneath = &terrain->places[child];

        if (!beneath->tree_order)
            survey (terrain, so_far, child, place->in_node);
        place->child_types |= type_mask (beneath->type);
        place->deeper |= beneath->below;
        if (beneath->parent == index)
            place->nnodes += beneath->nnodes;
        if (!place->in_node && beneath->height >= 0
            && beneath->height >= place->height)
            place->height = (int8_t)(beneath->height + 1);
    }
    place->below |= place->child_types | place->deeper;

    if (!so_far->noted[layout->index])
        for (uint32_t r = 0; r < terrain_nruns (terrain, layout); r++)
            note_run (terrain, &layout->runs[r]);
    so_far->noted[layout->index] = true;
    note_place (terrain, place, layout);
    terrain->upward[terrain->nupward++] = index;
}

static int order_by_id (struct terrain *terrain)
{
    const mortise_graph_t *graph = terrain->graph;
    uint64_t *keys = calloc (graph->nholders, sizeof (*keys));

    if (!keys)
        return -1;
    for (uint32_t i = 0; i < graph->nholders; i++) {
        int64_t id = min64 (graph->holders[i].id, INT64_MAX >> HOLDER_BITS);

        keys[i] = (uint64_t)(id + 1) << HOLDER_BITS | i;
    }
    qsort (keys, graph->nholders, sizeof (*keys), compare_uint64);
    for (uint32_t i = 0; i < graph->nholders; i++)
        terrain->places[keys[i] & ((1U << HOLDER_BITS) - 1)].id_order = i;
    free (keys);
    return 0;
}

int terrain_init (struct terrain *terrain,
                  const mortise_graph_t *graph,
                  uint32_t subsystem)
{
    struct arena *arena = &terrain->arena;
    struct survey so_far = {0};

    *terrain = (struct terrain){
        .graph = graph,
        .subsystem = subsystem,
        .root = graph->subsystems[subsystem].root,
        .containment = subsystem == GRAPH_CONTAINMENT,
        .core = graph_type (graph, "core"),
        .memory = graph_type (graph, "memory"),
        .gpu = graph_type (graph, "gpu"),
        .node = graph_type (graph, "node"),
    };
    terrain->places =
        arena_calloc (arena, graph->nholders, sizeof (struct place));
    terrain->upward = arena_calloc (arena, graph->nholders, sizeof (uint32_t));
    terrain->facts =
        arena_calloc (arena, graph->ntypes, sizeof (struct type_facts));
    so_far.noted = arena_calloc (arena, graph->nlayouts, sizeof (bool));
    if (!terrain->places || !terrain->upward || !terrain->facts
        || !so_far.noted)
        return -1;
    for (uint32_t i = 0; i < graph->nholders; i++)
        terrain->places[i].parent = NO_HOLDER;
    survey (terrain, &so_far, terrain->root, false);
    return order_by_id (terrain);
}

void terrain_free (struct terrain *terrain)
{
    free (terrain->levels.at);
    arena_free (&terrain->levels_arena);
    arena_free (&terrain->arena);
}

static void note_level (struct levels *levels, int level, uint32_t height)
{
    for (; level != NO_LEVEL && level < GRAPH_MAX_DEPTH; level++)
        if (levels->height[level] < height)
            levels->height[level] = height;
}

/* Run 0 gets only the level that the rest of its layout would give it. */
static const int8_t *level_runs (struct terrain *terrain,
                                 struct levels *levels,
                                 const struct layout *layout)
{
    uint32_t nruns = terrain_nruns (terrain, layout);
    int8_t *level = arena_alloc (&terrain->levels_arena, nruns);

    if (!level)
        return NULL;
    memset (level, NO_LEVEL, nruns);
    for (uint32_t r = nruns - 1; r > 0; r--) {
        const struct run *run = &layout->runs[r];

        if (levels->parts & ~run->below)
            continue;
        level[r] = (int8_t)max64 (level[r], 0);
        level[run->parent] = (int8_t)max64 (level[run->parent], level[r] + 1);
        note_level (levels, level[r], run->height);
    }
    return level;
}

static void level_holders (const struct terrain *terrain,
                           struct levels *levels,
                           int8_t *of_holder)
{
    for (uint32_t i = 0; i < terrain->nupward; i++) {
        uint32_t index = terrain->upward[i];
        const struct place *place = &terrain->places[index];
        const struct layout *layout = terrain->graph->holders[index].layout;
        int level;

        of_holder[index] = NO_LEVEL;
        if (levels->parts & ~place->below)
            continue;
        level = (int)max64 (levels->of_run[layout->index][0], 0);
        for (uint32_t c = 0; c < place->nchildren; c++)
            level = (int)max64 (
                level, of_holder[terrain_child (terrain, place, c)] + 1);
        of_holder[index] = (int8_t)level;

        if (levels->top < level)
            levels->top = level;
        if (place->in_node && levels->top_in_node < level)
            levels->top_in_node = level;
        if (place->nchildren && levels->first_branching > level)
            levels->first_branching = level;
        if (!place->nchildren && levels->height[level] < layout->runs[0].height)
            note_level (levels, level, layout->runs[0].height);
    }
}

const struct levels *terrain_levels (struct terrain *terrain, uint64_t parts)
{
    const mortise_graph_t *graph = terrain->graph;
    struct arena *arena = &terrain->levels_arena;
    struct levels *levels;
    const int8_t **of_run;
    int8_t *of_holder;

    for (size_t i = 0; i < terrain->levels.count; i++)
        if (terrain->levels.at[i]->parts == parts)
            return terrain->levels.at[i];

    if (array_reserve (&terrain->levels, 1) < 0
        || !(levels = arena_alloc (arena, sizeof (*levels)))
        || !(of_run = arena_calloc (arena, graph->nlayouts, sizeof (*of_run)))
        || !(of_holder = arena_alloc (arena, graph->nholders)))
        return NULL;
    *levels = (struct levels){
        .parts = parts,
        .of_run = of_run,
        .of_holder = of_holder,
        .top = NO_LEVEL,
        .top_in_node = NO_LEVEL,
        .first_branching = GRAPH_MAX_DEPTH,
    };
    for (uint32_t i = 0; i < graph->nlayouts; i++)
        if (!(of_run[i] = level_runs (terrain, levels, graph->layouts[i])))
            return NULL;
    level_holders (terrain, levels, of_holder);
    return terrain->levels.at[terrain->levels.count++] = levels;
}

void terrain_trim (struct terrain *terrain)
{
    if (terrain->levels.count > MAX_CACHED_LEVELS) {
        terrain->levels.count = 0;
        arena_reset (&terrain->levels_arena);
    }
}
