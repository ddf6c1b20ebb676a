// SPDX-License-Identifier: GPL-2.0
#include <rocetel_tables.h>

#include "core/schema.h"
#include "format/text.h"

#define VALUE(value, name)						\
	[value] = { KEY(name) },
#define KEY(...)							\
	.key = __VA_ARGS__, .key_len = sizeof(__VA_ARGS__) - 1,		\
	.json_key = "\"" __VA_ARGS__ "\":"
#define ATTR(id, name, kind, of, many, text)				\
	[id] = { KEY(name), .help = (text), .type = FIELD_##kind,	\
		 .detail = DETAIL_##of, .multi = (many) },

#define FIELDS(...) ((const struct field[]){ __VA_ARGS__ })
#define TABLE(...)							\
	.fields = FIELDS(__VA_ARGS__), .count = ARRAY_SIZE(FIELDS(__VA_ARGS__))
#define ENUM(name) TABLE(ROCETEL_##name##_VALUES(VALUE))
#define SET(name) TABLE(ROCETEL_##name##_ATTRS(ATTR))

#define DETAIL_NONE		NULL
#define DETAIL_BOOLEAN		(&schema_boolean)
#define DETAIL_COUNTERS		(&schema_counters)
#define DETAIL_SOURCE		(&source)
#define DETAIL_TAP_MODE		(&tap_mode)
#define DETAIL_DIRECTION	(&direction)
#define DETAIL_QP_TYPE		(&qp_type)
#define DETAIL_QP_STATE		(&qp_state)
#define DETAIL_GID_TYPE		(&gid_type)
#define DETAIL_PRIO_SOURCE	(&prio_source)
#define DETAIL_ENDING		(&ending)
#define DETAIL_READER		(&reader)
#define DETAIL_POLL_STATE	(&poll_state)
#define DETAIL_QP_DISCOVERY	(&qp_discovery)
#define DETAIL_EVENT		(&event)
#define DETAIL_STORM_RULE	(&storm_rule)
#define DETAIL_EXPOSURE		(&exposure)
#define DETAIL_LATENCY		(&latency)
#define DETAIL_READ		(&times)
#define DETAIL_PEAK		(&peak)
#define DETAIL_USAGE		(&usage)
#define DETAIL_LOSSES		(&losses)
#define DETAIL_PARAMS		(&params)

const struct schema schema_boolean = { ENUM(BOOLEAN) };
static const struct schema source = { ENUM(SOURCE) };
static const struct schema tap_mode = { ENUM(TAP_MODE) };
static const struct schema direction = { ENUM(DIRECTION) };
static const struct schema qp_type = { ENUM(QP_TYPE), .upper = true };
static const struct schema qp_state = { ENUM(QP_STATE), .upper = true };
static const struct schema gid_type = { ENUM(GID_TYPE) };
static const struct schema prio_source = { ENUM(PRIO_SOURCE) };
static const struct schema ending = { ENUM(ENDING) };
static const struct schema reader = { ENUM(READER) };
static const struct schema poll_state = { ENUM(POLL_STATE) };
static const struct schema qp_discovery = { ENUM(QP_DISCOVERY) };
static const struct schema event = { ENUM(EVENT) };
static const struct schema storm_rule = { ENUM(STORM_RULE) };

const struct schema schema_counters = { SET(COUNTERS) };
static const struct schema exposure = { SET(EXPOSURE) };
static const struct schema latency = { SET(LATENCY) };
static const struct schema times = { SET(READ) };
static const struct schema peak = { SET(PEAK) };
static const struct schema usage = { SET(USAGE) };
static const struct schema losses = { SET(LOSSES) };
static const struct schema params = { SET(PARAMS) };
const struct schema schema_row = { SET(ROCETEL) };

bool field_has_unit(const struct field *field, const char *unit)
{
	size_t len = strlen(unit);

	return field->key_len > len &&
	       !strcmp(field->key + field->key_len - len, unit);
}

static char capital(char c)
{
	if (c >= 'a' && c <= 'z')
		return c - 'a' + 'A';
	return c == '-' ? '_' : c;
}

static bool same_key(const char *a, const char *b)
{
	while (*a && capital(*a) == capital(*b))
		a++, b++;
	return !*a && !*b;
}

int schema_find(const struct schema *schema, const char *key)
{
	unsigned int id;

	for (id = 0; id < schema->count; id++) {
		if (schema->fields[id].key &&
		    same_key(schema->fields[id].key, key))
			return id;
	}
	return -1;
}

const char *schema_name(const struct schema *values, uint64_t value,
			char buffer[ENUM_NAME_MAX])
{
	const struct field *field = schema_field(values, value);
	unsigned int i;

	if (!field) {
		*text_put_uint(buffer, value) = '\0';
		return buffer;
	}
	if (!values->upper)
		return field->key;
	for (i = 0; field->key[i] && i < ENUM_NAME_MAX - 1; i++)
		buffer[i] = capital(field->key[i]);
	buffer[i] = '\0';
	return buffer;
}
