// SPDX-License-Identifier: GPL-2.0
/* rocetel qp track and untrack: a counter set for each chosen QP. */
#include "cmd/command.h"
#include "cmd/track/binder.h"
#include "format/print.h"

/* The QPs that were dealt with. */
struct report {
	struct table table;
	size_t count;
};

static void report_qp(struct report *report, const char *link,
		      struct binding binding, const char *outcome)
{
	struct table *table = &report->table;

	if (!options.json) {
		table_cell(table, "LINK", 0, link);
		table_number(table, "LQPN", 0, true, "%u", binding.lqpn);
		table_number(table, "SET", 0, true, "%u", binding.set);
		table_cell(table, "OUTCOME", 0, outcome);
	} else {
		json_open_object(NULL);
		json_string("link", link);
		json_uint("lqpn", binding.lqpn);
		json_uint("counter_set", binding.set);
		json_string("outcome", outcome);
		json_close_object();
	}
	report->count++;
}

static int report_close(struct report *report, struct binder *binder)
{
	binder_close(binder);
	if (options.json)
		json_close_array();
	table_print(&report->table);
	return binder->failed ? failure_status : 0;
}

static bool is_ours(const struct binder *binder, uint32_t lqpn)
{
	for_each_ptr(change, binder->record.change, binder->record.count) {
		if (binder_has(binder, change) && change->number == lqpn)
			return true;
	}
	return false;
}

/* Report the QPs that have a set, and move the others to the front. */
static size_t skip_bound(struct binder *binder, struct row **qps, size_t count,
			 struct report *report)
{
	const struct binding *binding;
	size_t unbound = 0;

	for_each(qp, qps, count) {
		binding = bindings_find(&binder->bindings,
					row_uint(qp, A(LQPN)));
		if (binding) {
			report_qp(report, binder->name, *binding,
				  is_ours(binder, binding->lqpn) ?
				  "already-tracked" : "bound-by-another");
			continue;
		}
		qps[qp_at] = qps[unbound];
		qps[unbound++] = qp;
	}
	return unbound;
}

static bool bind_each(struct binder *binder, struct row **qps, size_t count,
		      struct report *report)
{
	struct binding binding;
	int err, failure = 0;
	size_t i, made = 0;

	for (i = 0; i < count && (!failure || failure == -ENOENT); i++) {
		binding.lqpn = row_uint(qps[i], A(LQPN));
		binding.set = NEW_SET;
		err = made == binder->free_sets ? -ENOMEM :
		      binder_bind(binder, qps[i], CHANGE_TRACKED, &binding.set);
		if (err) {
			failure = err;
			continue;
		}
		report_qp(report, binder->name, binding, "tracked");
		made++;
	}
	if (made && failure)
		warning("%s: only %zu of %zu QPs are tracked", binder->name,
			made, count);
	if (failure)
		binder_explain(binder, failure, made);
	return !failure;
}

static bool track_link(struct binder *binder, struct row **qps, size_t count,
		       struct report *report)
{
	if (!binder_choose_afresh(binder, link_of(*qps)))
		return false;
	count = skip_bound(binder, qps, count, report);
	if (!count)
		return true;
	if (count > binder->max_sets)
		return binder_refuse(binder,
				     "%zu QPs match, and each needs one of at most %zu counter sets: narrow the filter, raise \"sets\", or use \"rocetel qp hunt\"",
				     count, binder->max_sets);
	if (!binder_plan(binder, true))
		return false;
	if (!binder_enable(binder) || !bind_each(binder, qps, count, report))
		binder_complain(binder);
	return binder_restore(binder);
}

static void parse(struct args *args, struct filter *filter,
		  struct binder *binder)
{
	while (args_left(args))
		if (!filter_parse(filter, args, FILTER_QP) &&
		    !binder_parse(binder, args))
			arg_unknown(args);
}

static int track(struct args *args)
{
	struct filter filter = {};
	struct binder binder = {};
	struct report report = {};
	struct rows qps = {};
	size_t at, count;

	parse(args, &filter, &binder);
	if (!filter.given)
		die_usage("no QPs were chosen: add a filter such as \"lqpn N\", \"pid N\" or \"dev PORT\"");
	record_require_lasting();
	binder_open(&binder, &filter, &qps);
	if (options.json)
		json_open_array(NULL);
	for (at = 0; at < qps.count; at += count) {
		count = count_on_link(&qps, at);
		if (!track_link(&binder, qps.row + at, count, &report))
			binder_complain(&binder);
	}
	rows_free(&qps);
	return report_close(&report, &binder);
}

static bool unbind_chosen(struct binder *binder, struct rows *qps,
			  struct report *report)
{
	struct binding *going = NULL;
	size_t count = 0;
	bool done;

	for_each_ptr(change, binder->record.change, binder->record.count) {
		struct binding binding = { change->number, change->set };

		if (binder_has(binder, change) &&
		    change->kind == CHANGE_TRACKED && is_chosen(change, qps))
			*push(going, count) = binding;
	}
	done = binder_unbind(binder, qps);
	for_each(one, going, count)
		if (!is_ours(binder, one.lqpn))
			report_qp(report, binder->name, one, "untracked");
	free(going);
	return done;
}

static bool is_recorded(const struct record *record, struct link_id link)
{
	for_each_ptr(change, record->change, record->count)
		if (change->kind != CHANGE_UNDONE &&
		    link_same(change->link, link))
			return true;
	return false;
}

/* A port that refuses is no failure if nothing of ours is left on it. */
static bool untrack_link(struct binder *binder, struct link_id link,
			 struct rows *qps, struct report *report)
{
	bool done = binder_choose(binder, link) &&
		    unbind_chosen(binder, qps, report);

	return (binder_restore(binder) && done) ||
	       !is_recorded(&binder->record, link);
}

/* The ports that have a chosen change. */
static size_t recorded_links(const struct record *record, struct rows *qps,
			     struct link_id **links)
{
	size_t known, count = 0;

	for_each_ptr(change, record->change, record->count) {
		for (known = 0; known < count; known++)
			if (link_same((*links)[known], change->link))
				break;
		if (known < count || !is_chosen(change, qps))
			continue;
		*push(*links, count) = change->link;
	}
	return count;
}

static int untrack(struct args *args)
{
	struct link_id *links = NULL;
	struct filter filter = {};
	struct binder binder = {};
	struct report report = {};
	struct rows qps = {};
	size_t count;

	parse(args, &filter, &binder);
	binder_open(&binder, filter.given ? &filter : NULL, &qps);
	if (options.json)
		json_open_array(NULL);
	count = recorded_links(&binder.record, &qps, &links);
	for_each(link, links, count)
		if (!untrack_link(&binder, link, &qps, &report))
			binder_complain(&binder);
	if (!options.json && !report.count && !binder.failed)
		puts("No QP was being tracked.");
	free(links);
	rows_free(&qps);
	return report_close(&report, &binder);
}

COMMAND(qp_track, .object = "qp", .verb = "track", .run = track,
	.usage = FILTER_QP_USAGE "\n[sets N] [rate N]",
	.summary = "Give QPs hardware counters of their own",
	.help = "  This changes the NIC until \"qp untrack\". See rocetel-qp-track(8).\n");

COMMAND(qp_untrack, .object = "qp", .verb = "untrack", .run = untrack,
	.usage = FILTER_QP_USAGE "\n[rate N]",
	.summary = "Undo what track, or a killed hunt, changed");
