// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "format/json.h"
#include "format/table.h"

static int list_counters(struct args *args)
{
	static const char * const keys[] = { "name", "class", "unit", "help" };
	static const char * const titles[] = {
		"COUNTER", "CLASS", "UNIT", "MEANING",
	};
	const struct field *classes = schemas[SCHEMA_COUNTER_CLASS].fields;
	const struct field *units = schemas[SCHEMA_COUNTER_UNIT].fields;
	struct table table = {};

	args_end(args);
	if (options.json)
		json_open_array(NULL);
	for (unsigned int id = 1; id < COUNTERS; id++) {
		const char *cells[4] = {
			counter_key(id), classes[counters[id].class].key,
			units[counters[id].unit].key,
			schema_counters.fields[id].help,
		};

		if (!options.json) {
			for_each(text, cells, ARRAY_SIZE(cells))
				table_cell(&table, titles[text_at], 0, text);
			continue;
		}
		json_open_object(NULL);
		for_each(text, cells, ARRAY_SIZE(cells))
			json_string(keys[text_at], text);
		json_close_object();
	}
	if (options.json)
		json_close_array();
	table_print(&table);
	return 0;
}

COMMAND(counters, .object = "counters", .run = list_counters,
	.summary = "The name, class, unit and meaning of each counter");
