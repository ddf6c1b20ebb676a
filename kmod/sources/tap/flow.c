// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "model/index.h"
#include "model/poller.h"
#include "model/status.h"
#include "sources/tap/flow.h"

#define EXPIRE_BATCH	64
#define KEY_WORDS	(sizeof(struct rocetel_flow_key) / sizeof(u64))

struct flow {
	struct hlist_node by_key;
	struct rocetel_flow_key key;
	struct rocetel_flow_class class;
	unsigned long last_seen;
	struct rocetel_stream stream;
	u64 first_seen;
	struct rocetel_entry by_id;
	struct rcu_head rcu;
};

/* Guards the index and changes to the buckets. Look-ups use RCU. */
static DEFINE_SPINLOCK(flow_lock);
static struct hlist_head *buckets;
static unsigned int hash_bits;
static u64 hash_key[KEY_WORDS * 2];
static struct rb_root by_id;
static u64 last_id;
static bool stopped;

static void expire(struct work_struct *work);
static DECLARE_DELAYED_WORK(expire_work, expire);

static void schedule_expiry(void)
{
	unsigned int ms = min(rocetel_param(FLOW_TIMEOUT_MS) / 4, 5000U);

	lockdep_assert_held(&flow_lock);
	if (by_id.rb_node && !stopped)
		queue_delayed_work(rocetel_wq, &expire_work,
				   msecs_to_jiffies(ms));
}

/* Pair-multiply-shift: universal, so a sender who does not know the random key
 * cannot aim at a bucket, and a fifth of the cost of hsiphash.
 */
static struct hlist_head *bucket_of(const struct rocetel_flow_key *key)
{
	u64 sum = 0;
	int i;

#pragma GCC unroll 8
	for (i = 0; i < KEY_WORDS; i++)
		sum += (hash_key[2 * i] + lower_32_bits(key->words[i])) *
		       (hash_key[2 * i + 1] + upper_32_bits(key->words[i]));
	return &buckets[sum >> (64 - hash_bits)];
}

static bool keys_equal(const u64 *a, const u64 *b)
{
	BUILD_BUG_ON(KEY_WORDS != 5);
	return !((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) |
		 (a[3] ^ b[3]) | (a[4] ^ b[4]));
}

static __always_inline struct flow *find(struct hlist_head *bucket,
					 const struct rocetel_flow_key *key)
{
	struct flow *flow;

	hlist_for_each_entry_rcu(flow, bucket, by_key)
		if (keys_equal(flow->key.words, key->words))
			return flow;
	return NULL;
}

static bool is_full(void)
{
	return rocetel_used(FLOWS) >= rocetel_param(MAX_FLOWS);
}

static struct flow *add(struct hlist_head *bucket,
			const struct rocetel_flow_key *key)
{
	struct flow *flow = find(bucket, key);

	lockdep_assert_held(&flow_lock);
	if (flow || stopped || is_full())
		return flow;
	flow = rocetel_allocated(kzalloc(sizeof(*flow),
					 GFP_NOWAIT | __GFP_NOWARN));
	if (!flow)
		return NULL;

	flow->key = *key;
	flow->first_seen = ktime_get_ns();
	flow->last_seen = jiffies;
	rocetel_stream_init(&flow->stream);
	rocetel_index_add(&by_id, &flow->by_id, ++last_id);
	hlist_add_head_rcu(&flow->by_key, bucket);
	rocetel_use(FLOWS, 1);
	schedule_expiry();
	return flow;
}

/* From a hook. Returns NULL if there is no room. */
struct rocetel_stream *rocetel_flow_stream(u32 port,
					   const struct rocetel_frame *frame,
					   struct rocetel_flow_class class)
{
	struct rocetel_flow_key key;
	struct hlist_head *bucket;
	struct flow *flow;

	memcpy(&key.src, frame->src, sizeof(key.src));
	memcpy(&key.dst, frame->dst, sizeof(key.dst));
	key.port = port;
	key.dqpn = frame->dqpn;
	key.sport = frame->sport;
	bucket = bucket_of(&key);

	flow = find(bucket, &key);
	if (!flow && !is_full()) {
		spin_lock(&flow_lock);
		flow = add(bucket, &key);
		spin_unlock(&flow_lock);
	}
	if (!flow) {
		rocetel_lose(FLOW_PACKETS_DROPPED, 1);
		return NULL;
	}
	WRITE_ONCE(flow->last_seen, jiffies);
	WRITE_ONCE(flow->class, class);
	return &flow->stream;
}

static void remove_idle(unsigned long timeout)
{
	struct rocetel_entry *entry;
	struct flow *flow;
	u64 cursor = 0;
	int n;

	do {
		spin_lock_bh(&flow_lock);
		entry = rocetel_index_from(&by_id, cursor);
		for (n = 0; entry && n < EXPIRE_BATCH; n++) {
			flow = container_of(entry, typeof(*flow), by_id);
			cursor = entry->id + 1;
			entry = rocetel_index_next(entry);
			if (timeout && time_before(jiffies, timeout +
						   READ_ONCE(flow->last_seen)))
				continue;
			rb_erase(&flow->by_id.node, &by_id);
			hlist_del_rcu(&flow->by_key);
			kfree_rcu(flow, rcu);
			rocetel_use(FLOWS, -1);
			rocetel_lose(FLOWS_EXPIRED, 1);
		}
		spin_unlock_bh(&flow_lock);
		cond_resched();
	} while (entry);
}

static void expire(struct work_struct *work)
{
	remove_idle(msecs_to_jiffies(rocetel_param(FLOW_TIMEOUT_MS)));
	spin_lock_bh(&flow_lock);
	schedule_expiry();
	spin_unlock_bh(&flow_lock);
}

bool rocetel_flow_next(u64 *id, struct rocetel_flow_view *view)
{
	struct rocetel_entry *entry;
	unsigned long last_seen;
	struct flow *flow;

	spin_lock_bh(&flow_lock);
	entry = rocetel_index_from(&by_id, *id);
	if (entry) {
		flow = container_of(entry, typeof(*flow), by_id);
		last_seen = READ_ONCE(flow->last_seen);
		*id = entry->id + 1;
		view->id = entry->id;
		view->key = flow->key;
		view->class = READ_ONCE(flow->class);
		view->first_seen = flow->first_seen;
		view->idle_ms = jiffies_to_msecs(jiffies - last_seen);
		view->ect = rocetel_stream_read(&flow->stream, &view->wire,
						NULL);
	}
	spin_unlock_bh(&flow_lock);
	return entry;
}

int rocetel_flows_init(void)
{
	unsigned int limit = max(rocetel_param(MAX_FLOWS), 512U);

	get_random_bytes(&hash_key, sizeof(hash_key));
	hash_bits = order_base_2(limit / 2);
	buckets = kvcalloc(1UL << hash_bits, sizeof(*buckets), GFP_KERNEL);
	return buckets ? 0 : -ENOMEM;
}

void rocetel_flows_exit(void)
{
	spin_lock_bh(&flow_lock);
	stopped = true;
	spin_unlock_bh(&flow_lock);
	cancel_delayed_work_sync(&expire_work);
	remove_idle(0);
	/* A packet may still be in a hook that has been unregistered. */
	synchronize_rcu();
	kvfree(buckets);
}
