/* Turning a jobspec's requests into wants. */

#include "traverser/plan.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "traverser/implied.h"
#include "traverser/wording.h"
#include "util/arith.h"
#include "util/error.h"

struct planner {
    struct terrain *terrain;
    const struct plan_options *options;
    struct plan *plan;
    struct arena *arena;
    mortise_error_t *error;
};

/* A slot that the matcher adds. It has no label, and no instance numbers. */
static const struct request implied_slot = {.kind = REQUEST_SLOT,
                                            .type = "slot",
                                            .count = {.min = 1, .max = 1}};

static bool is_word_char (char c)
{
    return (unsigned char)c > 127 || isalnum ((unsigned char)c);
}

static bool has_words (const char *text, const char *words)
{
    size_t length = strlen (words);

    for (const char *at = text; *at; at++)
        if ((at == text || !is_word_char (at[-1]))
            && strncasecmp (at, words, length) == 0
            && !is_word_char (at[length]))
            return true;
    return false;
}

static bool selects (const struct request *request, const struct class *class)
{
    if (request->model
        && !(class->model && has_words (class->model, request->model)))
        return false;
    if (!request->partition || !class->partition)
        return !request->partition && !class->partition;
    return strcmp (request->partition, class->partition) == 0;
}

static int select_classes (struct planner *planner, struct want *want)
{
    const struct terrain *terrain = planner->terrain;
    const mortise_graph_t *graph = terrain->graph;
    const struct request *request = want->request;
    bool *classes;
    int count = 0;

    want->class = terrain->facts[want->type].sole_class;
    if (!request->model && !request->partition
        && !(terrain->partitioned & want->types))
        return 0;
    if (!(want->classes = classes =
              arena_alloc (planner->arena, graph->nclasses)))
        return error_nomem (planner->error);
    for (uint32_t i = 0; i < graph->nclasses; i++) {
        classes[i] = graph->classes[i].type == want->type
                     && selects (request, &graph->classes[i]);
        if (classes[i])
            want->class = count++ ? NO_CLASS : (int)i;
    }
    want->hopeless = count == 0;
    return 0;
}

static int convert_unit (struct planner *planner, struct want *want)
{
    const struct request *request = want->request;
    const struct type *type = &planner->terrain->graph->types[want->type];
    bool leaf = !request->with && !(planner->terrain->inner & want->types);

    want->scale = type->scale;
    want->divisible =
        leaf && type->pool && request->exclusive == REQUEST_SHARED;
    if (!request->unit)
        return 0;
    if (type->bytes && request->unit_bytes)
        want->scale = request->unit_bytes;
    else if (!type->pool && strcmp (request->unit, "m") == 0) {
        if (!leaf)
            return error_set (
                planner->error, EINVAL,
                "cannot have a share of a %s, which contains other resources",
                type->name);
        want->scale = 1;
        want->divisible = true;
    } else if (!*type->unit)
        return error_set (
            planner->error, EINVAL,
            "%s has no unit in this graph, so '%s' cannot be converted",
            type->name, request->unit);
    else if (strcasecmp (request->unit, type->unit) != 0)
        return error_set (planner->error, EINVAL,
                          "unit '%s' of %s cannot be converted to %s",
                          request->unit, type->name, type->unit);
    return 0;
}

static int resolve_resource (struct planner *planner,
                             struct want *want,
                             bool inherited)
{
    const struct terrain *terrain = planner->terrain;
    const struct request *request = want->request;
    int type = graph_type (terrain->graph, request->type);

    want->hopeless = !(terrain->present & type_mask (type));
    if (want->hopeless)
        return 0;
    want->type = type;
    want->types = type_mask (type);
    planner->plan->named |= request->ids ? want->types : 0;
    if (convert_unit (planner, want) < 0 || select_classes (planner, want) < 0)
        return -1;
    want->subtree =
        request->exclusive == REQUEST_EXCLUSIVE
        || (planner->options->node_exclusive && type == terrain->node);
    want->exclusive = want->subtree || want->divisible
                      || (request->unit && !request->with)
                      || (inherited && request->exclusive != REQUEST_SHARED);
    return 0;
}

static struct want *want_create (struct planner *planner,
                                 const struct request *request,
                                 struct want *parent)
{
    struct want *want = arena_alloc (planner->arena, sizeof (*want));

    if (!want) {
        error_nomem (planner->error);
        return NULL;
    }
    memset (want, 0, offsetof (struct want, unit));
    want->request = request;
    want->parent = parent;
    want->index = planner->plan->nwants++;
    want->count = request->count.min;
    want->scale = 1;
    want->type = NO_TYPE;
    want->class = NO_CLASS;
    want->slot = request->kind != REQUEST_RESOURCE;
    if (want->slot && request->label) {
        want->label = planner->plan->nlabels++;
        want->prev_labelled = planner->plan->labelled;
        planner->plan->labelled = want;
    }
    planner->plan->ranged |= request->count.max > request->count.min;
    return want;
}

/* Move the childless wants of 'types' from one list to the end of another. */
static struct want **move_leaves (struct want **from,
                                  struct want **to,
                                  uint64_t types)
{
    while (*from) {
        struct want *want = *from;

        if (want->with || !(want->types & types)) {
            from = &want->next;
            continue;
        }
        *from = want->next;
        *to = want;
        to = &want->next;
        *to = NULL;
    }
    return to;
}

/* GPUs are placed first and cores next, so that the rest can go beside them. */
static void put_anchors_first (const struct terrain *terrain,
                               struct want **list)
{
    struct want *anchors = NULL;
    struct want **end;

    for (const struct want *want = *list; want; want = want->next)
        if (want->with)
            return;
    end = move_leaves (list, &anchors, type_mask (terrain->gpu));
    end = move_leaves (list, end, type_mask (terrain->core));
    *end = *list;
    *list = anchors;
}

/* Take in what the wants beneath it name. */
static void gather (struct want *want)
{
    for (const struct want *child = want->with; child; child = child->next) {
        bool hopeless = true;

        for (const struct want *shape = child; shape; shape = shape->or_else) {
            want->types |= shape->types;
            hopeless &= shape->hopeless;
        }
        want->hopeless |= hopeless;
    }
}

static uint64_t part_types (const struct want *slot)
{
    uint64_t types = 0;

    for (const struct want *part = slot->with; part; part = part->next)
        types |= !part->slot     ? type_mask (part->type)
                 : part->or_else ? 0
                                 : part_types (part);
    return types;
}

static bool asks_for_nodes (const struct terrain *terrain,
                            const struct want *slot)
{
    uint64_t named = slot->types;

    for (uint64_t rest = slot->types; rest; rest &= rest - 1)
        named |= terrain->facts[__builtin_ctzll (rest)].below;
    return named & terrain->nodes;
}

static int find_containers (struct planner *planner, struct want *slot)
{
    struct terrain *terrain = planner->terrain;
    uint64_t parts = part_types (slot);

    if (!(slot->levels = terrain_levels (terrain, parts)))
        return error_nomem (planner->error);
    if (slot->types & terrain->inside && !asks_for_nodes (terrain, slot)) {
        slot->homed = slot->types & terrain->outside;
        slot->confined = !slot->homed;
    }
    slot->top = slot->confined ? slot->levels->top_in_node : slot->levels->top;
    slot->hopeless |= slot->top == NO_LEVEL;
    return 0;
}

/* Keep a slot's cores, GPUs and memory within the levels that the policy
 * allows. If it has other parts, which may lie further off, these get a slot
 * within it.
 */
static int limit_levels (struct planner *planner, struct want *slot)
{
    const struct terrain *terrain = planner->terrain;
    uint64_t compute = type_mask (terrain->core) | type_mask (terrain->gpu)
                       | type_mask (terrain->memory);
    struct want *parts = NULL;
    struct want *inner = slot;

    move_leaves (&slot->with, &parts, compute);
    if (!parts)
        return 0;
    if (slot->with) {
        if (!(inner = want_create (planner, &implied_slot, slot)))
            return -1;
        inner->next = slot->with;
        slot->with = inner;
    }
    for (inner->with = parts; parts; parts = parts->next)
        parts->parent = inner;
    gather (inner);
    if (find_containers (planner, inner) < 0)
        return -1;
    inner->top =
        (int)min64 (inner->top, planner->options->policy->max_levels - 1);
    return 0;
}

static int build_list (struct planner *planner,
                       struct want *parent,
                       const struct request *list,
                       uint32_t choice,
                       bool exclusive);

static struct want *build (struct planner *planner,
                           struct want *parent,
                           const struct request *request,
                           uint32_t choice,
                           bool exclusive)
{
    struct want *want = want_create (planner, request, parent);

    if (!want
        || (!want->slot && resolve_resource (planner, want, exclusive) < 0))
        return NULL;
    exclusive |= want->slot || request->exclusive == REQUEST_EXCLUSIVE;
    if (request->with
        && build_list (planner, want, request->with, choice, exclusive) < 0)
        return NULL;
    return want;
}

/* Of the xor_slots from 'first' on, the one that 'choice' falls in. Leaves in
 * 'choice' which of that one's own alternatives it is.
 */
static const struct request *choose_xor (const struct request *first,
                                         uint32_t *choice)
{
    for (const struct request *request = first;; request = request->next) {
        uint32_t count = request->kind == REQUEST_XOR_SLOT
                             ? request_alternatives (request->with)
                             : 0;

        if (*choice < count)
            return request;
        *choice -= count;
    }
}

static uint32_t count_xor (const struct request *first)
{
    uint32_t count = 0;

    for (const struct request *request = first; request;
         request = request->next)
        if (request->kind == REQUEST_XOR_SLOT)
            count += request_alternatives (request->with);
    return count;
}

/* 'choice' is which of the list's alternatives to build. It is a number with a
 * digit for each sibling, the first being the most significant.
 */
static int build_list (struct planner *planner,
                       struct want *parent,
                       const struct request *list,
                       uint32_t choice,
                       bool exclusive)
{
    uint32_t weight = choice ? request_alternatives (list) : 0;
    struct want **end = &parent->with;
    struct want *first_shape = NULL;
    struct want **shapes_end = NULL;
    bool chose_xor = false;

    for (const struct request *sibling = list; sibling;
         sibling = sibling->next) {
        const struct request *request = sibling;
        bool is_xor = sibling->kind == REQUEST_XOR_SLOT;
        uint32_t digit = 0;
        struct want *want;

        if (is_xor && chose_xor)
            continue;
        chose_xor |= is_xor;
        if (choice) {
            weight /= is_xor ? count_xor (sibling)
                             : request_alternatives (sibling->with);
            digit = choice / weight;
            choice %= weight;
        }
        if (is_xor)
            request = choose_xor (sibling, &digit);
        if (!(want = build (planner, parent, request, digit, exclusive)))
            return -1;

        if (want->slot && first_shape) {
            *shapes_end = want;
            first_shape->count = want->count;
        } else {
            *end = want;
            end = &want->next;
        }
        if (want->slot && planner->options->flexible) {
            first_shape = first_shape ? first_shape : want;
            shapes_end = &want->or_else;
        }
    }
    return 0;
}

static int add_default (struct planner *planner,
                        struct want *owner,
                        const struct request *request,
                        int type)
{
    const struct terrain *terrain = planner->terrain;
    struct want **end = &owner->with;
    struct want *want;

    if (!implied_wanted (planner->plan, terrain, owner, type))
        return 0;
    if (!(want = want_create (planner, request, owner))
        || resolve_resource (planner, want, true) < 0)
        return -1;
    want->implied = true;
    want->divisible = !terrain->graph->types[type].pool;
    want->scale = 1;
    want->count = implied_amount (planner->plan, terrain, owner, type, NULL);
    while (*end)
        end = &(*end)->next;
    *end = want;
    return 0;
}

/* Add site defaults beneath a want, and work out what depends on all its parts.
 */
static int complete (struct planner *planner, struct want *want)
{
    static const struct request core = {.type = "core",
                                        .count = {.min = 1, .max = 1}};
    static const struct request memory = {.type = "memory",
                                          .count = {.min = 1, .max = 1}};
    const struct terrain *terrain = planner->terrain;

    for (struct want *child = want->with; child; child = child->next)
        for (struct want *shape = child; shape; shape = shape->or_else)
            if ((shape->with || shape->slot) && complete (planner, shape) < 0)
                return -1;
    if (planner->options->defaults->any
        && (add_default (planner, want, &core, terrain->core) < 0
            || add_default (planner, want, &memory, terrain->memory) < 0))
        return -1;
    if (!want->with)
        return error_set (planner->error, EINVAL,
                          "the slot '%.80s' asks for nothing, and no default "
                          "follows from its limits",
                          want->request->label);
    put_anchors_first (terrain, &want->with);
    gather (want);
    if (want->slot
        && (find_containers (planner, want) < 0
            || (planner->options->policy->max_levels
                && limit_levels (planner, want) < 0)))
        return -1;
    return 0;
}

static int refuse_limit (const struct planner *planner)
{
    const struct terrain *terrain = planner->terrain;
    const struct limits *limits = &planner->options->limits;
    struct text cause = {0};
    int type;
    const struct want *slot = implied_limits (planner->plan, terrain, &type);
    char *text;

    text_put (&cause, "the limit of ");
    say_resource (&cause, &terrain->graph->types[type],
                  type == terrain->core ? limits->core : limits->memory);
    text_put (&cause, " is below the request of ");
    say_amount (&cause, &terrain->graph->types[type],
                implied_request (slot, type));
    if (!(text = text_take (&cause)))
        return error_nomem (planner->error);
    error_set (planner->error, EINVAL, "%s", text);
    free (text);
    return -1;
}

struct plan *plan_create (const mortise_jobspec_t *spec,
                          struct terrain *terrain,
                          const struct plan_options *options,
                          struct arena *arena,
                          mortise_error_t *error)
{
    struct planner planner = {terrain, options, NULL, arena, error};

    for (uint32_t choice = request_alternatives (spec->resources);
         choice-- > 0;) {
        struct plan *plan = arena_calloc (arena, 1, sizeof (*plan));

        if (!plan) {
            error_nomem (error);
            return NULL;
        }
        plan->options = options;
        plan->root.request = &implied_slot;
        plan->root.type = NO_TYPE;
        plan->nwants = 1;
        plan->next = planner.plan;
        planner.plan = plan;
        if (build_list (&planner, &plan->root, spec->resources, choice, false)
                < 0
            || complete (&planner, &plan->root) < 0)
            return NULL;
        plan_measure (plan, terrain);
        if (plan->over_limit) {
            refuse_limit (&planner);
            return NULL;
        }
    }
    return planner.plan;
}

/* The first shape of the slot that a want is a later shape of, else itself. */
static const struct want *first_shape (const struct want *want)
{
    for (const struct want *first = want->parent->with; first;
         first = first->next)
        for (const struct want *shape = first->or_else; shape;
             shape = shape->or_else)
            if (shape == want)
                return first;
    return want;
}

struct want *want_following (const struct want *want)
{
    if (want->with)
        return want->with;
    for (; want->parent; want = want->parent) {
        struct want *next = want->or_else ? want->or_else
                            : want->slot  ? first_shape (want)->next
                                          : want->next;

        if (next)
            return next;
    }
    return NULL;
}
