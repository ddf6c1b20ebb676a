// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/listing.h"
#include "model/pace.h"

#define DEFAULT_SECONDS 1

static struct listing listing;
static struct span span;

static int dump_with_rates(size_t top, row_fn *fn, void *data)
{
	struct pacing pacing = { span.watch ?: DEFAULT_SECONDS, true, NULL };
	struct filter filter = listing.filter;
	struct snapshot shot = {};
	char *trouble;

	/* The listing chooses by what is yet to be measured. */
	filter.field_count = 0;
	for_each_ptr(field, listing.filter.fields, listing.filter.field_count) {
		if (!is_of_pace(field->attr))
			filter.fields[filter.field_count++] = *field;
	}
	input_check(input_read(&shot, BIT(QPS), &filter));
	if (shot.unprivileged)
		input_check(-EPERM);
	if (options.file && (!shot.since || shot.recorded))
		die("the snapshot has no rates of QPs: take it with \"for\"");
	trouble = input_pace(&shot, pacing);
	if (trouble)
		warning("some QPs have no rate: %s", trouble);
	free(trouble);
	/* A query may have found that a QP has failed. */
	input_check(input_read(&shot, BIT(QPS), &filter));
	for_each_row(qp, &shot.rows[QPS])
		fn(qp, data);
	snapshot_free(&shot);
	return 0;
}

static int show_rates(struct args *args)
{
	listing = (struct listing){
		.kind = QPS, .view = &rate_view, .span = &span,
		.dump = dump_with_rates, .sorted = true,
	};
	listing_parse(&listing, args);
	if (span.last || listing.filter.given & (FILTER_CLOSED | FILTER_FAILED))
		die_usage("only working QPs have rates, and only now: leave out \"last\", \"closed\" and \"failed\"");
	if (!listing.sort_attr && !listing.sort_figure.title)
		listing.sort_attr = A(TX_PACKETS_PER_S);
	input_check(input_open());
	listing_print(&listing, NULL);
	return 0;
}

COMMAND(qp_rate, .object = "qp", .verb = "rate", .run = show_rates,
	.usage = FILTER_QP_USAGE "\n[for DURATION] " ORDER_USAGE,
	.summary = "Each QP's packets a second, and whether it is stalled");
