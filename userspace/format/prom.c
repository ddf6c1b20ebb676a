// SPDX-License-Identifier: GPL-2.0
#include "format/prom.h"
#include "model/label.h"

/* A value may double in escaping. Only a cgroup's comes near TEXT_MAX. */
#define LABELS_MAX (4 * TEXT_MAX)
#define NOT_THE_QPS \
	"The whole priority's figure, not this QP's, so do not sum it over QPs. "

static char *put_label(char *to, const char *end, const char *name,
		       const char *raw)
{
	char buffer[TEXT_MAX];
	const char *text = text_utf8(raw, buffer);

	if (!*text || strlen(name) + 2 * strlen(text) + 5 > (size_t)(end - to))
		return to;
	to = stpcpy(stpcpy(to, name), "=\"");
	for (; *text; text++) {
		if (*text == '"' || *text == '\\' || *text == '\n')
			*to++ = '\\';
		*to++ = *text == '\n' ? 'n' : *text;
	}
	return stpcpy(to, "\",");
}

/* dcgm-exporter spells a GPU's address as in 00000000:3B:00.0. */
static const char *label_text(const struct row *row, unsigned int attr,
			      char *buffer)
{
	unsigned int domain, bus, slot, function;

	if (attr != A(GPU) || sscanf(row_str(row, attr), "%x:%x:%x.%x", &domain,
				     &bus, &slot, &function) != 4)
		return attr_text(&schema_row.fields[attr], row_attr(row, attr),
				 buffer);
	sprintf(buffer, "%08X:%02X:%02X.%X", domain, bus, slot, function);
	return buffer;
}

static char *format_labels(const struct row *row,
			   const struct prom_label *label,
			   char labels[LABELS_MAX])
{
	char buffer[TEXT_MAX], *to = labels;

	*to = '\0';
	for (; label && label->name; label++) {
		if (!row_has(row, label->attr))
			continue;
		to = put_label(to, labels + LABELS_MAX, label->name,
			       label_text(row, label->attr, buffer));
	}
	return labels;
}

void prom_scope_open(struct prom_scope *scope, const struct prom_label *labels)
{
	char text[LABELS_MAX];

	scope->labels = zeroed(scope->rows.count, sizeof(char *));
	for_each_row(row, &scope->rows)
		scope->labels[row_at] =
			must(strdup(format_labels(row, labels, text)));
}

void prom_scope_close(struct prom_scope *scope)
{
	for_each(label, scope->labels, scope->rows.count)
		free(label);
	free(scope->labels);
	rows_free(&scope->rows);
}

struct prom_family prom_family(FILE *out, const char *prefix, const char *name,
			       const char *help)
{
	struct prom_family family = { .out = out, .help = help };
	const char *last = strrchr(name, '_');

	stpcpy(stpcpy(stpcpy(family.name, prefix), "_"), name);
	family.type = last && !strcmp(last, "_total") ? "counter" : "gauge";
	return family;
}

void prom_sample(struct prom_family *family, const char *suffix,
		 const char *const *labels, uint64_t value,
		 unsigned int decimals)
{
	char line[3 * LABELS_MAX], *to;

	if (!family->begun)
		fprintf(family->out, "# HELP %s %s\n# TYPE %s %s\n",
			family->name, family->help, family->name, family->type);
	family->begun = true;

	to = stpcpy(stpcpy(line, family->name), suffix);
	*to++ = '{';
	for (; *labels; labels++)
		to = stpcpy(to, *labels);
	if (*--to == ',')
		*to++ = '}';
	*to++ = ' ';
	to = text_put_fixed(to, value, value ? decimals : 0);
	*to++ = '\n';
	fwrite_unlocked(line, 1, to - line, family->out);
}

static const char *source_label(const struct row *row, unsigned int nest)
{
	static const char *const labels[] = {
		"", "source=\"hw\",", "source=\"wire\",", "source=\"derived\",",
	};
	const struct nlattr *named = NULL;

	if (nest == A(HW) || nest == A(UNATTRIBUTED))
		return labels[ROCETEL_SOURCE_HW];
	if (nest == A(WIRE) || nest == A(LATENCY))
		return labels[ROCETEL_SOURCE_WIRE];
	if (nest == A(DERIVED))
		return labels[ROCETEL_SOURCE_DERIVED];
	if (nest == A(STORMS))
		named = attr_find(row_attr(row, nest), A(STORMS_SOURCE));
	if (nest == A(EXPOSURE) || nest == A(PEAK))
		named = attr_find(row_attr(row, nest), nest == A(PEAK) ?
				  A(PEAK_SOURCE) : A(EXPOSURE_SOURCE));
	return named && attr_uint(named) < ARRAY_SIZE(labels) ?
	       labels[attr_uint(named)] : "";
}

static bool read_metric(const struct prom_metric *metric, const struct row *row,
			uint64_t *value)
{
	if (metric->nest)
		return row_value(row, metric->nest, metric->attr, value);
	*value = metric->attr ? row_uint(row, metric->attr) : 1;
	if (metric->attr && !row_has(row, metric->attr))
		return false;
	return !metric->value || metric->value(row, value);
}

static const char *spec_help(const struct prom_metric *metric)
{
	const struct schema *set = &schema_row;

	if (metric->nest)
		set = set->fields[metric->nest].detail;
	return set->fields[metric->attr].help;
}

static void put_metric(struct prom_scope *scope, struct prom_family *family,
		       const struct prom_metric *metric)
{
	char more[LABELS_MAX];
	uint64_t value;

	for_each_row(row, &scope->rows) {
		if (!read_metric(metric, row, &value))
			continue;
		format_labels(row, metric->labels, more);
		prom_sample(family, "",
			    PROM_LABELS(scope->labels[row_at],
					metric->label ?: "",
					source_label(row, metric->nest), more),
			    value, metric->decimals);
	}
}

void prom_metrics(struct prom_scope *scope, const struct prom_metric *metrics)
{
	const struct prom_metric *metric;
	struct prom_family family;

	for (metric = metrics; metric->name; metric++) {
		if (metric == metrics || strcmp(metric->name, metric[-1].name))
			family = prom_family(scope->out, scope->prefix,
					     metric->name,
					     metric->help ?: spec_help(metric));
		put_metric(scope, &family, metric);
	}
}

/* The counter that differs from this one only in its direction, or 0. */
static unsigned int twin_of(unsigned int counter)
{
	char key[sizeof(((struct field *)0)->json_key)];

	strcpy(key, counter_key(counter));
	*key = *key == 'r' ? 't' : 'r';
	return strncmp(key + 1, "x_", 2) ? 0 :
	       fmax(schema_find(&schema_counters, key), 0);
}

static void put_counter(struct prom_scope *scope, struct prom_family *family,
			const unsigned int *nests, unsigned int counter)
{
	const char *key = counter_key(counter), *way = "";
	bool time = counters[counter].unit == ROCETEL_COUNTER_UNIT_US;
	uint64_t value;

	if (!strncmp(key + 1, "x_", 2))
		way = *key == 'r' ? PROM_RX : PROM_TX;
	for_each_row(row, &scope->rows) {
		for (const unsigned int *nest = nests; *nest; nest++) {
			if (!row_value(row, *nest, counter, &value))
				continue;
			prom_sample(family, "",
				    PROM_LABELS(scope->labels[row_at], way,
						source_label(row, *nest)),
				    value, time ? 6 : 0);
		}
	}
}

void prom_counters(struct prom_scope *scope, const char *prefix,
		   const unsigned int *nests)
{
	const struct field *fields = schema_counters.fields;
	struct prom_family family;
	char name[64], help[512];

	for (unsigned int id = 1; scope->rows.count && id < COUNTERS; id++) {
		bool time = counters[id].unit == ROCETEL_COUNTER_UNIT_US;
		const char *key = fields[id].key;
		unsigned int twin = twin_of(id);

		if (twin && twin < id)
			continue;
		key += strncmp(key + 1, "x_", 2) ? 0 : strlen("rx_");
		snprintf(name, sizeof(name), "%.*s%s_total",
			 (int)(strlen(key) - time * strlen("_us")), key,
			 time ? "_seconds" : "");
		snprintf(help, sizeof(help), "%s%s%s%s",
			 *nests == A(EXPOSURE) ? NOT_THE_QPS : "",
			 fields[id].help, twin ? " " : "",
			 twin ? fields[twin].help : "");
		family = prom_family(scope->out, prefix, name, help);
		put_counter(scope, &family, nests, id);
		if (twin)
			put_counter(scope, &family, nests, twin);
	}
}
