// SPDX-License-Identifier: GPL-2.0
#include "input/tree.h"

#define CHUNK_BYTES 65000

static int add(struct tree *tree, yajl_type type, const void *text, size_t len)
{
	yajl_val value = obstack_alloc(&tree->memory, sizeof(*value));

	*value = (struct yajl_val_s){ .type = type };
	if (type == yajl_t_string)
		value->u.string = obstack_copy0(&tree->memory, text, len);
	if (type == yajl_t_number)
		value->u.number.r = obstack_copy0(&tree->memory, text, len);
	if (tree->count == tree->room)
		tree->members = grow(tree->members, tree->room++,
				     sizeof(*tree->members));
	tree->members[tree->count++] = (struct member){ tree->key, value };
	return ++tree->values <= DOCUMENT_MAX_VALUES;
}

static int add_null(void *tree)
{
	return add(tree, yajl_t_null, NULL, 0);
}

static int add_boolean(void *tree, int value)
{
	return add(tree, value ? yajl_t_true : yajl_t_false, NULL, 0);
}

static int add_number(void *tree, const char *text, size_t len)
{
	return add(tree, yajl_t_number, text, len);
}

static int add_string(void *tree, const unsigned char *text, size_t len)
{
	return add(tree, yajl_t_string, text, len);
}

static int add_key(void *data, const unsigned char *text, size_t len)
{
	struct tree *tree = data;

	tree->key = obstack_copy0(&tree->memory, text, len);
	return true;
}

static int enter(void *data)
{
	struct tree *tree = data;

	if (++tree->depth > DOCUMENT_MAX_DEPTH)
		return false;
	tree->first[tree->depth - 1] = tree->count + 1;
	return add_null(tree);
}

static int leave(struct tree *tree, yajl_type type)
{
	size_t first = tree->first[--tree->depth], len = tree->count - first;
	yajl_val *values = obstack_alloc(&tree->memory, len * sizeof(*values));
	const char **keys = obstack_alloc(&tree->memory, len * sizeof(*keys));
	yajl_val whole = tree->members[first - 1].value;

	for_each(member, tree->members + first, len) {
		keys[member_at] = member.key;
		values[member_at] = member.value;
	}
	whole->type = type;
	if (type == yajl_t_object) {
		whole->u.object.keys = keys;
		whole->u.object.values = values;
		whole->u.object.len = len;
	} else {
		whole->u.array.values = values;
		whole->u.array.len = len;
	}
	tree->count = first;
	if (!tree->depth)
		tree->root = whole;
	return tree->depth > 0;
}

static int leave_object(void *tree)
{
	return leave(tree, yajl_t_object);
}

static int leave_array(void *tree)
{
	return leave(tree, yajl_t_array);
}

static void *new_chunk(long size)
{
	return must(malloc(size));
}

yajl_handle tree_begin(struct tree *tree)
{
	static const yajl_callbacks callbacks = {
		add_null, add_boolean, NULL, NULL, add_number, add_string,
		enter, add_key, leave_object, enter, leave_array,
	};

	*tree = (struct tree){};
	obstack_specify_allocation(&tree->memory, CHUNK_BYTES, sizeof(void *),
				   new_chunk, free);
	return must(yajl_alloc(&callbacks, NULL, tree));
}

void tree_free(struct tree *tree)
{
	obstack_free(&tree->memory, NULL);
	free(tree->members);
}
