/* Builds a pass out of the nodes of others. */
#ifndef STARSPEC_GRAPH_FUSE_IMPORT_H
#define STARSPEC_GRAPH_FUSE_IMPORT_H

#include "program/step.h"

/* A hook's answer for a node that it leaves to be copied. */
enum { IMPORT_AS_IT_IS = 1 };

/* Sees each node with its operands renumbered, and may put something else in its place, giving that as value. */
typedef int (*import_hook)(void *context, struct step *to, const struct node *node, uint32_t *value);

/* Appends the nodes of `from`, whose indices keep their meaning whatever the origin of `to`. */
int import_nodes(struct step *to, const struct step *from, import_hook hook, void *context);
/* Passes a step's nodes through a hook. Its accesses keep their numbers. After a failure it is unchanged. */
int rewrite_pass(struct step *pass, import_hook hook, void *context);
/* Removes the nodes and accesses that no result depends on. */
int prune_pass(struct step *pass);

int add_integer_node(struct step *pass, int64_t integer, uint32_t *value);
/* The index on an axis, counted from the pass's first, plus offset. */
int add_index_node(struct step *pass, unsigned axis, int64_t offset, uint32_t *value);

/* Whether a node of this kind uses the access. */
bool access_has_op(const struct step *pass, unsigned access, enum node_op op);

#endif
