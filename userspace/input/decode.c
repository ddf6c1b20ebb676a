// SPDX-License-Identifier: GPL-2.0
/* Turn JSON back into numbers and rows. The reverse of format/object.c. */
#include "input/document.h"
#include "lib/text.h"

#define MAX_TIME	10000000000
#define MAX_QPN		0xffffff

/* The numbers of a row that have a smaller limit than their type's. */
static const uint32_t limits[ROCETEL_A_MAX + 1] = {
	[A(PRIO)] = PRIOS - 1, [A(PFC_MASK)] = 0xff, [A(DSCP)] = DSCPS - 1,
	[A(LQPN)] = MAX_QPN, [A(RQPN)] = MAX_QPN, [A(DQPN)] = MAX_QPN,
	[A(SPORT)] = UINT16_MAX, [A(FLOW_LABEL)] = 0xfffff,
	[A(SPAN_US)] = UINT32_MAX,
};

void document_want(struct document *doc, const char *key, const char *wanted)
{
	document_fail(doc, "\"%s\" must be %s", key, wanted);
}

yajl_val get_member(yajl_val object, const char *key)
{
	yajl_val found = yajl_tree_get(object, (const char *[]){ key, NULL },
				       yajl_t_any);

	return YAJL_IS_NULL(found) ? NULL : found;
}

/* A long double holds any 64-bit number, however jq has spelled it. */
static long double to_number(struct document *doc, yajl_val value,
			     const char *key, uint64_t max, bool whole)
{
	long double number = -1;
	uint64_t plain;
	char *end;

	/* This is several times faster, and fits nearly all. */
	if (YAJL_IS_NUMBER(value) && *YAJL_GET_NUMBER(value) != '-') {
		plain = strtoull(YAJL_GET_NUMBER(value), &end, 10);
		if (!*end && plain < max)
			return plain;
	}
	if (YAJL_IS_NUMBER(value))
		number = strtold(YAJL_GET_NUMBER(value), NULL);
	if (number >= 0 && number <= max && !(whole && fmodl(number, 1)))
		return number;
	document_fail(doc, "\"%s\" must be an unquoted %snumber from 0 to %ju",
		      key, whole ? "whole " : "", (uintmax_t)max);
	return 0;
}

static uint64_t to_time(struct document *doc, yajl_val value, const char *key)
{
	return 1000ULL * llroundl(to_number(doc, value, key, MAX_TIME, false) *
				  1e6);
}

static const char *to_text(struct document *doc, yajl_val value,
			   const char *key)
{
	if (YAJL_IS_STRING(value) && strlen(value->u.string) < TEXT_MAX)
		return value->u.string;
	document_want(doc, key, "a string of under 4096 bytes");
	return "";
}

bool get_uint(struct document *doc, yajl_val object, const char *key,
	      uint64_t max, uint64_t *value)
{
	yajl_val found = get_member(object, key);

	*value = found ? to_number(doc, found, key, max, true) : 0;
	return found;
}

uint64_t get_time(struct document *doc, yajl_val object, const char *key)
{
	yajl_val found = get_member(object, key);

	return found ? to_time(doc, found, key) : 0;
}

const char *get_text(struct document *doc, yajl_val object, const char *key)
{
	yajl_val found = get_member(object, key);

	return found ? to_text(doc, found, key) : NULL;
}

bool get_objects(struct document *doc, yajl_val object, const char *key,
		 void (*fn)(struct document *doc, yajl_val one, void *data),
		 void *data)
{
	yajl_val list = get_member(object, key);

	if (!YAJL_IS_ARRAY(list)) {
		if (list)
			document_want(doc, key, "an array");
		return false;
	}
	for_each(one, list->u.array.values, list->u.array.len) {
		if (!YAJL_IS_OBJECT(one))
			document_want(doc, key, "an array of objects");
		if (*doc->problem)
			break;
		snprintf(doc->where, sizeof(doc->where), "in %s[%zu], ", key,
			 one_at);
		fn(doc, one, data);
		*doc->where = '\0';
	}
	return true;
}

static void put(struct document *doc, struct nlmsghdr *to, unsigned int id,
		const void *bytes, size_t len)
{
	if (to->nlmsg_len + len > ROW_MAX)
		document_fail(doc, "the row is over %d bytes", ROW_MAX);
	else
		mnl_attr_put(to, id, len, bytes);
}

static void put_binary(struct document *doc, struct nlmsghdr *to,
		       unsigned int id, const char *key, yajl_val value)
{
	unsigned char table[DSCPS];
	struct in6_addr address;

	if (id != A(DSCP_TABLE)) {
		if (address_parse(YAJL_GET_STRING(value) ?: "", &address))
			put(doc, to, id, &address, sizeof(address));
		else
			document_want(doc, key, "an IP address");
	} else if (YAJL_IS_ARRAY(value) && value->u.array.len == DSCPS) {
		for_each(prio, value->u.array.values, DSCPS)
			table[prio_at] = YAJL_IS_NULL(prio) ? UINT8_MAX :
				to_number(doc, prio, key, PRIOS - 1, true);
		put(doc, to, id, table, DSCPS);
	} else {
		document_want(doc, key, "an array of 64 priorities or nulls");
	}
}

static void put_members(struct document *doc, struct nlmsghdr *to,
			const struct schema *set, yajl_val object);

static void put_nest(struct document *doc, struct nlmsghdr *to, unsigned int id,
		     const struct field *field, yajl_val value)
{
	struct nlattr *nest;

	if (!YAJL_IS_OBJECT(value))
		document_want(doc, field->key, "an object");
	if (*doc->problem)
		return;
	nest = mnl_attr_nest_start(to, id);
	put_members(doc, to, field->detail, value);
	/* An exposure's counters stand beside its source. */
	if (field->detail == &schemas[SCHEMA_EXPOSURE])
		put_nest(doc, to, A(EXPOSURE_COUNTERS),
			 &field->detail->fields[A(EXPOSURE_COUNTERS)], value);
	mnl_attr_nest_end(to, nest);
}

static void put_value(struct document *doc, struct nlmsghdr *to,
		      const struct schema *set, unsigned int id, yajl_val value)
{
	const struct field *field = &set->fields[id];
	uint64_t number, max = set == &schema_row ? limits[id] : 0;
	const char *text, *key = field->key;
	static size_t unknown;
	char buffer[TEXT_MAX];

	if (field->type == FIELD_NEST) {
		put_nest(doc, to, id, field, value);
	} else if (field->type == FIELD_BINARY) {
		put_binary(doc, to, id, key, value);
	} else if (field->type == FIELD_STRING) {
		text = text_raw(to_text(doc, value, key), buffer);
		put(doc, to, id, text, strlen(text) + 1);
	} else if (field->type == FIELD_FLAG ||
		   field->detail == &schemas[SCHEMA_BOOLEAN]) {
		number = YAJL_IS_TRUE(value);
		if (!number && !YAJL_IS_FALSE(value))
			document_want(doc, key, "true or false");
		else if (number || field->detail)
			put(doc, to, id, &number, sizeof(number));
	} else if (field->detail) {
		text = to_text(doc, value, key);
		if (!parse_uint(text, &number))
			number = schema_find(field->detail, text);
		if (number <= UINT32_MAX)
			put(doc, to, id, &number, sizeof(number));
		else if (!*doc->problem && !unknown++)
			warning("%.200s: left out %s \"%.64s\", and any other value that this release does not know",
				doc->file, key, text);
	} else {
		max = max ?: field->type == FIELD_U32 ? UINT32_MAX : UINT64_MAX;
		number = field->type == FIELD_U64 ? to_time(doc, value, key) :
			 (uint64_t)to_number(doc, value, key, max, true);
		put(doc, to, id, &number, sizeof(number));
	}
}

static void put_members(struct document *doc, struct nlmsghdr *to,
			const struct schema *set, yajl_val object)
{
	bool seen[set->count];
	int id;

	memset(seen, 0, sizeof(seen));
	for_each(value, object->u.object.values, object->u.object.len) {
		id = schema_find(set, object->u.object.keys[value_at]);
		if (id < 0 || YAJL_IS_NULL(value) || *doc->problem)
			continue;
		if (seen[id])
			document_want(doc, set->fields[id].key, "given only once");
		seen[id] = true;
		if (!set->fields[id].multi || !YAJL_IS_ARRAY(value)) {
			put_value(doc, to, set, id, value);
			continue;
		}
		for_each(one, value->u.array.values, value->u.array.len)
			put_value(doc, to, set, id, one);
	}
}

struct row *get_row(struct document *doc, yajl_val object,
		    const unsigned int *required)
{
	struct nlmsghdr *message = row_begin();
	struct row *row;

	if (YAJL_IS_OBJECT(object))
		put_members(doc, message, &schema_row, object);
	else
		document_fail(doc, "a row must be an object");
	row = row_end(message);
	for (; required && *required; required++) {
		if (!row_has(row, *required))
			document_want(doc, schema_row.fields[*required].key,
				      "given");
	}
	return row;
}
