// SPDX-License-Identifier: GPL-2.0
#include "cmd/scrape.h"
#include "format/prom.h"
#include "model/ranking.h"

const struct scrape_limits scrape_defaults = { .qps = 20, .owners = 200 };

static const struct part {
	const char *name;
	enum kind kind;
} parts[] = {
	{ "ports", PORTS }, { "priorities", PRIORITIES },
	{ "pollers", POLLERS }, { "owners", OWNERS }, { "qps", QPS },
	{ "groups", SETS },
};

bool scrape_parse(struct scrape_limits *limits, struct args *args)
{
	if (arg_is(args, "top"))
		limits->qps = arg_uint(args, 0, 1000);
	else if (arg_is(args, "owners"))
		limits->owners = arg_uint(args, 0, 10000);
	else if (arg_is(args, "ports-only"))
		limits->ports_only = true;
	else if (arg_is(args, "public-qps"))
		limits->public_qps = true;
	else
		return false;
	return true;
}

static int offer(const struct row *row, void *ranking)
{
	struct score score = congestion_score(row, false);

	/* A job that has ended must not keep out one that runs. */
	if (row_has(row, A(QPS_TOTAL)))
		score = (struct score){ true, !!row_uint(row, A(QPS)),
					score.own };
	/* A set with one QP is that QP's own. */
	else if (row_has(row, A(QPS)) && row_uint(row, A(QPS)) < 2)
		return 0;
	ranking_offer(ranking, row, score);
	return 0;
}

/* Of owners, QPs and counter sets, only the most congested are listed. */
static int read_best(struct snapshot *shot, enum kind kind,
		     struct ranking *ranking)
{
	int err;

	if (!ranking->limit)
		return 0;
	if (kind == QPS) {
		input_recall(shot);
		return input_congested_in(shot, ranking->limit, rows_add,
					  &shot->rows[QPS]);
	}
	err = input_dump(kind, NULL, offer, ranking);
	ranking_take(ranking, &shot->rows[kind]);
	return err;
}

static void put_gauge(FILE *out, const char *name, const char *help,
		      uint64_t value)
{
	struct prom_family family = prom_family(out, "roce", name, help);

	prom_sample(&family, "", TEXTS(""), value, 0);
}

static void put_parts(FILE *out, const struct scrape_limits *limits,
		      struct snapshot *shot, int err)
{
	bool withheld = limits->withheld && !limits->public_qps;
	bool ports_only = limits->ports_only || withheld;
	size_t i, count, omitted = 0;
	bool success[ARRAY_SIZE(parts)];
	struct prom_family family;

	for (count = 0; count < ARRAY_SIZE(parts); count++) {
		enum kind kind = parts[count].kind;
		struct ranking ranking = {
			.limit = kind == OWNERS ? limits->owners : limits->qps,
		};

		if (kinds[kind].private && ports_only)
			break;
		success[count] = kinds[kind].private ?
				 !read_best(shot, kind, &ranking) : !err;
		if (kind == OWNERS)
			omitted = ranking.offered - shot->rows[kind].count;
	}
	metrics_of(out, STATUS, &shot->rows[STATUS]);
	for (i = 0; i < count; i++)
		metrics_of(out, parts[i].kind, &shot->rows[parts[i].kind]);
	family = prom_family(out, "roce", "scrape_success",
			     "This part of the scrape could be read.");
	for (i = 0; i < count; i++)
		prom_sample(&family, "", TEXTS("part=\"", parts[i].name, "\","),
			    success[i], 0);
	if (!limits->ports_only)
		put_gauge(out, "scrape_withheld",
			  "Owners and QPs are left out, for want of the token or of public-qps.",
			  withheld);
	if (!ports_only && limits->owners)
		put_gauge(out, "scrape_omitted_owners",
			  "Owners left out by the limit.", omitted);
}

int scrape(FILE *out, const struct scrape_limits *limits)
{
	struct snapshot shot = {};
	bool up;
	int err;

	/* A reload may give the family another number, so look it up anew. */
	err = input_open() ?: input_read(&shot, PRESENT_KINDS, NULL);
	up = shot.rows[STATUS].count;
	put_gauge(out, "up", "The rocetel module answered.", up);
	if (up)
		put_parts(out, limits, &shot, err);
	snapshot_free(&shot);
	client_close();
	return up ? 0 : err;
}
