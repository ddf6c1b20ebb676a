// SPDX-License-Identifier: GPL-2.0
/* Rows that go by port or by link, and the module's own. */
#include "compat/compat.h"
#include "model/status.h"
#include "output/rows.h"
#include "watch/event.h"

/* Stays on the cursor's port if that is still there. */
struct rocetel_port *rocetel_port_at(const struct rocetel_query *query,
				     struct rocetel_cursor *cursor)
{
	unsigned long id = max_t(u64, cursor->id, query->port);
	struct rocetel_port *port;

	for (; (port = xa_find(&rocetel_ports, &id, query->port ?: ULONG_MAX,
			       XA_PRESENT)); id++)
		if (rocetel_query_has_port(query, port))
			break;
	if (id != cursor->id)
		cursor->part = 0;
	cursor->id = id;
	return port;
}

/* The worst of the pollers that have supplied a row. */
struct age {
	u64 read_at;
	u64 interval_ns;
};

static void note_age(struct age *age, struct rocetel_poller *poller)
{
	struct rocetel_poll_stats stats;

	rocetel_poller_stats(poller, &stats);
	if (!stats.read_at)
		return;
	age->read_at = min_not_zero(age->read_at, stats.read_at);
	age->interval_ns = max(age->interval_ns, stats.interval_ns);
}

static void put_age(struct rocetel_message *msg, u64 read_at, u64 interval_ns)
{
	if (read_at)
		put_uint(msg, A(AGE_MS),
			 (ktime_get_ns() - read_at) / NSEC_PER_MSEC);
	if (interval_ns)
		put_uint(msg, A(INTERVAL_MS), interval_ns / NSEC_PER_MSEC);
}

static void put_histogram(struct rocetel_message *msg,
			  const struct rocetel_histogram *histogram)
{
	struct nlattr *nest;
	u64 samples = 0;
	int i;

	for (i = 0; i < ROCETEL_LATENCY_BUCKETS; i++)
		samples += histogram->buckets[i];
	if (!samples)
		return;

	nest = nest_start(msg, A(LATENCY));
	rocetel_put_mean(msg, samples, histogram->sum_ns);
	for (i = 0; i < ROCETEL_LATENCY_BUCKETS; i++)
		put_uint(msg, A(LATENCY_BUCKETS), histogram->buckets[i]);
	rocetel_nest_end(msg, nest);
}

static void put_slow_time(struct rocetel_message *msg,
			  const struct rocetel_port *port, unsigned int prio)
{
	if (rocetel_knows_any(&port->hw[prio], TRAIT(SLOW)))
		put_read_at(msg, A(READ_SLOW_US), port->slow_read_at);
}

/* What both drivers count is taken from one, and never added. Returns whether
 * the link gave anything.
 */
static bool put_port_hw(struct rocetel_message *msg, struct rocetel_port *port,
			const struct rocetel_link *link, u64 wire_read_at)
{
	const struct rocetel_counters *eth = &port->hw[ROCETEL_NO_PRIO];
	DECLARE_BITMAP(of_link, ROCETEL_NR_COUNTERS) = {};
	struct rocetel_counters hw = *eth;
	struct nlattr *nest;
	unsigned int id;
	bool any = false;

	lockdep_assert_held(&port->lock);
	rocetel_for_each_known(id, &port->rdma) {
		if (!link ||
		    (rocetel_link_is_soft(link) && rocetel_knows(eth, id)))
			continue;
		rocetel_set(&hw, id, port->rdma.value[id]);
		__set_bit(id, of_link);
		any = true;
	}
	rocetel_put_counters(msg, A(HW), &hw);
	rocetel_put_counters(msg, A(UNATTRIBUTED),
			     &port->derived[ROCETEL_NO_PRIO]);

	nest = start_times(msg, bitmap_equal(hw.known, of_link,
					     ROCETEL_NR_COUNTERS) ?
				0 : eth->read_at, wire_read_at);
	put_read_at(msg, A(READ_DERIVED_US),
		    port->derived[ROCETEL_NO_PRIO].read_at);
	put_read_at(msg, A(READ_RDMA_US), any ? port->rdma.read_at : 0);
	put_slow_time(msg, port, ROCETEL_NO_PRIO);
	for_each_set_bit(id, of_link, ROCETEL_NR_COUNTERS)
		put_u32(msg, A(READ_RDMA_COUNTERS), id);
	rocetel_nest_end(msg, nest);
	return any;
}

/* Returns when it was read, or 0. */
static noinline_for_stack u64 put_port_wire(struct rocetel_message *msg,
					    struct rocetel_port *port)
{
	struct rocetel_histogram latency;
	struct rocetel_counters wire;

	if (!rocetel_port_tapped(port))
		return 0;
	rocetel_tap->read_port(port, &wire, &latency);
	rocetel_put_counters(msg, A(WIRE), &wire);
	put_histogram(msg, &latency);
	return time_of(&wire);
}

bool rocetel_next_port(struct rocetel_query *query,
		       struct rocetel_cursor *cursor,
		       struct rocetel_message *msg)
{
	struct rocetel_port *port = rocetel_port_at(query, cursor);
	struct rocetel_link *link;
	struct rocetel_keys keys;
	struct age age = {};
	u64 wire_read_at;
	bool of_link;

	if (!port)
		return false;
	rocetel_cursor_leave(cursor);

	rocetel_port_keys(port, &keys);
	rocetel_put_keys(msg, &keys, true);
	link = rocetel_port_link(port);
	if (link) {
		put_u32(msg, A(SOFT), rocetel_link_is_soft(link));
		put_u32(msg, A(QPS), READ_ONCE(link->nr_qps));
		put_known(msg, A(UNCOUNTED_QPS),
			  READ_ONCE(link->nr_uncounted) ?: ROCETEL_ABSENT);
	}
	rocetel_put_time(msg, A(RECORDED_SINCE),
			 rocetel_recorded_since(query, port));
	wire_read_at = put_port_wire(msg, port);

	spin_lock_irq(&port->lock);
	rocetel_put_text(msg, A(DRIVER), port->driver);
	rocetel_put_text(msg, A(BUS), port->bus);
	rocetel_put_text(msg, A(MASTER), port->master);
	rocetel_put_text(msg, A(FIRMWARE), port->firmware);
	rocetel_put_config(msg, &port->config);
	if (port->max_mbps)
		put_uint(msg, A(MAX_SPEED_MBPS), port->max_mbps);
	if (port->highest_mbps)
		put_uint(msg, A(HIGHEST_SPEED_MBPS), port->highest_mbps);
	of_link = put_port_hw(msg, port, link, wire_read_at);
	spin_unlock_irq(&port->lock);

	if (READ_ONCE(port->has_counters))
		note_age(&age, &port->poller);
	if (of_link)
		note_age(&age, &link->poller);
	put_age(msg, age.read_at, age.interval_ns);
	return true;
}

bool rocetel_next_prio(struct rocetel_query *query,
		       struct rocetel_cursor *cursor,
		       struct rocetel_message *msg)
{
	struct rocetel_port *port = rocetel_port_at(query, cursor);
	bool all = query->prio == ROCETEL_NO_PRIO, has_hw, has_derived;
	unsigned int prio = all ? cursor->part : query->prio;
	struct rocetel_counters wire;
	struct rocetel_link *link;
	struct rocetel_keys keys;
	struct age age = {};
	struct nlattr *nest;

	if (!port)
		return false;
	if (!all || ++cursor->part == ROCETEL_PRIOS)
		rocetel_cursor_leave(cursor);

	rocetel_port_keys(port, &keys);
	rocetel_put_keys(msg, &keys, false);
	put_u32(msg, A(PRIO), prio);
	link = rocetel_port_link(port);
	if (link)
		put_u32(msg, A(QPS), READ_ONCE(link->connected[prio]));
	rocetel_counters_reset(&wire, 0);
	if (rocetel_port_tapped(port))
		rocetel_tap->read_prio(port, prio, ANY_COUNTER, &wire);
	rocetel_put_counters(msg, A(WIRE), &wire);

	spin_lock_irq(&port->lock);
	if (port->config.settings.pfc_mask >= 0)
		put_u32(msg, A(PFC),
			port->config.settings.pfc_mask >> prio & 1);
	rocetel_put_counters(msg, A(HW), &port->hw[prio]);
	rocetel_put_counters(msg, A(DERIVED), &port->derived[prio]);
	nest = start_times(msg, time_of(&port->hw[prio]), time_of(&wire));
	put_read_at(msg, A(READ_DERIVED_US), port->derived[prio].read_at);
	put_slow_time(msg, port, prio);
	rocetel_nest_end(msg, nest);
	rocetel_put_pauses(msg, port, prio, &wire);
	has_hw = !rocetel_is_empty(&port->hw[prio]);
	has_derived = !rocetel_is_empty(&port->derived[prio]);
	spin_unlock_irq(&port->lock);

	if (has_hw)
		note_age(&age, &port->poller);
	if (link && has_derived)
		note_age(&age, &link->poller);
	put_age(msg, age.read_at, 0);
	return true;
}

static void put_flow(struct rocetel_message *msg, struct rocetel_port *port,
		     const struct rocetel_flow_view *flow)
{
	struct rocetel_keys keys;

	put_uint(msg, A(ID), flow->id);
	rocetel_port_keys(port, &keys);
	rocetel_put_keys(msg, &keys, false);
	rocetel_put_address(msg, A(SRC), &flow->key.src);
	rocetel_put_address(msg, A(DST), &flow->key.dst);
	put_u32(msg, A(SPORT), flow->key.sport);
	put_u32(msg, A(DQPN), flow->key.dqpn);
	if (flow->class.tagged)
		put_u32(msg, A(VLAN), flow->class.vlan);
	/* Its first packet may not have been counted yet. */
	if (flow->class.prio_source) {
		put_u32(msg, A(DSCP), flow->class.dscp);
		put_u32(msg, A(PRIO), flow->class.prio);
		put_u32(msg, A(PRIO_SOURCE), flow->class.prio_source);
	}
	put_setting(msg, A(ECT), flow->ect);
	rocetel_put_time(msg, A(FIRST_SEEN), flow->first_seen);
	put_u32(msg, A(IDLE_MS), flow->idle_ms);
	rocetel_put_counters(msg, A(WIRE), &flow->wire);
	rocetel_nest_end(msg, start_times(msg, 0, flow->wire.read_at));
}

bool rocetel_next_flow(struct rocetel_query *query,
		       struct rocetel_cursor *cursor,
		       struct rocetel_message *msg)
{
	struct rocetel_flow_view flow;
	struct rocetel_port *port;

	for (; rocetel_tap && query->skips_left &&
	     rocetel_tap->next_flow(&cursor->id, &flow); query->skips_left--) {
		port = xa_load(&rocetel_ports, flow.key.port);
		if (port && rocetel_port_tapped(port) &&
		    rocetel_query_has_port(query, port)) {
			put_flow(msg, port, &flow);
			return true;
		}
	}
	return false;
}

/* Links follow ports in one range of ids. */
#define FIRST_LINK	BIT_ULL(32)

static struct rocetel_link *link_at(const struct rocetel_query *query,
				    struct rocetel_cursor *cursor)
{
	struct rocetel_link *link;

	list_for_each_entry_rcu(link, &rocetel_links, node) {
		if (FIRST_LINK + link->id < cursor->id ||
		    READ_ONCE(link->device->leaving) ||
		    !rocetel_query_has_port(query, rocetel_link_port(link)))
			continue;
		if (FIRST_LINK + link->id != cursor->id)
			cursor->part = 0;
		cursor->id = FIRST_LINK + link->id;
		return link;
	}
	return NULL;
}

static void put_link_keys(struct rocetel_message *msg,
			  const struct rocetel_link *link)
{
	struct rocetel_keys keys;

	rocetel_keys_fill(&keys, rocetel_link_port(link), link);
	rocetel_put_keys(msg, &keys, false);
}

bool rocetel_next_set(struct rocetel_query *query,
		      struct rocetel_cursor *cursor,
		      struct rocetel_message *msg)
{
	const struct rocetel_set *set;
	struct rocetel_link *link;
	bool found = false;
	unsigned long id;

	while (!found && (link = link_at(query, cursor))) {
		id = cursor->part;
		set = xa_find(&link->sets, &id, ULONG_MAX, XA_PRESENT);
		if (!set) {
			rocetel_cursor_leave(cursor);
			continue;
		}
		cursor->part = id + 1;

		spin_lock_irq(&rocetel_qp_lock);
		found = set->hw.read_at;
		if (found) {
			put_link_keys(msg, link);
			put_u32(msg, A(COUNTER_SET), set->id);
			put_u32(msg, A(QPS), set->nr_qps);
			put_prio(msg, set->prio);
			put_age(msg, set->hw.read_at, 0);
			rocetel_put_counters(msg, A(HW), &set->hw);
			rocetel_nest_end(msg, start_times(msg,
							  time_of(&set->hw),
							  0));
		}
		spin_unlock_irq(&rocetel_qp_lock);
	}
	return found;
}

static void put_poller(struct rocetel_message *msg, enum rocetel_reader reader,
		       struct rocetel_poller *poller)
{
	struct rocetel_poll_stats stats;

	rocetel_poller_stats(poller, &stats);
	put_u32(msg, A(READER), reader);
	put_u32(msg, A(POLL_STATE), stats.state);
	put_age(msg, stats.read_at, stats.interval_ns);
	if (stats.cost_ns)
		put_uint(msg, A(COST_US), stats.cost_ns / NSEC_PER_USEC);
	put_uint(msg, A(READS), stats.reads);
	put_uint(msg, A(ERRORS), stats.errors);
	if (stats.error)
		put_u32(msg, A(ERRNO), stats.error);
}

static void put_table(struct rocetel_message *msg, const char *table,
		      const struct rocetel_unmapped *unmapped)
{
	unsigned int i;

	rocetel_put_text(msg, A(TABLE), table);
	for (i = 0; i < unmapped->count; i++)
		rocetel_put_text(msg, A(UNMAPPED), unmapped->name[i]);
}

/* The netdev's comes first, and then the tap's. */
static void put_port_poller(struct rocetel_message *msg,
			    struct rocetel_port *port,
			    struct rocetel_cursor *cursor)
{
	bool tapped = rocetel_port_tapped(port);
	struct rocetel_keys keys;

	rocetel_port_keys(port, &keys);
	rocetel_put_keys(msg, &keys, false);
	if (cursor->part && tapped) {
		put_poller(msg, ROCETEL_READER_TAP, port->tap_poller);
		put_flag(msg, A(XDP), READ_ONCE(port->config.xdp));
	} else {
		put_poller(msg, ROCETEL_READER_NETDEV, &port->poller);
		spin_lock_irq(&port->lock);
		put_table(msg, port->table, &port->unmapped);
		spin_unlock_irq(&port->lock);
	}
	if (cursor->part++ || !tapped)
		rocetel_cursor_leave(cursor);
}

bool rocetel_next_poller(struct rocetel_query *query,
			 struct rocetel_cursor *cursor,
			 struct rocetel_message *msg)
{
	struct rocetel_link *link;
	struct rocetel_port *port;

	port = cursor->id < FIRST_LINK ? rocetel_port_at(query, cursor) : NULL;
	if (port) {
		put_port_poller(msg, port, cursor);
		return true;
	}

	link = link_at(query, cursor);
	if (!link)
		return false;
	rocetel_cursor_leave(cursor);
	spin_lock_irq(&rocetel_qp_lock);
	put_link_keys(msg, link);
	put_poller(msg, ROCETEL_READER_RDMA, &link->poller);
	put_table(msg, link->device->table, &link->unmapped);
	spin_unlock_irq(&rocetel_qp_lock);
	return true;
}

int rocetel_put_status(struct rocetel_message *msg)
{
	char *exclude = kzalloc(ROCETEL_EXCLUDE_LEN, GFP_KERNEL);
	bool confined = msg->netns != init_net.ns.inum;
	struct nlattr *nest;
	int i;

	if (!exclude)
		return -ENOMEM;
	/* It names devices that a container is not to know of. */
	if (!confined)
		rocetel_exclude_list(exclude);
	rocetel_put_text(msg, A(VERSION), ROCETEL_VERSION);
	msg->full |= !!nla_put_u64_64bit(msg->skb, A(EPOCH), rocetel_epoch,
					 A(PAD));
	rocetel_put_time(msg, A(RECORDED_SINCE),
			 rocetel_events_whole_since() ?: rocetel_loaded_at);
	put_u32(msg, A(QP_DISCOVERY), READ_ONCE(rocetel_probing) ?
		ROCETEL_QP_DISCOVERY_PROBES : ROCETEL_QP_DISCOVERY_WALK);
	put_u32(msg, A(QUERY_SAFE), ROCETEL_QUERY_IS_SAFE);
	rocetel_put_text(msg, A(EXCLUDE), exclude);
	kfree(exclude);
	rocetel_put_text(msg, A(LACKS), rocetel_tap ? NULL : "tap");
	for (i = 0; rocetel_kernel_lacks[i]; i++)
		rocetel_put_text(msg, A(LACKS), rocetel_kernel_lacks[i]);
	put_u32(msg, A(CONFINED), confined);

	nest = nest_start(msg, A(USAGE));
	for (i = 1; i <= A(USAGE_MAX); i++)
		put_uint(msg, i, atomic64_read(&rocetel_usage[i]));
	rocetel_nest_end(msg, nest);
	nest = nest_start(msg, A(LOSSES));
	for (i = 1; i <= A(LOSSES_MAX); i++)
		put_uint(msg, i, rocetel_lost(i));
	rocetel_nest_end(msg, nest);
	nest = nest_start(msg, A(PARAMS));
	for (i = 1; i <= A(PARAMS_MAX); i++)
		put_uint(msg, i, READ_ONCE(rocetel_params[i].value));
	rocetel_nest_end(msg, nest);
	return 0;
}
