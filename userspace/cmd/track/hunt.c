// SPDX-License-Identifier: GPL-2.0
/* rocetel qp hunt: ask first, search each port, clean up, and report. */
#include "cmd/command.h"
#include "cmd/track/search.h"
#include "format/print.h"
#include "format/view.h"

#define DEFAULT_WATCH 2
#define DEFAULT_TOP 16

struct hunt {
	struct binder binder;
	struct search search;
	struct filter filter;
	bool agreed, declined;
	size_t searched, already_bound;
};

static void interrupt(int signal)
{
	interrupted = true;
}

/* The same signal again kills, and leaves the rest to untrack. */
static void catch_signals(void)
{
	struct sigaction action = {
		.sa_handler = interrupt,
		.sa_flags = SA_RESETHAND,
	};

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
}

static void parse(struct args *args, struct hunt *hunt)
{
	while (args_left(args)) {
		if (arg_is(args, "for"))
			hunt->search.watch = arg_seconds(args, 0.1, 3600);
		else if (arg_is(args, "top"))
			hunt->search.top = arg_uint(args, 1, MAX_SETS);
		else if (arg_is(args, "yes"))
			hunt->agreed = true;
		else if (!filter_parse(&hunt->filter, args, FILTER_QP) &&
			 !binder_parse(&hunt->binder, args))
			arg_unknown(args);
	}
}

static bool agrees(struct hunt *hunt, size_t count)
{
	struct estimate cost = search_estimate(&hunt->search, count);
	char answer[16], time[TEXT_MAX];

	warning("%s: searching %zu QPs takes up to about %u rounds, %zu firmware commands and %s at %zu commands a second, plus two of the module's reads each round",
		hunt->binder.name, count, cost.rounds, cost.commands,
		text_duration(cost.seconds, time), hunt->binder.rate);
	if (hunt->agreed)
		return true;
	if (!isatty(STDIN_FILENO))
		die_usage("hunt changes the NIC while it runs: add \"yes\" to go ahead");
	fputs("Go ahead? [y/N] ", stderr);
	return fgets(answer, sizeof(answer), stdin) &&
	       (*answer == 'y' || *answer == 'Y');
}

/* Move the running QPs that have no set to the front, and count them. */
static size_t pick(struct hunt *hunt, struct row **qps, size_t count)
{
	size_t picked = 0;

	for_each(qp, qps, count) {
		if (bindings_find(&hunt->binder.bindings,
				  row_uint(qp, A(LQPN)))) {
			hunt->already_bound++;
		} else if (!row_has(qp, A(STATE)) ||
			   row_uint(qp, A(STATE)) == ROCETEL_QP_STATE_RTS) {
			qps[qp_at] = qps[picked];
			qps[picked++] = qp;
		}
	}
	return picked;
}

static void hunt_link(struct hunt *hunt, struct row **qps, size_t count)
{
	struct binder *binder = &hunt->binder;

	if (!binder_choose_afresh(binder, link_of(*qps)) ||
	    !binder_plan(binder, false)) {
		binder_complain(binder);
		return;
	}
	count = pick(hunt, qps, count);
	if (!count)
		return;
	if (!agrees(hunt, count)) {
		hunt->declined = true;
		return;
	}
	if (binder_enable(binder) && search_link(&hunt->search, qps, count))
		hunt->searched += count;
	else
		binder_complain(binder);
	if (!binder_unbind(binder, HUNTED_ONLY) || !binder_restore(binder))
		binder_complain(binder);
}

static int worst_first(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return descending(a->signs / a->seconds, b->signs / b->seconds);
}

static void json_culprit(const struct culprit *culprit)
{
	json_open_object(NULL);
	json_fields(culprit->qp);
	json_open_object("seen");
	json_string("source", "hw");
	json_double("seconds", culprit->seconds);
	for (unsigned int id = 1; id < COUNTERS; id++)
		if (culprit->rise.has[id])
			json_uint(counter_key(id), culprit->rise.v[id]);
	json_close_object();
	json_close_object();
}

static void print_json(const struct hunt *hunt)
{
	const struct search *search = &hunt->search;

	json_open_object(NULL);
	json_open_array("qps");
	for_each_ptr(culprit, search->found, search->found_count)
		json_culprit(culprit);
	json_close_array();
	json_bool("complete", !hunt->binder.failed && !hunt->declined);
	json_uint("searched", hunt->searched);
	json_uint("already_bound", hunt->already_bound);
	json_uint("unbindable", search->unbindable);
	json_uint("unfollowed", search->unfollowed);
	json_uint("rounds", search->rounds);
	json_uint("commands", hunt->binder.commands);
	json_close_object();
}

static void table_culprit(struct table *table, const struct culprit *culprit)
{
	const struct figure *figure;
	char text[TEXT_MAX];

	view_labels(table, brief_qp_labels, culprit->qp);
	for (figure = views[SETS].figures; figure->title; figure++)
		table_cell(table, figure->title, TABLE_RIGHT | TABLE_IF_NONZERO,
			   !culprit->rise.has[figure->counter] ? NULL :
			   text_scaled(culprit->rise.v[figure->counter] /
				       culprit->seconds, text));
}

static void print_text(const struct hunt *hunt)
{
	const struct search *search = &hunt->search;
	struct table table = {};

	if (search->found_count)
		puts("Rates per second:");
	for_each_ptr(culprit, search->found, search->found_count)
		table_culprit(&table, culprit);
	table_print(&table);

	if (!search->rounds)
		return;
	printf("%s %zu congested QPs among %zu, in %zu rounds and about %zu firmware commands.\n",
	       hunt->binder.failed ? "Unfinished: found" : "Found",
	       search->found_count, hunt->searched, search->rounds,
	       hunt->binder.commands);
	if (search->unfollowed)
		printf("%zu QPs in less congested counter sets were not searched further: raise \"top\".\n",
		       search->unfollowed);
	if (hunt->already_bound)
		printf("%zu QPs were left out because they have counter sets: see \"rocetel qp show\".\n",
		       hunt->already_bound);
	if (search->unbindable)
		printf("%zu QPs closed or failed, and could not be watched.\n",
		       search->unbindable);
}

static int run(struct args *args)
{
	struct hunt hunt = {
		.search.binder = &hunt.binder,
		.search.watch = DEFAULT_WATCH,
		.search.top = DEFAULT_TOP,
	};
	struct rows qps = {};
	size_t at, count;

	parse(args, &hunt);
	record_require_lasting();
	binder_open(&hunt.binder, &hunt.filter, &qps);
	catch_signals();
	for (at = 0; at < qps.count && !interrupted; at += count) {
		count = count_on_link(&qps, at);
		hunt_link(&hunt, qps.row + at, count);
	}
	binder_close(&hunt.binder);
	if (interrupted && !hunt.binder.failed)
		warning("interrupted: the NIC is as it was");
	hunt.binder.failed |= interrupted;
	if (!hunt.searched && !hunt.binder.failed && !hunt.declined) {
		warning("no QP was searched, as each has a counter set already or is not running: see \"rocetel qp show\"");
		hunt.binder.failed = true;
	}

	sort_array(hunt.search.found, hunt.search.found_count, worst_first);
	(options.json ? print_json : print_text)(&hunt);
	free(hunt.search.found);
	rows_free(&qps);
	return hunt.binder.failed ? failure_status : 0;
}

COMMAND(qp_hunt, .object = "qp", .verb = "hunt", .run = run,
	.usage = FILTER_QP_USAGE
		 "\n[for DURATION] [top N] [sets N] [rate N] [yes]",
	.summary = "Find the congested QPs among thousands, on hardware",
	.help = "  It states its cost and asks first. See rocetel-qp-track(8).\n");
