// SPDX-License-Identifier: GPL-2.0
/* Ports that differ from those of the same name and model on other hosts. */
#include "analysis/doctor/like.h"
#include "analysis/fleet/fleet.h"
#include "lib/text.h"

#define ENOUGH_VOTERS	3
#define RARE		0.1
/* Sound optics differ by orders of magnitude, and a DAC may correct nothing. */
#define TIMES_WORSE	100
#define NOTABLE_BER	(1 / 1e8)
#define HIGH_BER	(1 / 1e6)

static int by_role(const void *left, const void *right)
{
	const struct row *a = (*(struct node *const *)left)->row;
	const struct row *b = (*(struct node *const *)right)->row;

	return row_compare(a, b, A(NETDEV)) ?: row_compare(a, b, A(DRIVER)) ?:
	       row_compare(a, b, A(PCI_ID));
}

static int by_corrected(const void *left, const void *right)
{
	const struct node *const *a = left, *const *b = right;

	return descending((*a)->corrected, (*b)->corrected);
}

static int by_value(const void *left, const void *right, void *key)
{
	const struct node *const *a = left, *const *b = right;

	return row_compare((*a)->row, (*b)->row, *(unsigned int *)key) ?:
	       (*a)->rank - (*b)->rank;
}

/* How many nodes, from this one on, have its value. */
static size_t run_of(struct node **node, struct node **end, unsigned int key)
{
	size_t count = 1;

	while (node + count < end &&
	       row_same(node[0]->row, node[count]->row, key))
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

static void report_odd(struct fleet *fleet, struct node *node,
		       const struct node *usual, const struct setting *setting,
		       size_t votes, size_t voters, bool rare)
{
	struct finding *finding;
	char buffer[TEXT_MAX];

	if (own_verdict(node, setting->key))
		return;
	finding = fleet_report(fleet, "port-differs", node);
	finding->severity = rare ? SEVERITY_WARNING : SEVERITY_INFO;
	describe_difference(finding, setting, usual->row,
			    node_text(usual, buffer), votes, voters);
	if (setting->key == A(SPEED_MBPS))
		fold_all(finding, node, IDS("link-slow"));
}

static void compare(struct fleet *fleet, struct node **like, size_t count,
		    const struct setting *setting)
{
	struct node **node, **end, **usual = NULL, **voters = NULL;
	size_t run, votes = 0, voter_count = 0;
	unsigned int key = setting->key;
	struct finding *own;

	for_each(one, like, count) {
		if (knows_setting(one->row, key))
			*push(voters, voter_count) = one;
	}
	if (!voter_count)
		return;
	end = voters + voter_count;
	qsort_r(voters, voter_count, sizeof(*voters), by_value, &key);
	for (node = voters; node < end; node += run) {
		run = run_of(node, end, key);
		if (2 * run > voter_count && voter_count >= ENOUGH_VOTERS) {
			usual = node;
			votes = run;
		}
	}
	for (node = voters; usual && node < end; node += run) {
		run = run_of(node, end, key);
		for_each(each, node, run) {
			own = node == usual ? own_verdict(each, key) : NULL;
			if (own) {
				own->severity = SEVERITY_INFO;
				say(own, " Most other hosts have it so too.");
			} else if (node != usual) {
				report_odd(fleet, each, *usual, setting, votes,
					   voter_count,
					   run <= fmax(2, RARE * voter_count));
			}
		}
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
	sort_array(all, count, by_role);
	for (at = 0; at < count; at += run) {
		for (run = 1; at + run < count; run++) {
			if (by_role(&all[at], &all[at + run]))
				break;
		}
		for (const struct setting *one = settings; one->key; one++)
			compare(fleet, all + at, run, one);
		compare_errors(fleet, all + at, run);
	}
	free(all);
}
