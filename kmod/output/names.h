/* SPDX-License-Identifier: GPL-2.0 */
/* The spec's names and types, for debugfs. */
#ifndef ROCETEL_NAMES_H
#define ROCETEL_NAMES_H

#include "model/counters.h"

enum type { U32, UINT, U64, STRING, BINARY, FLAG, NEST };

/* The names of each enum's values, and of each nest's attributes. */
#define NAME(index, name, ...)[index] = name,
#define NAMES(array, list) \
	static const char *const array[] __maybe_unused = { list(NAME) };
#define ENUM_NAMES(of)	NAMES(of##_names, ROCETEL_##of##_VALUES)
#define SET_NAMES(of)	NAMES(of##_names, ROCETEL_##of##_ATTRS)
#define NONE_names	NULL
#define FIELD(id, key, type, detail, ...)[id] = { key, type, detail##_names },

ROCETEL_ENUMS(ENUM_NAMES)
ROCETEL_SETS(SET_NAMES)

static const struct field {
	const char *key;
	enum type type;
	const char *const *names;
} fields[] = { ROCETEL_ROCETEL_ATTRS(FIELD) };

#endif
