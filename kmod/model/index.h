/* SPDX-License-Identifier: GPL-2.0 */
/* Objects in order of id, so that a walk can drop its lock and resume.
 *
 * Ids are never reused, so the survivors of churn would each pin a node of an
 * xarray. A tree costs the same for any ids, and never allocates.
 */
#ifndef ROCETEL_INDEX_H
#define ROCETEL_INDEX_H

#include <linux/rbtree.h>

struct rocetel_entry {
	struct rb_node node;
	u64 id;
};

static inline struct rocetel_entry *rocetel_entry(const struct rb_node *node)
{
	return rb_entry_safe((struct rb_node *)node, struct rocetel_entry,
			     node);
}

static inline void rocetel_index_add(struct rb_root *index,
				     struct rocetel_entry *entry, u64 id)
{
	struct rb_node **link = &index->rb_node, *parent = NULL;

	entry->id = id;
	while (*link) {
		parent = *link;
		link = id < rocetel_entry(parent)->id ? &parent->rb_left :
							&parent->rb_right;
	}
	rb_link_node(&entry->node, parent, link);
	rb_insert_color(&entry->node, index);
}

/* The first entry whose id is at least @id. */
static inline struct rocetel_entry *
rocetel_index_from(const struct rb_root *index, u64 id)
{
	struct rb_node *node = index->rb_node, *found = NULL;

	while (node) {
		if (rocetel_entry(node)->id < id) {
			node = node->rb_right;
		} else {
			found = node;
			node = node->rb_left;
		}
	}
	return rocetel_entry(found);
}

static inline struct rocetel_entry *
rocetel_index_next(const struct rocetel_entry *entry)
{
	return rocetel_entry(rb_next(&entry->node));
}

#endif
