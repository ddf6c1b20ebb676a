// SPDX-License-Identifier: GPL-2.0
/* Polls an RDMA port. */
#include "hw/hw.h"
#include "hw/sets.h"
#include "qp/inventory.h"
#include "status.h"

#define MAX_VALUES	256

/* A list of a driver's counters. @stats is set if we read it directly. */
struct source {
	struct rdma_hw_stats *stats;
	struct rocetel_feed *feed;
	unsigned int count;
	u64 values[MAX_VALUES];
};

struct rocetel_rdma {
	struct source port;
	struct source device;
	struct rocetel_meter meter;
	struct rocetel_sets sets;
	struct rocetel_counters raw;
	struct rocetel_unmapped unmapped;
	u64 read_at;
};

static void note_stat(struct rocetel_rdma *rdma, struct source *source,
		      const char *name, unsigned int index)
{
	if (!rocetel_feed_map(source->feed, name, index) && !rdma->read_at)
		rocetel_unmapped_note(&rdma->unmapped, name);
}

static int source_open(struct rocetel_rdma *rdma, struct source *source,
		       struct rdma_hw_stats *stats)
{
	int i;

	if (!rocetel_allocated(stats))
		return -ENOMEM;
	source->stats = stats;
	source->count = min(stats->num_counters, MAX_VALUES);
	for (i = 0; i < source->count; i++)
		note_stat(rdma, source, stats->descs[i].name, i);
	return 0;
}

static void rdma_free(struct rocetel_rdma *rdma)
{
	rdma_free_hw_stats_struct(rdma->port.stats);
	rdma_free_hw_stats_struct(rdma->device.stats);
	kfree(rdma->port.feed);
	kfree(rdma->device.feed);
	kvfree(rdma);
}

static int rdma_open(struct rocetel_link *link)
{
	const struct rocetel_rdma_vendor *vendor = link->device->vendor;
	const struct rocetel_stat *device_table = vendor->device_stats;
	struct ib_device *ibdev = link->device->ibdev;
	bool direct = vendor->flags & RDMA_DIRECT_READ;
	const struct ib_device_ops *ops = &ibdev->ops;
	struct rocetel_rdma *rdma;
	int err = 0;

	rdma = rocetel_allocated(kvzalloc(sizeof(*rdma), GFP_KERNEL));
	if (!rdma)
		return -ENOMEM;

	/* In switchdev mode, mlx5 has its counters on the device instead. */
	if (direct && !ops->alloc_hw_port_stats)
		device_table = vendor->stats;
	rdma->port.feed = rocetel_feed_new(vendor->stats, false);
	rdma->device.feed = rocetel_feed_new(device_table, false);
	if (!rdma->port.feed || !rdma->device.feed)
		err = -ENOMEM;

	if (!err && direct && ops->get_hw_stats && ops->alloc_hw_port_stats)
		err = source_open(rdma, &rdma->port,
				  ops->alloc_hw_port_stats(ibdev, link->num));
	/* On the first port alone, so that they are not counted twice. */
	if (!err && device_table && link == link->device->links &&
	    ops->get_hw_stats && ops->alloc_hw_device_stats)
		err = source_open(rdma, &rdma->device,
				  ops->alloc_hw_device_stats(ibdev));
	if (err)
		rdma_free(rdma);
	else
		link->rdma = rdma;
	return err;
}

/* The names belong to the driver, so this comes before its removal ends. */
void rocetel_rdma_free(struct rocetel_link *link)
{
	rocetel_sets_free(link);
	if (link->rdma)
		rdma_free(link->rdma);
}

/* Index 1 reads all but mlx5's optional counters, which can be freed under a
 * caller that lacks the core's lock.
 */
static int read_direct(struct rocetel_link *link, struct source *source,
		       u32 port)
{
	struct ib_device *ibdev = link->device->ibdev;
	struct rdma_hw_stats *stats = source->stats;
	int count, i;

	mutex_lock(&stats->lock);
	count = ibdev->ops.get_hw_stats(ibdev, stats, port, 1);
	mutex_unlock(&stats->lock);
	rocetel_poll_call_done(&link->poller);
	if (count < 0)
		return count;

	for (i = 0; i < source->count; i++)
		source->values[i] = i < count &&
			!test_bit(i, stats->is_disabled) ?
			stats->value[i] : ROCETEL_UNREADABLE;
	return 0;
}

static void take_stat(void *arg, const char *name, u64 value)
{
	struct rocetel_rdma *rdma = arg;
	struct source *source = &rdma->port;

	if (source->count == MAX_VALUES)
		return;
	note_stat(rdma, source, name, source->count);
	source->values[source->count++] = value;
}

static int read_through_core(struct rocetel_link *link)
{
	struct ib_device *ibdev = link->device->ibdev;
	struct rocetel_rdma *rdma = link->rdma;
	int err;

	/* With no table, one look for pause-like names is enough. */
	if (!ibdev->ops.alloc_hw_port_stats || !ibdev->ops.get_hw_stats ||
	    (!link->device->vendor->stats && rdma->read_at))
		return 0;

	rocetel_feed_unmap(rdma->port.feed);
	rdma->port.count = 0;
	err = rocetel_nldev_stats(ibdev, link->num, take_stat, rdma);
	rocetel_poll_call_done(&link->poller);
	return err;
}

/* Adds what freed sets had counted, and returns a sum that shows a change. */
static u64 add_history(const struct rocetel_link *link, u64 *values,
		       unsigned int count)
{
	const struct rdma_hw_stats *history =
		link->device->ibdev->port_data[link->num].port_counter.hstats;
	u64 sum = 0, value;
	int i;

	for (i = 0; history && i < history->num_counters; i++) {
		value = READ_ONCE(history->value[i]);
		sum += value;
		if (i < count && values[i] != ROCETEL_UNREADABLE)
			values[i] += value;
	}
	return sum;
}

static int read_raw(struct rocetel_link *link)
{
	unsigned int flags = link->device->vendor->flags, count = 0;
	struct rocetel_rdma *rdma = link->rdma;
	struct source *source = &rdma->port;
	u64 history;
	int err;

	err = source->stats ? read_direct(link, source, link->num) :
			      read_through_core(link);
	if (!err && rdma->device.stats)
		err = read_direct(link, &rdma->device, 0);
	if (err)
		return err;

	/* The core makes the same sum, but reads every set for each counter. */
	if (source->stats && flags & RDMA_SETS_LEAVE_PORT)
		count = source->count;
	history = add_history(link, source->values, count);
	err = rocetel_sets_read(link, &rdma->sets, source->values, count);
	if (!err && count && add_history(link, NULL, 0) != history)
		return ROCETEL_POLL_DISCARDED;
	return err;
}

/* A new device starts from the driver's values, which a NIC may have kept. */
static void publish_totals(struct rocetel_port *port, struct rocetel_link *link)
{
	const struct rocetel_counters *total = &link->rdma->meter.total;
	struct rocetel_counters *raw = &link->rdma->raw;
	bool same = port->rdma_link == link->id;
	unsigned int id;
	u64 now, last;

	raw->known = 0;
	rocetel_feed_add_raw(link->rdma->port.feed, raw);
	rocetel_feed_add_raw(link->rdma->device.feed, raw);

	spin_lock_irq(&port->lock);
	port->rdma_link = link->id;
	port->rdma.known = total->known;
	port->rdma.read_at = total->read_at;
	rocetel_for_each_counter(id, total->known) {
		now = (same ? total : raw)->value[id];
		last = (same ? &port->rdma_last : &port->rdma_raw)->value[id];
		port->rdma.value[id] += now - (now >= last ? last : 0);
		port->rdma_last.value[id] = total->value[id];
		port->rdma_raw.value[id] = raw->value[id];
	}
	spin_unlock_irq(&port->lock);
}

static void digest(struct rocetel_link *link)
{
	struct rocetel_rdma *rdma = link->rdma;
	const struct rocetel_reading reading = {
		.source = ROCETEL_SOURCE_HW,
		.prio = ROCETEL_NO_PRIO,
		.delta = &rdma->meter.delta,
		.span_ns = rdma->read_at ?
			   rdma->meter.delta.read_at - rdma->read_at : 0,
	};
	struct rocetel_port *port;
	unsigned long claims;
	int prio;

	spin_lock_irq(&rocetel_qp_lock);
	if (!rdma->read_at)
		link->unmapped = rdma->unmapped;
	claims = rocetel_link_claims(link) | link->vacated;
	link->vacated = 0;
	port = rocetel_link_port(link);
	if (port && rcu_access_pointer(port->link) == link)
		refcount_inc(&port->refs);
	else
		port = NULL;
	spin_unlock_irq(&rocetel_qp_lock);

	if (port)
		publish_totals(port, link);
	/* Soft-RoCE needs no guesswork, as the tap sees its priorities. */
	if (port && !rocetel_link_is_soft(link))
		rocetel_attribute(port, reading.delta, reading.span_ns,
				  rdma->sets.tracked, claims);
	else if (port && !rocetel_port_tapped(port))
		rocetel_watch(port, &reading);
	rocetel_port_put(port);

	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		rdma->sets.tracked[prio].known = 0;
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
	rocetel_meter_begin(&rdma->meter, raw.time);
	raw.values = rdma->port.values;
	rocetel_feed_read(rdma->port.feed, &raw, &rdma->meter);
	raw.values = rdma->device.values;
	rocetel_feed_read(rdma->device.feed, &raw, &rdma->meter);
	rocetel_meter_end(&rdma->meter);
	if (rocetel_feed_is_frozen(rdma->port.feed))
		poller->part_error = -ESTALE;
	digest(link);
	return 0;
}
