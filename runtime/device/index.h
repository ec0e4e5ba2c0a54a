//===- index.h - Nodes in the order of their keys -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A treap, whose operations take logarithmic time on average whatever the order
// of the keys. Nodes are embedded in what they index, and keys may repeat.

#ifndef DP_DEVICE_INDEX_H
#define DP_DEVICE_INDEX_H

#include <stddef.h>
#include <stdint.h>

typedef struct dp_node {
  struct dp_node *lower, *higher;
  uint64_t key;
} dp_node;

/// Starts as zeros.
typedef struct dp_tree {
  dp_node *root;
} dp_tree;

void dp_tree_insert(dp_tree *tree, dp_node *node, uint64_t key);
/// The node must be in the tree.
void dp_tree_remove(dp_tree *tree, dp_node *node);

/// These give null if there is no such node.
dp_node *dp_tree_at_or_below(const dp_tree *tree, uint64_t key);
dp_node *dp_tree_at_or_above(const dp_tree *tree, uint64_t key);
dp_node *dp_tree_at(const dp_tree *tree, uint64_t key);

static inline void *dp_node_owner(dp_node *node, size_t offset) {
  return node ? (char *)node - offset : NULL;
}

/// The structure whose `member` a node is; null for null.
#define DP_OWNER(type, member, node)                                           \
  ((type *)dp_node_owner(node, offsetof(type, member)))

#endif
