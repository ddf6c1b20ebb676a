// SPDX-License-Identifier: GPL-2.0
/* A NIC fails a QP without telling the kernel, but its port counts why. So the
 * count is set against the QPs that are found in the error state. A program
 * that gets an error often exits before any query could see that state, and
 * then its QP is named only if there is no other that it can have been.
 */
#include "model/failure.h"
#include "model/status.h"

/* Records looked at in one go, with interrupts off. */
#define MAX_SUSPECTS		512
#define MAX_WAITING		256
#define WAIT_FOR_CAUSE		(2 * HZ)

/* Failures whose events wait for their port's next reading to give the cause.
 */
static LIST_HEAD(waiting);
static unsigned int nr_waiting;

static void stop_waiting(struct work_struct *work);
static DECLARE_DELAYED_WORK(wait_work, stop_waiting);

static enum rocetel_failure sole_cause(const struct rocetel_failures *failures)
{
	return is_power_of_2(failures->causes) ? __ffs(failures->causes) : 0;
}

static void report(struct rocetel_qp_record *record)
{
	rocetel_watcher.qp_event(record, ROCETEL_EVENT_QP_ERROR, 0);
	rocetel_qp_record_put(record);
}

static void note_failure(struct rocetel_qp *qp, enum rocetel_failure failure,
			 bool may_wait)
{
	struct rocetel_failures *failures = &qp->link->failures;
	struct rocetel_qp_record *record;

	if (!failure && qp->stream)
		failure = rocetel_tap->failure_of(qp->stream);
	if (!failure && failures->unexplained > 0 && !qp->info.uncounted)
		failure = sole_cause(failures);
	qp->info.failure = failure;
	qp->info.failed_at = qp->disconnected_at ?: ktime_get_ns();
	if (!qp->info.uncounted &&
	    (!failure || failures->countable & BIT(failure)))
		failures->unexplained--;
	failures->found_at = ktime_get_ns();

	record = rocetel_qp_record_new(qp);
	if (!record)
		return;
	if (failure || !may_wait || qp->info.uncounted ||
	    nr_waiting == MAX_WAITING) {
		report(record);
		return;
	}
	list_add_tail(&record->by_age, &waiting);
	nr_waiting++;
	queue_delayed_work(rocetel_wq, &wait_work, WAIT_FOR_CAUSE);
	rocetel_poller_soon(&qp->link->poller);
}

/* For a driver's own word on it. @failure may be 0. */
void rocetel_qp_failed(struct rocetel_qp *qp, enum rocetel_failure failure)
{
	lockdep_assert_held(&rocetel_qp_lock);
	if (qp->info.has & QP_HAS_STATE &&
	    (qp->info.state < ROCETEL_QP_STATE_RTR ||
	     qp->info.state == ROCETEL_QP_STATE_ERR))
		return;
	qp->changes++;
	qp->info.state = ROCETEL_QP_STATE_ERR;
	qp->info.has |= QP_HAS_STATE;
	rocetel_qp_refresh(qp);
	note_failure(qp, failure, true);
}

/* If no one asked for the state, the NIC has given up on the QP. Without probes
 * there is no knowing who asked, so only a failure on the port shows it.
 */
void rocetel_qp_entered_error(struct rocetel_qp *qp, bool queried)
{
	if (queried &&
	    (READ_ONCE(rocetel_probing) || qp->link->failures.unexplained > 0))
		note_failure(qp, 0, false);
	else
		qp->disconnected_at = ktime_get_ns();
}

/* The QP may have been closed, or reset, while its event waited. */
static void end_wait(struct rocetel_qp_record *record,
		     enum rocetel_failure failure)
{
	struct rocetel_qp_info *info = NULL;
	struct rocetel_entry *entry;
	u64 id = record->view.id;

	entry = rocetel_index_from(&rocetel_qps, id);
	if (entry && entry->id == id)
		info = &container_of(entry, struct rocetel_qp, by_id)->info;
	entry = rocetel_index_from(&rocetel_closed_qps, id);
	if (entry && entry->id == id)
		info = &container_of(entry, typeof(*record), by_id)->view.info;
	if (info && info->failed_at == record->view.info.failed_at)
		WRITE_ONCE(info->failure, failure);

	record->view.info.failure = failure;
	list_del(&record->by_age);
	nr_waiting--;
	report(record);
}

static void stop_waiting(struct work_struct *work)
{
	u64 overdue = ktime_get_ns() - jiffies_to_nsecs(WAIT_FOR_CAUSE) / 2;
	struct rocetel_qp_record *record, *next;

	spin_lock_irq(&rocetel_qp_lock);
	list_for_each_entry_safe(record, next, &waiting, by_age)
		if (!work || record->view.info.failed_at < overdue)
			end_wait(record, 0);
	if (nr_waiting)
		queue_delayed_work(rocetel_wq, &wait_work, WAIT_FOR_CAUSE);
	spin_unlock_irq(&rocetel_qp_lock);
}

/* The counter of each cause. The first includes the second. */
static const u16 counter_of[] = {
	[ROCETEL_FAILURE_RETRIES_EXCEEDED] = CTR(RETRIES_EXCEEDED),
	[ROCETEL_FAILURE_RNR_RETRIES_EXCEEDED] = CTR(RNR_RETRIES_EXCEEDED),
	[ROCETEL_FAILURE_REMOTE_INVALID_REQUEST] = CTR(REMOTE_INVALID_REQUESTS),
	[ROCETEL_FAILURE_REMOTE_ACCESS_ERROR] = CTR(REMOTE_ACCESS_ERRORS),
	[ROCETEL_FAILURE_REFUSED_REQUEST] = CTR(REFUSED_REQUESTS),
};

/* Returns how many failures a reading shows, at the least. */
static u64 count_causes(const struct rocetel_counters *delta,
			struct rocetel_failures *failures)
{
	u64 rnr = rocetel_or_zero(delta, CTR(RNR_RETRIES_EXCEEDED));
	u64 sum = 0, count;
	int cause;

	for (cause = 1; cause < ARRAY_SIZE(counter_of); cause++) {
		if (!rocetel_knows(delta, counter_of[cause]))
			continue;
		failures->countable |= BIT(cause);
		count = delta->value[counter_of[cause]];
		if (cause == ROCETEL_FAILURE_RETRIES_EXCEEDED)
			count -= min(count, rnr);
		if (count)
			failures->causes |= BIT(cause);
		sum += count;
	}
	if (!rocetel_knows(delta, CTR(SEND_FLUSHES)))
		return sum;

	/* An error that is no flush stands for the causes with no counter. */
	failures->countable = ~0UL;
	if (sum || rocetel_or_zero(delta, CTR(SEND_ERRORS)) <=
		   delta->value[CTR(SEND_FLUSHES)])
		return sum;
	failures->causes |= BIT(0);
	return 1;
}

/* Takes in a reading that followed the one at @since. Returns whether QPs may
 * have failed that are yet to be found.
 */
bool rocetel_failures_count(struct rocetel_link *link,
			    const struct rocetel_counters *delta, u64 since)
{
	struct rocetel_failures *failures = &link->failures;
	struct rocetel_qp_record *record, *next;
	u64 count;

	lockdep_assert_held(&rocetel_qp_lock);
	if (!failures->since)
		failures->causes = 0;
	count = count_causes(delta, failures);
	failures->unexplained += count;

	list_for_each_entry_safe(record, next, &waiting, by_age)
		if (record->link_id == link->id &&
		    (count || record->view.info.failed_at < delta->read_at))
			end_wait(record, failures->unexplained >= 0 ?
					 sole_cause(failures) : 0);

	/* A QP that was found before this reading failed some other way. */
	if (failures->unexplained < 0 && failures->found_at < delta->read_at)
		failures->unexplained = 0;
	if (count)
		failures->counted_at = ktime_get_ns();
	if (count && !failures->since)
		failures->since = since;
	return count;
}

/* Tapped packets would show a struggle. */
static bool may_have_failed(const struct rocetel_qp_view *view)
{
	const struct rocetel_counters *own = &view->own;

	return view->info.has & QP_HAS_PATH && !view->info.failed_at &&
	       rocetel_qp_is_reliable(&view->info) && !view->info.uncounted &&
	       (view->source != ROCETEL_SOURCE_WIRE ||
		rocetel_or_zero(own, CTR(TX_RETRANSMIT_PACKETS)) ||
		rocetel_or_zero(own, CTR(RX_RNR_NAKS)));
}

static bool is_open_suspect(const struct rocetel_qp *qp)
{
	const struct rocetel_failures *failures = &qp->link->failures;

	return failures->since && failures->unexplained > 0 &&
	       qp->disconnected_at >= failures->since && !qp->info.failed_at &&
	       rocetel_qp_is_reliable(&qp->info) && !qp->info.uncounted;
}

static bool count_open_suspect(struct rocetel_qp *qp, void *arg)
{
	qp->link->failures.suspects += is_open_suspect(qp);
	return false;
}

static bool judge_open_suspect(struct rocetel_qp *qp, void *arg)
{
	if (!is_open_suspect(qp))
		return false;
	qp->info.by_elimination = qp->link->failures.all_guilty;
	qp->info.suspect = !qp->info.by_elimination;
	if (qp->info.by_elimination)
		note_failure(qp, 0, false);
	return false;
}

static void judge_closed(struct rocetel_qp_record *record,
			 struct rocetel_failures *failures)
{
	struct rocetel_qp_info *info = &record->view.info;

	info->suspect = !failures->all_guilty;
	if (info->suspect)
		return;
	info->by_elimination = true;
	info->failure = sole_cause(failures);
	info->failed_at = record->live_until;
	WRITE_ONCE(record->view.ending, ROCETEL_ENDING_PORT_ERROR);
	failures->unexplained--;
	rocetel_closed_keep_longer(record);
	rocetel_watcher.qp_event(record, ROCETEL_EVENT_QP_ERROR, 0);
}

/* Counts them, or else judges them. Returns false if there were too many. */
static bool visit_closed_suspects(struct rocetel_link *link, bool judge)
{
	struct rocetel_failures *failures = &link->failures;
	struct rocetel_qp_record *record, *older;
	unsigned int seen = 0;

	list_for_each_entry_safe_reverse(record, older,
					 &rocetel_closed_ordinary, by_age) {
		if (record->view.closed_at < failures->since)
			break;
		if (seen++ == MAX_SUSPECTS)
			return false;
		if (record->link_id != link->id ||
		    record->live_until < failures->since ||
		    !may_have_failed(&record->view))
			continue;
		if (judge)
			judge_closed(record, failures);
		else
			failures->suspects++;
	}
	return true;
}

static void weigh_suspects(struct rocetel_link *link, u64 asked_at)
{
	struct rocetel_failures *failures = &link->failures;
	unsigned long claims = rocetel_link_claims(link);
	bool others_cleared;

	others_cleared = failures->untraced_at < failures->since &&
			 !(claims & ROCETEL_CLAIM_UNSEEN) &&
			 (!claims || asked_at > failures->counted_at);
	failures->all_guilty = visit_closed_suspects(link, false) &&
			       others_cleared &&
			       failures->suspects <= failures->unexplained;
	visit_closed_suspects(link, true);
}

/* Every open QP has been asked since @asked_at, unless that is 0. May sleep. */
void rocetel_failures_conclude(struct rocetel_device *device, u64 asked_at)
{
	struct rocetel_failures *failures;
	struct rocetel_link *link;
	u64 cursor = 0;

	rocetel_qps_visit(device, &cursor, count_open_suspect, NULL);
	spin_lock_irq(&rocetel_qp_lock);
	rocetel_for_each_link(link, device)
		if (link->failures.since && link->failures.unexplained > 0)
			weigh_suspects(link, asked_at);
	spin_unlock_irq(&rocetel_qp_lock);

	cursor = 0;
	rocetel_qps_visit(device, &cursor, judge_open_suspect, NULL);
	spin_lock_irq(&rocetel_qp_lock);
	rocetel_for_each_link(link, device) {
		failures = &link->failures;
		if (!failures->since)
			continue;
		if (failures->unexplained > 0)
			rocetel_watcher.unplaced_failures(link,
							  failures->unexplained,
							  sole_cause(failures));
		*failures = (struct rocetel_failures){
			.unexplained = min(failures->unexplained, 0LL),
			.found_at = failures->found_at,
			.untraced_at = failures->untraced_at,
			.countable = failures->countable,
		};
	}
	spin_unlock_irq(&rocetel_qp_lock);
}

void rocetel_failures_exit(void)
{
	cancel_delayed_work_sync(&wait_work);
	stop_waiting(NULL);
}
