// SPDX-License-Identifier: GPL-2.0
#include "model/view.h"

static void read_exposure(const struct rocetel_qp *qp,
			  struct rocetel_port *port,
			  struct rocetel_exposure_cache *cache,
			  struct rocetel_exposure *now)
{
	u8 prio = qp->info.prio;

	if (cache && cache->prio[prio].port == port->keys.id &&
	    cache->prio[prio].wire == qp->exposure_wire) {
		*now = cache->prio[prio].now;
		return;
	}

	rocetel_port_exposure(port, prio, qp->exposure_wire, now);
	if (cache) {
		cache->prio[prio].port = port->keys.id;
		cache->prio[prio].wire = qp->exposure_wire;
		cache->prio[prio].now = *now;
	}
}

static void view_exposure(const struct rocetel_qp *qp,
			  struct rocetel_port *port,
			  struct rocetel_exposure_cache *cache,
			  struct rocetel_qp_view *view)
{
	struct rocetel_exposure *exposure = &view->exposure;
	u64 *value = exposure->value;
	bool ecn = false, any = false;
	int i;

	read_exposure(qp, port, cache, exposure);
	for (i = 0; i < ROCETEL_EXPOSURE_VALUES; i++)
		if (value[i] != ROCETEL_ABSENT)
			value[i] -= min(value[i], qp->exposure_base[i]);
	view->exposure_since = qp->exposure_since;

	if (qp->exposure_wire) {
		view->exposure_source = ROCETEL_SOURCE_WIRE;
		return;
	}

	for (i = 0; i < ROCETEL_NR_EXPOSURE; i++) {
		bool of_ecn = rocetel_is(rocetel_exposure_ids[i],
					 TRAIT(ECN_SIGN));

		/* An old total for the priority says nothing of this QP. */
		if (!value[of_ecn ? ROCETEL_EXPOSURE_CREDITS :
				    ROCETEL_EXPOSURE_PAUSE_READINGS])
			value[i] = ROCETEL_ABSENT;
		any |= value[i] != ROCETEL_ABSENT;
		ecn |= value[i] != ROCETEL_ABSENT && of_ecn;
	}
	if (any)
		view->exposure_source = ecn ? ROCETEL_SOURCE_DERIVED :
					      ROCETEL_SOURCE_HW;
	view->exposure_partial = ecn && value[ROCETEL_EXPOSURE_UNATTRIBUTED];
}

/* @cache may be NULL. */
void rocetel_qp_view(const struct rocetel_qp *qp, struct rocetel_qp_view *view,
		     struct rocetel_exposure_cache *cache)
{
	struct rocetel_port *port = rocetel_link_port(qp->link);

	lockdep_assert_held(&rocetel_qp_lock);
	view->id = qp->by_id.id;
	view->info = qp->info;
	view->source = 0;
	view->exposure_source = 0;
	view->exposure_partial = false;
	view->ect = -1;
	view->latency.samples = 0;
	view->stalled_us = ROCETEL_ABSENT;
	view->ending = 0;
	rocetel_keys_fill(&view->keys, port, qp->link);
	if (!(qp->info.has & QP_HAS_PORT)) {
		/* It has not yet chosen among its device's ports. */
		view->keys.id = 0;
		view->keys.ibdev_port = 0;
		*strrchr(view->keys.link, '/') = '\0';
	}

	if (rocetel_qp_is_tapped(qp, port)) {
		view->source = ROCETEL_SOURCE_WIRE;
		view->ect = rocetel_tap->read_stream(qp->stream, &view->own,
						     &view->latency);
		rocetel_counters_keep(&view->own,
				      rocetel_qp_wire_kinds(&qp->info));
	} else if (qp->hw && qp->alone_in_set) {
		view->source = ROCETEL_SOURCE_HW;
		view->own = *qp->hw;
	}

	if (port && port->keys.id == qp->exposure_port)
		view_exposure(qp, port, cache, view);
	/* A pause proves nothing, as the QP may have had nothing to send. */
	if (view->source == ROCETEL_SOURCE_HW && view->info.timeout &&
	    rocetel_knows(&view->own, CTR(ACK_TIMEOUTS)))
		view->stalled_us = rocetel_ack_timeout_us(&view->info) *
				   view->own.value[CTR(ACK_TIMEOUTS)];
}
