// SPDX-License-Identifier: GPL-2.0
#include "format/print.h"

#define INDENT "    "

struct line {
	size_t used, room;
};

static void put_pair(struct line *line, const char *key, const char *value)
{
	size_t width = strlen(key) + 1 + text_width(value);

	if (line->used && line->used + 2 + width > line->room) {
		fputs("\n" INDENT, stdout);
		line->used = strlen(INDENT);
	} else if (line->used) {
		line->used += printf("  ");
	}
	printf("%s %s", key, value);
	line->used += width;
}

/* As in "0-7:0,26:3". */
static const char *dscp_table_text(const struct nlattr *attr, char *buffer)
{
	const unsigned char *prio = attr_data(attr);
	char *end = buffer;
	size_t dscp;

	for (dscp = 0; dscp < attr_len(attr) && dscp < 64; dscp++) {
		if (prio[dscp] > 7)
			continue;
		end += sprintf(end, ",%zu", dscp);
		if (dscp < 63 && prio[dscp + 1] == prio[dscp]) {
			while (dscp < 63 && prio[dscp + 1] == prio[dscp])
				dscp++;
			end += sprintf(end, "-%zu", dscp);
		}
		end += sprintf(end, ":%u", prio[dscp]);
	}
	return end == buffer ? "-" : buffer + 1;
}

static void put_fields(struct line *line, const struct schema *set,
		       struct attrs attrs)
{
	char raw[TEXT_MAX], safe[TEXT_MAX];
	const struct field *field;
	const char *text;

	for_each_attr(attr, attrs) {
		field = schema_field(set, attr_id(attr));
		if (!field)
			continue;
		if (field == &schema_row.fields[A(DSCP_TABLE)])
			text = dscp_table_text(attr, raw);
		else
			text = attr_text(field, attr, raw);
		if (text)
			put_pair(line, field->key,
				 *text ? text_printable(text, safe) : "-");
		else if (set != &schema_row)
			put_fields(line, field->detail, attrs_in(attr));
	}
}

static void details_nest(const struct row *row, unsigned int nest)
{
	const struct field *field = &schema_row.fields[nest];
	struct line line = { .room = terminal_width() };

	if (!row_has(row, nest))
		return;
	line.used = printf("  %s:", field->key);
	put_fields(&line, field->detail, attrs_in(row_attr(row, nest)));
	putchar('\n');
}

void details_row(const struct row *row)
{
	struct line line = { .room = terminal_width() };
	unsigned int id;

	put_fields(&line, &schema_row, attrs_of(row->attrs, row->len));
	putchar('\n');
	for (id = 0; id < schema_row.count; id++) {
		if (schema_row.fields[id].type == FIELD_NEST && id != A(READ))
			details_nest(row, id);
	}
}
