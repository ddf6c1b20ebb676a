// SPDX-License-Identifier: GPL-2.0
/* What happens to single QPs, and ionic's counter sets, which show it. */
#include <linux/math64.h>

#include "simnic.h"

/* One QP's contribution to one counter. */
struct sim_feed {
	struct list_head node;
	struct sim_stat *stat;
	u64 rate;
	u64 since_ns;
	u64 base;		/* the total at since_ns */
	u64 credited;
};

static void settle_qp(struct simnic *nic, struct sim_qp *qp)
{
	struct sim_feed *feed;
	u64 total;

	lockdep_assert_held(&nic->lock);
	list_for_each_entry(feed, &qp->feeds, node) {
		total = feed->base +
			mul_u64_u64_div_u64(ktime_get_ns() - feed->since_ns,
					    feed->rate, NSEC_PER_SEC);
		feed->stat->base += total - feed->credited;
		feed->credited = total;
	}
}

/* Credit what the QPs have done so far to the counters that they now feed. */
void sim_settle(struct simnic *nic)
{
	struct sim_qp *qp;

	list_for_each_entry(qp, &nic->busy_qps, busy_node)
		settle_qp(nic, qp);
}

static void restart_feed(struct sim_feed *feed, u64 rate, u64 extra)
{
	feed->base = feed->credited + extra;
	feed->since_ns = ktime_get_ns();
	feed->rate = rate;
}

static struct sim_feed *find_feed(struct sim_qp *qp, struct sim_stat *stat)
{
	struct sim_feed *feed;

	list_for_each_entry(feed, &qp->feeds, node)
		if (feed->stat == stat)
			return feed;
	feed = kzalloc(sizeof(*feed), GFP_KERNEL);
	if (feed) {
		feed->stat = stat;
		list_add(&feed->node, &qp->feeds);
	}
	return feed;
}

/* feed QPN STAT RATE EXTRA, where a negative rate keeps the old one */
int sim_cmd_feed(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_feed *feed;
	struct sim_qp *qp;
	u32 qpn, index;
	u64 extra;
	s64 rate;

	if (sscanf(cmd->args, "%u %u %lld %llu", &qpn, &index, &rate,
		   &extra) != 4 || !sim_stat_at(nic, index))
		return -EINVAL;
	qp = xa_load(&nic->rdma->qps, qpn);
	if (!qp)
		return -ENOENT;

	settle_qp(nic, qp);
	feed = find_feed(qp, sim_stat_at(nic, index));
	if (!feed)
		return -ENOMEM;
	restart_feed(feed, rate < 0 ? feed->rate : rate, extra);
	list_move(&qp->busy_node, &nic->busy_qps);
	settle_qp(nic, qp);
	return 0;
}

void sim_qp_silence(struct simnic *nic, struct sim_qp *qp)
{
	struct sim_feed *feed;

	mutex_lock(&nic->lock);
	settle_qp(nic, qp);
	list_for_each_entry(feed, &qp->feeds, node)
		restart_feed(feed, 0, 0);
	mutex_unlock(&nic->lock);
}

static void move_qp(struct simnic *nic, struct sim_qp *qp, struct sim_set *set)
{
	lockdep_assert_held(&nic->lock);
	settle_qp(nic, qp);
	list_del_init(&qp->set_node);
	if (set)
		list_add(&qp->set_node, &set->qps);
}

void sim_qp_forget(struct simnic *nic, struct sim_qp *qp)
{
	struct sim_feed *feed, *next;

	mutex_lock(&nic->lock);
	move_qp(nic, qp, NULL);
	list_for_each_entry_safe(feed, next, &qp->feeds, node)
		kfree(feed);
	INIT_LIST_HEAD(&qp->feeds);
	list_del_init(&qp->busy_node);
	mutex_unlock(&nic->lock);
}

static struct sim_set *set_of(struct rdma_counter *counter)
{
	return xa_load(&to_sim_rdma(counter->device)->sets, counter->id);
}

static struct rdma_hw_stats *sim_counter_alloc_stats(struct rdma_counter *c)
{
	return sim_alloc_stats(c->device, SIM_LIST_QP);
}

static int alloc_set(struct rdma_counter *counter)
{
	struct sim_rdma *rdma = to_sim_rdma(counter->device);
	struct simnic *nic = rdma->nic;
	struct sim_set *set;
	int err;

	set = kzalloc(sizeof(*set), GFP_KERNEL);
	if (!set)
		return -ENOMEM;
	INIT_LIST_HEAD(&set->qps);
	err = sim_firmware(nic, SIM_SET_ALLOC) ?:
	      xa_alloc(&rdma->sets, &counter->id, set,
		       XA_LIMIT(1, nic->opt.max_sets), GFP_KERNEL);
	if (err)
		kfree(set);
	return err;
}

static int sim_counter_dealloc(struct rdma_counter *counter)
{
	struct sim_rdma *rdma = to_sim_rdma(counter->device);
	struct sim_set *set = xa_erase(&rdma->sets, counter->id);
	struct simnic *nic = rdma->nic;
	struct sim_qp *qp, *next;

	if (!set)
		return 0;
	/* The core goes on after a failed unbind of a QP that it destroys. */
	mutex_lock(&nic->lock);
	list_for_each_entry_safe(qp, next, &set->qps, set_node)
		move_qp(nic, qp, NULL);
	mutex_unlock(&nic->lock);
	kfree(set);
	return sim_firmware(nic, SIM_SET_FREE);
}

static int switch_set(struct simnic *nic, struct sim_qp *qp, enum sim_op op)
{
	if (WARN(qp->destroyed, "simnic: binding of destroyed QP %u\n",
		 qp->ib.qp_num))
		return -EINVAL;
	return sim_firmware(nic, op);
}

static int SIM_BIND_OP(sim_bind_qp, struct rdma_counter *counter,
		       struct ib_qp *ibqp)
{
	struct simnic *nic = to_simnic(ibqp->device);
	struct sim_qp *qp = to_sim_qp(ibqp);
	bool fresh = !counter->id;
	struct sim_set *set;
	int err;

	sim_assert_held(&counter->lock);
	err = fresh ? alloc_set(counter) : 0;
	if (err)
		return err;
	set = set_of(counter);
	err = switch_set(nic, qp, SIM_BIND);
	if (err) {
		if (fresh) {
			sim_counter_dealloc(counter);
			counter->id = 0;
		}
		return err;
	}
	mutex_lock(&nic->lock);
	move_qp(nic, qp, set);
	mutex_unlock(&nic->lock);
	ibqp->counter = counter;
	return 0;
}

static int SIM_BIND_OP(sim_unbind_qp, struct ib_qp *ibqp)
{
	struct simnic *nic = to_simnic(ibqp->device);
	struct sim_qp *qp = to_sim_qp(ibqp);
	int err;

	sim_assert_held(&ibqp->counter->lock);
	err = switch_set(nic, qp, SIM_UNBIND);
	if (err)
		return err;
	mutex_lock(&nic->lock);
	move_qp(nic, qp, NULL);
	mutex_unlock(&nic->lock);
	ibqp->counter = NULL;
	return 0;
}

/* A read sums the whole lives of the present members, so it falls when one
 * leaves. Success is a positive count.
 */
static int sim_counter_update_stats(struct rdma_counter *counter)
{
	struct simnic *nic = to_simnic(counter->device);
	struct sim_stat *first = sim_first(nic, SIM_LIST_QP);
	struct rdma_hw_stats *stats = counter->stats;
	struct sim_set *set = set_of(counter);
	struct sim_feed *feed;
	struct sim_qp *qp;
	int err = 0;

	sim_assert_held(&counter->lock);
	if (WARN(!set, "simnic: read of freed counter set %u\n", counter->id))
		return -EINVAL;
	memset(stats->value, 0, stats->num_counters * sizeof(*stats->value));
	mutex_lock(&nic->lock);
	list_for_each_entry(qp, &set->qps, set_node) {
		err = sim_firmware(nic, SIM_SET_STATS);
		if (err)
			break;
		settle_qp(nic, qp);
		list_for_each_entry(feed, &qp->feeds, node)
			if (feed->stat->list == SIM_LIST_QP)
				stats->value[feed->stat - first] +=
					feed->credited;
	}
	mutex_unlock(&nic->lock);
	return err ?: stats->num_counters;
}

void sim_sets_set_ops(struct sim_rdma *rdma)
{
	static const struct ib_device_ops ops = {
		.counter_alloc_stats = sim_counter_alloc_stats,
		.counter_update_stats = sim_counter_update_stats,
		.counter_dealloc = sim_counter_dealloc,
		.counter_bind_qp = sim_bind_qp,
		.counter_unbind_qp = sim_unbind_qp,
		SIM_COUNTER_OBJECT_OPS
	};

	if (rdma->nic->list[SIM_LIST_QP].count)
		ib_set_device_ops(&rdma->ib, &ops);
}
