// SPDX-License-Identifier: GPL-2.0
/* Rows that go by port or by link. */
#include "hw/hw.h"
#include "hw/sets.h"
#include "output/rows.h"

/* Stays on the cursor's port if that is still there. */
static struct rocetel_port *port_at(const struct rocetel_query *query,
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

static void leave(struct rocetel_cursor *cursor)
{
	cursor->id++;
	cursor->part = 0;
}

static u64 age_ms(u64 read_at)
{
	return read_at ? (ktime_get_ns() - read_at) / NSEC_PER_MSEC :
			 ROCETEL_UNKNOWN;
}

/* Keeps the worst of the pollers that have supplied a row. */
static void note_age(struct rocetel_poller *poller, u64 *age, u64 *interval)
{
	struct rocetel_poll_stats stats;

	rocetel_poller_stats(poller, &stats);
	if (!stats.read_at)
		return;
	if (*age == ROCETEL_UNKNOWN || age_ms(stats.read_at) > *age)
		*age = age_ms(stats.read_at);
	if (interval && (*interval == ROCETEL_UNKNOWN ||
			 stats.interval_ns / NSEC_PER_MSEC > *interval))
		*interval = stats.interval_ns / NSEC_PER_MSEC;
}

static void add_link(struct rocetel_port_row *row, struct rocetel_port *port,
		     struct rocetel_link *link)
{
	unsigned long known;
	unsigned int id;

	row->soft = rocetel_link_is_soft(link);
	row->qps = READ_ONCE(link->nr_qps);

	/* What both drivers count is taken from one, and never added. */
	spin_lock_irq(&port->lock);
	known = port->rdma.known & (row->soft ? ~row->hw.known : ~0UL);
	rocetel_for_each_counter(id, known)
		rocetel_set(&row->hw, id, port->rdma.value[id]);
	row->from_rdma = known;
	row->rdma_read_at = port->rdma.read_at;
	spin_unlock_irq(&port->lock);

	if (known)
		note_age(&link->poller, &row->age_ms, &row->interval_ms);
}

bool rocetel_next_port(struct rocetel_query *query,
		       struct rocetel_cursor *cursor, union rocetel_row *any)
{
	struct rocetel_port *port = port_at(query, cursor);
	struct rocetel_port_row *row = &any->port;
	struct rocetel_link *link;

	if (!port)
		return false;
	leave(cursor);

	rocetel_port_keys(port, &row->keys);
	spin_lock_irq(&port->lock);
	row->config = port->config;
	memcpy(row->driver, port->driver, sizeof(row->driver));
	memcpy(row->bus, port->bus, sizeof(row->bus));
	memcpy(row->master, port->master, sizeof(row->master));
	row->hw = port->hw[ROCETEL_NO_PRIO];
	row->unattributed = port->derived[ROCETEL_NO_PRIO];
	spin_unlock_irq(&port->lock);

	row->age_ms = ROCETEL_UNKNOWN;
	row->interval_ms = ROCETEL_UNKNOWN;
	row->from_rdma = 0;
	if (rocetel_eth_has_counters(port))
		note_age(&port->poller, &row->age_ms, &row->interval_ms);
	link = rocetel_port_link(port);
	if (link)
		add_link(row, port, link);
	else
		row->keys.link[0] = '\0';

	row->wire.known = 0;
	row->config.tapped = rocetel_port_tapped(port);
	if (row->config.tapped)
		rocetel_tap_port(port, &row->wire, &row->latency);
	return true;
}

static void add_peaks(struct rocetel_prio_row *row, struct rocetel_port *port)
{
	const unsigned long times = CTR_BIT(RX_PAUSE_US) | CTR_BIT(TX_PAUSE_US);
	bool wire = !(row->hw.known & times);
	const struct rocetel_counters *counters = wire ? &row->wire : &row->hw;
	const struct rocetel_pause_peaks *peaks;
	int dir;

	lockdep_assert_held(&port->lock);
	row->peak_source = 0;
	if (!(counters->known & times))
		return;

	row->peak_source = wire ? ROCETEL_SOURCE_WIRE : ROCETEL_SOURCE_HW;
	peaks = &port->watch.peaks[wire][row->prio];
	for (dir = 0; dir < ROCETEL_DIRECTIONS; dir++) {
		row->peak_ppm[dir] = ROCETEL_UNKNOWN;
		row->longest_us[dir] = ROCETEL_UNKNOWN;
		if (!rocetel_knows(counters, CTR(RX_PAUSE_US) + dir))
			continue;
		row->peak_ppm[dir] = rocetel_peak_read(&peaks->ppm[dir]);
		row->longest_us[dir] =
			rocetel_peak_read(&peaks->longest_us[dir]);
	}
}

bool rocetel_next_prio(struct rocetel_query *query,
		       struct rocetel_cursor *cursor, union rocetel_row *any)
{
	struct rocetel_port *port = port_at(query, cursor);
	struct rocetel_prio_row *row = &any->prio;
	bool all = query->prio == ROCETEL_NO_PRIO;
	struct rocetel_link *link;
	s32 pfc_mask;

	if (!port)
		return false;
	row->prio = all ? cursor->part : query->prio;
	if (!all || ++cursor->part == ROCETEL_PRIOS)
		leave(cursor);

	rocetel_port_keys(port, &row->keys);
	row->wire.known = 0;
	if (rocetel_port_tapped(port))
		rocetel_tap_prio(port, row->prio, ~0UL, &row->wire);

	spin_lock_irq(&port->lock);
	pfc_mask = port->config.settings.pfc_mask;
	row->pfc = pfc_mask < 0 ? -1 : pfc_mask >> row->prio & 1;
	row->hw = port->hw[row->prio];
	row->derived = port->derived[row->prio];
	add_peaks(row, port);
	spin_unlock_irq(&port->lock);

	link = rocetel_port_link(port);
	row->qps = link ? READ_ONCE(link->connected[row->prio]) : 0;
	row->age_ms = ROCETEL_UNKNOWN;
	if (row->hw.known)
		note_age(&port->poller, &row->age_ms, NULL);
	if (link && row->derived.known)
		note_age(&link->poller, &row->age_ms, NULL);
	return true;
}

bool rocetel_next_sample(struct rocetel_query *query,
			 struct rocetel_cursor *cursor, union rocetel_row *any)
{
	struct rocetel_sample_row *row = &any->sample;
	struct rocetel_port *port;

	for (; query->patience && (port = port_at(query, cursor));
	     query->patience--) {
		if (query->confined_to)
			cursor->part = max(cursor->part,
					   READ_ONCE(port->tenant_since));
		if (!rocetel_recorder_next(port, &cursor->part, &row->sample,
					   &row->kept)) {
			leave(cursor);
			continue;
		}
		row->seq = cursor->part++;
		if (query->prio == ROCETEL_NO_PRIO ||
		    query->prio == row->sample.prio) {
			rocetel_port_keys(port, &row->keys);
			return true;
		}
	}
	return false;
}

bool rocetel_next_flow(struct rocetel_query *query,
		       struct rocetel_cursor *cursor, union rocetel_row *any)
{
	struct rocetel_flow_row *row = &any->flow;
	struct rocetel_port *port;

	for (; query->patience && rocetel_flow_next(&cursor->id, &row->flow);
	     query->patience--) {
		port = xa_load(&rocetel_ports, row->flow.key.port);
		if (port && rocetel_port_tapped(port) &&
		    rocetel_query_has_port(query, port)) {
			rocetel_port_keys(port, &row->keys);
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

bool rocetel_next_set(struct rocetel_query *query,
		      struct rocetel_cursor *cursor, union rocetel_row *any)
{
	struct rocetel_set_row *row = &any->set;
	struct rocetel_link *link;
	struct rocetel_set *set;
	unsigned long id;

	while ((link = link_at(query, cursor))) {
		id = cursor->part;
		set = xa_find(&link->sets, &id, ULONG_MAX, XA_PRESENT);
		if (!set) {
			leave(cursor);
			continue;
		}
		cursor->part = id + 1;

		spin_lock_irq(&rocetel_qp_lock);
		rocetel_keys_fill(&row->keys, rocetel_link_port(link), link);
		row->id = set->id;
		row->qps = set->nr_qps;
		row->prio = set->prio;
		row->age_ms = age_ms(set->hw.read_at);
		row->hw = set->hw;
		spin_unlock_irq(&rocetel_qp_lock);
		if (row->age_ms != ROCETEL_UNKNOWN)
			return true;
	}
	return false;
}

static void port_poller(struct rocetel_port *port,
			struct rocetel_cursor *cursor,
			struct rocetel_poller_row *row)
{
	bool tapped = rocetel_port_tapped(port);

	rocetel_port_keys(port, &row->keys);
	if (cursor->part && tapped) {
		row->reader = ROCETEL_READER_TAP;
		row->xdp = READ_ONCE(port->config.xdp);
		rocetel_poller_stats(&port->tap->poller, &row->stats);
		leave(cursor);
		return;
	}

	row->reader = ROCETEL_READER_NETDEV;
	rocetel_poller_stats(&port->poller, &row->stats);
	spin_lock_irq(&port->lock);
	row->table = port->table;
	row->unmapped = port->unmapped;
	spin_unlock_irq(&port->lock);
	if (cursor->part++ || !tapped)
		leave(cursor);
}

static void link_poller(struct rocetel_link *link,
			struct rocetel_poller_row *row)
{
	row->reader = ROCETEL_READER_RDMA;
	row->table = link->device->vendor->name;
	rocetel_poller_stats(&link->poller, &row->stats);
	spin_lock_irq(&rocetel_qp_lock);
	rocetel_keys_fill(&row->keys, rocetel_link_port(link), link);
	row->unmapped = link->unmapped;
	spin_unlock_irq(&rocetel_qp_lock);
}

bool rocetel_next_poller(struct rocetel_query *query,
			 struct rocetel_cursor *cursor, union rocetel_row *any)
{
	struct rocetel_poller_row *row = &any->poller;
	struct rocetel_link *link;
	struct rocetel_port *port;

	row->table = NULL;
	row->xdp = false;
	row->unmapped.count = 0;

	port = cursor->id < FIRST_LINK ? port_at(query, cursor) : NULL;
	if (port) {
		port_poller(port, cursor, row);
	} else {
		link = link_at(query, cursor);
		if (!link)
			return false;
		link_poller(link, row);
		leave(cursor);
	}
	row->age_ms = age_ms(row->stats.read_at);
	return true;
}
