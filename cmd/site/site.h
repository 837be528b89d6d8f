/* The site file that --config names: defaults, a policy, and groups of hosts.
 */

#ifndef CMD_SITE_SITE_H
#define CMD_SITE_SITE_H

#include <mortise/base.h>

struct site;

/* 'path' must outlive the site. */
struct site *site_read (const char *path);
void site_destroy (struct site *site);

/* Whether the site has the key 'nodes', and so is a whole graph. If it has,
 * site_refuse_flag() fails, saying that 'flag' contradicts it.
 */
bool site_has_nodes (const struct site *site);
int site_refuse_flag (const struct site *site, const char *flag);

/* Each of these does nothing if the site does not have its key. */
int site_set_chunk (const struct site *site, mortise_builder_t *builder);
int site_add_nodes (const struct site *site, mortise_builder_t *builder);
int site_set_defaults (const struct site *site, mortise_matcher_t *matcher);
int site_set_policy (const struct site *site, mortise_matcher_t *matcher);

/* Visit each default, and the policy under the key "policy", with a plugin's
 * path made absolute. A visit that returns less than 0 has failed.
 */
typedef int (*site_setting_f) (const char *key, const char *value, void *arg);
int site_each_setting (const struct site *site,
                       site_setting_f visit,
                       void *arg);

#endif
