// SPDX-License-Identifier: GPL-2.0
#include "model/pace.h"

#define P(name)		ROCETEL_A_PROGRESS_##name
#define PSNS		(1 << 24)
/* A fall of up to this much is a retry. It is the longest message's packets. */
#define MOST_STEP_BACK	(1 << 21)
/* A millisecond at 400G. No QP has more on its way. */
#define MOST_IN_FLIGHT	65536
#define SOFT_CEILING	4e6
/* More packets a second than one QP reaches with small messages. */
#define LEAST_CEILING	50e6
#define UNKNOWN_MBPS	800e3
#define MOST_BLUR	0.05

void pace_start(struct pace *pace, const struct row *qp)
{
	const struct row *port = qp->port ?: qp;
	double mbps = row_uint(port, A(SPEED_MBPS)) ?: UNKNOWN_MBPS;
	double bytes = fmin(row_uint(qp, A(MTU)) ?: 1024, 1024);

	*pace = (struct pace){ .live = row_uint(port, A(SOFT)) };
	pace->ceiling = pace->live ? SOFT_CEILING :
			fmax(mbps * 1e6 / 8 / bytes, LEAST_CEILING);
}

double pace_longest_gap(const struct pace *pace)
{
	return (PSNS - MOST_STEP_BACK) / pace->ceiling;
}

/* Returns how far the number went, or 0 if that is in doubt. */
static int64_t count_step(const struct pace *pace, struct pace_count *count,
			  const uint64_t *now, unsigned int psn)
{
	const uint64_t *last = pace->last.v;
	double seconds = (now[P(READ_US)] - last[P(READ_US)]) / 1e6;
	double blur = now[P(COST_US)] / 2e6, blur_last = last[P(COST_US)] / 2e6;
	int64_t step = (now[psn] - last[psn]) % PSNS;
	double most = seconds + blur + blur_last;
	bool was_running = count->running;

	step -= step > PSNS - MOST_STEP_BACK ? PSNS : 0;
	count->moved |= step;
	/* The last test is for a QP that has reconnected with a new number. */
	count->running = !step || (most < pace_longest_gap(pace) &&
				   step < 2 * pace->ceiling * most);
	if (!count->running)
		return 0;
	count->packets += step;
	count->seconds += seconds;
	/* Only the ends of an unbroken run of readings blur its length. */
	count->blur += blur + (was_running ? -blur_last : blur_last);
	return step;
}

static void take_step(struct pace *pace, const uint64_t *now)
{
	int64_t step = count_step(pace, &pace->tx, now, P(SQ_PSN));

	count_step(pace, &pace->rx, now, P(RQ_PSN));
	if (-step > pace->deepest_step_back)
		pace->deepest_step_back = -step;
	pace->acked |= now[P(ACKED_PSN)] != pace->last.v[P(ACKED_PSN)];
	pace->retried |= step < 0 ||
			 now[P(RETRY_STATE)] != pace->last.v[P(RETRY_STATE)];
}

void pace_add(struct pace *pace, const struct row *reply, double watch)
{
	double slowest = MOST_BLUR * watch * 1e6;
	struct values now;

	row_values(reply, A(PROGRESS), &now);
	/* A slow reading cannot be placed in time. */
	if (now.v[P(COST_US)] > slowest)
		return;
	if (pace->readings == 1 && pace->last.v[P(COST_US)] > slowest)
		pace->readings = 0;
	if (pace->readings++)
		take_step(pace, now.v);
	pace->live |= now.has[P(OUTSTANDING)];
	pace->ever_clear |= !now.v[P(OUTSTANDING)];
	pace->last = now;
}

/* Or 0, if the readings cannot tell. */
static enum rocetel_activity activity_of(const struct pace *pace)
{
	const struct values *last = &pace->last;
	int64_t window = last->has[P(ACKED_PSN)] ? MOST_IN_FLIGHT :
						   pace->deepest_step_back;

	if (pace->acked)
		return ROCETEL_ACTIVITY_SENDING;
	if (pace->deepest_step_back && pace->tx.packets <= window)
		return ROCETEL_ACTIVITY_STALLED;
	if (pace->tx.moved)
		return ROCETEL_ACTIVITY_SENDING;
	if (!pace->ever_clear)
		return ROCETEL_ACTIVITY_STALLED;
	return last->has[P(OUTSTANDING)] && !last->v[P(OUTSTANDING)] ?
		ROCETEL_ACTIVITY_IDLE : 0;
}

static void put_part(struct nlmsghdr *message, const struct row *row,
		     bool of_pace)
{
	for_each_attr(attr, attrs_of(row->attrs, row->len)) {
		if (is_of_pace(attr_id(attr)) == of_pace)
			mnl_attr_put(message, attr->nla_type, attr_len(attr),
				     attr_data(attr));
	}
}

static void replace(struct row **qp, const struct nlmsghdr *message)
{
	struct row *row = row_end(message);

	row->when = (*qp)->when;
	row->before = (*qp)->before;
	row->port = (*qp)->port;
	free(*qp);
	*qp = row;
}

static void put_rate(struct nlmsghdr *message, unsigned int attr,
		     const struct pace_count *count, bool stalled)
{
	if (stalled || (count->seconds && !count->moved))
		mnl_attr_put_u32(message, attr, 0);
	else if (count->seconds && count->blur <= MOST_BLUR * count->seconds)
		mnl_attr_put_u32(message, attr,
				 round(fmax(count->packets, 0) /
				       count->seconds));
}

void pace_finish(const struct pace *pace, struct row **qp)
{
	enum rocetel_activity activity = activity_of(pace);
	struct nlmsghdr *message = row_begin();

	put_part(message, *qp, false);
	/* Some drivers give the first numbers for ever. */
	if (pace->readings > 1 &&
	    (pace->live || pace->tx.moved || pace->rx.moved)) {
		put_rate(message, A(TX_PACKETS_PER_S), &pace->tx,
			 activity == ROCETEL_ACTIVITY_STALLED);
		put_rate(message, A(RX_PACKETS_PER_S), &pace->rx, false);
		if (activity)
			mnl_attr_put_u32(message, A(ACTIVITY), activity);
		if (pace->retried)
			mnl_attr_put(message, A(RETRYING), 0, "");
	}
	replace(qp, message);
}

void pace_copy(const struct row *from, struct row **qp)
{
	struct nlmsghdr *message = row_begin();

	put_part(message, *qp, false);
	put_part(message, from, true);
	replace(qp, message);
}
