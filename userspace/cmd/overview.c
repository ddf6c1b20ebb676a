// SPDX-License-Identifier: GPL-2.0
/* rocetel with no command: what is happening now, on one screen. */
#include "cmd/command.h"
#include "cmd/listing.h"
#include "format/print.h"
#include "model/signal.h"

#define JSON_QPS	10
#define SCREEN_QPS	5
#define SCREEN_PORTS	12
#define BRIEF_PAUSES	5	/* percent of the time, as for doctor */
#define QP_WATCH	1
#define OF_PORTS	(BIT(POLLERS) | BIT(PORTS) | BIT(PRIORITIES))

/* The best first. Marks, CNPs and brief pauses are the fabric at work. */
enum health { OK, CONGESTED, DOWN, UNREAD, IS_PAUSED, IS_PAUSING, LOSING };

static const char *const health_names[] = {
	"ok", "congested", "down", "unread", "paused", "pausing", "losing",
};

static const struct {
	const char *title;
	unsigned int flags;
	enum health health;
} gauges[GAUGES] = {
	[RX] = { "RX_BIT/S", TABLE_SPARE(1), OK },
	[TX] = { "TX_BIT/S", TABLE_SPARE(1), OK },
	[PAUSED] = { "PAUSED", 0, IS_PAUSED },
	[PAUSING] = { "PAUSING", TABLE_IF_NONZERO, IS_PAUSING },
	[MARKS] = { "MARKS/S", TABLE_IF_NONZERO | TABLE_SPARE(2), CONGESTED },
	[CNPS] = { "CNPS/S", TABLE_SPARE(2), CONGESTED },
	[LOSS] = { "LOSS/S", 0, LOSING },
};

static enum health health_of(const struct snapshot *shot, const struct row *row)
{
	enum health health = OK;
	struct level level;

	if (row_has(row, A(UP)) && !row_uint(row, A(UP)))
		health = DOWN;
	else if (row_has(row, A(UP)) && !row_reread(row, NULL))
		health = UNREAD;
	for (enum gauge gauge = 0; gauge < GAUGES; gauge++) {
		level = shown_level(shot, row, gauge);
		if (level.unit == UNIT(US) && level.value < BRIEF_PAUSES)
			health = fmax(health, level.value ? CONGESTED : OK);
		else if (level.value)
			health = fmax(health, gauges[gauge].health);
	}
	return health;
}

static void print_table(const struct snapshot *shot, const struct rows *rows,
			const struct label *labels)
{
	struct table table = {};
	char buffer[TEXT_MAX];

	for_each_row(row, rows) {
		view_labels(&table, labels, row);
		for_each(gauge, gauges, GAUGES) {
			struct level level = shown_level(shot, row, gauge_at);
			bool pause = gauge_at == PAUSED || gauge_at == PAUSING;

			table_number(&table, gauge.title,
				     gauge.flags | TABLE_IF_KNOWN, true, "%s%s",
				     level_text(level, buffer),
				     pause && level.value &&
				     level.unit != UNIT(US) ? "/s" : "");
		}
		if (!row_has(row, A(LQPN)))
			table_cell(&table, "STATUS", 0,
				   health_names[health_of(shot, row)]);
	}
	table_print(&table);
}

static void print_qps(const struct snapshot *shot, const struct snapshot *qps)
{
	struct ranking ranking = { .limit = SCREEN_QPS };
	struct rows worst = {};
	struct score score;
	enum health health;

	for_each_row(qp, &qps->rows[QPS]) {
		health = row_has(qp, A(DST)) ? health_of(shot, qp) : OK;
		if (health == OK)
			continue;
		score = congestion_score(qp, true);
		score.exposure += (health - (health == IS_PAUSING)) * 1e12;
		ranking_offer(&ranking, qp, score);
	}
	ranking_take(&ranking, &worst);
	if (qps->unprivileged)
		puts("\nThe QPs that suffer are shown only with CAP_NET_ADMIN: run it as root.");
	if (worst.count)
		printf("\n%zu QP%s affected, the worst first (* is a figure of the whole priority):\n",
		       ranking.offered, plural(ranking.offered));
	print_table(shot, &worst, brief_qp_labels);
	rows_free(&worst);
}

static void print_verdict(const struct snapshot *shot, const size_t *counts)
{
	size_t ports = shot->rows[PORTS].count;
	char time[TEXT_MAX], span[TEXT_MAX];
	const char *mark = ":";

	printf("%s at %s, over %s",
	       counts[LOSING] + counts[IS_PAUSED] + counts[IS_PAUSING] ?
	       "TROUBLE" : counts[UNREAD] ? "UNKNOWN" :
	       counts[DOWN] ? "CHECK" : "OK", text_time(shot->time, "%T", time),
	       text_duration((shot->time - shot->since) / 1e9, span));
	for (int health = LOSING; health >= OK; health--) {
		if (!counts[health])
			continue;
		printf("%s %zu %s", mark, counts[health], health_names[health]);
		mark = ",";
	}
	printf(" of %zu port%s\n", ports, plural(ports));
}

static void print_text(const struct snapshot *shot)
{
	static const struct label labels[] = {
		{ "PORT", A(NETDEV), 0 },
		{ "LINK", A(LINK), TABLE_IF_KNOWN | TABLE_SPARE(3) },
		{ "QPS", A(QPS), TABLE_RIGHT | TABLE_SPARE(4) },
		{ "SPEED", A(SPEED_MBPS), TABLE_RIGHT | TABLE_SPARE(1) },
		{}
	};
	struct ranking ranking = { .limit = SCREEN_PORTS };
	bool crowded = shot->rows[PORTS].count > SCREEN_PORTS;
	size_t counts[LOSING + 1] = {};
	struct snapshot qps = {};
	struct rows ports = {};
	enum health health;

	if (!shot->rows[PORTS].count) {
		puts(input_is_shut_out() ? LOOK_FROM_HOST : views[PORTS].none);
		return;
	}
	for_each_row(row, &shot->rows[PORTS]) {
		health = health_of(shot, row);
		counts[health]++;
		ranking_offer(&ranking, row,
			      (struct score){ true, crowded * health, 0 });
	}
	ranking_take(&ranking, &ports);
	print_verdict(shot, counts);
	print_table(shot, &ports, labels);
	if (crowded)
		printf("(\"rocetel -i 1 port\" has the other %zu)\n",
		       shot->rows[PORTS].count - ports.count);
	rows_free(&ports);

	if (counts[OK] + counts[DOWN] + counts[UNREAD] < ranking.offered) {
		fflush(stdout);
		if (!options.interval)
			input_check(input_read(&qps, BIT(QPS), NULL));
		if (qps.rows[QPS].count && !options.file) {
			sleep_until(monotonic_seconds() + QP_WATCH);
			input_check(input_read(&qps, BIT(QPS), NULL));
		}
		print_qps(shot, options.interval ? shot : &qps);
		snapshot_free(&qps);
	}
	for_each_row(row, &shot->rows[POLLERS])
		hints_for_poller(row);
	if (!options.interval)
		puts("\"rocetel doctor\" judges these figures, and the ports' settings.");
}

static bool has_been_congested(const struct row *qp)
{
	return congestion_score(qp, false).known;
}

static void print_json(const struct snapshot *shot)
{
	static struct listing parts[] = {
		{ .kind = PORTS, .key = "ports" },
		{ .kind = PRIORITIES, .key = "prios", .keep = prio_is_active },
		{ .kind = QPS, .key = "qps", .keep = has_been_congested,
		  .dump = input_congested, .sorted = true, .top = JSON_QPS },
	};
	struct filter one = { FILTER_CONGESTED | FILTER_LIMIT, .limit = 1 };

	json_open_object(NULL);
	if (shot)
		json_time("time", shot->time);
	listing_print(&parts[0], shot);
	listing_print(&parts[1], shot);
	if (input_dump(QPS, &one, NULL, NULL) != -EPERM)
		listing_print(&parts[2], shot);
	json_close_object();
}

static int overview(struct args *args)
{
	unsigned int wanted = OF_PORTS | (options.interval ? BIT(QPS) : 0);
	struct snapshot shot = {};

	args_end(args);
	input_check(input_open());
	if (options.json && !options.interval) {
		print_json(NULL);
		return 0;
	}
	input_span(&shot, wanted, NULL, (struct span){});
	if (!options.interval)
		print_text(&shot);
	while (options.interval && input_next(&shot, wanted, NULL)) {
		if (options.json) {
			print_json(&shot);
		} else {
			print_text(&shot);
			putchar('\n');
		}
	}
	snapshot_free(&shot);
	return 0;
}

COMMAND(overview, .object = "", .run = overview, .rates = true,
	.summary = "Each port's rates now, and any QPs that suffer");
