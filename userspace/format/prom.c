// SPDX-License-Identifier: GPL-2.0
#include "format/prom.h"
#include "model/label.h"
#include "model/signal.h"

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

void prom_labels(const struct row *row, const struct prom_label *label,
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

static char *join(char *to, const char *const *texts)
{
	for (; *texts; texts++)
		to = **texts ? stpcpy(to, *texts) : to;
	return to;
}

void prom_sample(struct prom_family *family, const char *suffix,
		 const char *const *labels, uint64_t value,
		 unsigned int decimals)
{
	char line[3 * LABELS_MAX], *to = line;

	if (!family->begun)
		to = join(to, TEXTS("# HELP ", family->name, " ", family->help,
				    "\n# TYPE ", family->name, " ",
				    family->type, "\n"));
	family->begun = true;

	to = join(to, TEXTS(family->name, suffix));
	*to++ = '{';
	to = join(to, labels);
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

void prom_metrics(struct prom_scope *scope, const struct prom_metric *metrics)
{
	const struct prom_metric *metric;
	struct prom_family family;
	char more[LABELS_MAX];
	uint64_t value;

	for (metric = metrics; metric->name; metric++) {
		if (metric == metrics || strcmp(metric->name, metric[-1].name))
			family = prom_family(scope->out, scope->prefix,
					     metric->name,
					     metric->help ?: spec_help(metric));
		for_each_row(row, &scope->rows) {
			if (!read_metric(metric, row, &value))
				continue;
			prom_labels(row, metric->labels, more);
			prom_sample(&family, "",
				    TEXTS(scope->labels[row_at],
					  metric->label ?: "",
					  source_label(row, metric->nest),
					  more),
				    value, metric->decimals);
		}
	}
}

/* What was received comes just before its twin for what was sent. */
static bool has_twin(unsigned int id)
{
	return id + 1 < COUNTERS && *counter_key(id) == 'r' &&
	       !strcmp(counter_key(id) + 1, counter_key(id + 1) + 1);
}

/* The port has these. Its priorities' shares would treble their series. */
static bool is_left_out(unsigned int nest, unsigned int id)
{
	return (nest == A(DERIVED) || nest == A(UNATTRIBUTED)) &&
	       id >= C(RNR_RETRIES_EXCEEDED) && id <= C(ADAPTIVE_RETRANSMITS);
}

/* The nests have a bit each in found. */
static void put_counter(struct prom_scope *scope, struct prom_family *family,
			const unsigned int *nests, unsigned int found,
			unsigned int id)
{
	const char *key = counter_key(id), *way = "";
	unsigned int decimals = counters[id].unit == UNIT(US) ? 6 : 0;
	uint64_t value;

	if (!strncmp(key + 1, "x_", 2))
		way = *key == 'r' ? PROM_RX : PROM_TX;
	for_each_row(row, &scope->rows) {
		for (size_t i = 0; found >> i; i++) {
			if (!(found & BIT(i)) ||
			    !row_value(row, nests[i], id, &value))
				continue;
			prom_sample(family, "",
				    TEXTS(scope->labels[row_at], way,
					  source_label(row, nests[i])),
				    value, decimals);
		}
	}
}

void prom_counters(struct prom_scope *scope, const char *prefix,
		   const unsigned int *nests)
{
	const struct field *fields = schema_counters.fields;
	unsigned int id, last, found[COUNTERS] = {};
	char name[64], help[512], *end;
	struct prom_family family;

	for_each_row(row, &scope->rows) {
		for (size_t i = 0; nests[i]; i++) {
			for_each_attr(one, attrs_in(row_numbers(row, nests[i])))
				if (attr_id(one) < COUNTERS &&
				    !is_left_out(nests[i], attr_id(one)))
					found[attr_id(one)] |= BIT(i);
		}
	}
	for (id = 1; id < COUNTERS; id = last + 1) {
		const char *key = fields[id].key;

		last = id + has_twin(id);
		if (!found[id] && !found[last])
			continue;
		end = stpcpy(name, key + (strncmp(key + 1, "x_", 2) ? 0 : 3));
		if (counters[id].unit == UNIT(US))
			end = stpcpy(end - strlen("_us"), "_seconds");
		strcpy(end, "_total");
		join(help, TEXTS(*nests == A(EXPOSURE) ? NOT_THE_QPS : "",
				 fields[id].help, last > id ? " " : NULL,
				 fields[last].help));
		family = prom_family(scope->out, prefix, name, help);
		for (; id <= last; id++)
			put_counter(scope, &family, nests, found[id], id);
	}
}
