#include "t/unit/heap.h"

#include <errno.h>
#include <hwloc.h>
#include <jansson.h>
#include <locale.h>
#include <malloc.h>
#include <string.h>
#include <yaml.h>

static struct heap_use use;
static int64_t successes_left;
static int64_t failures_left;
static bool failed;

static bool refuse (void)
{
    if (failures_left == 0 || successes_left-- > 0)
        return false;
    failures_left--;
    failed = true;
    errno = ENOMEM;
    return true;
}

static void *count (void *block, int sign)
{
    if (block) {
        use.blocks += sign;
        use.bytes += sign * (int64_t)malloc_usable_size (block);
    }
    return block;
}

/* The linker sends calls of NAME to __wrap_NAME, and __real_NAME to NAME. */
#define WRAP(type, name, ...)                                \
    type real_##name (__VA_ARGS__) __asm__("__real_" #name); \
    type wrap_##name (__VA_ARGS__) __asm__("__wrap_" #name); \
    type wrap_##name (__VA_ARGS__)

WRAP (void *, malloc, size_t size)
{
    return refuse () ? NULL : count (real_malloc (size), 1);
}

WRAP (void *, calloc, size_t n, size_t size)
{
    return refuse () ? NULL : count (real_calloc (n, size), 1);
}

WRAP (void *, reallocarray, void *block, size_t n, size_t size)
{
    if (refuse ())
        return NULL;
    return count (real_reallocarray (count (block, -1), n, size), 1);
}

WRAP (void *, realloc, void *block, size_t size)
{
    return wrap_reallocarray (block, 1, size);
}

WRAP (char *, strdup, const char *text)
{
    return refuse () ? NULL : count (real_strdup (text), 1);
}

WRAP (char *, strndup, const char *text, size_t length)
{
    return refuse () ? NULL : count (real_strndup (text, length), 1);
}

WRAP (void, free, void *block)
{
    real_free (count (block, -1));
}

WRAP (locale_t, newlocale, int mask, const char *name, locale_t base)
{
    return refuse () ? NULL : real_newlocale (mask, name, base);
}

WRAP (int, yaml_parser_parse, yaml_parser_t *parser, yaml_event_t *event)
{
    if (!refuse ())
        return real_yaml_parser_parse (parser, event);
    *event = (yaml_event_t){0};
    parser->error = YAML_MEMORY_ERROR;
    return 0;
}

WRAP (int, hwloc_topology_init, hwloc_topology_t *topology)
{
    if (refuse () || real_hwloc_topology_init (topology) < 0)
        return -1;
    use.blocks++;
    return 0;
}

WRAP (void, hwloc_topology_destroy, hwloc_topology_t topology)
{
    use.blocks--;
    real_hwloc_topology_destroy (topology);
}

WRAP (hwloc_bitmap_t, hwloc_bitmap_alloc, void)
{
    return refuse () ? NULL : count (real_hwloc_bitmap_alloc (), 1);
}

WRAP (void, hwloc_bitmap_free, hwloc_bitmap_t set)
{
    real_hwloc_bitmap_free (count (set, -1));
}

WRAP (int, hwloc_bitmap_list_asprintf, char **text, hwloc_const_bitmap_t set)
{
    int length = refuse () ? -1 : real_hwloc_bitmap_list_asprintf (text, set);

    if (length >= 0)
        count (*text, 1);
    return length;
}

void heap_watch (void)
{
    json_set_alloc_funcs (wrap_malloc, wrap_free);
}

struct heap_use heap_use (void)
{
    return use;
}

void heap_fail (int64_t successes, int64_t failures)
{
    successes_left = successes;
    failures_left = failures;
    failed = false;
}

bool heap_recover (void)
{
    failures_left = 0;
    return failed;
}
