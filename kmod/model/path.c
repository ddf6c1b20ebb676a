// SPDX-License-Identifier: GPL-2.0
/* A QP's path, and the priority and exposure that follow from it. */
#include "model/failure.h"
#include "model/status.h"

static void take_path(struct rocetel_qp_info *info,
		      const struct rocetel_qp_info *new,
		      const struct rocetel_habits *habits)
{
	u16 has = new->has & QP_PATH_PARTS;

	info->dst = new->dst;
	info->gid_index = new->gid_index;
	info->tclass = new->tclass;
	info->flow_label = new->flow_label;
	info->sl = new->sl;
	info->sport = new->sport;
	info->src = new->src;
	info->gid_type = new->gid_type;
	info->vlan = new->vlan;
	info->vlan_prio = new->vlan_prio;

	if (habits->sport && info->has & QP_HAS_RQPN && has & QP_HAS_LABEL &&
	    !(has & QP_HAS_SPORT) &&
	    info->gid_type == ROCETEL_GID_TYPE_ROCE_V2) {
		info->sport = habits->sport(info->flow_label, info->lqpn,
					    info->rqpn);
		has |= QP_HAS_SPORT;
	}
	WRITE_ONCE(info->has, (info->has & ~QP_PATH_PARTS) | has);
}

static void take_connection(struct rocetel_qp *qp,
			    const struct rocetel_qp_info *new)
{
	struct rocetel_qp_info *info = &qp->info;

	if (new->has & QP_HAS_RQPN) {
		info->rqpn = new->rqpn;
		info->has |= QP_HAS_RQPN;
	}
	if (new->mtu)
		info->mtu = new->mtu;
	if (new->has & QP_HAS_TIMEOUT)
		info->timeout = new->timeout;
	if (new->has & QP_HAS_PATH) {
		take_path(info, new, qp->link->device->habits);
		qp->needs_query = false;
	}
	if (new->has & (QP_HAS_PATH | QP_HAS_RQPN))
		rocetel_qp_rehash_peer(qp);
}

static void forget_connection(struct rocetel_qp *qp)
{
	if (qp->info.has & QP_HAS_PATH && !qp->info.failed_at)
		qp->link->failures.untraced_at = ktime_get_ns();
	WRITE_ONCE(qp->info.has,
		   qp->info.has & ~(QP_PATH_PARTS | QP_HAS_RQPN));
	qp->info.mtu = 0;
	qp->info.timeout = 0;
	qp->info.failed_at = 0;
	qp->info.failure = 0;
	qp->info.by_elimination = false;
	qp->info.suspect = false;
	qp->disconnected_at = 0;
	rocetel_qp_rehash_peer(qp);
	if (qp->stream)
		rocetel_tap->restart_stream(qp->stream);
}

/* Returns false if the port is not RoCE. */
static bool move_to_port(struct rocetel_qp *qp, u32 port)
{
	struct rocetel_link *link = rocetel_device_link(qp->link->device, port);

	if (!link)
		return false;
	if (link != qp->link) {
		rocetel_qp_leave(qp);
		rocetel_qp_join(qp, link);
	}
	qp->info.has |= QP_HAS_PORT;
	return true;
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
	if (change->info.has & QP_HAS_STATE) {
		info->state = change->info.state;
		info->has |= QP_HAS_STATE;
	}
	if (info->has & QP_HAS_STATE && info->state <= ROCETEL_QP_STATE_INIT)
		forget_connection(qp);
	else if (rocetel_qp_connects(info))
		take_connection(qp, &change->info);
	rocetel_qp_refresh(qp);

	if (was_live && info->state == ROCETEL_QP_STATE_ERR)
		rocetel_qp_entered_error(qp, change->queried);
}

/* Reports a modify that failed with @error, a positive errno. */
void rocetel_qp_refuse(struct rocetel_qp *qp,
		       const struct rocetel_qp_change *change, int error)
{
	struct rocetel_qp_record *record = rocetel_qp_record_new(qp);
	const struct rocetel_qp_info *asked = &change->info;
	struct rocetel_qp_info *info;

	if (!record)
		return;
	info = &record->view.info;
	info->state = asked->state;
	info->mtu = asked->mtu ?: info->mtu;
	if (asked->has & QP_HAS_RQPN)
		info->rqpn = asked->rqpn;
	info->has |= asked->has & (QP_HAS_STATE | QP_HAS_RQPN);
	if (asked->has & QP_HAS_PATH)
		take_path(info, asked, qp->link->device->habits);
	rocetel_watcher.qp_event(record, ROCETEL_EVENT_CONNECT_FAILED, error);
	rocetel_qp_record_put(record);
}

static bool obeys_sl(const struct rocetel_qp *qp,
		     const struct rocetel_port *port)
{
	enum rocetel_sl_rule rule = qp->link->device->habits->sl;
	enum rocetel_trust trust = port ?
		READ_ONCE(port->config.settings.trust) : ROCETEL_TRUST_UNKNOWN;

	if (rule == ROCETEL_SL_NEVER)
		return false;
	if (qp->info.gid_type != ROCETEL_GID_TYPE_ROCE_V2)
		return true;
	return rule == ROCETEL_SL_IF_PCP ? trust == ROCETEL_TRUST_PCP :
					   trust != ROCETEL_TRUST_DSCP;
}

static u8 asked_prio(struct rocetel_qp *qp, const struct rocetel_port *port)
{
	bool soft = rocetel_link_is_soft(qp->link);
	struct rocetel_qp_info *info = &qp->info;
	u8 dscp = info->tclass >> 2;

	if (port && info->gid_type == ROCETEL_GID_TYPE_ROCE_V2 &&
	    !(info->has & QP_LACKS_CLASS) &&
	    rocetel_dscp_prio(port, dscp) < ROCETEL_PRIOS) {
		info->prio_source = ROCETEL_PRIO_SOURCE_DSCP_TABLE;
		return rocetel_dscp_prio(port, dscp) % ROCETEL_PRIOS;
	}
	if (soft && info->has & QP_HAS_VLAN) {
		info->prio_source = ROCETEL_PRIO_SOURCE_VLAN;
		return info->vlan_prio;
	}
	if (soft) {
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
			link->past_claims |= BIT(qp->slot);
	}
	if (slot >= 0)
		link->connected[slot]++;
	qp->slot = slot;
}

static void count_uncounted(struct rocetel_qp *qp, bool at_work)
{
	bool uncounted = at_work && qp->info.uncounted;

	qp->link->nr_uncounted += uncounted - qp->in_nr_uncounted;
	qp->in_nr_uncounted = uncounted;
}

/* Management traffic is too slight to be marked, and raw packets are no RoCE.
 */
static bool is_datagram(const struct rocetel_qp *qp)
{
	return qp->info.type == ROCETEL_QP_TYPE_UD ||
	       qp->info.type == ROCETEL_QP_TYPE_DCI ||
	       qp->info.type == ROCETEL_QP_TYPE_DCT ||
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

	if (is_datagram(qp) || qp->pathless ||
	    qp->info.type == ROCETEL_QP_TYPE_UC)
		link->failures.untraced_at = ktime_get_ns();
	count_in(qp, -1);
	count_uncounted(qp, false);
	link->nr_qps--;
	link->nr_datagram -= is_datagram(qp);
	if (is_datagram(qp))
		link->past_claims |= ROCETEL_CLAIM_UNSEEN;
	if (!memchr_inv(link->connected, 0, sizeof(link->connected)))
		link->overruled = 0;
}

/* Made ahead of the tap, so that it never allocates for a known QP. */
static void add_stream(struct rocetel_qp *qp)
{
	struct rocetel_stream *stream = rocetel_tap->new_stream();

	if (!stream)
		rocetel_device_refresh(qp->link->device, HZ);
	/* Pairs with the acquire in the tap. */
	smp_store_release(&qp->stream, stream);
}

static void restart_exposure(struct rocetel_qp *qp, struct rocetel_port *port)
{
	struct rocetel_exposure now;
	int i;

	rocetel_port_exposure(port, qp->info.prio, qp->exposure_wire, &now);
	for (i = 0; i < ROCETEL_EXPOSURE_VALUES; i++)
		qp->exposure_base[i] =
			now.value[i] == ROCETEL_ABSENT ? 0 : now.value[i];
	qp->exposure_since = ktime_get_ns();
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
	if (soft && rocetel_tap && !qp->stream &&
	    (!port || READ_ONCE(port->config.tap_mode) != ROCETEL_TAP_MODE_OFF))
		add_stream(qp);
	if (port)
		qp->info.owner->net_cookie = READ_ONCE(port->keys.net_cookie);
	if (rocetel_qp_is_tapped(qp, port))
		qp->info.owner->wire_kinds |= rocetel_qp_wire_kinds(&qp->info);
	/* Its PSNs will have moved on by the time the tap is back. */
	if (qp->stream && !wire)
		rocetel_tap->restart_stream(qp->stream);
	if (qp->set_serial && prio != qp->info.prio)
		atomic_inc(&rocetel_set_changes);

	if (prio != qp->info.prio || port_id != qp->exposure_port ||
	    wire != qp->exposure_wire) {
		qp->info.prio = prio;
		qp->exposure_port = port_id;
		qp->exposure_wire = wire;
		if (port_id)
			restart_exposure(qp, port);
	}
	count_in(qp, is_connected(qp) ? prio : -1);
	count_uncounted(qp, qp->info.state >= ROCETEL_QP_STATE_RTR &&
			qp->info.state < ROCETEL_QP_STATE_ERR);
}
