/* SPDX-License-Identifier: GPL-2.0 */
/* The keywords that choose rows, shared by all commands. */
#ifndef ROCETEL_FILTER_H
#define ROCETEL_FILTER_H

#include "lib/args.h"
#include "model/row.h"

enum {
	FILTER_DEV	= BIT(0),
	FILTER_NETNS	= BIT(1),
	FILTER_LINK	= BIT(2),
	FILTER_LQPN	= BIT(3),
	FILTER_PID	= BIT(4),
	FILTER_DST	= BIT(5),
	FILTER_PRIO	= BIT(6),
	FILTER_CLOSED	= BIT(7),
	FILTER_CONGESTED = BIT(8),
	FILTER_FIELDS	= BIT(9),
	FILTER_FAILED	= BIT(20),
	/* These have no keyword. */
	FILTER_LIMIT	= BIT(10),
	FILTER_NETDEV	= BIT(11),	/* dev is known to be a netdev's name */
	FILTER_BOND	= BIT(12),	/* with the rest of the port's bond */
	FILTER_LAST	= BIT(21),	/* older samples may be left out */
	FILTER_HOST	= BIT(22),	/* with all that can be had of a port */

	FILTER_PORT	= FILTER_DEV | FILTER_NETNS | FILTER_NETDEV,
	FILTER_QP	= FILTER_PORT | FILTER_LINK | FILTER_LQPN | FILTER_PID |
			  FILTER_DST | FILTER_PRIO | FILTER_FIELDS,
};

#define FILTER_PORT_USAGE "[dev PORT] [netns NETNS]"
#define FILTER_QP_USAGE \
	FILTER_PORT_USAGE " [link DEV/PORT]\n" \
	"[lqpn N] [pid N] [dst ADDR] [prio N] [COLUMN VALUE]"

#define FILTER_MAX_FIELDS 16

struct prefix {
	struct in6_addr address;
	unsigned int bits;
};

struct filter {
	unsigned int given;
	const char *dev, *link;
	uint32_t netns, lqpn, pid, prio, limit, run_limit, last_ms;
	struct prefix dst;
	struct filter_field {
		unsigned int attr;
		const char *text;
		struct prefix prefix;
	} fields[FILTER_MAX_FIELDS];
	size_t field_count;
};

/* The namespace of the rows that name none. */
extern uint32_t home_netns;

/* Consume the next keyword and its value, if it is among those allowed. */
bool filter_parse(struct filter *filter, struct args *args,
		  unsigned int allowed);
/* Consume the value that an attribute must have. */
void filter_parse_field(struct filter *filter, struct args *args,
			unsigned int attr);
/* A filter for the port of this row, into which it points. */
struct filter filter_port_of(const struct row *row);
/* The filter without the keywords that are not among these. */
struct filter filter_only(const struct filter *filter, unsigned int allowed);
bool filter_match(const struct filter *filter, const struct row *row);

/* Whether the name is that of the row's RDMA device, or of device and port. */
bool names_link(const char *name, const struct row *row);

#endif
