/* SPDX-License-Identifier: GPL-2.0 */
/* yajl's tree, built from its parser's callbacks. yajl_tree_parse() takes only
 * a lone document, has no bound on its memory or its recursion, and spends most
 * of its time in malloc().
 */
#ifndef ROCETEL_TREE_H
#define ROCETEL_TREE_H

#include <obstack.h>
#include <yajl/yajl_parse.h>

#include "input/document.h"

/* A number has only its text. */
struct tree {
	yajl_val root;			/* once it has been closed */
	size_t depth, values;		/* either may stop the parser */
	struct obstack memory;
	struct member {
		const char *key;
		yajl_val value;
	} *members;			/* of the containers that are open */
	size_t count, room, first[DOCUMENT_MAX_DEPTH];
	const char *key;
};

/* The parser stops at the end of the first document. */
yajl_handle tree_begin(struct tree *tree);
void tree_free(struct tree *tree);

#endif
