/* Seeded clusters and requests, the same on every platform. */

#ifndef ORACLE_GENERATE_H
#define ORACLE_GENERATE_H

#include "t/oracle/model.h"

typedef struct {
    uint64_t state;
} dice_t;

/* A number from 'low' to 'high', both included. */
int roll (dice_t *dice, int low, int high);
bool one_in (dice_t *dice, int n);

void generate_cluster (dice_t *dice, cluster_t *cluster);

/* A request, mostly for types that the cluster has. */
void generate_site (dice_t *dice, site_t *site);
void generate_spec (dice_t *dice, const world_t *world, spec_t *spec);

#endif
