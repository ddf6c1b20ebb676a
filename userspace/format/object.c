// SPDX-License-Identifier: GPL-2.0
/* A row as the text of a JSON object.
 *
 * Rows are nearly all numbers under constant keys. Passing each through the
 * JSON generator takes several times as long as all the rest of a listing,
 * so it is given them in one piece, and only escapes the names that need it.
 */
#include <yajl/yajl_gen.h>

#include "format/json.h"
#include "lib/text.h"

#define NO_PRIO 255

/* The loop that runs for each field takes in all but the rare cases. */
#define flatten __attribute__((__flatten__))
#define noinline __attribute__((__noinline__))

/* A row has at most 64 KiB, and no attribute grows more than tenfold. */
#define OBJECT_MAX (16 * UINT16_MAX)

static yajl_gen escaper;

/* Each value is followed by a comma, which closing takes back. */
static char *put_end(char *to, char bracket)
{
	to -= to[-1] == ',';
	*to++ = bracket;
	return to;
}

static char *put_key(char *to, const struct field *field)
{
	memcpy(to, field->json_key, sizeof(field->json_key));
	return to + field->key_len + strlen("\"\":");
}

static noinline char *put_escaped(char *to, const char *raw)
{
	const unsigned char *quoted;
	char buffer[TEXT_MAX];
	size_t len;

	if (!escaper)
		escaper = must(yajl_gen_alloc(NULL));
	yajl_gen_reset(escaper, NULL);
	yajl_gen_clear(escaper);
	raw = text_utf8(raw, buffer);
	yajl_gen_string(escaper, (const unsigned char *)raw, strlen(raw));
	yajl_gen_get_buf(escaper, &quoted, &len);
	return mempcpy(to, quoted, len);
}

static char *put_string(char *start, const char *text)
{
	const char *from = text;
	char *to = start, c;

	*to++ = '"';
	while ((c = *from++) >= ' ' && c <= '~' && c != '"' && c != '\\')
		*to++ = c;
	*to++ = '"';
	return c ? put_escaped(start, text) : to;
}

static noinline char *put_dscp_table(char *to, const struct nlattr *attr)
{
	const unsigned char *prio = attr_data(attr);
	size_t dscp;

	*to++ = '[';
	for (dscp = 0; dscp < attr_len(attr); dscp++) {
		to = prio[dscp] == NO_PRIO ? stpcpy(to, "null") :
					     text_put_uint(to, prio[dscp]);
		*to++ = ',';
	}
	return put_end(to, ']');
}

static char *put_enum(char *to, const struct schema *values, uint64_t value)
{
	const struct field *name = schema_field(values, value);
	char buffer[ENUM_NAME_MAX];

	if (values == &schemas[SCHEMA_BOOLEAN])
		return stpcpy(to, value ? "true" : "false");
	if (!name || schema_is_upper(values))
		return put_string(to, schema_name(values, value, buffer));
	return put_key(to, name) - strlen(":");
}

static char *put_address(char *to, const struct nlattr *attr)
{
	*to++ = '"';
	to = text_put_address(to, attr_data(attr), attr_len(attr));
	*to++ = '"';
	return to;
}

static char *put_members(char *to, const struct schema *set,
			 struct attrs attrs);

static inline char *put_value(char *to, const struct field *field,
			      const struct nlattr *attr)
{
	if (field->type <= FIELD_UINT) {
		if (field->detail)
			return put_enum(to, field->detail, attr_uint(attr));
		return text_put_uint(to, attr_uint(attr));
	}
	if (field->type == FIELD_STRING)
		return put_string(to, attr_data(attr));
	if (field->type == FIELD_U64)
		return text_put_fixed(to, attr_uint(attr) / 1000, 6);
	if (field->type == FIELD_FLAG)
		return stpcpy(to, "true");
	if (field == &schema_row.fields[A(DSCP_TABLE)])
		return put_dscp_table(to, attr);
	if (field->type == FIELD_BINARY)
		return put_address(to, attr);
	*to++ = '{';
	return put_end(put_members(to, field->detail, attrs_in(attr)), '}');
}

/* The whole list, if first is its first element. */
static noinline char *put_list(char *to, const struct field *field,
			       const struct nlattr *first, struct attrs attrs)
{
	for_each_attr(attr, attrs) {
		if (attr_id(attr) != attr_id(first))
			continue;
		if (attr < first)
			return to;
		if (attr == first) {
			to = put_key(to, field);
			*to++ = '[';
		}
		to = put_value(to, field, attr);
		*to++ = ',';
	}
	return stpcpy(put_end(to, ']'), ",");
}

static flatten char *put_members(char *to, const struct schema *set,
				 struct attrs attrs)
{
	const struct schema known = *set;	/* no write can alias a copy */
	const struct field *field;

	for_each_attr(attr, attrs) {
		field = schema_field(&known, attr_id(attr));
		if (!field)
			continue;
		if (field->multi) {
			to = put_list(to, field, attr, attrs);
		} else if (field->type == FIELD_NEST && set != &schema_row) {
			/* An exposure's counters stand beside its source. */
			to = put_members(to, field->detail, attrs_in(attr));
		} else {
			to = put_value(put_key(to, field), field, attr);
			*to++ = ',';
		}
	}
	return to;
}

static char *put_one(char *to, struct attrs all, unsigned int id)
{
	const struct field *field = &schema_row.fields[id];

	for_each_attr(attr, all) {
		if (attr_id(attr) != id)
			continue;
		if (field->multi)
			return put_list(to, field, attr, all);
		return put_value(put_key(to, field), field, attr);
	}
	return to;
}

const char *object_text(const struct row *row, unsigned int id, size_t *len)
{
	struct attrs attrs = attrs_of(row->attrs, row->len);
	static char text[OBJECT_MAX];
	char *to = text;

	*to++ = '{';
	to = id ? put_one(to, attrs, id) : put_members(to, &schema_row, attrs);
	*len = put_end(to, '}') - text;
	text[*len] = '\0';
	return text;
}
