/* SPDX-License-Identifier: GPL-2.0 */
/* Rows in the Prometheus text format. */
#ifndef ROCETEL_PROM_H
#define ROCETEL_PROM_H

#include "lib/text.h"
#include "model/snapshot.h"

/* A value may double in escaping. Only a cgroup's comes near TEXT_MAX. */
#define LABELS_MAX (4 * TEXT_MAX)

/* Lists of these end with an entry that has no name. */
struct prom_label {
	const char *name;
	unsigned int attr;
};

/* Rows of one kind, each with its labels ready for use. */
struct prom_scope {
	FILE *out;
	const char *prefix;
	struct rows rows;
	char **labels;
};

/* A metric whose name ends in _total is a counter, and any other a gauge.
 * Successive entries with one name, and differing labels, form one family.
 */
struct prom_metric {
	const char *name;	/* after the scope's prefix */
	const char *help;	/* NULL for the spec's */
	unsigned int nest, attr;
	unsigned int decimals;	/* 3 turns ms into seconds */
	const char *label;	/* a constant one */
	const struct prom_label *labels;
	/* Replaces the attribute's value; false leaves the sample out. */
	bool (*value)(const struct row *row, uint64_t *value);
};

void prom_labels(const struct row *row, const struct prom_label *label,
		 char labels[LABELS_MAX]);
void prom_metrics(struct prom_scope *scope, const struct prom_metric *metrics);
/* A family for each counter that some row has in one of the nests, a list
 * that ends with 0.
 */
void prom_counters(struct prom_scope *scope, const char *prefix,
		   const unsigned int *nests);

/* A family's HELP and TYPE are written with its first sample. */
struct prom_family {
	FILE *out;
	char name[96];
	const char *help;
	const char *type;
	bool begun;
};

struct prom_family prom_family(FILE *out, const char *prefix, const char *name,
			       const char *help);
/* labels is a list that ends with NULL. Each is "" or ends in a comma. */
void prom_sample(struct prom_family *family, const char *suffix,
		 const char *const *labels, uint64_t value,
		 unsigned int decimals);

#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define PROM_RX "direction=\"rx\","
#define PROM_TX "direction=\"tx\","

/* families.c: the metrics of one kind of row. */
void metrics_of(FILE *out, enum kind kind, const struct rows *rows);

#endif
