// SPDX-License-Identifier: GPL-2.0
/* Polls an RDMA port. */
#include "model/status.h"
#include "sources/derived.h"
#include "sources/verbs/sets.h"

#define MAX_VALUES	256
#define STILL_TO_REST	5

/* A list of a driver's counters. @stats is set if we read it directly. */
struct list {
	struct rdma_hw_stats *stats;
	struct rocetel_stats *names;
	unsigned int count;
	u64 values[MAX_VALUES];
};

struct rocetel_rdma {
	struct list port;
	struct list device;
	struct rocetel_totals totals;
	struct rocetel_sets sets;
	struct rocetel_counters raw;
	struct rocetel_unmapped unmapped;
	u64 read_at;
	/* The netdev's count of RoCE, and readings since anything moved. */
	u64 traffic;
	unsigned int still;
};

static void note_stat(struct rocetel_rdma *rdma, struct list *list,
		      const char *name, unsigned int index)
{
	if (!rocetel_stats_map(list->names, name, index) && !rdma->read_at)
		rocetel_unmapped_note(&rdma->unmapped, name);
}

static int list_open(struct rocetel_rdma *rdma, struct list *list,
		     struct rdma_hw_stats *stats)
{
	int i;

	if (!rocetel_allocated(stats))
		return -ENOMEM;
	list->stats = stats;
	list->count = min(stats->num_counters, MAX_VALUES);
	for (i = 0; i < list->count; i++)
		note_stat(rdma, list, rocetel_ib_stat_name(stats, i), i);
	return 0;
}

static void rdma_free(struct rocetel_rdma *rdma)
{
	rocetel_ib_free_stats(rdma->port.stats);
	rocetel_ib_free_stats(rdma->device.stats);
	kfree(rdma->port.names);
	kfree(rdma->device.names);
	kvfree(rdma);
}

static int rdma_open(struct rocetel_link *link)
{
	const struct rocetel_rdma_vendor *vendor = vendor_of(link);
	const struct rocetel_stat *device_table = vendor->device_stats;
	struct ib_device *ibdev = ibdev_of(link);
	bool direct = vendor->flags & RDMA_DIRECT_READ;
	struct rocetel_rdma *rdma;
	int err = 0;

	rdma = rocetel_allocated(kvzalloc(sizeof(*rdma), GFP_KERNEL));
	if (!rdma)
		return -ENOMEM;

	/* In switchdev mode, mlx5 has its counters on the device instead. */
	if (direct && !rocetel_ib_has_stats(ibdev, link->num))
		device_table = vendor->stats;
	rdma->port.names = rocetel_stats_new(vendor->stats, false);
	rdma->device.names = rocetel_stats_new(device_table, false);
	if (!rdma->port.names || !rdma->device.names)
		err = -ENOMEM;

	if (!err && direct && rocetel_ib_has_stats(ibdev, link->num))
		err = list_open(rdma, &rdma->port,
				rocetel_ib_alloc_stats(ibdev, link->num));
	/* On the first port alone, so that they are not counted twice. */
	if (!err && device_table && link == link->device->links &&
	    rocetel_ib_has_stats(ibdev, 0))
		err = list_open(rdma, &rdma->device,
				rocetel_ib_alloc_stats(ibdev, 0));
	if (err)
		rdma_free(rdma);
	else
		link->rdma = rdma;
	link->poller.waits_alone = direct;
	return err;
}

/* The names belong to the driver, so this comes before its removal ends. */
void rocetel_rdma_free(struct rocetel_link *link)
{
	rocetel_sets_free(link);
	if (link->rdma)
		rdma_free(link->rdma);
}

static int read_direct(struct rocetel_link *link, struct list *list, u32 port)
{
	struct ib_device *ibdev = ibdev_of(link);
	struct rdma_hw_stats *stats = list->stats;
	int count, i;

	count = rocetel_ib_read_stats(ibdev, stats, port);
	rocetel_poll_call_done(&link->poller);
	if (count < 0)
		return count;

	for (i = 0; i < list->count; i++)
		list->values[i] = i < count ? rocetel_ib_stat(stats, i) :
					      ROCETEL_UNREADABLE;
	return 0;
}

static void take_stat(void *arg, const char *name, u64 value)
{
	struct rocetel_rdma *rdma = arg;
	struct list *list = &rdma->port;

	if (list->count == MAX_VALUES)
		return;
	note_stat(rdma, list, name, list->count);
	list->values[list->count++] = value;
}

static int read_through_core(struct rocetel_link *link)
{
	struct ib_device *ibdev = ibdev_of(link);
	struct rocetel_rdma *rdma = link->rdma;
	int err;

	/* With no table, one look for pause-like names is enough. */
	if (!rocetel_ib_has_stats(ibdev, link->num) ||
	    (!vendor_of(link)->stats && rdma->read_at))
		return 0;

	rocetel_stats_unmap(rdma->port.names);
	rdma->port.count = 0;
	err = rocetel_nldev_stats(ibdev, link->num, take_stat, rdma);
	rocetel_poll_call_done(&link->poller);
	if (err == -ENOMEM)
		rocetel_lose(ALLOC_FAILURES, 1);
	return err == -ESRCH ? ROCETEL_POLL_DISCARDED : err;
}

/* Adds what freed sets had counted, and returns a sum that shows a change. */
static u64 add_freed_sets(const struct rocetel_link *link, u64 *values,
			  unsigned int count)
{
	const struct rdma_hw_stats *freed =
		rocetel_ib_freed_sets(ibdev_of(link), link->num);
	u64 sum = 0, value;
	int i;

	for (i = 0; freed && i < freed->num_counters; i++) {
		value = READ_ONCE(freed->value[i]);
		sum += value;
		if (i < count && values[i] != ROCETEL_UNREADABLE)
			values[i] += value;
	}
	return sum;
}

static int read_raw(struct rocetel_link *link)
{
	unsigned int flags = vendor_of(link)->flags, count = 0;
	struct rocetel_rdma *rdma = link->rdma;
	struct list *list = &rdma->port;
	u64 freed;
	int err;

	err = list->stats ? read_direct(link, list, link->num) :
			    read_through_core(link);
	if (!err && rdma->device.stats)
		err = read_direct(link, &rdma->device, 0);
	if (err)
		return err;

	/* The core makes the same sum, but reads every set for each counter. */
	if (list->stats && flags & RDMA_SETS_LEAVE_PORT)
		count = list->count;
	freed = add_freed_sets(link, list->values, count);
	err = rocetel_sets_read(link, &rdma->sets, list->values, count);
	if (!err && count && add_freed_sets(link, NULL, 0) != freed)
		return ROCETEL_POLL_DISCARDED;
	return err;
}

/* A new device starts from the driver's values, which a NIC may have kept. */
static void publish_totals(struct rocetel_port *port, struct rocetel_link *link)
{
	const struct rocetel_counters *total = &link->rdma->totals.total;
	struct rocetel_counters *raw = &link->rdma->raw;
	bool same = port->rdma_link == link->id;
	unsigned int id;
	u64 now, last;

	rocetel_counters_reset(raw, 0);
	rocetel_stats_add_raw(link->rdma->port.names, raw);
	rocetel_stats_add_raw(link->rdma->device.names, raw);

	spin_lock_irq(&port->lock);
	port->rdma_link = link->id;
	bitmap_copy(port->rdma.known, total->known, ROCETEL_NR_COUNTERS);
	port->rdma.read_at = total->read_at;
	rocetel_for_each_known(id, total) {
		now = (same ? total : raw)->value[id];
		last = (same ? &port->rdma_last : &port->rdma_raw)->value[id];
		port->rdma.value[id] += now - (now >= last ? last : 0);
		port->rdma_last.value[id] = total->value[id];
		port->rdma_raw.value[id] = raw->value[id];
	}
	spin_unlock_irq(&port->lock);
}

/* Little but traffic moves these counters, and some netdevs count that. */
static bool may_rest(struct rocetel_port *port, struct rocetel_rdma *rdma)
{
	const struct rocetel_counters *nic = &port->hw[ROCETEL_NO_PRIO];
	u64 before = rdma->traffic;
	bool counted;

	spin_lock_irq(&port->lock);
	counted = rocetel_knows_any(nic, ROCE_TRAFFIC) &&
		  nic->read_at + 2 * rocetel_param_ns(INTERVAL_MS) >
		  rdma->totals.total.read_at;
	rdma->traffic = rocetel_counters_sum(nic, ROCE_TRAFFIC);
	spin_unlock_irq(&port->lock);

	if (!counted || rdma->traffic != before ||
	    rocetel_counters_sum(&rdma->totals.delta, ANY_COUNTER))
		rdma->still = 0;
	else if (rdma->still < STILL_TO_REST)
		rdma->still++;
	return rdma->still == STILL_TO_REST;
}

static void digest(struct rocetel_link *link)
{
	struct rocetel_rdma *rdma = link->rdma;
	const struct rocetel_reading reading = {
		.reader = ROCETEL_READER_RDMA,
		.source = ROCETEL_SOURCE_HW,
		.prio = ROCETEL_NO_PRIO,
		.delta = &rdma->totals.delta,
		.span_ns = rdma->read_at ?
			   rdma->totals.delta.read_at - rdma->read_at : 0,
	};
	struct rocetel_port *port;
	unsigned long claims;
	int prio;

	spin_lock_irq(&rocetel_qp_lock);
	if (!rdma->read_at)
		link->unmapped = rdma->unmapped;
	claims = rocetel_link_claims(link) | link->past_claims;
	link->past_claims = 0;
	port = rocetel_link_port(link);
	if (port && rcu_access_pointer(port->link) == link)
		refcount_inc(&port->refs);
	else
		port = NULL;
	spin_unlock_irq(&rocetel_qp_lock);

	if (port)
		publish_totals(port, link);
	WRITE_ONCE(link->poller.resting, port && may_rest(port, rdma));
	/* Soft-RoCE needs no guesswork, as the tap sees its priorities. */
	if (port && !rocetel_link_is_soft(link))
		rocetel_attribute(port, reading.delta, reading.span_ns,
				  rdma->sets.of_sets, claims);
	else if (port && !rocetel_port_tapped(port))
		rocetel_watcher.reading(port, &reading);
	rocetel_port_put(port);

	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		rocetel_counters_reset(&rdma->sets.of_sets[prio], 0);
	rocetel_inventory_suspect(link, reading.delta, rdma->read_at);
	rdma->read_at = reading.delta->read_at;
}

int rocetel_rdma_read(struct rocetel_poller *poller)
{
	struct rocetel_link *link = container_of(poller, typeof(*link), poller);
	struct rocetel_raw raw = {
		.time = poller->started_at,
		.speed_mbps = rocetel_link_highest_mbps(link),
	};
	struct rocetel_rdma *rdma;
	int err;

	if (rocetel_link_excluded(link))
		return ROCETEL_POLL_EXCLUDED;
	err = link->rdma ? 0 : rdma_open(link);
	err = err ?: read_raw(link);
	if (err)
		return err;

	rdma = link->rdma;
	rocetel_totals_begin(&rdma->totals, raw.time);
	raw.values = rdma->port.values;
	rocetel_stats_read(rdma->port.names, &raw, &rdma->totals);
	raw.values = rdma->device.values;
	rocetel_stats_read(rdma->device.names, &raw, &rdma->totals);
	rocetel_totals_end(&rdma->totals);
	if (rocetel_stats_is_frozen(rdma->port.names))
		poller->part_error = -ESTALE;
	digest(link);
	return 0;
}
