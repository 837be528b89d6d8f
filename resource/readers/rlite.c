/* Hosts that share an entry of R_lite and a topology are repeats of one node.
 */

#include "resource/readers/rlite.h"

#include <stdlib.h>

#include "resource/readers/nodes.h"
#include "resource/readers/pairing.h"
#include "resource/readers/treepool.h"
#include "util/hostlist.h"
#include "util/idmap.h"

struct node {
    uint32_t topology; /* from 1; 0 for none */
    int item;
};

struct maker {
    mortise_builder_t *builder;
    const struct rset *set;
    const struct where *at; /* of the topologies */
    json_t *topologies;
    struct node *nodes;     /* by host */
    struct idmap originals; /* nodes, by entry and topology */
};

/* The ranks of one topology that are in one range. */
struct claim {
    struct id_range ranks;
    uint32_t topology;
};

typedef ARRAY (struct claim) claims_t;

static int compare_claims (const void *a, const void *b)
{
    int64_t x = ((const struct claim *)a)->ranks.first;
    int64_t y = ((const struct claim *)b)->ranks.first;

    return (x > y) - (x < y);
}

/* A nested instance has new ranks in R_lite and its parent's here, so when
 * there are as many of each they correspond in order.
 */
static int assign (struct maker *m, struct claim *claims, size_t count)
{
    const struct rset_host *hosts = m->set->hosts.at;
    size_t nhosts = m->set->hosts.count;
    int64_t total = 0;
    size_t h = 0;

    qsort (claims, count, sizeof (*claims), compare_claims);
    for (size_t c = 0; c < count; c++) {
        if (c > 0 && claims[c].ranks.first <= claims[c - 1].ranks.last)
            return where_fail (m->at, "rank %lld has two topologies",
                               (long long)claims[c].ranks.first);
        total += claims[c].ranks.last - claims[c].ranks.first + 1;
    }
    for (size_t c = 0; c < count; c++) {
        struct id_range ranks = claims[c].ranks;

        if (total == (int64_t)nhosts)
            for (int64_t rank = ranks.first; rank <= ranks.last; rank++)
                m->nodes[h++].topology = claims[c].topology;
        else
            for (; h < nhosts && hosts[h].rank <= ranks.last; h++)
                if (hosts[h].rank >= ranks.first)
                    m->nodes[h].topology = claims[c].topology;
    }
    return 0;
}

static int read_claims (struct maker *m, size_t index, claims_t *claims)
{
    const struct where *at = WHERE_INDEX (m->at, index);
    json_t *child = json_array_get (m->topologies, index);
    struct ids ranks = {0};
    int rc;

    if (!json_object_get (child, "topo"))
        return where_fail (at, "the key 'topo' is missing");
    rc = rset_read_ids (WHERE_KEY (at, "ranks"),
                        json_object_get (child, "ranks"), &ranks);
    if (rc == 0 && array_reserve (claims, ranks.ranges.count) < 0)
        rc = where_nomem (at);
    for (size_t i = 0; rc == 0 && i < ranks.ranges.count; i++)
        claims->at[claims->count++] =
            (struct claim){ranks.ranges.at[i], (uint32_t)index + 1};
    ids_free (&ranks);
    return rc;
}

static int choose_topologies (struct maker *m)
{
    claims_t claims = {0};
    int rc = 0;

    if (m->topologies && !json_is_array (m->topologies))
        return where_fail (m->at, "expected a list");
    for (size_t i = 0; rc == 0 && i < json_array_size (m->topologies); i++)
        rc = read_claims (m, i, &claims);
    if (rc == 0 && claims.count > 0)
        rc = assign (m, claims.at, claims.count);
    free (claims.at);
    return rc;
}

static int fill_node (struct maker *m, const struct node *node, uint32_t entry)
{
    const struct rset_list *children = &m->set->entries.at[entry];
    size_t index = node->topology - 1;

    if (!node->topology)
        return treepool_add (m->builder, node->item, children, m->at->up->up,
                             NULL);
    return treepool_add (
        m->builder, node->item, children,
        WHERE_KEY (WHERE_INDEX (m->at, index), "topo"),
        json_object_get (json_array_get (m->topologies, index), "topo"));
}

static int add_node (struct maker *m, int root, size_t h)
{
    const struct rset_host *host = &m->set->hosts.at[h];
    struct node *node = &m->nodes[h];
    uint64_t kind = (uint64_t)host->entry << 32 | node->topology;
    const struct node *original = idmap_get (&m->originals, kind);
    int64_t id;

    nodes_split_name (host->name, &id);
    node->item =
        original ? mortise_builder_repeat (m->builder, root, original->item, id)
                 : mortise_builder_add (m->builder, root, "node", id, 1);
    if (node->item < 0 || idmap_reserve (&m->originals) < 0)
        return nodes_failed (host->name, m->at->source->error);
    if (original)
        return 0;
    idmap_put (&m->originals, kind, node);
    return fill_node (m, node, host->entry);
}

static int name_node (struct maker *m, int item, const struct rset_host *host)
{
    char stem[HOSTS_MAX_STEM + 1];
    int64_t id;

    snprintf (stem, sizeof (stem), "%.*s",
              (int)nodes_split_name (host->name, &id), host->name);
    if (mortise_builder_set_basename (m->builder, item, stem) < 0
        || mortise_builder_set_name (m->builder, item, host->name) < 0
        || pairing_apply (m->builder, item, m->set, host) < 0)
        return nodes_failed (host->name, m->at->source->error);
    return 0;
}

/* Attributes come last, or repeats would inherit their original's. */
static int add_nodes (struct maker *m)
{
    int root = builder_root (m->builder);

    if (root < 0)
        return where_nomem (m->at);
    for (size_t h = 0; h < m->set->hosts.count; h++)
        if (add_node (m, root, h) < 0)
            return -1;
    for (size_t h = 0; h < m->set->hosts.count; h++)
        if (name_node (m, m->nodes[h].item, &m->set->hosts.at[h]) < 0)
            return -1;
    return 0;
}

int rlite_add (mortise_builder_t *builder,
               const struct rset *set,
               json_t *topologies,
               const struct source *source)
{
    const struct where top = {.source = source};
    struct maker m = {
        .builder = builder,
        .set = set,
        .at = WHERE_KEY (WHERE_KEY (&top, "scheduling"), "children"),
        .topologies = topologies,
        .nodes = calloc (set->hosts.count + 1, sizeof (struct node)),
    };
    int rc;

    if (!m.nodes)
        return where_nomem (&top);
    if ((rc = choose_topologies (&m)) == 0)
        rc = add_nodes (&m);
    idmap_free (&m.originals);
    free (m.nodes);
    return rc;
}
