// SPDX-License-Identifier: GPL-2.0
/* Ports that should be set up alike, and the commands that make them so. */
#include "analysis/doctor/rules.h"

/* Voting costs the square of this, and VFs come in hundreds. */
#define MAX_LIKE 32

const struct setting settings[] = {
	{ A(SPEED_MBPS), "Its speed" },
	{ A(NETDEV_MTU), "Its MTU" },
	{ A(PFC_MASK), "PFC" },
	{ A(DSCP_TABLE), "Its DSCP table" },
	{ A(FIRMWARE), "Its firmware" },
	{}
};

bool is_comparable(const struct port *port)
{
	return port->rdma && !port->has_members && !port->spare &&
	       !row_uint(port->row, A(SOFT)) && row_uint(port->row, A(UP));
}

/* A port that has DCB and no table trusts PCP. */
bool knows_setting(const struct row *port, unsigned int key)
{
	return row_has(port, key == A(DSCP_TABLE) ? A(PFC_MASK) : key);
}

static bool is_same_kind(const struct port *a, const struct port *b)
{
	return is_comparable(b) &&
	       row_same(a->row, b->row, A(DRIVER), A(PCI_ID), A(NETNS)) &&
	       row_has(a->row, A(MASTER)) == row_has(b->row, A(MASTER));
}

/* Two ports at a speed of their own are a network of their own, as for storage.
 * One alone is compared with all.
 */
static bool has_company(const struct port *ports, const struct port *port)
{
	for (const struct port *other = ports; other->row; other++) {
		if (other != port && is_same_kind(port, other) &&
		    row_same(port->row, other->row, A(SPEED_MBPS)))
			return true;
	}
	return false;
}

/* In a tie, what is faster, larger or set wins. */
static bool is_more(const struct row *a, const struct row *b, unsigned int key)
{
	if (key == A(DSCP_TABLE) || key == A(FIRMWARE))
		return row_has(a, key) > row_has(b, key);
	return row_uint(a, key) > row_uint(b, key);
}

struct usual usual_port(const struct rule *rule, unsigned int key)
{
	const struct port *port = rule->port, *other = rule->ports;
	bool own_speed = has_company(rule->ports, port);
	const struct row *like[MAX_LIKE];
	struct usual usual = {};
	size_t votes;

	if (!is_comparable(port) || !knows_setting(port->row, key))
		return usual;
	for (; other->row && usual.voters < MAX_LIKE; other++) {
		if (knows_setting(other->row, key) &&
		    is_same_kind(port, other) &&
		    (!own_speed ||
		     row_same(port->row, other->row, A(SPEED_MBPS))))
			like[usual.voters++] = other->row;
	}
	for_each(one, like, usual.voters) {
		votes = 0;
		for_each(voter, like, usual.voters)
			votes += row_same(one, voter, key);
		if (votes > usual.votes ||
		    (votes == usual.votes && is_more(one, usual.row, key))) {
			usual.row = one;
			usual.votes = votes;
		}
	}
	if (usual.row && row_same(usual.row, port->row, key))
		usual.row = NULL;
	return usual;
}

void advise_pfc_mask(struct finding *finding, const char *dev,
		     unsigned int mask)
{
	if (row_is(finding->port, A(HOST_DCBX), false))
		advise(finding, "The firmware takes PFC from the switch, so set it there, or first take over with \"dcb dcbx set dev %s host ieee\". ",
		       dev);
	advise(finding, "Set PFC as on the switch, which may restart the link: \"dcb pfc set dev %s prio-pfc all:off",
	       dev);
	for (int prio = 0; prio < PRIOS; prio++) {
		if (mask & BIT(prio))
			advise(finding, " %d:on", prio);
	}
	advise(finding, "\".");
}

const uint8_t *dscp_table(const struct row *port)
{
	const struct nlattr *table = row_attr(port, A(DSCP_TABLE));

	return table && attr_len(table) == DSCPS ? attr_data(table) : NULL;
}

/* A NIC's first entry makes it class all traffic by DSCP, with a table that
 * nobody has seen. So then every entry is given.
 */
void advise_dscp_table(struct finding *finding, const char *dev,
		       const uint8_t *prios)
{
	const uint8_t *now = dscp_table(finding->port);

	advise(finding, "\"dcb app %s dev %s dscp-prio",
	       prios ? "replace" : "flush", dev);
	for (int dscp = 0; prios && dscp < DSCPS; dscp++) {
		if (prios[dscp] < PRIOS && (!now || now[dscp] != prios[dscp]))
			advise(finding, " %d:%d", dscp, prios[dscp]);
	}
	advise(finding, "\".");
}

static void say_value(struct finding *finding, const struct row *port,
		      const struct row *other, unsigned int key)
{
	const uint8_t *own = dscp_table(port), *theirs = dscp_table(other);
	char buffer[TEXT_MAX];
	int dscp = 0;

	if (key != A(DSCP_TABLE)) {
		say(finding, "%s%s", key == A(PFC_MASK) ? "on for " : "",
		    row_label(port, key, buffer));
	} else if (!own || !theirs) {
		say(finding, own ? "in use" : "empty, so that it trusts PCP");
	} else {
		while (dscp < DSCPS - 1 && own[dscp] == theirs[dscp])
			dscp++;
		say(finding, own[dscp] < PRIOS ? "%d:%d" : "without %d", dscp,
		    own[dscp]);
	}
}

static void advise_like(struct finding *finding, const char *dev,
			const struct row *usual, unsigned int key)
{
	if (key == A(PFC_MASK)) {
		advise_pfc_mask(finding, dev, row_uint(usual, key));
	} else if (key == A(DSCP_TABLE)) {
		advise(finding, "Give it theirs: ");
		advise_dscp_table(finding, dev, dscp_table(usual));
	} else if (key == A(NETDEV_MTU)) {
		advise(finding, "Give it theirs: \"ip link set %s mtu %ju\".",
		       dev, (uintmax_t)row_uint(usual, key));
	} else {
		advise(finding, key == A(FIRMWARE) ?
		       "Install theirs, unless the board is of another make." :
		       "Check the cable, and the switch port's speed.");
	}
}

void describe_difference(struct finding *finding, const struct setting *setting,
			 struct usual usual, const char *where)
{
	char dev[TEXT_MAX];

	finding->setting = schema_row.fields[setting->key].key;
	finding_figure(finding, "ports", usual.voters);
	finding_figure(finding, "agreeing", usual.votes);
	say(finding, "%s is ", setting->name);
	say_value(finding, finding->port, usual.row, setting->key);
	say(finding, ". On %zu of %zu such ports, as on %s, it is ",
	    usual.votes, usual.voters, where);
	say_value(finding, usual.row, finding->port, setting->key);
	say(finding, ".");
	advise_like(finding, text_shell(row_str(finding->port, A(NETDEV)), dev),
		    usual.row, setting->key);
}

const char *port_differs(const struct rule *rule)
{
	const struct setting *setting;
	struct finding *finding;
	struct usual usual;
	bool sure;

	for (setting = settings; setting->key; setting++) {
		usual = usual_port(rule, setting->key);
		if (!usual.row)
			continue;
		sure = 2 * usual.votes > usual.voters ||
		       row_has(rule->port->row, A(MASTER));
		finding = report(rule, sure && setting->key != A(FIRMWARE) ?
				 SEVERITY_WARNING : SEVERITY_INFO, NO_PRIO);
		describe_difference(finding, setting, usual,
				    row_str(usual.row, A(NETDEV)));
	}
	return NULL;
}
