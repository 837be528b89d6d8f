/* A job shell plugin that binds tasks to the NUMA nodes where the job was
 * granted memory, which it learns from the record in R (doc/formats.md).
 *
 * The shell sets its own memory policy before it starts any task, and they
 * inherit it. Binding only helps performance, so nothing here ends a job.
 */

#define FLUX_SHELL_PLUGIN_NAME "mortise-membind"

#include <errno.h>
#include <flux/hostlist.h>
#include <flux/idset.h>
#include <flux/shell.h>
#include <jansson.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    RECORD_VERSION = 1,
    MAX_NUMA_NODES = 1024, /* the most that Linux can be built for */
    UNKNOWN = -1
};

struct numa_set {
    unsigned long bits[MAX_NUMA_NODES / LONG_BIT];
    int count;
};

static bool member_is (const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value (json_object_get (object, key));

    return value && strcmp (value, text) == 0;
}

static bool is_memory (const json_t *vertex)
{
    return member_is (vertex, "type", "memory")
           || member_is (vertex, "type", "hbm")
           || member_is (vertex, "type", "farmem");
}

static int os_index (const json_t *vertex, int otherwise)
{
    const json_t *properties = json_object_get (vertex, "properties");
    const char *text =
        json_string_value (json_object_get (properties, "os_index"));
    char *end;
    long index;

    if (!text)
        return otherwise;
    index = strtol (text, &end, 10);
    if (end == text || *end || index < 0 || index >= MAX_NUMA_NODES)
        return UNKNOWN;
    return (int)index;
}

/* Add the NUMA nodes of the memory at or beneath 'vertex', which lies in
 * 'numa'. False if some is on an unknown one: binding to the rest would leave
 * the job less than it was granted.
 */
static bool gather (struct numa_set *set, const json_t *vertex, int numa)
{
    const json_t *with = json_object_get (vertex, "with");

    if (is_memory (vertex) || member_is (vertex, "type", "numa"))
        numa = os_index (vertex, numa);
    if (is_memory (vertex)) {
        if (numa == UNKNOWN)
            return false;
        set->bits[numa / LONG_BIT] |= 1UL << numa % LONG_BIT;
        set->count++;
    }
    for (size_t i = 0; i < json_array_size (with); i++)
        if (!gather (set, json_array_get (with, i), numa))
            return false;
    return true;
}

/* The host is checked too, because another scheduler in a nested instance
 * passes on its parent's record, where the ranks are different.
 */
static bool describes (json_t *entry, int rank, const char *host)
{
    const char *rank_text;
    const char *host_text;
    struct idset *ranks;
    struct hostlist *hosts;
    bool found;

    if (json_unpack (entry, "{s:s s:s}", "ranks", &rank_text, "hosts",
                     &host_text)
        < 0)
        return false;
    ranks = idset_decode (rank_text);
    hosts = hostlist_decode (host_text);
    found = ranks && hosts && idset_test (ranks, rank)
            && hostlist_find (hosts, host) >= 0;
    idset_destroy (ranks);
    hostlist_destroy (hosts);
    return found;
}

/* What the record says of this node, or NULL. */
static const json_t *find_grant (flux_shell_t *shell)
{
    json_t *record;
    const json_t *nodes;
    const char *host;
    int rank;

    if (flux_shell_info_unpack (shell, "{s:{s:o}}", "R", "scheduling", &record)
            < 0
        || !member_is (record, "writer", "mortise")
        || flux_shell_rank_info_unpack (shell, -1, "{s:i s:s}", "broker_rank",
                                        &rank, "name", &host)
               < 0)
        return NULL;
    if (json_integer_value (json_object_get (record, "version"))
        != RECORD_VERSION) {
        shell_warn ("memory is not bound: R has an unknown version of record");
        return NULL;
    }
    nodes = json_object_get (record, "nodes");
    for (size_t i = 0; i < json_array_size (nodes); i++)
        if (describes (json_array_get (nodes, i), rank, host))
            return json_array_get (nodes, i);
    return NULL;
}

static void bind_memory (const struct numa_set *set)
{
    for (int i = 0; i < MAX_NUMA_NODES; i++)
        if (set->bits[i / LONG_BIT] >> i % LONG_BIT & 1)
            shell_debug ("binding to NUMA node %d", i);
    /* The kernel reads one bit fewer than it is told. */
    if (syscall (SYS_set_mempolicy, MPOL_BIND, set->bits, MAX_NUMA_NODES + 1UL)
        < 0)
        shell_warn ("memory is not bound: set_mempolicy: %s", strerror (errno));
}

static bool is_wanted (flux_shell_t *shell)
{
    json_t *option = NULL;
    const char *text;

    if (flux_shell_getopt_unpack (shell, FLUX_SHELL_PLUGIN_NAME, "o", &option)
        <= 0)
        return true;
    text = json_is_string (option) ? json_string_value (option) : "";
    if (strcmp (text, "off") == 0)
        return false;
    if (strcmp (text, "on") != 0)
        shell_warn ("the option is neither 'on' nor 'off', and is ignored");
    return true;
}

static int on_init (flux_plugin_t *plugin,
                    __attribute__ ((unused)) const char *topic,
                    __attribute__ ((unused)) flux_plugin_arg_t *arguments,
                    __attribute__ ((unused)) void *data)
{
    flux_shell_t *shell = flux_plugin_get_shell (plugin);
    struct numa_set set = {0};
    const json_t *grant;

    if (is_wanted (shell) && (grant = find_grant (shell))
        && gather (&set, grant, UNKNOWN) && set.count > 0)
        bind_memory (&set);
    return 0;
}

__attribute__ ((visibility ("default"))) int flux_plugin_init (
    flux_plugin_t *plugin);

int flux_plugin_init (flux_plugin_t *plugin)
{
    if (flux_plugin_set_name (plugin, FLUX_SHELL_PLUGIN_NAME) < 0)
        return -1;
    return flux_plugin_add_handler (plugin, "shell.init", on_init, NULL);
}
