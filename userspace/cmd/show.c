// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/listing.h"
#include "lib/text.h"

#define ORDER_HELP							\
	"  COLUMN     only rows with this VALUE under that title\n"	\
	"  sort       by a column's title or a counter; numbers highest first\n" \
	"  top        only the first N; without sort, the most congested\n"
#define SHOW_USAGE FILTER_PORT_USAGE " [COLUMN VALUE]\n" ORDER_USAGE

static struct troubles troubles;
static bool by_priority;

static bool is_congested(const struct row *qp)
{
	if (filter_match(&with_own_signs, qp))
		return true;
	by_priority |= !!trouble_level(&troubles, qp);
	return trouble_level(&troubles, qp);
}

/* The module can choose QPs by their own counters, and most have none. */
static void print_congested(struct listing *listing,
			    const struct snapshot *shot)
{
	struct snapshot now = {};

	input_present(&now);
	troubles = troubles_of(&now);
	by_priority = false;
	if (!troubles.count && !shot)
		listing->filter.given |= FILTER_CONGESTED;
	listing_print(listing, shot);
	if (by_priority && !options.json)
		puts("Note: some are listed because their priority or port is congested now. The PRIO_ columns are figures of the whole priority, not of the QP.");
	free(troubles.all);
	snapshot_free(&now);
}

static void print(struct listing *listing, const struct snapshot *shot)
{
	if (listing->keep == is_congested)
		print_congested(listing, shot);
	else
		listing_print(listing, shot);
}

static void show_rates(struct listing *listing)
{
	unsigned int wanted = BIT(listing->kind);
	struct snapshot shot = {};
	char buffer[TEXT_MAX];
	const char *gap = "";

	input_span(&shot, wanted, &listing->filter, (struct span){});
	if (shot.unprivileged && kinds[listing->kind].private)
		input_check(-EPERM);
	if (options.file && kinds[listing->kind].private &&
	    (!shot.since || shot.recorded))
		die("the snapshot has rates only of ports and priorities: take it with \"for\"");
	for (; input_next(&shot, wanted, &listing->filter); gap = "\n") {
		if (!options.json)
			printf("%s%s, rates per second\n", gap,
			       text_time(shot.time, "%T", buffer));
		print(listing, &shot);
	}
	snapshot_free(&shot);
}

static int show(enum kind kind, struct args *args)
{
	static struct listing listing;

	listing.kind = kind;
	listing_parse(&listing, args);
	/* Whoever asks for one QP wants all that is known of it. */
	if (listing.filter.given & FILTER_LQPN)
		options.details = true;
	if (kind == PRIORITIES && !options.json &&
	    !(listing.filter.given & (FILTER_PRIO | FILTER_FIELDS)))
		listing.keep = prio_is_active;
	if (listing.kind == QPS && listing.filter.given & FILTER_CONGESTED) {
		listing.filter.given &= ~FILTER_CONGESTED;
		listing.keep = is_congested;
	}
	if (kind == PORTS && !options.interval && options.details)
		listing.filter.given |= FILTER_HOST;
	input_check(input_open());
	if (options.interval)
		show_rates(&listing);
	else
		print(&listing, NULL);
	return 0;
}

#define LISTING(name, kind, ...)					\
	static int show_##name(struct args *args) { return show(kind, args); } \
	COMMAND(name, .run = show_##name, .rates = true, __VA_ARGS__)

LISTING(ports, PORTS, .object = "port", .verb = "show", .usage = SHOW_USAGE,
	.summary = "Ports, with their settings and counters",
	.help = ORDER_HELP);

LISTING(prios, PRIORITIES, .object = "prio", .verb = "show",
	.usage = "[prio N] " SHOW_USAGE,
	.summary = "Pauses, marks and CNPs by priority",
	.help = ORDER_HELP);

LISTING(qps, QPS, .object = "qp", .verb = "show",
	.usage = FILTER_QP_USAGE "\n[closed] [failed] [congested] " ORDER_USAGE,
	.summary = "QPs, with their owners, peers, counters and exposure",
	.help = "  closed     QPs that are gone, instead of the open ones\n"
		"  failed     QPs that failed, open or closed, with when and why\n"
		"  congested  only QPs with marks, CNPs or loss, or whose priority suffers now\n"
		ORDER_HELP);

LISTING(sets, SETS, .object = "qp", .verb = "sets", .usage = SHOW_USAGE,
	.summary = "Hardware counter sets, each once however many QPs share it");

LISTING(groups, SETS, .object = "qp", .verb = "groups",
	.usage = SHOW_USAGE, .summary = "The same as \"qp sets\"");

LISTING(flows, FLOWS, .object = "flow", .verb = "show", .usage = SHOW_USAGE,
	.summary = "Tapped traffic that belongs to no local QP",
	.help = ORDER_HELP);

LISTING(owners, OWNERS, .object = "owner", .verb = "show",
	.usage = "[COLUMN VALUE] " ORDER_USAGE,
	.summary = "QP counters summed by job, pod, command or kernel consumer",
	.help = ORDER_HELP);
