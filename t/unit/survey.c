/* mortise_builder_read_ranks(): R together with each rank's hwloc XML. */

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <hwloc.h>
#include <mortise/mortise.h>

#include "resource/graph.h"
#include "util/array.h"

#define R(ranks, hosts, children, rest)                            \
    "{\"version\":1,\"execution\":{\"R_lite\":[{\"rank\":\"" ranks \
    "\",\"children\":{" children "}}],\"nodelist\":[\"" hosts      \
    "\"],\"properties\":{\"fast\":\"1\"}}" rest "}"
#define CORES(ids) "\"core\":\"" ids "\""

struct site {
    const char *xml;
    int offline; /* a rank that has none */
    int asked;
    int warnings;
};

/* Two sockets of two cores and 4 GiB, restricted to these CPUs. */
static char *machine (const char *cpus)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc ();
    hwloc_topology_t topology;
    char *xml;
    char *copy;
    int size;

    assert_int_equal (hwloc_topology_init (&topology), 0);
    assert_int_equal (
        hwloc_topology_set_synthetic (
            topology, "pack:2 numa:1(memory=4294967296) core:2 pu:1"),
        0);
    assert_int_equal (hwloc_topology_load (topology), 0);
    assert_int_equal (hwloc_bitmap_list_sscanf (set, cpus), 0);
    assert_int_equal (hwloc_topology_restrict (topology, set, 0), 0);
    assert_int_equal (
        hwloc_topology_export_xmlbuffer (topology, &xml, &size, 0), 0);
    assert_non_null (copy = strdup (xml));
    hwloc_free_xmlbuffer (topology, xml);
    hwloc_topology_destroy (topology);
    hwloc_bitmap_free (set);
    return copy;
}

static const char *xml_of (int rank, void *arg)
{
    struct site *site = arg;

    site->asked++;
    return rank == site->offline ? NULL : site->xml;
}

static void count_warning (const char *message, void *site)
{
    assert_non_null (strstr (message, "R_lite"));
    ((struct site *)site)->warnings++;
}

static mortise_graph_t *graph_of (const char *text, struct site *site)
{
    mortise_builder_t *builder = mortise_builder_create ();
    mortise_error_t error;
    mortise_graph_t *graph;

    mortise_builder_set_warn (builder, count_warning, site);
    if (mortise_builder_read_ranks (builder, text, strlen (text), xml_of, site,
                                    &error)
        < 0)
        fail_msg ("%s", error.text);
    assert_non_null (graph = mortise_builder_finish (builder, NULL));
    mortise_builder_destroy (builder);
    return graph;
}

static int count_one (const mortise_graph_t *graph,
                      mortise_vertex_t vertex,
                      void *count)
{
    (void)graph;
    (void)vertex;
    ++*(int *)count;
    return 0;
}

static int count (const mortise_graph_t *graph, int rank, const char *type)
{
    int total = 0;

    assert_int_equal (mortise_graph_walk (graph,
                                          mortise_graph_node (graph, rank),
                                          type, count_one, &total),
                      0);
    return total;
}

static void a_rank_has_the_domains_of_its_cores (void **state)
{
    static const struct {
        const char *cpus;
        const char *text;
        int cores;
        int domains;
        int warnings;
        const char *os_index; /* of the domain at 'path' */
        const char *path;
    } cases[] = {
        {"0-3", R ("1", "n7", CORES ("0-3"), ""), 4, 2, 0, "1",
         "/cluster0/n7/socket1/numa1"},
        {"0-3", R ("1", "n7", CORES ("3"), ""), 1, 1, 0, "1",
         "/cluster0/n7/socket1/numa1"},
        {"2-3", R ("1", "n7", CORES ("0-1"), ""), 2, 1, 0, "1",
         "/cluster0/n7/socket0/numa0"},
        {"0-3", R ("1", "n7", CORES ("0-4"), ""), 5, 0, 1, NULL, NULL},
        {"0-3", R ("1", "n7", CORES ("0") ",\"gpu\":\"0\"", ""), 1, 0, 1, NULL,
         NULL},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE (cases); i++) {
        char *xml = machine (cases[i].cpus);
        struct site site = {xml, .offline = -1};
        mortise_graph_t *graph = graph_of (cases[i].text, &site);

        assert_int_equal (count (graph, 1, "core"), cases[i].cores);
        assert_int_equal (count (graph, 1, "socket"), cases[i].domains);
        assert_int_equal (count (graph, 1, "memory"), 16 * cases[i].domains);
        assert_int_equal (count (graph, 1, "farmem"), 0);
        assert_int_equal (site.warnings, cases[i].warnings);
        assert_non_null (mortise_vertex_property (
            graph, mortise_graph_node (graph, 1), "fast"));
        if (cases[i].path) {
            mortise_vertex_t numa = mortise_graph_lookup (graph, cases[i].path);

            assert_true (numa != MORTISE_NO_VERTEX);
            assert_string_equal (
                mortise_vertex_property (graph, numa, "os_index"),
                cases[i].os_index);
        }
        mortise_graph_destroy (graph);
        free (xml);
    }
}

static void many_ranks_share_a_layout (void **state)
{
    char *xml = machine ("0-3");
    struct site site = {xml, .offline = 5};
    mortise_graph_t *graph =
        graph_of (R ("0-15999", "n[0-15999]", CORES ("0-3"), ""), &site);

    (void)state;
    assert_int_equal (graph->nnodes, 16000);
    assert_ptr_equal (graph->holders[graph->nodes[0]].layout,
                      graph->holders[graph->nodes[15999]].layout);
    assert_int_equal (count (graph, 15999, "memory"), 32);
    assert_int_equal (count (graph, 5, "memory"), 0);
    assert_int_equal (count (graph, 5, "core"), 4);
    assert_int_equal (site.warnings, 0);
    mortise_graph_destroy (graph);
    free (xml);
}

static void bad_xml_is_reported_once (void **state)
{
    struct site site = {"<topology", .offline = -1};
    mortise_graph_t *graph =
        graph_of (R ("0-2", "n[0-2]", CORES ("0-3"), ""), &site);

    (void)state;
    assert_int_equal (count (graph, 2, "core"), 4);
    assert_int_equal (site.warnings, 1);
    mortise_graph_destroy (graph);
}

static void a_scheduling_key_comes_first_less_excluded_ranks (void **state)
{
    static const char *const texts[] = {
        R ("1", "n1", CORES ("0"),
           ",\"scheduling\":{\"writer\":\"TreePool\",\"children\":[{\"ranks\":"
           "\"0-1\",\"topo\":{\"cores\":\"0\",\"memory\":1}}]}"),
        R ("1", "n1", CORES ("0"),
           ",\"scheduling\":{\"writer\":\"mortise\",\"version\":1,\"nodes\":[{"
           "\"ranks\":\"8-9\",\"hosts\":\"n[0-1]\",\"with\":[{\"type\":"
           "\"core\","
           "\"ids\":\"5\"},{\"type\":\"memory\",\"bytes\":1073741824}]}]}"),
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE (texts); i++) {
        struct site site = {0};
        mortise_graph_t *graph = graph_of (texts[i], &site);

        assert_int_equal (site.asked, 0);
        assert_int_equal (graph->nnodes, 1);
        assert_int_equal (count (graph, 1, "memory"), 4);
        mortise_graph_destroy (graph);
    }
}

int main (void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test (a_rank_has_the_domains_of_its_cores),
        cmocka_unit_test (many_ranks_share_a_layout),
        cmocka_unit_test (bad_xml_is_reported_once),
        cmocka_unit_test (a_scheduling_key_comes_first_less_excluded_ranks),
    };

    return cmocka_run_group_tests (tests, NULL, NULL);
}
