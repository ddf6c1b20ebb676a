// SPDX-License-Identifier: GPL-2.0
/* Ports that differ from those of the same name and model on other hosts. */
#include "analysis/doctor/rules.h"
#include "analysis/fleet/fleet.h"

#define ENOUGH_VOTERS	3
#define RARE		0.1
/* Sound optics differ by orders of magnitude, and a DAC may correct nothing. */
#define TIMES_WORSE	100
#define NOTABLE_BER	(1 / 1e8)
#define HIGH_BER	(1 / 1e6)

static const unsigned int role[] = { A(NETDEV), A(DRIVER), A(PCI_ID), 0 };

static int by_corrected(const void *left, const void *right)
{
	const struct node *const *a = left, *const *b = right;

	return descending((*a)->corrected, (*b)->corrected);
}

static int by_values(const void *left, const void *right, void *keys)
{
	const struct node *const *a = left, *const *b = right;

	return row_order((*a)->row, (*b)->row, keys) ?: (*a)->rank - (*b)->rank;
}

/* How many nodes, from this one on, have its values. */
static size_t run_of(struct node **node, struct node **end,
		     const unsigned int *keys)
{
	size_t count = 1;

	while (node + count < end &&
	       !row_order(node[0]->row, node[count]->row, keys))
		count++;
	return count;
}

/* Doctor compared it with its own host's ports, which proves less. */
static struct finding *own_verdict(const struct node *node, unsigned int key)
{
	for_each(finding, node->findings.all, node->findings.count) {
		if (finding_is(finding, IDS("port-differs")) &&
		    !strcmp(finding->setting, schema_row.fields[key].key))
			return finding;
	}
	return NULL;
}

static void judge_voter(struct fleet *fleet, struct node *node,
			const struct setting *setting, struct usual usual,
			const char *where, bool rare)
{
	struct finding *finding = own_verdict(node, setting->key);

	if (finding && row_same(node->row, usual.row, setting->key)) {
		finding->severity = SEVERITY_INFO;
		say(finding, " Most other hosts have it so too.");
	}
	if (finding || row_same(node->row, usual.row, setting->key))
		return;
	finding = fleet_report(fleet, "port-differs", node);
	finding->severity = rare ? SEVERITY_WARNING : SEVERITY_INFO;
	describe_difference(finding, setting, usual, where);
	if (setting->key == A(SPEED_MBPS))
		fold_all(finding, node, IDS("link-slow"));
}

static void compare(struct fleet *fleet, struct node **like, size_t count,
		    const struct setting *setting)
{
	struct node **voters = duplicate(like, count * sizeof(*like)), **node;
	unsigned int keys[] = { setting->key, 0 };
	struct usual usual = {};
	char where[TEXT_MAX];
	size_t run;

	keep_if(one, voters, count, knows_setting(one->row, setting->key));
	qsort_r(voters, count, sizeof(*voters), by_values, keys);
	for (node = voters; node < voters + count; node += run) {
		run = run_of(node, voters + count, keys);
		if (2 * run > count && count >= ENOUGH_VOTERS) {
			usual = (struct usual){ (*node)->row, run, count };
			node_text(*node, where);
		}
	}
	for (node = voters; usual.row && node < voters + count; node += run) {
		run = run_of(node, voters + count, keys);
		for_each(each, node, run)
			judge_voter(fleet, each, setting, usual, where,
				    run <= fmax(2, RARE * count));
	}
	free(voters);
}

static void compare_errors(struct fleet *fleet, struct node **like,
			   size_t count)
{
	struct finding *finding;
	double usual;

	sort_array(like, count, by_corrected);
	while (count && like[count - 1]->corrected < 0)
		count--;
	for_each(node, like, count < ENOUGH_VOTERS ? 0 : count) {
		usual = like[count / 2]->corrected;
		if (node->corrected < fmax(NOTABLE_BER, TIMES_WORSE * usual) ||
		    node_finding(node, IDS("link-errors")))
			continue;
		finding = fleet_report(fleet, "port-differs", node);
		if (node->corrected < HIGH_BER)
			finding->severity = SEVERITY_INFO;
		finding->setting = "ber_before_fec";
		finding_figure(finding, "ports", count);
		finding_figure(finding, "ber_before_fec", node->corrected);
		finding_figure(finding, "usual_ber_before_fec", usual);
		say(finding, "FEC corrected a bit error rate of %.1e, where the median of %zu such ports is %.1e.",
		    node->corrected, count, usual);
		advise(finding, "Clean or replace the cable and its optics before they lose frames.");
	}
}

void judge_odd_ports(struct fleet *fleet)
{
	size_t at, run, count = 0;
	struct node **all = NULL;

	for_each(node, fleet->nodes, fleet->node_count) {
		if (node->comparable)
			*push(all, count) = node;
	}
	if (count)
		qsort_r(all, count, sizeof(*all), by_values, (void *)role);
	for (at = 0; at < count; at += run) {
		run = run_of(all + at, all + count, role);
		for (const struct setting *one = settings; one->key; one++)
			compare(fleet, all + at, run, one);
		compare_errors(fleet, all + at, run);
	}
	free(all);
}
