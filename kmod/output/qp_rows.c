// SPDX-License-Identifier: GPL-2.0
/* Finds the QPs and the owners that a query asks for. */
#include <net/ipv6.h>

#include "model/closed.h"
#include "output/rows.h"

/* QPs passed over in one hold of the lock, which keeps interrupts off. */
#define SKIP_BATCH	128

static bool info_matches(const struct rocetel_query *query,
			 const struct rocetel_qp_info *info)
{
	return (query->lqpn < 0 || query->lqpn == info->lqpn) &&
	       (query->prio == ROCETEL_NO_PRIO || query->prio == info->prio) &&
	       (!query->pid ||
		query->pid == pid_vnr(rocetel_process_pid(info->process))) &&
	       (!query->has_dst || (info->has & QP_HAS_PATH &&
				    ipv6_addr_equal(&query->dst, &info->dst)));
}

/* A job's thousands of like QPs would cost more to write than all the rest. */
static bool is_surplus(const struct rocetel_query *query,
		       struct rocetel_cursor *cursor,
		       const struct rocetel_qp *qp)
{
	const void *maker = (void *)qp->info.process ?: qp->info.owner;

	if (!query->run_limit || qp->stream || qp->hw)
		return false;
	cursor->part = maker == cursor->maker ? cursor->part + 1 : 0;
	cursor->maker = maker;
	return cursor->part >= query->run_limit;
}

static bool take_open(struct rocetel_query *query,
		      struct rocetel_cursor *cursor,
		      const struct rocetel_qp *qp)
{
	if (!info_matches(query, &qp->info) ||
	    !rocetel_query_has_port(query, rocetel_link_port(qp->link)) ||
	    !rocetel_link_matches(qp->link->name, query->link))
		return false;
	if (is_surplus(query, cursor, qp)) {
		cursor->rows++;
		return false;
	}
	rocetel_qp_view(qp, &query->qp, &query->cache);
	return true;
}

static bool take_closed(struct rocetel_query *query,
			const struct rocetel_qp_view *closed)
{
	if (!info_matches(query, &closed->info) ||
	    !rocetel_query_had_port(query, &closed->keys) ||
	    !rocetel_link_matches(closed->keys.link, query->link))
		return false;
	if (query->congested &&
	    !(closed->source &&
	      rocetel_counters_sum(&closed->own, CONGESTION_SIGN)))
		return false;
	query->qp = *closed;
	return true;
}

static bool take(struct rocetel_query *query, struct rocetel_cursor *cursor,
		 const struct rb_root *index, struct rocetel_entry *entry)
{
	const struct rocetel_qp_record *record;
	const struct rocetel_qp *qp;

	if (index == &rocetel_closed_qps) {
		record = container_of(entry, typeof(*record), by_id);
		return take_closed(query, &record->view);
	}

	if (index == &rocetel_qps)
		qp = container_of(entry, typeof(*qp), by_id);
	else if (index == &rocetel_congested_qps)
		qp = container_of(entry, typeof(*qp), by_congestion);
	else
		qp = container_of(entry, typeof(*qp), by_device);
	return take_open(query, cursor, qp);
}

/* The smallest index that has every QP asked for. All are in order of id. */
static const struct rb_root *index_for(const struct rocetel_query *query)
{
	const struct rocetel_device *device = NULL;
	const struct rocetel_link *link;

	if (query->closed)
		return &rocetel_closed_qps;
	if (query->congested)
		return &rocetel_congested_qps;
	if (!query->port)
		return &rocetel_qps;

	list_for_each_entry_rcu(link, &rocetel_links, node) {
		if (!rocetel_query_has_port(query, rocetel_link_port(link)))
			continue;
		if (device && device != link->device)
			return &rocetel_qps;
		device = link->device;
	}
	return device ? &device->qps : &rocetel_qps;
}

/* Leaves in the query the first QP from the cursor on that it asks for. */
bool rocetel_find_qp(struct rocetel_query *query, struct rocetel_cursor *cursor)
{
	const struct rb_root *index = index_for(query);
	struct rocetel_entry *entry;
	bool found = false;
	int n;

	do {
		spin_lock_irq(&rocetel_qp_lock);
		entry = rocetel_index_from(index, cursor->id);
		for (n = 0; entry && n < SKIP_BATCH && query->skips_left; n++) {
			cursor->id = entry->id + 1;
			found = take(query, cursor, index, entry);
			if (found)
				break;
			entry = cursor->rows < query->limit ?
				rocetel_index_next(entry) : NULL;
			query->skips_left--;
		}
		spin_unlock_irq(&rocetel_qp_lock);
	} while (entry && !found && query->skips_left);
	return found;
}

bool rocetel_next_qp(struct rocetel_query *query, struct rocetel_cursor *cursor,
		     struct rocetel_message *msg)
{
	if (!rocetel_find_qp(query, cursor))
		return false;
	rocetel_put_qp(msg, &query->qp);
	return true;
}

bool rocetel_next_owner(struct rocetel_query *query,
			struct rocetel_cursor *cursor,
			struct rocetel_message *msg)
{
	const struct rocetel_owner *owner;
	bool found = false;

	do {
		spin_lock_irq(&rocetel_qp_lock);
		owner = rocetel_owner_from(cursor->id);
		if (owner) {
			cursor->id = owner->entry.id + 1;
			found = !query->confined_to ||
				query->confined_to == owner->net_cookie;
		}
		if (found)
			rocetel_put_owner(msg, owner);
		spin_unlock_irq(&rocetel_qp_lock);
	} while (owner && !found);
	return found;
}
