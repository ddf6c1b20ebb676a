// SPDX-License-Identifier: GPL-2.0
/* No NIC counts marks or CNPs by priority. QPs say which priority they want,
 * but a class can be forced below the core, and some QPs are never seen. So
 * where the NIC counts packets by priority, those decide.
 */
#include "model/status.h"
#include "sources/derived.h"
#include "sources/sources.h"

#define WINDOW_NS	(NSEC_PER_SEC / 2)
#define LARGEST_FRAME	9216
/* Counters are read a moment apart, so they agree only to within this part. */
#define TOLERANCE	16
#define ENOUGH_PACKETS	100
#define ALL_PRIOS	GENMASK(ROCETEL_PRIOS - 1, 0)

/* What a NIC has carried lately, in packets of both directions. */
struct rocetel_traffic {
	u64 on_prio[ROCETEL_PRIOS];
	/* On the priorities that the NIC does not count apart. */
	u64 elsewhere;
	/* 0 is also unknown. */
	u64 roce;
	u64 cnps;
	u64 marks;
};

struct rocetel_attribution {
	/* When the port's own NIC last counted by priority, or 0. */
	u64 counted_at;

	/* Guards the rest. Nests outside rocetel_qp_lock. */
	struct mutex lock;
	/* Together they reach back far enough to hide skew between reads. */
	struct rocetel_traffic recent, earlier;
	u64 recent_since;
	u8 counted;
	u8 lossless;

	/* Increments that wait for the NIC's packet counters to catch up. */
	struct rocetel_counters pending;
	struct rocetel_counters of_sets[ROCETEL_PRIOS];
	unsigned long claims;
	u64 pending_span;
	u64 waiting_since;
	/* What sets had counted that the port had not yet, when last read. */
	struct rocetel_counters ahead;
};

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
	if (prio != ROCETEL_NO_PRIO &&
	    !(state->claims & (BIT(prio) | ROCETEL_CLAIM_UNSEEN)))
		asked = state->claims & ~(unsigned long)state->lossless;
	if (e->active)
		rocetel_port_overrule(port, e->able, asked, prio);
}

static void credit(struct rocetel_port *port, unsigned int prio,
		   const struct rocetel_counters *delta)
{
	lockdep_assert_held(&port->lock);
	rocetel_counters_add(&port->derived[prio], delta, ANY_COUNTER);
	if (prio != ROCETEL_NO_PRIO &&
	    rocetel_knows_any(delta, TRAIT(ECN_SIGN)))
		port->credits[prio]++;
}

/* With RoCE on several priorities, only QPs' own sets can say whose is what. */
static void credit_sets(struct rocetel_attribution *state,
			struct rocetel_port *port)
{
	struct rocetel_counters *rest = &state->pending;
	unsigned int id, prio;
	u64 left, own;

	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		bitmap_and(state->of_sets[prio].known,
			   state->of_sets[prio].known, rest->known,
			   ROCETEL_NR_COUNTERS);
		credit(port, prio, &state->of_sets[prio]);
	}

	/* Sets are read after the port, so they can be one reading ahead. */
	rocetel_for_each_known(id, rest) {
		own = 0;
		for (prio = 0; prio < ROCETEL_PRIOS; prio++)
			own += rocetel_or_zero(&state->of_sets[prio], id);
		left = rest->value[id];
		rest->value[id] -= min(left, own);
		rocetel_set(&state->ahead, id, own - min(left, own));
	}
}

static void credit_pending(struct rocetel_attribution *state,
			   struct rocetel_port *port, unsigned int prio)
{
	const struct rocetel_reading reading = {
		.reader = ROCETEL_READER_RDMA,
		.source = prio == ROCETEL_NO_PRIO ? ROCETEL_SOURCE_HW :
						    ROCETEL_SOURCE_DERIVED,
		.prio = prio,
		.delta = &state->pending,
		.span_ns = state->pending_span,
	};
	int i;

	lockdep_assert_held(&state->lock);
	rocetel_watcher.reading(port, &reading);

	spin_lock_irq(&port->lock);
	rocetel_counters_deduct(&state->pending, &state->ahead);
	rocetel_counters_reset(&state->ahead, 0);
	if (prio == ROCETEL_NO_PRIO)
		credit_sets(state, port);
	credit(port, prio, &state->pending);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		port->derived[i].read_at = state->pending.read_at;
	spin_unlock_irq(&port->lock);

	for (i = 0; i < ROCETEL_PRIOS; i++)
		rocetel_counters_reset(&state->of_sets[i], 0);
	rocetel_counters_reset(&state->pending, 0);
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
		at = READ_ONCE(nic->attribution->counted_at);
		if (!at ||
		    (nic != port && rcu_access_pointer(nic->bond) != port))
			continue;
		nics->oldest_count = min(nics->oldest_count, at);
		nics->healthy &= rocetel_poller_is_healthy(&nic->poller);
		if (ask)
			rocetel_poller_catch_up(&nic->poller);
	}
	rcu_read_unlock();
}

/**
 * rocetel_attribute() - take in one reading of a port's RDMA counters
 * @port: the one that has the link
 * @delta: the port's increments
 * @span_ns: the time that they cover
 * @of_sets: for each priority, the increments of sets whose QPs are all on it
 * @claims: what rocetel_link_claims() gave for that time
 */
void rocetel_attribute(struct rocetel_port *port,
		       const struct rocetel_counters *delta, u64 span_ns,
		       const struct rocetel_counters *of_sets,
		       unsigned long claims)
{
	struct rocetel_attribution *state = port->attribution;
	struct nics nics = { U64_MAX, true };
	struct evidence evidence;
	bool trouble;
	int prio;

	mutex_lock(&state->lock);
	rocetel_counters_add(&state->pending, delta, ANY_COUNTER);
	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		rocetel_counters_add(&state->of_sets[prio], &of_sets[prio],
				     ANY_COUNTER);
	state->pending_span += span_ns;
	state->claims |= claims;
	state->recent.cnps += rocetel_both_ways(delta, CTR(RX_CNP_PACKETS)) +
			      rocetel_or_zero(delta, CTR(RX_CNP_IGNORED));
	state->recent.marks += rocetel_or_zero(delta, CTR(RX_CE_PACKETS));

	trouble = rocetel_counters_sum(&state->pending, NOT_ROCE_TRAFFIC);
	if (trouble && state->counted) {
		rocetel_port_hurry(port, delta);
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
		    !rocetel_counters_sum(&state->pending, ANY_COUNTER))
			prio = sole(state->claims);
		credit_pending(state, port, prio);
	}
	mutex_unlock(&state->lock);
}

static u64 packets_of(const struct rocetel_counters *delta)
{
	return rocetel_both_ways(delta, CTR(RX_ETH_PACKETS)) ?:
	       DIV_ROUND_UP(rocetel_both_ways(delta, CTR(RX_ETH_BYTES)),
			    LARGEST_FRAME);
}

static void add_traffic(struct rocetel_attribution *state,
			const struct rocetel_totals *totals)
{
	const struct rocetel_counters *all = &totals[ROCETEL_NO_PRIO].delta;
	u64 left = packets_of(all), packets;
	int prio;

	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		packets = packets_of(&totals[prio].delta);
		state->recent.on_prio[prio] += packets;
		left -= min(left, packets);
	}
	if (state->counted != ALL_PRIOS)
		state->recent.elsewhere += left;
	state->recent.roce += rocetel_both_ways(all, CTR(RX_PACKETS));
}

static unsigned long claims_of(struct rocetel_port *port)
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

static void take_traffic(struct rocetel_port *port,
			 const struct rocetel_totals *totals)
{
	struct rocetel_attribution *state = port->attribution;
	u64 now = totals[ROCETEL_NO_PRIO].total.read_at;
	struct evidence evidence;
	unsigned int prio;
	struct nics nics;

	if (state->waiting_since) {
		look_at_nics(port, &nics, false);
		if (nics.oldest_count < state->waiting_since)
			return;
	} else {
		state->claims = claims_of(port);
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

/* Takes in a reading of a netdev: each priority's totals, then the port's. One
 * that has @skipped the port, or a priority that QPs claim, decides nothing.
 */
void rocetel_attribute_traffic(struct rocetel_port *nic,
			       const struct rocetel_totals *totals, u16 skipped)
{
	struct rocetel_attribution *state;
	bool whole = !(skipped & BIT(ROCETEL_NO_PRIO));
	struct rocetel_port *port;
	u8 counted = 0;
	int prio;

	for (prio = 0; prio < ROCETEL_PRIOS; prio++)
		if (rocetel_knows_either(&totals[prio].total,
					 CTR(RX_ETH_PACKETS)) ||
		    rocetel_knows_either(&totals[prio].total,
					 CTR(RX_ETH_BYTES)))
			counted |= BIT(prio);
	if (!counted && !nic->attribution->counted_at)
		return;
	if (whole)
		WRITE_ONCE(nic->attribution->counted_at,
			   counted ? totals[ROCETEL_NO_PRIO].total.read_at : 0);

	port = rocetel_port_get_home(nic);
	state = port->attribution;
	mutex_lock(&state->lock);
	state->counted = counted;
	state->lossless = max(nic->config.settings.pfc_mask, 0);
	if (!counted) {
		memset(&state->recent, 0, sizeof(state->recent));
		state->earlier = state->recent;
	}
	add_traffic(state, totals);
	if (whole && !(skipped && skipped & claims_of(port)))
		take_traffic(port, totals);
	mutex_unlock(&state->lock);
	rocetel_port_put(port);
}

static int derived_add(struct rocetel_port *port)
{
	port->attribution = kvzalloc(sizeof(*port->attribution), GFP_KERNEL);
	if (!port->attribution)
		return -ENOMEM;
	mutex_init(&port->attribution->lock);
	return 0;
}

static void derived_free(struct rocetel_port *port)
{
	kvfree(port->attribution);
}

const struct rocetel_source_ops rocetel_derived_source = {
	.add = derived_add,
	.free = derived_free,
};
