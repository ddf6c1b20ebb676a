// SPDX-License-Identifier: GPL-2.0
/* A job's log has the lines of many hosts, whose devices and QP numbers are
 * alike. In a pod, the host's name and the pid are not those of the node. So
 * addresses can rule a QP out, but names and pids only speak for one.
 */
#include <ctype.h>
#include <time.h>

#include "analysis/why/why.h"

#define DATE_WITHIN	120	/* bytes from the start of the line */
#define SAME_TIME	10000000000

/* What a row has in common with a line. The higher bit decides a choice. */
enum {
	GONE	= BIT(0),
	SUSPECT	= BIT(1),
	PEER	= BIT(2),
	FAILED	= BIT(3),
	PID	= BIT(4),
	NAMED	= BIT(5),
};

static uint64_t read_date(const char *text, uint64_t now)
{
	static const char *const formats[] = {
		"%Y-%m-%d %T", "%Y-%m-%dT%T", "%b %d %T %Y]", "%b %d %T", "%s.",
	};
	time_t seconds = now / 1000000000;
	struct tm today, tm;

	localtime_r(&seconds, &today);
	today.tm_isdst = -1;
	for (const char *at = text; *at && at < text + DATE_WITHIN; at++) {
		if (!isalnum(*at) || (at > text && !strchr("[ ", at[-1])))
			continue;
		for_each(format, formats, ARRAY_SIZE(formats)) {
			tm = today;
			if (strptime(at, format, &tm) && tm.tm_year > 110 &&
			    tm.tm_year < 300)
				return mktime(&tm) * 1000000000ULL;
		}
	}
	return 0;
}

static bool is_given(const struct in6_addr *address)
{
	return !IN6_IS_ADDR_UNSPECIFIED(address);
}

/* 1 if they are equal, -1 if they differ, and 0 if either is unknown. */
static int weigh_address(const struct in6_addr *address, const struct row *row,
			 unsigned int id)
{
	struct in6_addr own;

	if (!is_given(address) || !row_has(row, id))
		return 0;
	own = row_address(row, id);
	return IN6_ARE_ADDR_EQUAL(address, &own) ? 1 : -1;
}

static int weigh(uint32_t number, const struct row *row, unsigned int id)
{
	if (!number || !row_has(row, id))
		return 0;
	return number == row_uint(row, id) ? 1 : -1;
}

static bool is_foreign(const char *host, const struct snapshot *shot)
{
	size_t len = strcspn(host, ".");

	return len && (len != strcspn(shot->host, ".") ||
		       strncasecmp(host, shot->host, len));
}

/* Whether a line that names nothing of a failed QP's can be about it. */
static bool may_guess(const struct clue_keys *keys, bool foreign)
{
	return keys->connecting ||
	       (!foreign &&
		(*keys->link || (!keys->pid && !is_given(&keys->peer))));
}

/* How well the row fits, or 0 for not at all. */
static unsigned int fit(const struct clue_keys *keys, bool foreign,
			const struct row *row)
{
	int src, dst, peer, qpn = weigh(keys->lqpn, row, A(LQPN));
	unsigned int marks;

	if (qpn < 0 || keys->connecting != event_is(row, EVENT(CONNECT_FAILED)))
		return 0;
	src = weigh_address(&keys->src, row, A(SRC));
	dst = weigh_address(&keys->dst, row, A(DST));
	if (src < 0 || dst < 0 ||
	    (!dst && weigh(keys->error, row, A(ERRNO)) < 0) ||
	    (*keys->link && !names_link(keys->link, row)) ||
	    (*keys->owner &&
	     !strstr(row_str(row, A(OWNER)) ?: "", keys->owner)))
		return 0;
	if (event_is(row, EVENT(UNPLACED_QP_ERROR)))
		return may_guess(keys, foreign) ||
		       (*keys->link && !is_given(&keys->src));
	if (!keys->connecting && !row_has(row, A(DST)))
		return 0;

	peer = weigh_address(&keys->peer, row, A(DST));
	marks = (row_has(row, A(CLOSED)) ? GONE : 0) |
		(row_has(row, A(SUSPECT)) ? SUSPECT : 0) |
		(peer > 0 ? PEER : 0) | (failure_time(row) ? FAILED : 0) |
		(weigh(keys->pid, row, A(PID)) > 0 ? PID : 0);
	if (!(marks & PID || src || dst || qpn || peer > 0 || *keys->owner))
		return marks & FAILED && may_guess(keys, foreign) ? marks : 0;
	if (marks & (FAILED | SUSPECT))
		return marks | NAMED;
	/* The module knows of no failure, so the line must leave no doubt. */
	if ((marks & PID && (qpn || (marks & GONE && (dst || peer > 0)))) ||
	    (qpn && (src || !foreign)) || (marks & GONE && *keys->owner))
		return marks | NAMED;
	return 0;
}

/* The other end need not have failed: it may be the cause. */
static unsigned int fit_reversed(const struct clue_keys *keys, bool foreign,
				 const struct row *row)
{
	if (weigh_address(&keys->dst, row, A(SRC)) <= 0 ||
	    weigh_address(&keys->src, row, A(DST)) <= 0 ||
	    weigh(keys->lqpn, row, A(RQPN)) < 0 || keys->connecting)
		return 0;
	return NAMED | (failure_time(row) ? FAILED : 0) |
	       (row_has(row, A(CLOSED)) ? GONE : 0);
}

/* Of those that fit best, take the nearest to the line's date, or the last. */
static void offer(struct match *match, const struct row *row, uint64_t now,
		  bool better)
{
	uint64_t near, time = failure_time(row) ?: row_uint(row, A(CLOSED_AT));

	if (!match->row)
		match->logged = read_date(match->clue->text, now);
	near = match->logged && match->logged < now ? match->logged : now;
	time = time ?: near;
	if (!better && llabs((int64_t)(time - match->time)) < SAME_TIME) {
		/* A QP's events repeat its row. */
		match->rivals += !row_has(row, A(EVENT));
	} else if (better || llabs((int64_t)(time - near)) <
			     llabs((int64_t)(match->time - near))) {
		match->row = row;
		match->time = time;
		match->rivals = 0;
	}
}

static void search(struct match *match, const struct snapshot *shot,
		   typeof(fit) *fit_of)
{
	static const enum kind places[] = { QPS, CLOSED_QPS, EVENTS };
	const struct clue_keys *keys = &match->clue->keys;
	bool foreign = is_foreign(keys->host, shot);
	unsigned int marks, best = 0;

	for_each(kind, places, ARRAY_SIZE(places)) {
		for_each_row(row, &shot->rows[kind]) {
			marks = fit_of(keys, foreign, row);
			if (marks & FAILED)
				marks &= ~GONE;
			if (!marks || marks < best)
				continue;
			offer(match, row, shot->time, marks > best);
			match->guessed = !(marks & NAMED);
			best = marks;
		}
	}
}

struct match clue_match(const struct clue *clue, const struct snapshot *shot)
{
	struct match match = { .clue = clue };

	search(&match, shot, fit);
	match.from_peer = !match.row;
	if (match.from_peer && is_given(&clue->keys.src))
		search(&match, shot, fit_reversed);
	return match;
}
