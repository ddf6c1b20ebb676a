// SPDX-License-Identifier: GPL-2.0
#include "model/row.h"

const struct nlattr *attr_find(const struct nlattr *nest, unsigned int id)
{
	for_each_attr(attr, attrs_in(nest)) {
		if (attr_id(attr) == id)
			return attr;
	}
	return NULL;
}

void row_parse(struct row *row, const void *data, size_t len, double when)
{
	*row = (struct row){ .attrs = data, .len = len, .when = when };
	for_each_attr(attr, attrs_of(data, len)) {
		if (attr_id(attr) <= ROCETEL_A_MAX)
			row->at[attr_id(attr)] =
				(const char *)attr_data(attr) - row->attrs;
	}
}

struct row *row_copy(const struct row *row)
{
	struct row *copy = must(malloc(sizeof(*copy) + row->len));

	*copy = *row;
	copy->attrs = memcpy(copy + 1, row->attrs, row->len);
	copy->before = row->before ? row_copy(row->before) : NULL;
	return copy;
}

void row_free(struct row *row)
{
	if (row)
		row_free(row->before);
	free(row);
}

struct nlmsghdr *row_begin(void)
{
	static struct nlmsghdr message[(UINT16_MAX + 1) / NLMSG_HDRLEN];

	return mnl_nlmsg_put_header(message);
}

struct nlmsghdr *row_extend(const struct row *row)
{
	struct nlmsghdr *message = row_begin();

	memcpy(mnl_nlmsg_put_extra_header(message, row->len), row->attrs,
	       row->len);
	return message;
}

struct row *row_end(const struct nlmsghdr *message)
{
	struct row row;

	row_parse(&row, message + 1, mnl_nlmsg_get_payload_len(message), 0);
	return row_copy(&row);
}

static int attr_compare(const struct nlattr *x, const struct nlattr *y)
{
	if (!x || !y)
		return !y - !x;
	return x->nla_len - y->nla_len ?:
	       memcmp(attr_data(x), attr_data(y), attr_len(x));
}

int row_order(const struct row *a, const struct row *b, const unsigned int *id)
{
	int order = 0;

	for (; *id && !order; id++)
		order = attr_compare(row_attr(a, *id), row_attr(b, *id));
	return order;
}

const struct nlattr *row_numbers(const struct row *row, unsigned int nest)
{
	if (nest == A(EXPOSURE))
		return attr_find(row_attr(row, nest), A(EXPOSURE_COUNTERS));
	return row_attr(row, nest);
}

bool row_values(const struct row *row, unsigned int nest, struct values *out)
{
	memset(out, 0, sizeof(*out));
	for_each_attr(attr, attrs_in(row_numbers(row, nest))) {
		if (attr_id(attr) >= COUNTERS)
			continue;
		out->has[attr_id(attr)] = true;
		out->v[attr_id(attr)] = attr_uint(attr);
	}
	return row_has(row, nest);
}

bool row_value(const struct row *row, unsigned int nest, unsigned int id,
	       uint64_t *value)
{
	const struct nlattr *attr = attr_find(row_numbers(row, nest), id);

	*value = attr ? attr_uint(attr) : 0;
	return attr;
}

void rows_push(struct rows *rows, struct row *row)
{
	*push(rows->row, rows->count) = row;
}

int rows_add(const struct row *row, void *rows)
{
	rows_push(rows, row_copy(row));
	return 0;
}

void rows_free(struct rows *rows)
{
	while (rows->count)
		row_free(rows->row[--rows->count]);
	free(rows->row);
	rows->row = NULL;
}

static int by_identity(const void *left, const void *right)
{
	const struct row *const *a = left, *const *b = right;

	if (row_has(*a, A(ID)) || row_has(*b, A(ID)))
		return row_compare(*a, *b, A(ID));
	return row_compare(*a, *b, A(PORT_ID), A(COUNTER_SET), A(READER),
			   A(LINK), A(PRIO), A(COMM), A(CGROUP), A(OWNER),
			   A(OVERFLOW), A(JOB));
}

void rows_index(struct rows *rows)
{
	sort_array(rows->row, rows->count, by_identity);
}

struct row *rows_find(const struct rows *rows, const struct row *like)
{
	struct row **found;

	if (!rows->count)
		return NULL;
	found = bsearch(&like, rows->row, rows->count, sizeof(*rows->row),
			by_identity);
	return found ? *found : NULL;
}

struct in6_addr row_address(const struct row *row, unsigned int id)
{
	const struct nlattr *attr = row_attr(row, id);

	return attr ? mapped_address(attr_data(attr), attr_len(attr)) :
		      in6addr_any;
}
