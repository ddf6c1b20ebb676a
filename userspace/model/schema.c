// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "lib/args.h"
#include "lib/text.h"
#include "model/schema.h"

#define VALUE(value, name)						\
	[value] = { KEY(name) },
#define KEY(...)							\
	.key = __VA_ARGS__, .key_len = sizeof(__VA_ARGS__) - 1,		\
	.json_key = "\"" __VA_ARGS__ "\":"
#define ATTR(id, name, kind, of, many, text)				\
	[id] = { KEY(name), .help = (text), .type = FIELD_##kind,	\
		 .detail = SCHEMA_##of ? &schemas[SCHEMA_##of] : NULL,	\
		 .multi = (many) },

#define FIELDS(...) ((const struct field[]){ __VA_ARGS__ })
#define TABLE(...)							\
	.fields = FIELDS(__VA_ARGS__), .count = ARRAY_SIZE(FIELDS(__VA_ARGS__))
#define ENUM(name) \
	[SCHEMA_##name] = { TABLE(ROCETEL_##name##_VALUES(VALUE)) },
#define SET(name) \
	[SCHEMA_##name] = { TABLE(ROCETEL_##name##_ATTRS(ATTR)) },
#define COUNTER(id, ...) \
	[id] = { __VA_ARGS__ },

const struct schema schemas[] = { ROCETEL_ENUMS(ENUM) ROCETEL_SETS(SET) };
const struct counter counters[COUNTERS] = { ROCETEL_COUNTERS(COUNTER) };

/* A fleet's files have millions of keys, so the last answers are kept. */
int schema_find(const struct schema *schema, const char *key)
{
	static unsigned int guesses[4096];
	unsigned int id, *guess, hash = schema->count;
	size_t len;

	for (len = 0; key[len]; len++)
		hash = hash * 31 + key[len];
	guess = &guesses[hash % ARRAY_SIZE(guesses)];
	id = *guess;
	if (schema_field(schema, id) && !strcmp(schema->fields[id].key, key))
		return id;
	for (id = 0; id < schema->count; id++) {
		if (len && schema->fields[id].key_len == len &&
		    same_word(schema->fields[id].key, key))
			return *guess = id;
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
	if (!schema_is_upper(values))
		return field->key;
	for (i = 0; field->key[i] && i < ENUM_NAME_MAX - 1; i++)
		buffer[i] = field->key[i] == '-' ? '_' : toupper(field->key[i]);
	buffer[i] = '\0';
	return buffer;
}
