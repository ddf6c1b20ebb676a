// SPDX-License-Identifier: GPL-2.0
/* The RDMA core tells no one of a QP, so kretprobes watch its functions.
 *
 * An entry handler may run from a breakpoint, which is like an NMI, so it only
 * saves arguments. The work is done on return, when the outcome is known.
 */
#include <linux/hash.h>

#include "compat/compat.h"
#include "compat/internals.h"

struct call {
	struct ib_qp *ibqp;
	union {
		const struct ib_qp_attr *attr;
		const struct ib_device *ibdev;
		const struct ib_event *event;
	};
	u64 stamp;
	u32 mask_or_id;
};

static const struct rocetel_probe_ops *ops;
/* Modifies under way, by a hash of the QP. */
static atomic_t modifies[256];

static atomic_t *modifies_of(const struct ib_qp *ibqp)
{
	return &modifies[hash_ptr(ibqp, ilog2(ARRAY_SIZE(modifies)))];
}

/* Its driver may have made a change that has not been reported yet. */
bool rocetel_may_be_in_modify(const struct ib_qp *ibqp)
{
	return atomic_read(modifies_of(ibqp));
}

static bool is_in_restrack(const struct ib_qp *ibqp)
{
#ifdef ROCETEL_HAS_IB_CREATE_QP_USER
	return ibqp->res.valid && !ibqp->res.no_track;
#else
	return ibqp->res.valid;
#endif
}

#ifdef ROCETEL_HAS_IB_CREATE_QP_USER
static int create_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	((struct call *)ri->data)->stamp = ops->stamp();
	return 0;
}

static int create_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct ib_qp *ibqp = (struct ib_qp *)regs_return_value(regs);

	if (!IS_ERR_OR_NULL(ibqp) && is_in_restrack(ibqp->real_qp))
		ops->created(ibqp->real_qp, ((struct call *)ri->data)->stamp);
	return 0;
}
#else
/* The core makes QPs in an inline function, so watch it add them. */
static int create_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct rdma_restrack_entry *res = (void *)rocetel_probe_arg(regs, 0);
	struct call *call = (struct call *)ri->data;

	call->ibqp = container_of(res, struct ib_qp, res);
	call->stamp = ops->stamp();
	return res->type != RDMA_RESTRACK_QP;
}

static int create_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct call *call = (struct call *)ri->data;

	if (is_in_restrack(call->ibqp))
		ops->created(call->ibqp, call->stamp);
	return 0;
}
#endif

static int modify_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct call *call = (struct call *)ri->data;

	call->ibqp = (struct ib_qp *)rocetel_probe_arg(regs, 0);
	call->attr = (struct ib_qp_attr *)rocetel_probe_arg(regs, 1);
	call->mask_or_id = rocetel_probe_arg(regs, 2);
	atomic_inc(modifies_of(call->ibqp->real_qp));
	return 0;
}

static int modify_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct call *call = (struct call *)ri->data;
	struct ib_qp *ibqp = call->ibqp->real_qp;

	if (is_in_restrack(ibqp))
		ops->modified(ibqp, call->attr, call->mask_or_id,
			      regs_return_value(regs));
	atomic_dec(modifies_of(ibqp));
	return 0;
}

/* Its modify to the error state is inlined, and would pass for a failure. */
static int drain_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct call *call = (struct call *)ri->data;

	call->ibqp = (struct ib_qp *)rocetel_probe_arg(regs, 0);
	atomic_inc(modifies_of(call->ibqp->real_qp));
	return 0;
}

static int drain_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	static const struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };
	struct ib_qp *ibqp = ((struct call *)ri->data)->ibqp->real_qp;

	if (is_in_restrack(ibqp))
		ops->modified(ibqp, &error, IB_QP_STATE, 0);
	atomic_dec(modifies_of(ibqp));
	return 0;
}

static int event_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	((struct call *)ri->data)->event = (void *)rocetel_probe_arg(regs, 0);
	return 0;
}

/* The driver holds the QP for as long as its handler runs. */
static int event_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct ib_event *event = ((struct call *)ri->data)->event;

	ops->failed(event->element.qp->real_qp, event->event);
	return 0;
}

/* Soft-RoCE raises no event, but calls one function for every error state. That
 * is no failure within a modify. Where the core allocates QPs, each driver's
 * begins with the core's.
 */
static int rxe_error_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct call *call = (struct call *)ri->data;

	call->ibqp = (struct ib_qp *)rocetel_probe_arg(regs, 0);
#ifndef ROCETEL_HAS_CORE_ALLOCATES_QPS
	return 1;
#endif
	return rocetel_may_be_in_modify(call->ibqp);
}

static int rxe_error_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	ops->failed(((struct call *)ri->data)->ibqp, ROCETEL_SILENT_FAILURE);
	return 0;
}

static int destroy_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct ib_qp *ibqp = (struct ib_qp *)rocetel_probe_arg(regs, 0);
	struct call *call = (struct call *)ri->data;

	call->ibqp = ibqp;
	call->ibdev = ibqp->device;
	call->mask_or_id = ibqp->res.id;
	call->stamp = ops->stamp();
	/* Closing a handle to a shared QP comes back here for the real one. */
	return ibqp->real_qp != ibqp;
}

static int destroy_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct call *call = (struct call *)ri->data;

	if (!(int)regs_return_value(regs))
		ops->destroyed(call->ibdev, call->ibqp, call->mask_or_id,
			       call->stamp);
	return 0;
}

static int bind_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	ops->rebound();
	return 0;
}

/* Kprobes can be switched off for the whole system, and no one is told. */
static unsigned long canary_calls, canary_hits;

static noinline void rocetel_canary(void)
{
	WRITE_ONCE(canary_calls, canary_calls + 1);
}

static int canary_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	WRITE_ONCE(canary_hits, READ_ONCE(canary_calls));
	return 0;
}

#define RARE(symbol, entry, ret, ...) {					\
	.kp.symbol_name = symbol, .entry_handler = entry, .handler = ret, \
	.data_size = sizeof(struct call), __VA_ARGS__ }
/* Many callers may be asleep in these at once. */
#define PROBE(...) RARE(__VA_ARGS__, .maxactive = ROCETEL_MAX_CALLERS)

/* In this order, no QP is recorded whose end would go unseen. */
static struct kretprobe probes[] = {
	PROBE("ib_destroy_qp_user", destroy_entry, destroy_return),
	PROBE("ib_modify_qp", modify_entry, modify_return),
	PROBE("ib_modify_qp_with_udata", modify_entry, modify_return),
#ifdef ROCETEL_HAS_IB_CREATE_QP_USER
	PROBE("ib_create_qp_user", create_entry, create_return),
	PROBE("ib_create_qp_kernel", create_entry, create_return),
#else
	PROBE("rdma_restrack_add", create_entry, create_return),
#endif
	RARE("ib_drain_qp", drain_entry, drain_return),
	RARE("rdma_counter_bind_qpn", NULL, bind_return),
	RARE("rdma_counter_bind_qpn_alloc", NULL, bind_return),
	RARE("rdma_counter_unbind_qpn", NULL, bind_return),
	RARE("rocetel_canary", NULL, canary_return),
};

/* Without these, failures are found by the ports' counters alone. */
static struct rocetel_module_probe failure_probes[] = {
	{ "ib_core", RARE("__ib_qp_event_handler", event_entry, event_return) },
	{ "ib_uverbs", RARE("ib_uverbs_qp_event_handler", event_entry,
			    event_return) },
	{ "rdma_rxe", RARE("rxe_qp_error", rxe_error_entry, rxe_error_return) },
};

static struct kretprobe *registered[ARRAY_SIZE(probes)];
static int nr_registered;

/* Also gives the number of calls that were missed since it was last asked. */
bool rocetel_probes_work(unsigned long *missed)
{
	static unsigned long before;
	unsigned long total = 0;
	int i;

	for (i = 0; i < nr_registered; i++)
		total += READ_ONCE(probes[i].nmissed) +
			 READ_ONCE(probes[i].kp.nmissed);
	*missed = total - before + rocetel_mlx5_probes_missed() +
		  rocetel_module_probes_missed(failure_probes,
					       ARRAY_SIZE(failure_probes));
	before = total;
	rocetel_canary();
	return READ_ONCE(canary_hits) == READ_ONCE(canary_calls);
}

int rocetel_probes_register(const struct rocetel_probe_ops *new_ops)
{
	int err, i;

	if (!ROCETEL_CAN_PROBE)
		return -EOPNOTSUPP;
	ops = new_ops;
	for (i = 0; i < ARRAY_SIZE(probes); i++)
		registered[i] = &probes[i];
	err = register_kretprobes(registered, ARRAY_SIZE(probes));
	if (err)
		return err;
	nr_registered = ARRAY_SIZE(probes);
	for (i = 0; i < ARRAY_SIZE(failure_probes); i++)
		rocetel_module_probe_start(&failure_probes[i]);
	return 0;
}

void rocetel_probes_unregister(void)
{
	int i;

	if (!nr_registered)
		return;
	for (i = 0; i < ARRAY_SIZE(failure_probes); i++)
		rocetel_module_probe_stop(&failure_probes[i]);
	unregister_kretprobes(registered, nr_registered);
}
