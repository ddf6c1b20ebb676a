// SPDX-License-Identifier: GPL-2.0
/* A QP's path, and the priority and exposure that follow from it. */
#include <linux/if_vlan.h>
#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "qp/closed.h"
#include "qp/inventory.h"
#include "status.h"

#define PATH_PARTS	(QP_HAS_PATH | QP_HAS_GID | QP_HAS_VLAN | QP_HAS_SL | \
			 QP_HAS_LABEL | QP_HAS_SPORT)

static_assert((int)IB_QPS_ERR == ROCETEL_QP_STATE_ERR);

/* Looks the source GID up by index: another thread's modify may free the entry
 * that the QP points to. Does not sleep, and must not hold rocetel_qp_lock.
 */
void rocetel_qp_change_prepare(struct rocetel_qp_change *change,
			       struct ib_qp *ibqp)
{
	const struct rdma_ah_attr *ah = &change->attr->ah_attr;
	const struct ib_gid_attr *gid;
	struct net_device *dev;

	change->port = READ_ONCE(ibqp->port);
	change->has = 0;
	if (!(change->mask & IB_QP_AV) ||
	    ipv6_addr_any((struct in6_addr *)ah->grh.dgid.raw))
		return;

	change->has = QP_HAS_PATH;
	gid = rdma_get_gid_attr(ibqp->device, change->port, ah->grh.sgid_index);
	if (IS_ERR(gid))
		return;

	change->has |= QP_HAS_GID;
	memcpy(&change->src, gid->gid.raw, sizeof(change->src));
	change->gid_type = gid->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ?
		ROCETEL_GID_TYPE_ROCE_V2 : ROCETEL_GID_TYPE_ROCE_V1;

	rcu_read_lock();
	dev = rdma_read_gid_attr_ndev_rcu(gid);
	if (!IS_ERR(dev) && is_vlan_dev(dev)) {
		change->has |= QP_HAS_VLAN;
		change->vlan = vlan_dev_vlan_id(dev);
		change->vlan_prio = vlan_dev_get_egress_qos_mask(dev, 0) >>
				    VLAN_PRIO_SHIFT;
	}
	rcu_read_unlock();
	rdma_put_gid_attr(gid);
}

static void take_path(struct rocetel_qp *qp,
		      const struct rocetel_qp_change *change)
{
	const struct rocetel_rdma_vendor *vendor = qp->link->device->vendor;
	const struct rdma_ah_attr *ah = &change->attr->ah_attr;
	struct rocetel_qp_info *info = &qp->info;
	u16 has = change->has;

	if (!change->queried || !(vendor->flags & RDMA_QUERY_LACKS_SL))
		has |= QP_HAS_SL;
	if (!change->queried || !(vendor->flags & RDMA_QUERY_LACKS_LABEL))
		has |= QP_HAS_LABEL;

	memcpy(&info->dst, ah->grh.dgid.raw, sizeof(info->dst));
	info->gid_index = ah->grh.sgid_index;
	info->tclass = ah->grh.traffic_class;
	info->flow_label = ah->grh.flow_label & IB_GRH_FLOWLABEL_MASK;
	info->sl = ah->sl;
	if (has & QP_HAS_GID) {
		info->src = change->src;
		info->gid_type = change->gid_type;
	}
	if (has & QP_HAS_VLAN) {
		info->vlan = change->vlan;
		info->vlan_prio = change->vlan_prio;
	}

	if (vendor->sport && info->has & QP_HAS_RQPN && has & QP_HAS_LABEL &&
	    has & QP_HAS_GID && info->gid_type == ROCETEL_GID_TYPE_ROCE_V2) {
		info->sport = vendor->sport(info->flow_label, info->lqpn,
					    info->rqpn);
		has |= QP_HAS_SPORT;
	}
	WRITE_ONCE(info->has, (info->has & ~PATH_PARTS) | has);
}

static void take_connection(struct rocetel_qp *qp,
			    const struct rocetel_qp_change *change)
{
	const struct ib_qp_attr *attr = change->attr;
	struct rocetel_qp_info *info = &qp->info;

	if (change->mask & IB_QP_DEST_QPN) {
		info->rqpn = attr->dest_qp_num & IB_QPN_MASK;
		info->has |= QP_HAS_RQPN;
	}
	if (change->mask & IB_QP_PATH_MTU)
		info->mtu = max(ib_mtu_enum_to_int(attr->path_mtu), 0);
	if (change->mask & IB_QP_TIMEOUT)
		info->timeout = attr->timeout & 31;
	if (change->has & QP_HAS_PATH) {
		take_path(qp, change);
		qp->needs_query = false;
	}
	if (change->mask & (IB_QP_AV | IB_QP_DEST_QPN))
		rocetel_qp_rehash_peer(qp);
}

static void forget_connection(struct rocetel_qp *qp)
{
	WRITE_ONCE(qp->info.has, qp->info.has & ~(PATH_PARTS | QP_HAS_RQPN));
	qp->info.mtu = 0;
	qp->info.timeout = 0;
	qp->failed = false;
	rocetel_qp_rehash_peer(qp);
	if (qp->stream)
		rocetel_stream_restart(qp->stream);
}

/* Returns false if the port is not RoCE. */
static bool move_to_port(struct rocetel_qp *qp, u32 port)
{
	struct rocetel_link *link;

	rocetel_for_each_link(link, qp->link->device) {
		if (link->num != port)
			continue;
		if (link != qp->link) {
			rocetel_qp_leave(qp);
			rocetel_qp_join(qp, link);
		}
		qp->info.has |= QP_HAS_PORT;
		return true;
	}
	return false;
}

/* If no one asked for the state, the NIC has given up on the QP. Without probes
 * there is no knowing who asked, so only a failure on the port shows it.
 */
static void entered_error(struct rocetel_qp *qp, bool queried)
{
	struct rocetel_link *link = qp->link;

	if (!queried ||
	    (!READ_ONCE(rocetel_probing) && link->unexplained <= 0)) {
		qp->disconnected_at = ktime_get_ns();
		return;
	}
	qp->failed = true;
	link->unexplained--;
	link->explained_at = ktime_get_ns();
	rocetel_qp_report_error(qp);
}

/* Takes in a modify or a query. The record may be gone afterwards. */
void rocetel_qp_change(struct rocetel_qp *qp,
		       const struct rocetel_qp_change *change)
{
	struct rocetel_qp_info *info = &qp->info;
	bool was_live = qp->slot >= 0 && info->has & QP_HAS_STATE;

	lockdep_assert_held(&rocetel_qp_lock);
	if (change->port && !move_to_port(qp, change->port)) {
		rocetel_qp_close(qp, 0);
		return;
	}

	qp->changes++;
	if (change->mask & IB_QP_STATE &&
	    change->attr->qp_state <= IB_QPS_ERR) {
		info->state = change->attr->qp_state;
		info->has |= QP_HAS_STATE;
	}
	if (info->has & QP_HAS_STATE && info->state <= ROCETEL_QP_STATE_INIT)
		forget_connection(qp);
	else if (rocetel_qp_connects(info))
		take_connection(qp, change);
	rocetel_qp_refresh(qp);

	if (was_live && info->state == ROCETEL_QP_STATE_ERR)
		entered_error(qp, change->queried);
}

static bool obeys_sl(const struct rocetel_qp *qp,
		     const struct rocetel_port *port)
{
	unsigned int flags = qp->link->device->vendor->flags;
	enum rocetel_trust trust = port ?
		READ_ONCE(port->config.settings.trust) : ROCETEL_TRUST_UNKNOWN;

	if (!(flags & RDMA_SL_IS_PRIO))
		return false;
	if (qp->info.gid_type != ROCETEL_GID_TYPE_ROCE_V2)
		return true;
	return flags & RDMA_TRUST_MAY_HIDE ? trust == ROCETEL_TRUST_PCP :
					     trust != ROCETEL_TRUST_DSCP;
}

static u8 asked_prio(struct rocetel_qp *qp, const struct rocetel_port *port)
{
	unsigned int flags = qp->link->device->vendor->flags;
	struct rocetel_qp_info *info = &qp->info;
	u8 dscp = info->tclass >> 2;

	if (port && info->gid_type == ROCETEL_GID_TYPE_ROCE_V2 &&
	    rocetel_dscp_prio(port, dscp) < ROCETEL_PRIOS) {
		info->prio_source = ROCETEL_PRIO_SOURCE_DSCP_TABLE;
		return rocetel_dscp_prio(port, dscp) % ROCETEL_PRIOS;
	}
	if (flags & RDMA_SOFT && info->has & QP_HAS_VLAN) {
		info->prio_source = ROCETEL_PRIO_SOURCE_VLAN;
		return info->vlan_prio;
	}
	if (flags & RDMA_SOFT) {
		info->prio_source = ROCETEL_PRIO_SOURCE_DSCP;
		return dscp >> 3;
	}
	if (obeys_sl(qp, port) && info->has & QP_HAS_VLAN &&
	    info->has & QP_HAS_SL) {
		info->prio_source = ROCETEL_PRIO_SOURCE_SL;
		return info->sl % ROCETEL_PRIOS;
	}
	return ROCETEL_NO_PRIO;
}

static u8 find_prio(struct rocetel_qp *qp, const struct rocetel_port *port)
{
	u8 prio;

	qp->info.prio_source = 0;
	if (!(qp->info.has & QP_HAS_GID))
		return ROCETEL_NO_PRIO;
	prio = asked_prio(qp, port);
	if (!(qp->link->overruled & BIT(prio)))
		return prio;
	qp->info.prio_source = ROCETEL_PRIO_SOURCE_TRAFFIC;
	return qp->link->real_prio;
}

static bool is_connected(const struct rocetel_qp *qp)
{
	const struct rocetel_qp_info *info = &qp->info;

	if (!rocetel_qp_connects(info))
		return false;
	if (!(info->has & QP_HAS_STATE))
		return qp->seems_connected;
	return info->state >= ROCETEL_QP_STATE_RTR &&
	       info->state < ROCETEL_QP_STATE_ERR;
}

static void count_in(struct rocetel_qp *qp, int slot)
{
	bool pathless = slot >= 0 && !(qp->info.has & QP_HAS_PATH);
	struct rocetel_link *link = qp->link;

	if (pathless != qp->pathless)
		rocetel_use(QPS_WITHOUT_PATH, pathless ? 1 : -1);
	qp->pathless = pathless;
	if (slot == qp->slot)
		return;

	if (qp->slot >= 0) {
		link->connected[qp->slot]--;
		/* To learn a priority is not to change it. */
		if (slot < 0 ||
		    (qp->slot != ROCETEL_NO_PRIO &&
		     qp->info.prio_source != ROCETEL_PRIO_SOURCE_TRAFFIC))
			link->vacated |= BIT(qp->slot);
	}
	if (slot >= 0)
		link->connected[slot]++;
	qp->slot = slot;
}

/* Management traffic is too slight to be marked, and raw packets are no RoCE.
 */
static bool is_datagram(const struct rocetel_qp *qp)
{
	return qp->info.type == ROCETEL_QP_TYPE_UD ||
	       qp->info.type == ROCETEL_QP_TYPE_DRIVER;
}

void rocetel_qp_join(struct rocetel_qp *qp, struct rocetel_link *link)
{
	WRITE_ONCE(qp->link, link);
	link->nr_qps++;
	link->nr_datagram += is_datagram(qp);
}

void rocetel_qp_leave(struct rocetel_qp *qp)
{
	struct rocetel_link *link = qp->link;

	count_in(qp, -1);
	link->nr_qps--;
	link->nr_datagram -= is_datagram(qp);
	if (is_datagram(qp))
		link->vacated |= ROCETEL_CLAIM_UNSEEN;
	if (!memchr_inv(link->connected, 0, sizeof(link->connected)))
		link->overruled = 0;
}

unsigned long rocetel_link_claims(const struct rocetel_link *link)
{
	unsigned long claims = 0;
	int prio;

	lockdep_assert_held(&rocetel_qp_lock);
	for (prio = 0; prio <= ROCETEL_NO_PRIO; prio++)
		if (link->connected[prio])
			claims |= BIT(prio);
	if (link->nr_datagram || link->device->nr_missing ||
	    !link->device->walk)
		claims |= ROCETEL_CLAIM_UNSEEN;
	return claims;
}

unsigned long rocetel_port_claims(struct rocetel_port *port)
{
	struct rocetel_link *link;
	unsigned long claims;

	rcu_read_lock();
	link = rocetel_port_link(port);
	spin_lock_irq(&rocetel_qp_lock);
	claims = link ? rocetel_link_claims(link) : 0;
	spin_unlock_irq(&rocetel_qp_lock);
	rcu_read_unlock();
	return claims;
}

/**
 * rocetel_port_overrule() - let a NIC's packet counters correct its QPs
 * @port: the one that has the link
 * @able: priorities that may have carried its RoCE. An earlier correction
 *	  stands only if it names one of them
 * @asked: claims that the counters refute, or 0
 * @prio: where those QPs really send
 */
void rocetel_port_overrule(struct rocetel_port *port, unsigned long able,
			   unsigned long asked, unsigned int prio)
{
	struct rocetel_link *link;
	bool changed = false;

	rcu_read_lock();
	link = rocetel_port_link(port);
	spin_lock_irq(&rocetel_qp_lock);
	if (link && link->overruled && !(able & BIT(link->real_prio))) {
		link->overruled = 0;
		changed = true;
	} else if (link && asked && !link->overruled &&
		   !rocetel_link_is_soft(link)) {
		link->overruled = asked;
		link->real_prio = prio;
		changed = true;
	}
	spin_unlock_irq(&rocetel_qp_lock);
	if (changed)
		rocetel_inventory_ask(link->device, ROCETEL_INVENTORY_REFRESH);
	rcu_read_unlock();
}

/* Made ahead of the tap, so that it never allocates for a known QP. */
static void add_stream(struct rocetel_qp *qp)
{
	struct rocetel_stream *stream;

	stream = rocetel_allocated(kzalloc(sizeof(*stream),
					   GFP_NOWAIT | __GFP_NOWARN));
	if (!stream) {
		rocetel_inventory_retry(qp->link->device);
		return;
	}
	rocetel_stream_init(stream);
	/* Pairs with the acquire in the tap. */
	smp_store_release(&qp->stream, stream);
}

static void restart_exposure(struct rocetel_qp *qp, struct rocetel_port *port)
{
	struct rocetel_exposure now;

	rocetel_port_exposure(port, qp->info.prio, qp->exposure_wire, &now);
	memcpy(qp->exposure_base, now.value, sizeof(now.value));
	qp->exposure_since = ktime_get_real_ns();
}

/* Works out what depends on the QP's path and on its port's settings. */
void rocetel_qp_refresh(struct rocetel_qp *qp)
{
	struct rocetel_port *port = rocetel_link_port(qp->link);
	bool soft = rocetel_link_is_soft(qp->link);
	bool wire = soft && port && rocetel_port_tapped(port);
	u8 prio = find_prio(qp, port);
	u32 port_id = port && prio != ROCETEL_NO_PRIO ? port->keys.id : 0;

	lockdep_assert_held(&rocetel_qp_lock);
	if (soft && !qp->stream &&
	    (!port || READ_ONCE(port->config.tap_mode) != ROCETEL_TAP_MODE_OFF))
		add_stream(qp);
	if (port)
		qp->info.owner->net_cookie = READ_ONCE(port->keys.net_cookie);
	if (rocetel_qp_is_tapped(qp, port))
		qp->info.owner->wire_known |= rocetel_qp_wire_mask(&qp->info);
	/* Its PSNs will have moved on by the time the tap is back. */
	if (qp->stream && !wire)
		rocetel_stream_restart(qp->stream);
	if (qp->set_serial && prio != qp->info.prio)
		atomic_inc(&rocetel_bindings);

	if (prio != qp->info.prio || port_id != qp->exposure_port ||
	    wire != qp->exposure_wire) {
		qp->info.prio = prio;
		qp->exposure_port = port_id;
		qp->exposure_wire = wire;
		if (port_id)
			restart_exposure(qp, port);
	}
	count_in(qp, is_connected(qp) ? prio : -1);
}
