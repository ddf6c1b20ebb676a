// SPDX-License-Identifier: GPL-2.0
#include "model/label.h"

const char *attr_text(const struct field *field, const struct nlattr *attr,
		      char *buffer)
{
	switch (field->type) {
	case FIELD_U32:
	case FIELD_UINT:
		if (field->detail)
			return schema_name(field->detail, attr_uint(attr),
					   buffer);
		*text_put_uint(buffer, attr_uint(attr)) = '\0';
		return buffer;
	case FIELD_U64:
		return text_time(attr_uint(attr), "%FT%T", buffer);
	case FIELD_FLAG:
		return "true";
	case FIELD_STRING:
		return attr_data(attr);
	case FIELD_BINARY:
		*text_put_address(buffer, attr_data(attr), attr_len(attr)) = 0;
		return buffer;
	}
	return NULL;
}

const char *row_text(const struct row *row, unsigned int id, char *buffer)
{
	const struct field *field = &schema_row.fields[id];

	if (!row_has(row, id))
		return NULL;
	if (field->type == FIELD_STRING)
		return text_printable(row_str(row, id), buffer);
	return attr_text(field, row_attr(row, id), buffer);
}

/* A name, followed by a mark and a number if the row has that. */
static const char *qualified(const struct row *row, unsigned int name,
			     char mark, unsigned int number, char *buffer)
{
	char part[TEXT_MAX];

	if (!row_has(row, name) || !row_has(row, number))
		return row_text(row, name, buffer);
	sprintf(buffer, "%.256s%c%ju", row_text(row, name, part), mark,
		(uintmax_t)row_uint(row, number));
	return buffer;
}

const char *row_port_text(const struct row *row, char *buffer)
{
	return qualified(row, A(NETDEV), '@', A(NETNS), buffer);
}

const char *row_owner_text(const struct row *row, char *buffer)
{
	char part[TEXT_MAX];

	if (row_has(row, A(OVERFLOW)))
		return "(others)";
	if (!row_has(row, A(OWNER)))
		return qualified(row, A(COMM), '/', A(PID), buffer);
	sprintf(buffer, "[%.256s]", row_text(row, A(OWNER), part));
	return buffer;
}

const char *row_job_text(const struct row *row, char *buffer)
{
	static const unsigned int keys[] = { A(JOB), A(RANK), A(POD) };
	char part[TEXT_MAX], *end = buffer;

	*end = '\0';
	for_each(key, keys, ARRAY_SIZE(keys)) {
		if (row_has(row, key))
			end += sprintf(end, " %s %.256s",
				       schema_row.fields[key].key,
				       row_text(row, key, part));
	}
	return buffer;
}

static const char *prios_text(uint64_t mask, char *buffer)
{
	char *end = buffer;

	for (int prio = 0; prio < 8; prio++) {
		if (mask & BIT(prio))
			end += sprintf(end, ",%d", prio);
	}
	return end == buffer ? "none" : buffer + 1;
}

const char *row_label(const struct row *row, unsigned int attr, char *buffer)
{
	uint64_t value = row_uint(row, attr);

	if (attr == A(OWNER))
		return row_owner_text(row, buffer);
	if (attr == A(POD) && !row_has(row, attr))
		attr = A(POD_UID);
	if (!row_has(row, attr))
		return NULL;
	switch (attr) {
	case A(NETDEV):
		return row_port_text(row, buffer);
	case A(UP):
		return value ? "up" : "down";
	case A(PFC):
	case A(TAPPED):
		return value ? "on" : "off";
	case A(PFC_MASK):
		return prios_text(value, buffer);
	case A(SPEED_MBPS):
		sprintf(buffer, "%gG", value / 1e3);
		return buffer;
	case A(AGE_MS):
	case A(IDLE_MS):
	case A(INTERVAL_MS):
	case A(LIFETIME_MS):
		return text_duration(value / 1e3, buffer);
	case A(TX_PACKETS_PER_S):
	case A(RX_PACKETS_PER_S):
		return text_scaled(value, buffer);
	case A(COST_US):
		return text_duration(value / 1e6, buffer);
	}
	return row_text(row, attr, buffer);
}
