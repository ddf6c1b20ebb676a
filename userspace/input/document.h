/* SPDX-License-Identifier: GPL-2.0 */
/* JSON documents in files as people save and gather them. */
#ifndef ROCETEL_DOCUMENT_H
#define ROCETEL_DOCUMENT_H

#include <yajl/yajl_tree.h>

#include "model/snapshot.h"

#define DOCUMENT_MAX_MIB	256
#define DOCUMENT_MAX_VALUES	20000000
#define DOCUMENT_MAX_DEPTH	16

struct document {
	const char *file;
	const char *host;	/* the prefix of its lines, or NULL */
	yajl_val root;		/* an object, which is empty if unreadable */
	char where[48];		/* such as "in flows[3], ", for messages */
	char problem[640];	/* the first, with the file's name; or empty */
};

typedef void document_fn(struct document *doc, void *data);

/* document.c: pass on each document, and each stretch that is none. A file of
 * "-" is standard input. The text is changed.
 */
void documents_read(const char *file, document_fn *fn, void *data);
void documents_split(const char *file, char *text, document_fn *fn, void *data);
/* The host that its prefix names, or NULL. */
const char *document_host(const struct document *doc);
__printf(2, 3) void document_fail(struct document *doc, const char *text, ...);

/* decode.c: a value that is absent or null gives false or NULL. So does a wrong
 * one, which is also the document's problem.
 */
void document_want(struct document *doc, const char *key, const char *wanted);
yajl_val get_member(yajl_val object, const char *key);
bool get_uint(struct document *doc, yajl_val object, const char *key,
	      uint64_t max, uint64_t *value);
const char *get_text(struct document *doc, yajl_val object, const char *key);
uint64_t get_time(struct document *doc, yajl_val object, const char *key);
/* Pass on each object of an array. False if there is no such array. */
bool get_objects(struct document *doc, yajl_val object, const char *key,
		 void (*fn)(struct document *doc, yajl_val one, void *data),
		 void *data);
/* The keys that the spec knows, as a row for row_free(). Those in required, a
 * list that ends with 0, must be there.
 */
struct row *get_row(struct document *doc, yajl_val object,
		    const unsigned int *required);

/* load.c: add a document to a snapshot, or read one from a file or die. */
void snapshot_decode(struct snapshot *shot, struct document *doc);
void snapshot_load(struct snapshot *shot, const char *file, const char *host);

#endif
