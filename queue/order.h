/* Jobs in the order of their turns: a list to walk, and over it a treap that
 * finds a newcomer's place in O(log n). A zeroed struct order is empty.
 */

#ifndef QUEUE_ORDER_H
#define QUEUE_ORDER_H

#include <stdbool.h>
#include <stdint.h>

struct turn {
    struct turn *next;
    struct turn *prev;
    struct turn *child[2];
    int64_t priority;
    double submitted;
    uint64_t id;
};

struct order {
    struct turn *root;
    struct turn *first;
};

bool turn_before (const struct turn *a, const struct turn *b);

void order_insert (struct order *order, struct turn *turn);
void order_remove (struct order *order, struct turn *turn);

#endif
