// SPDX-License-Identifier: GPL-2.0
/* No NIC counts marks or CNPs by priority. QPs say which priority they want,
 * but a class can be forced below the core, and some QPs are never seen. So
 * where the NIC counts packets by priority, those decide.
 */
#include "qp/inventory.h"

#define WINDOW_NS	(NSEC_PER_SEC / 2)
#define LARGEST_FRAME	9216
/* Counters are read a moment apart, so they agree only to within this part. */
#define TOLERANCE	16
#define ENOUGH_PACKETS	100
#define ALL_PRIOS	GENMASK(ROCETEL_PRIOS - 1, 0)
#define ETH_PACKETS	(CTR_BIT(RX_ETH_PACKETS) | CTR_BIT(TX_ETH_PACKETS))
#define ETH_BYTES	(CTR_BIT(RX_ETH_BYTES) | CTR_BIT(TX_ETH_BYTES))
#define ROCE_PACKETS	(CTR_BIT(RX_PACKETS) | CTR_BIT(TX_PACKETS))
#define CNPS		(CTR_BIT(RX_CNP_PACKETS) | CTR_BIT(TX_CNP_PACKETS) | \
			 CTR_BIT(RX_CNP_IGNORED))

/* Masks of priorities. */
struct evidence {
	struct rocetel_traffic traffic;
	unsigned long active;
	/* Each could have carried nearly all the RoCE. */
	unsigned long able;
	/* Each of those carried little else. */
	unsigned long matching;
};

static unsigned int sole(unsigned long prios)
{
	return is_power_of_2(prios) && prios & ALL_PRIOS ? __ffs(prios) :
							   ROCETEL_NO_PRIO;
}

static void sum_window(const struct rocetel_attribution *state,
		       struct rocetel_traffic *sum)
{
	const struct rocetel_traffic *a = &state->recent, *b = &state->earlier;
	int prio, busiest = 0;

	sum->elsewhere = a->elsewhere + b->elsewhere;
	sum->roce = a->roce + b->roce;
	sum->cnps = a->cnps + b->cnps;
	sum->marks = a->marks + b->marks;
	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		sum->on_prio[prio] = a->on_prio[prio] + b->on_prio[prio];
		if (sum->on_prio[prio] > sum->on_prio[busiest])
			busiest = prio;
	}

	/* CNPs travel on a priority of their own, and belong to none. */
	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		if (prio == busiest || sum->on_prio[prio] > 2 * sum->cnps ||
		    state->claims & BIT(prio))
			continue;
		sum->on_prio[prio] = 0;
	}
}

static void weigh(const struct rocetel_attribution *state, struct evidence *e)
{
	struct rocetel_traffic *traffic = &e->traffic;
	u64 total, here, others, astray;
	int prio;

	memset(e, 0, sizeof(*e));
	sum_window(state, traffic);
	total = traffic->elsewhere;
	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		total += traffic->on_prio[prio];

	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		here = state->counted & BIT(prio) ? traffic->on_prio[prio] :
						    traffic->elsewhere;
		if (!here)
			continue;
		e->active |= BIT(prio);
		others = total - here;
		astray = traffic->roce - min(traffic->roce,
					     here + traffic->cnps);
		if (min(astray, others) > here / TOLERANCE)
			continue;
		e->able |= BIT(prio);
		if (state->counted & BIT(prio) && traffic->roce &&
		    (!others || here <= traffic->roce + here / TOLERANCE))
			e->matching |= BIT(prio);
	}
}

/* The one priority that the evidence leaves, or ROCETEL_NO_PRIO. */
static unsigned int judge(const struct rocetel_attribution *state,
			  const struct evidence *e)
{
	unsigned long lossless = e->active & state->lossless & state->counted;
	unsigned long claims = state->claims;

	if (!e->active)
		return sole(claims);
	if (hweight_long(claims & e->active) > 1)
		return ROCETEL_NO_PRIO;
	/* With no count of RoCE, nothing shows where an unplaced QP sends. */
	if (!e->traffic.roce && claims & ~ALL_PRIOS && e->active & ~lossless)
		return ROCETEL_NO_PRIO;
	/* Little but RoCE runs on a lossless priority. */
	if (lossless & ~e->able)
		return ROCETEL_NO_PRIO;
	return sole(e->able & (claims | lossless | e->matching));
}

/* QPs that chose a lossless priority are believed, as they may just be idle. */
static void overrule_qps(const struct rocetel_attribution *state,
			 struct rocetel_port *port, const struct evidence *e,
			 unsigned int prio)
{
	const struct rocetel_traffic *traffic = &e->traffic;
	unsigned long asked = 0;

	if (traffic->roce + traffic->marks + traffic->cnps < ENOUGH_PACKETS)
		return;
	if (prio != ROCETEL_NO_PRIO && e->active &&
	    !(state->claims & (BIT(prio) | ROCETEL_CLAIM_UNSEEN)))
		asked = state->claims & ~(unsigned long)state->lossless;
	if (e->active)
		rocetel_port_overrule(port, e->able, asked, prio);
}

static void credit(struct rocetel_port *port, unsigned int prio,
		   const struct rocetel_counters *delta, unsigned long mask)
{
	lockdep_assert_held(&port->lock);
	rocetel_counters_add(&port->derived[prio], delta, mask);
	if (prio != ROCETEL_NO_PRIO && delta->known & mask & ROCETEL_ECN_SIGNS)
		port->credits[prio]++;
}

/* With RoCE on several priorities, only QPs' own sets can say whose is what. */
static void credit_tracked(struct rocetel_attribution *state,
			   struct rocetel_port *port)
{
	struct rocetel_counters *rest = &state->pending;
	unsigned int id, prio;
	u64 left, own;

	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		credit(port, prio, &state->tracked[prio], rest->known);

	/* Sets are read after the port, so they can be one reading ahead. */
	rocetel_for_each_counter(id, rest->known) {
		own = 0;
		for (prio = 0; prio < ROCETEL_PRIOS; prio++)
			own += rocetel_or_zero(&state->tracked[prio], id);
		left = rest->value[id];
		rest->value[id] -= min(left, own);
		rocetel_set(&state->ahead, id, own - min(left, own));
	}
}

static void credit_pending(struct rocetel_attribution *state,
			   struct rocetel_port *port, unsigned int prio)
{
	const struct rocetel_reading reading = {
		.source = prio == ROCETEL_NO_PRIO ? ROCETEL_SOURCE_HW :
						    ROCETEL_SOURCE_DERIVED,
		.prio = prio,
		.delta = &state->pending,
		.span_ns = state->pending_span,
	};
	int i;

	lockdep_assert_held(&state->lock);
	rocetel_watch(port, &reading);

	spin_lock_irq(&port->lock);
	rocetel_counters_deduct(&state->pending, &state->ahead);
	state->ahead.known = 0;
	if (prio == ROCETEL_NO_PRIO)
		credit_tracked(state, port);
	credit(port, prio, &state->pending, ~0UL);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		port->derived[i].read_at = state->pending.read_at;
	spin_unlock_irq(&port->lock);

	for (i = 0; i < ROCETEL_PRIOS; i++)
		state->tracked[i].known = 0;
	state->pending.known = 0;
	state->pending_span = 0;
	state->waiting_since = 0;
	state->claims = 0;
}

/* The NICs under a port are itself, or the members of its bond. */
struct nics {
	u64 oldest_count;
	bool healthy;
};

static void look_at_nics(struct rocetel_port *port, struct nics *nics, bool ask)
{
	struct rocetel_port *nic;
	unsigned long id;
	u64 at;

	*nics = (struct nics){ U64_MAX, true };
	rcu_read_lock();
	xa_for_each(&rocetel_ports, id, nic) {
		at = READ_ONCE(nic->attribution.counted_at);
		if (!at ||
		    (nic != port && rcu_access_pointer(nic->bond) != port))
			continue;
		nics->oldest_count = min(nics->oldest_count, at);
		nics->healthy &= rocetel_poller_is_healthy(&nic->poller);
		if (ask && !READ_ONCE(nic->poller.in_burst))
			rocetel_poller_soon(&nic->poller);
	}
	rcu_read_unlock();
}

/**
 * rocetel_attribute() - take in one reading of a port's RDMA counters
 * @port: the one that has the link
 * @delta: the port's increments
 * @span_ns: the time that they cover
 * @tracked: for each priority, the increments of sets whose QPs are all on it
 * @claims: what rocetel_link_claims() gave for that time
 */
void rocetel_attribute(struct rocetel_port *port,
		       const struct rocetel_counters *delta, u64 span_ns,
		       const struct rocetel_counters *tracked,
		       unsigned long claims)
{
	struct rocetel_attribution *state = &port->attribution;
	struct nics nics = { U64_MAX, true };
	struct evidence evidence;
	bool trouble;
	int prio;

	mutex_lock(&state->lock);
	rocetel_counters_add(&state->pending, delta, ~0UL);
	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		rocetel_counters_add(&state->tracked[prio], &tracked[prio],
				     ~0UL);
	state->pending_span += span_ns;
	state->claims |= claims;
	state->recent.cnps += rocetel_counters_sum(delta, CNPS);
	state->recent.marks += rocetel_or_zero(delta, CTR(RX_CE_PACKETS));

	trouble = rocetel_counters_sum(&state->pending, ~ROCETEL_ROCE_TRAFFIC);
	if (trouble && state->counted) {
		rocetel_watch_hurry(port, delta);
		look_at_nics(port, &nics, true);
	}

	if (!nics.healthy) {
		credit_pending(state, port, ROCETEL_NO_PRIO);
	} else if (nics.oldest_count != U64_MAX) {
		state->waiting_since = state->waiting_since ?: delta->read_at;
	} else {
		weigh(state, &evidence);
		prio = judge(state, &evidence);
		/* Nothing at all happened on any priority. */
		if (prio == ROCETEL_NO_PRIO &&
		    !rocetel_counters_sum(&state->pending, ~0UL))
			prio = sole(state->claims);
		credit_pending(state, port, prio);
	}
	mutex_unlock(&state->lock);
}

static u64 packets_of(const struct rocetel_counters *delta)
{
	return rocetel_counters_sum(delta, ETH_PACKETS) ?:
	       DIV_ROUND_UP(rocetel_counters_sum(delta, ETH_BYTES),
			    LARGEST_FRAME);
}

static void add_traffic(struct rocetel_attribution *state,
			const struct rocetel_meter *meters)
{
	const struct rocetel_counters *all = &meters[ROCETEL_NO_PRIO].delta;
	u64 left = packets_of(all), packets;
	int prio;

	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		packets = packets_of(&meters[prio].delta);
		state->recent.on_prio[prio] += packets;
		left -= min(left, packets);
	}
	if (state->counted != ALL_PRIOS)
		state->recent.elsewhere += left;
	state->recent.roce += rocetel_counters_sum(all, ROCE_PACKETS);
}

static void take_traffic(struct rocetel_port *port,
			 const struct rocetel_meter *meters)
{
	struct rocetel_attribution *state = &port->attribution;
	u64 now = meters->total.read_at;
	struct evidence evidence;
	unsigned int prio;
	struct nics nics;

	add_traffic(state, meters);
	if (state->waiting_since) {
		look_at_nics(port, &nics, false);
		if (nics.oldest_count < state->waiting_since)
			return;
	} else {
		state->claims = rocetel_port_claims(port);
	}

	weigh(state, &evidence);
	prio = judge(state, &evidence);
	overrule_qps(state, port, &evidence, prio);
	if (state->waiting_since)
		credit_pending(state, port, prio);
	state->claims = 0;

	if (now >= state->recent_since + WINDOW_NS) {
		state->earlier = state->recent;
		memset(&state->recent, 0, sizeof(state->recent));
		state->recent_since = now;
	}
}

/* Takes in a reading of a netdev: a meter for each priority, then the port's.
 */
void rocetel_attribute_traffic(struct rocetel_port *nic,
			       const struct rocetel_meter *meters)
{
	struct rocetel_attribution *state;
	struct rocetel_port *port;
	u8 counted = 0;
	int prio;

	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		if (meters[prio].total.known & (ETH_PACKETS | ETH_BYTES))
			counted |= BIT(prio);
	if (!counted && !nic->attribution.counted_at)
		return;
	WRITE_ONCE(nic->attribution.counted_at,
		   counted ? meters->total.read_at : 0);

	port = rocetel_port_get_home(nic);
	state = &port->attribution;
	mutex_lock(&state->lock);
	state->counted = counted;
	state->lossless = max(nic->config.settings.pfc_mask, 0);
	if (!counted) {
		memset(&state->recent, 0, sizeof(state->recent));
		state->earlier = state->recent;
	}
	take_traffic(port, meters);
	mutex_unlock(&state->lock);
	rocetel_port_put(port);
}
