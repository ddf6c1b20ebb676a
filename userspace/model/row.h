/* SPDX-License-Identifier: GPL-2.0 */
/* One message of the family: a port, priority, QP, flow, event and so on. */
#ifndef ROCETEL_ROW_H
#define ROCETEL_ROW_H

#include <libmnl/libmnl.h>

#include "lib/address.h"
#include "model/schema.h"

/* A(LQPN) is an attribute of a row, and C(RX_BYTES) is a counter. */
#define A(name) ROCETEL_A_##name
#define C(name) ROCETEL_A_COUNTERS_##name

/* A list of either, which ends with 0. */
#define LIST(...) ((const unsigned int[]){ __VA_ARGS__, 0 })

#define PRIOS 8
#define DSCPS 64

/* A row given to a callback lives until it returns; row_copy() keeps it. */
struct row {
	const char *attrs;
	double when;			/* monotonic time of its arrival */
	struct row *before;		/* its own earlier reading, or NULL */
	const struct row *port;		/* in a snapshot that has its port */
	uint16_t len;
	uint16_t at[ROCETEL_A_MAX + 1];	/* offset of a payload; 0 is absent */
};

/* The counters in a nest. An absent one reads as 0. */
struct values {
	bool has[COUNTERS];
	uint64_t v[COUNTERS];
};

struct rows {
	struct row **row;
	size_t count;
};

/* Returns 0 to go on. Anything else ends the listing, and is its result. */
typedef int row_fn(const struct row *row, void *data);

/* libmnl's accessors are calls into a shared library, which is too slow for
 * what runs for each field of each QP.
 */
static inline unsigned int attr_id(const struct nlattr *attr)
{
	return attr->nla_type & NLA_TYPE_MASK;
}

static inline const void *attr_data(const struct nlattr *attr)
{
	return attr + 1;
}

static inline size_t attr_len(const struct nlattr *attr)
{
	return attr->nla_len - sizeof(*attr);
}

static inline uint64_t attr_uint(const struct nlattr *attr)
{
	uint64_t value = 0;

	if (attr_len(attr) == sizeof(uint32_t))
		return *(const uint32_t *)attr_data(attr);
	if (attr_len(attr) == sizeof(value))
		memcpy(&value, attr_data(attr), sizeof(value));
	return value;
}

struct attrs {
	const char *next, *end;
};

static inline struct attrs attrs_of(const void *data, size_t len)
{
	return (struct attrs){ data, (const char *)data + len };
}

static inline struct attrs attrs_in(const struct nlattr *nest)
{
	return nest ? attrs_of(attr_data(nest), attr_len(nest)) :
		      (struct attrs){ NULL, NULL };
}

/* The next whole attribute, or NULL. */
static inline const struct nlattr *attrs_next(struct attrs *attrs)
{
	const struct nlattr *attr = (const void *)attrs->next;
	ptrdiff_t left = attrs->end - attrs->next;

	if (left < NLA_HDRLEN || attr->nla_len < NLA_HDRLEN ||
	    attr->nla_len > left)
		return NULL;
	attrs->next += NLA_ALIGN(attr->nla_len);
	return attr;
}

/* The first attribute of this type in a nest. Either may be NULL. */
const struct nlattr *attr_find(const struct nlattr *nest, unsigned int id);

void row_parse(struct row *row, const void *attrs, size_t len, double when);
/* A copy, with its earlier readings, for row_free(). */
struct row *row_copy(const struct row *row);
void row_free(struct row *row);

/* To make a row, add attributes to this with libmnl. There is only one. */
#define ROW_MAX 60000
struct nlmsghdr *row_begin(void);
struct nlmsghdr *row_extend(const struct row *row);
struct row *row_end(const struct nlmsghdr *message);

static inline bool row_has(const struct row *row, unsigned int id)
{
	return row->at[id];
}

static inline const struct nlattr *row_attr(const struct row *row,
					    unsigned int id)
{
	if (!row_has(row, id))
		return NULL;
	return (const void *)(row->attrs + row->at[id] - NLA_HDRLEN);
}

/* A number, enum, boolean or time in nanoseconds; 0 if it is absent. */
static inline uint64_t row_uint(const struct row *row, unsigned int id)
{
	return row_has(row, id) ? attr_uint(row_attr(row, id)) : 0;
}

/* The kernel's raw bytes, or NULL. For display, use row_text(). */
static inline const char *row_str(const struct row *row, unsigned int id)
{
	return row_has(row, id) ? row->attrs + row->at[id] : NULL;
}

/* The unspecified address if it is absent. */
struct in6_addr row_address(const struct row *row, unsigned int id);

/* Some total order by these attributes, for grouping. */
int row_order(const struct row *a, const struct row *b, const unsigned int *id);
#define row_compare(a, b, ...) row_order(a, b, LIST(__VA_ARGS__))
/* Whether both rows lack each attribute, or have the same value for it. */
#define row_same(a, b, ...) (!row_compare(a, b, __VA_ARGS__))

static inline bool row_is(const struct row *row, unsigned int id,
			  uint64_t value)
{
	return row_has(row, id) && row_uint(row, id) == value;
}

/* Decode a nest, such as A(HW). For A(EXPOSURE) these give its counters;
 * attr_find() reaches the rest. All are false if it is absent.
 */
const struct nlattr *row_numbers(const struct row *row, unsigned int nest);
bool row_values(const struct row *row, unsigned int nest, struct values *out);
bool row_value(const struct row *row, unsigned int nest, unsigned int id,
	       uint64_t *value);

/* Take a row over, or as a row_fn add a copy of it. */
void rows_push(struct rows *rows, struct row *row);
int rows_add(const struct row *row, void *rows);
void rows_free(struct rows *rows);
/* Order rows by identity, so that rows_find() can find an object again. */
void rows_index(struct rows *rows);
struct row *rows_find(const struct rows *rows, const struct row *like);

#endif
