/* SPDX-License-Identifier: GPL-2.0 */
/* The names, types and help texts of the netlink spec, as tables. */
#ifndef ROCETEL_SCHEMA_H
#define ROCETEL_SCHEMA_H

#include <linux/rocetel.h>
#include <rocetel_tables.h>

#include "lib/util.h"

enum field_type {
	FIELD_UNKNOWN,
	FIELD_U32,
	FIELD_UINT,
	FIELD_U64,	/* always a time */
	FIELD_FLAG,
	FIELD_STRING,
	FIELD_BINARY,
	FIELD_NEST,
};

struct schema;

/* An attribute of a set, or a value of an enum, which has only a key. */
struct field {
	const char *key;
	const char *help;
	const struct schema *detail;	/* the enum or the nested set */
	char json_key[32];		/* with its quotes and colon */
	unsigned char key_len;
	unsigned char type;
	bool multi;
};

struct schema {
	const struct field *fields;	/* by attribute type or enum value */
	unsigned int count;
};

#define SCHEMA_ID(name) SCHEMA_##name,

enum { SCHEMA_NONE, ROCETEL_ENUMS(SCHEMA_ID) ROCETEL_SETS(SCHEMA_ID) };

extern const struct schema schemas[];

#define schema_row	schemas[SCHEMA_ROCETEL]
#define schema_counters	schemas[SCHEMA_COUNTERS]

/* Counters are numbered from 1. */
#define COUNTERS	(ROCETEL_A_COUNTERS_MAX + 1)
#define TRAIT(name)	ROCETEL_COUNTER_TRAIT_##name

extern const struct counter {
	enum rocetel_counter_class class;
	enum rocetel_counter_unit unit;
	unsigned int traits;
} counters[COUNTERS];

#define ENUM_NAME_MAX 32

/* NULL for what only a newer module knows. */
static inline const struct field *schema_field(const struct schema *schema,
					       uint64_t id)
{
	if (id >= schema->count || !schema->fields[id].key)
		return NULL;
	return &schema->fields[id];
}

/* These are spelled in capitals, as by rdma(8). */
static inline bool schema_is_upper(const struct schema *values)
{
	return values == &schemas[SCHEMA_QP_TYPE] ||
	       values == &schemas[SCHEMA_QP_STATE];
}

/* The id with this key, in any case and with - or _, or else -1. */
int schema_find(const struct schema *schema, const char *key);
/* An enum value's name, or its number if it has none. */
const char *schema_name(const struct schema *values, uint64_t value,
			char buffer[ENUM_NAME_MAX]);

static inline const char *counter_key(unsigned int counter)
{
	return schema_counters.fields[counter].key;
}

#endif
