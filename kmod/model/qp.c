// SPDX-License-Identifier: GPL-2.0
/* Making, finding and closing QP records. */
#include <linux/hash.h>
#include <linux/jhash.h>
#include <net/ipv6.h>

#include "model/failure.h"
#include "model/status.h"

/* QPs handled in one hold of the lock, which keeps interrupts off. */
#define VISIT_BATCH	32

struct rb_root rocetel_qps, rocetel_congested_qps;

static struct kmem_cache *qp_cache;
static struct hlist_head *by_number, *by_peer;
static unsigned int hash_bits;
/* Any user can choose the peer of a Soft-RoCE QP. */
static u32 peer_seed;
static u64 last_id;

static_assert(sizeof(struct rocetel_qp) <= 464);

u64 rocetel_qp_last_id(void)
{
	return READ_ONCE(last_id);
}

static struct hlist_head *number_bucket(const struct rocetel_device *device,
					u32 key)
{
	return &by_number[hash_32(key + hash32_ptr(device), hash_bits)];
}

static struct hlist_head *peer_bucket(const struct in6_addr *dst, u32 rqpn)
{
	return &by_peer[jhash2((__force const u32 *)dst->s6_addr32, 4,
			       peer_seed + rqpn) >> (32 - hash_bits)];
}

/* Under RCU or rocetel_qp_lock. */
struct rocetel_qp *rocetel_qp_find(const struct rocetel_device *device,
				   enum rocetel_qp_source source, u32 key)
{
	struct rocetel_qp *qp;

	hlist_for_each_entry_rcu(qp, number_bucket(device, key), by_number,
				 lockdep_is_held(&rocetel_qp_lock))
		if (qp->key == key && qp->source == source &&
		    READ_ONCE(qp->link)->device == device)
			return qp;
	return NULL;
}

/* A packet names only the QP that it is for. Under RCU or rocetel_qp_lock. */
struct rocetel_qp *rocetel_qp_find_sender(const struct rocetel_link *link,
					  const struct in6_addr *dst, u32 dqpn)
{
	struct rocetel_qp *qp;

	hlist_for_each_entry_rcu(qp, peer_bucket(dst, dqpn), by_peer,
				 lockdep_is_held(&rocetel_qp_lock))
		if (qp->info.rqpn == dqpn && READ_ONCE(qp->link) == link &&
		    ipv6_addr_equal(&qp->info.dst, dst))
			return qp;
	return NULL;
}

void rocetel_qp_rehash_peer(struct rocetel_qp *qp)
{
	const struct rocetel_qp_info *info = &qp->info;
	const u16 needed = QP_HAS_PATH | QP_HAS_RQPN;
	struct rocetel_qp *rival;

	lockdep_assert_held(&rocetel_qp_lock);
	hlist_del_init_rcu(&qp->by_peer);
	if (!rocetel_link_is_soft(qp->link) || (info->has & needed) != needed)
		return;

	/* If the peer has reused the number, the latest QP has the packets. */
	rival = rocetel_qp_find_sender(qp->link, &info->dst, info->rqpn);
	if (rival)
		hlist_del_init_rcu(&rival->by_peer);
	hlist_add_head_rcu(&qp->by_peer, peer_bucket(&info->dst, info->rqpn));
}

void rocetel_qp_set_congested(struct rocetel_qp *qp)
{
	lockdep_assert_held(&rocetel_qp_lock);
	WRITE_ONCE(qp->info.congested_at, ktime_get_coarse_ns());
	if (!qp->by_congestion.id && !hlist_unhashed(&qp->by_number))
		rocetel_index_add(&rocetel_congested_qps, &qp->by_congestion,
				  qp->by_id.id);
}

/* Returns the new record; NULL if the port is not RoCE; or an error if there is
 * no room or no memory. @device must have no record with the same key.
 */
struct rocetel_qp *rocetel_qp_open(struct rocetel_device *device,
				   const struct rocetel_qp_origin *origin)
{
	struct rocetel_link *link = rocetel_device_link(device, origin->port);
	struct rocetel_qp *qp;

	lockdep_assert_held(&rocetel_qp_lock);
	if (!link)
		return NULL;
	if (rocetel_used(QPS) >= rocetel_param(MAX_QPS))
		return ERR_PTR(-ENOSPC);
	/* The walk repairs a failure, so leave the reserves to the host. */
	qp = rocetel_allocated(kmem_cache_zalloc(qp_cache,
						 GFP_NOWAIT | __GFP_NOWARN));
	if (!qp)
		return ERR_PTR(-ENOMEM);
	if (origin->task) {
		qp->info.process = rocetel_process_of(origin->task);
		if (!qp->info.process) {
			kmem_cache_free(qp_cache, qp);
			return ERR_PTR(-ENOMEM);
		}
	}

	qp->source = origin->source;
	qp->key = origin->key;
	qp->cookie = origin->cookie;
	qp->walk = device->walk;
	qp->slot = -1;
	qp->needs_query = !origin->newborn;
	qp->seems_connected = origin->seems_connected;
	qp->info.first_seen = ktime_get_ns();
	qp->info.lqpn = origin->lqpn;
	qp->info.type = origin->type;
	qp->info.devx = origin->source == ROCETEL_QP_DEVX;
	qp->info.uncounted = qp->info.devx;
	qp->info.prio = ROCETEL_NO_PRIO;
	rocetel_qp_join(qp, link);
	if (origin->newborn)
		qp->info.has = QP_HAS_BIRTH | QP_HAS_STATE;
	if (origin->port)
		qp->info.has |= QP_HAS_PORT;
	qp->info.owner = rocetel_owner_join(origin->consumer, qp->info.process);
	rocetel_qp_refresh(qp);

	WRITE_ONCE(last_id, last_id + 1);
	rocetel_index_add(&rocetel_qps, &qp->by_id, last_id);
	rocetel_index_add(&device->qps, &qp->by_device, last_id);
	hlist_add_head_rcu(&qp->by_number, number_bucket(device, qp->key));
	rocetel_use(QPS, 1);
	return qp;
}

static void qp_free(struct rcu_head *rcu)
{
	struct rocetel_qp *qp = container_of(rcu, typeof(*qp), rcu);

	rocetel_owner_put(qp->info.owner);
	rocetel_process_put(qp->info.process);
	kfree(qp->stream);
	kfree(qp->hw);
	kmem_cache_free(qp_cache, qp);
}

/* With an @ending of 0 the QP lives on, and only our record of it goes. */
void rocetel_qp_close(struct rocetel_qp *qp, enum rocetel_ending ending)
{
	struct rocetel_device *device = qp->link->device;

	lockdep_assert_held(&rocetel_qp_lock);
	if (ending)
		rocetel_closed_add(qp, ending);
	else
		qp->info.owner->qps_total--;
	if (qp->set_serial)
		atomic_inc(&rocetel_set_changes);

	rocetel_qp_leave(qp);
	rocetel_owner_leave(qp->info.owner);
	hlist_del_init_rcu(&qp->by_number);
	hlist_del_init_rcu(&qp->by_peer);
	rb_erase(&qp->by_id.node, &rocetel_qps);
	rb_erase(&qp->by_device.node, &device->qps);
	if (qp->by_congestion.id)
		rb_erase(&qp->by_congestion.node, &rocetel_congested_qps);
	rocetel_use(QPS, -1);
	call_rcu(&qp->rcu, qp_free);
}

/**
 * rocetel_qps_visit() - call a function on a device's QPs, oldest first
 * @device: whose QPs
 * @cursor: the id to start from, and on return the one to go on from
 * @visit: runs under rocetel_qp_lock, may close its QP, returns true to stop
 * @arg: for @visit
 *
 * Context: may sleep.
 * Return: whether @visit stopped it.
 */
bool rocetel_qps_visit(struct rocetel_device *device, u64 *cursor,
		       rocetel_qp_visit *visit, void *arg)
{
	struct rocetel_entry *entry;
	struct rocetel_qp *qp;
	bool stop = false;
	int n;

	do {
		spin_lock_irq(&rocetel_qp_lock);
		entry = rocetel_index_from(&device->qps, *cursor);
		for (n = 0; entry && !stop && n < VISIT_BATCH; n++) {
			qp = container_of(entry, typeof(*qp), by_device);
			*cursor = entry->id + 1;
			entry = rocetel_index_next(entry);
			stop = visit(qp, arg);
		}
		spin_unlock_irq(&rocetel_qp_lock);
		cond_resched();
	} while (entry && !stop);
	return stop;
}

int rocetel_qps_init(void)
{
	unsigned int limit = max(rocetel_param(MAX_QPS), 2048U);

	/* Chains of eight at the limit, and of less than one on real hosts. */
	hash_bits = order_base_2(limit / 8);
	by_number = kvcalloc(2UL << hash_bits, sizeof(*by_number), GFP_KERNEL);
	if (!by_number)
		return -ENOMEM;
	by_peer = by_number + (1UL << hash_bits);
	peer_seed = get_random_u32();

	qp_cache = KMEM_CACHE(rocetel_qp, 0);
	if (!qp_cache)
		goto err_buckets;
	if (rocetel_owners_init())
		goto err_cache;
	return 0;

err_cache:
	kmem_cache_destroy(qp_cache);
err_buckets:
	kvfree(by_number);
	return -ENOMEM;
}

void rocetel_qps_exit(void)
{
	rocetel_failures_exit();
	rocetel_closed_exit();
	rocetel_owners_exit();
	/* A packet may still be in a hook that has been unregistered. */
	synchronize_rcu();
	rcu_barrier();
	kmem_cache_destroy(qp_cache);
	kvfree(by_number);
}
