// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "cmd/track/binder.h"

#define MAX_RATE 1000000
/* Time that pacing may make up after a late wake-up. */
#define PACING_SLACK 0.02
/* Its ids have 8 bits, and its drivers take a few for themselves. */
#define MLX5_SETS 248

bool binder_refuse(struct binder *binder, const char *format, ...)
{
	va_list args;
	int len;

	len = snprintf(binder->refusal, sizeof(binder->refusal), "%s: ",
		       binder->name);
	va_start(args, format);
	vsnprintf(binder->refusal + len, sizeof(binder->refusal) - len, format,
		  args);
	va_end(args);
	return false;
}

static bool refuse_error(struct binder *binder, const char *what, int err)
{
	return binder_refuse(binder, "cannot %s: %s: %s", what,
			     nl_strerror(&binder->rdma, err),
			     err == -EPERM ? "run as root" :
			     "see the kernel log, and try again");
}

static bool refuse_driver(struct binder *binder)
{
	return binder_refuse(binder,
			     "the driver gives no counter set for a QP, as only mlx5 and ionic can: see the QP's exposure or wire counters in \"rocetel qp show\"");
}

bool binder_parse(struct binder *binder, struct args *args)
{
	if (arg_is(args, "sets"))
		binder->max_sets = arg_uint(args, 1, MAX_SETS);
	else if (arg_is(args, "rate"))
		binder->rate = arg_uint(args, 10, MAX_RATE);
	else
		return false;
	return true;
}

void binder_complain(struct binder *binder)
{
	warning("%s", binder->refusal);
	binder->failed = true;
}

void binder_close(struct binder *binder)
{
	record_save(&binder->record);
	free(binder->record.change);
	free(binder->bindings.qp);
	nl_close(&binder->rdma);
	client_close();
}

struct link_id link_of(const struct row *qp)
{
	return (struct link_id){ row_uint(qp, A(IBDEV_INDEX)),
			      row_uint(qp, A(IBDEV_PORT)) };
}

static int keep_bindable(const struct row *qp, void *qps)
{
	if (!link_of(qp).port || row_has(qp, A(DEVX)) ||
	    row_uint(qp, A(TYPE)) <= ROCETEL_QP_TYPE_GSI)
		return 0;
	return rows_add(qp, qps);
}

static int by_link(const void *left, const void *right)
{
	const struct row *const *a = left, *const *b = right;

	return descending(link_of(*b).index, link_of(*a).index) ?:
	       descending(link_of(*b).port, link_of(*a).port) ?:
	       descending(row_uint(*b, A(LQPN)), row_uint(*a, A(LQPN)));
}

void binder_open(struct binder *binder, const struct filter *filter,
		 struct rows *qps)
{
	/* The module refuses this to whoever is confined to one namespace. */
	struct filter elsewhere = { .given = FILTER_NETNS, .netns = 1 };
	int err = client_open();

	binder->max_sets = binder->max_sets ?: DEFAULT_SETS;
	binder->rate = binder->rate ?: DEFAULT_RATE;
	input_check(filter ? err : 0);
	if (!err) {
		binder->epoch = client_status(0, A(EPOCH));
		binder->sees_all = !client_dump(ROCETEL_CMD_PORT_GET,
						&elsewhere, NULL, NULL);
	}
	record_open(&binder->record);
	if (!filter)
		return;
	input_check(client_dump(ROCETEL_CMD_QP_GET, filter, keep_bindable,
				qps));
	if (!qps->count)
		die("no open QP matches: see \"rocetel qp show\"");
	qsort(qps->row, qps->count, sizeof(*qps->row), by_link);
}

size_t count_on_link(const struct rows *qps, size_t first)
{
	size_t end = first;

	while (end < qps->count &&
	       link_same(link_of(qps->row[end]), link_of(qps->row[first])))
		end++;
	return end - first;
}

/* Wait until the commands issued so far are paid for, then owe for these. */
static void pace(struct binder *binder, unsigned int commands)
{
	double now = monotonic_seconds();

	while (now < binder->paid_until && !sleep_until(binder->paid_until))
		;
	binder->paid_until = fmax(binder->paid_until, now - PACING_SLACK) +
			     (double)commands / binder->rate;
	binder->commands += commands;
}

static bool is_here(const struct binder *binder, const struct change *change)
{
	return change->kind != CHANGE_UNDONE &&
	       link_same(change->link, binder->link);
}

bool binder_has(const struct binder *binder, const struct change *change)
{
	return is_here(binder, change) && change->kind != CHANGE_ENABLED;
}

static int note_open(const struct row *qp, void *open)
{
	*(bool *)open = !row_has(qp, A(CLOSED));
	return 0;
}

/* If it has, its number and its set's may both be somebody else's by now. */
static bool qp_has_gone(struct binder *binder, const struct change *change)
{
	struct nlmsghdr *request;
	bool open = false;
	int err;

	if (change->epoch != binder->epoch)
		return false;
	request = client_request(ROCETEL_CMD_QP_GET, NULL);
	mnl_attr_put_u64(request, A(ID), change->qp_id);
	err = client_send(note_open, &open);
	return err ? err == -ENOENT && binder->sees_all : !open;
}

/* What the module shows of the chosen port. */
struct port_view {
	struct link_id link;
	bool listed, is_mlx5;
	struct values counters;
};

static int note_port(const struct row *port, void *data)
{
	struct port_view *view = data;

	if (view->listed || !link_same(link_of(port), view->link))
		return 0;
	view->listed = true;
	view->is_mlx5 = !strcmp(row_str(port, A(DRIVER)) ?: "", "mlx5_core");
	row_values(port, A(HW), &view->counters);
	return 0;
}

static int view_port(struct binder *binder, struct port_view *view)
{
	*view = (struct port_view){ .link = binder->link };
	if (!binder->epoch)
		return -ENOENT;
	return client_dump(ROCETEL_CMD_PORT_GET, NULL, note_port, view);
}

struct values binder_port_counters(struct binder *binder)
{
	struct port_view view;

	view_port(binder, &view);
	return view.counters;
}

static void forget_link(struct binder *binder, bool bindings_only)
{
	for_each_ptr(change, binder->record.change, binder->record.count) {
		if ((bindings_only ? binder_has : is_here)(binder, change))
			change->kind = CHANGE_UNDONE;
	}
}

/* A device's changes are forgotten only when it is known to be gone. */
static bool find_device(struct binder *binder)
{
	char name[LINK_NAME_MAX];
	struct port_view view;
	bool all_listed;
	int err;

	err = nldev_reach(&binder->rdma, binder->link, name);
	all_listed = !view_port(binder, &view) && binder->sees_all;
	binder->is_mlx5 = view.is_mlx5;
	if (!err) {
		snprintf(binder->name, sizeof(binder->name), "%s", name);
		return true;
	}
	binder->optionals.count = 0;
	if (err == -ENODEV || err == -EPROTONOSUPPORT ||
	    (err == -ENXIO && all_listed && !view.listed)) {
		forget_link(binder, false);
		return binder_refuse(binder, "the device has gone");
	}
	if (err == -ENXIO)
		return binder_refuse(binder,
				     "it is in a network namespace out of reach, or gone: run this as root on the host, with the module loaded");
	return refuse_error(binder, "reach the RDMA core", err);
}

bool binder_refresh(struct binder *binder)
{
	const struct binding *binding;
	int err;

	if (!find_device(binder))
		return false;
	err = nldev_get_bindings(&binder->rdma, binder->link,
				 &binder->bindings);
	if (err)
		return refuse_error(binder, "list counter sets", err);
	for_each_ptr(change, binder->record.change, binder->record.count) {
		if (!binder_has(binder, change))
			continue;
		binding = bindings_find(&binder->bindings, change->number);
		if (binding && change->set == NEW_SET)
			change->set = binding->set;
		if (!binding || binding->set != change->set ||
		    qp_has_gone(binder, change))
			change->kind = CHANGE_UNDONE;
	}
	record_save(&binder->record);
	return true;
}

static const struct optional *find_optional(const struct binder *binder,
					    const char *name)
{
	for_each_ptr(one, binder->optionals.counter, binder->optionals.count)
		if (!strcmp(one->name, name))
			return one;
	return NULL;
}

/* The kernel does not say so, but this counter came with that ability. */
static bool binds_optionals(const struct binder *binder)
{
	return find_optional(binder, "rdma_rx_packets");
}

static bool is_enabled(const struct binder *binder, const char *name)
{
	const struct optional *counter = find_optional(binder, name);

	return counter && counter->enabled;
}

/* Packets and bytes share a flow counter. CE has a rule for each IP version. */
static void work_out_costs(struct binder *binder)
{
	unsigned int ce = is_enabled(binder, "cc_rx_ce_pkts");
	unsigned int flows, reads = 0;

	binder->costs = (struct costs){ 1, 1, 1 };
	if (!binds_optionals(binder))
		return;
	for_each_ptr(one, binder->optionals.counter, binder->optionals.count)
		reads += one->enabled;
	flows = reads - (is_enabled(binder, "rdma_rx_packets") &&
			 is_enabled(binder, "rdma_rx_bytes")) -
			(is_enabled(binder, "rdma_tx_packets") &&
			 is_enabled(binder, "rdma_tx_bytes"));
	binder->costs.qp += flows + ce;
	binder->costs.set += flows;
	binder->costs.read += reads;
}

bool binder_choose(struct binder *binder, struct link_id link)
{
	struct nl *nl = &binder->rdma;
	bool automatic;
	int err;

	binder->link = link;
	snprintf(binder->name, sizeof(binder->name), "RDMA device %u",
		 link.index);
	if (!find_device(binder))
		return false;
	err = nldev_get_optionals(nl, link, &binder->optionals);
	if (err == -EINVAL)
		return refuse_driver(binder);
	err = err ?: nldev_binds_automatically(nl, link, &automatic);
	if (err)
		return refuse_error(binder, "read its counter settings", err);
	work_out_costs(binder);
	if (!automatic)
		return binder_refresh(binder);

	/* The core allows this mode only once all sets have gone. */
	forget_link(binder, true);
	return binder_refuse(binder,
			     "QPs are being bound automatically: see their sets in \"rocetel qp show\", or run \"rdma statistic qp set link %s auto off\"",
			     binder->name);
}

bool binder_plan(struct binder *binder, bool with_traffic)
{
	bool has_cnps = find_optional(binder, "cc_rx_cnp_pkts") &&
			find_optional(binder, "cc_tx_cnp_pkts");

	if (!binds_optionals(binder)) {
		if (binder->optionals.count)
			warning("%s: this kernel is too old for a QP's own marks and CNPs, which need Linux 6.15 or OFED 25.04: only loss is counted",
				binder->name);
		return true;
	}
	for_each_ptr(one, binder->optionals.counter, binder->optionals.count) {
		if (!strncmp(one->name, "cc_", 3))
			one->enabled = true;
		else if (has_cnps)
			one->enabled |= with_traffic;
		/* The driver would store its value past the end of the set. */
		else if (one->enabled)
			return binder_refuse(binder,
					     "a bound QP cannot count %s on firmware that does not count CNPs: turn it off with \"rdma statistic set\"",
					     one->name);
	}
	work_out_costs(binder);
	return true;
}

static bool was_enabled_by_us(const struct binder *binder, uint32_t index)
{
	for_each_ptr(change, binder->record.change, binder->record.count) {
		if (is_here(binder, change) && change->kind == CHANGE_ENABLED &&
		    change->number == index)
			return true;
	}
	return false;
}

/* Turn on what is planned, or turn off what we turned on. The request replaces
 * the whole list, so start from what is on by now.
 */
static bool switch_optionals(struct binder *binder, bool on)
{
	struct change change = { .kind = CHANGE_ENABLED, .link = binder->link };
	struct optionals now;
	size_t changes = 0;
	int err;

	err = nldev_get_optionals(&binder->rdma, binder->link, &now);
	if (err)
		return refuse_error(binder, "list the optional counters", err);
	for_each_ptr(counter, now.counter, now.count) {
		if (counter->enabled == on ||
		    !(on ? is_enabled(binder, counter->name) :
			   was_enabled_by_us(binder, counter->index)))
			continue;
		counter->enabled = on;
		change.number = counter->index;
		if (on)
			record_add(&binder->record, &change);
		changes++;
	}
	if (!changes)
		return true;
	pace(binder, 2 * changes);
	err = nldev_set_optionals(&binder->rdma, binder->link, &now);
	return !err || refuse_error(binder, "set the optional counters", err);
}

bool binder_enable(struct binder *binder)
{
	return !binds_optionals(binder) || switch_optionals(binder, true);
}

/* Kernels without the fix to alloc_and_bind() lose count of a port's sets when
 * the driver refuses a new one, and then refuse auto mode until it is reloaded.
 * Nothing undoes that, so do not ask for what will be refused. mlx5 refuses a
 * QP that has failed without its knowledge, and learns of that from a query.
 */
static int check_new_set(struct binder *binder, const struct change *change)
{
	bool running = false;
	int err;

	if (!binder->is_mlx5)
		return 0;
	pace(binder, 1);
	err = nldev_query_qp(&binder->rdma, binder->link, change->number,
			     &running);
	return err ?: !running && change->kind == CHANGE_HUNTED ? -ENOENT : 0;
}

int binder_bind(struct binder *binder, const struct row *qp,
		enum change_kind kind, uint32_t *set)
{
	struct binding binding = { row_uint(qp, A(LQPN)), *set };
	struct change change = {
		.kind = kind,
		.link = binder->link,
		.number = binding.lqpn,
		.set = *set,
		.epoch = binder->epoch,
		.qp_id = row_uint(qp, A(ID)),
	};
	int err;

	err = *set == NEW_SET ? check_new_set(binder, &change) : 0;
	if (err)
		return err;
	pace(binder,
	     binder->costs.qp + (*set == NEW_SET ? binder->costs.set : 0));
	record_add(&binder->record, &change);
	err = nldev_bind(&binder->rdma, binder->link, &binding);
	if (err)
		change.kind = CHANGE_UNDONE;
	change.set = binding.set;
	if (err || *set == NEW_SET)
		record_add(&binder->record, &change);
	*set = binding.set;
	return err;
}

void binder_explain(struct binder *binder, int err, size_t sets_made)
{
	size_t sets = binder->bindings.sets + sets_made;

	if (!find_device(binder))
		return;
	if (err == -ENOENT)
		binder_refuse(binder, "the QP has closed: see \"rocetel qp show closed\"");
	else if (err != -ENOMEM && err != -EOPNOTSUPP)
		refuse_error(binder, "bind a QP", err);
	else if (!sets && !binder->is_mlx5)
		refuse_driver(binder);
	else
		binder_refuse(binder,
			      "no counter set is left, with %zu in use: free some with \"rocetel qp untrack\" or rdma(8)",
			      sets);
}

static int unbind(struct binder *binder, const struct change *change,
		  bool frees_set)
{
	struct binding binding = { change->number, change->set };
	unsigned int cost = binder->costs.qp;
	bool running;
	int err;

	pace(binder,
	     cost + (frees_set ? binder->costs.read + binder->costs.set : 0));
	err = nldev_unbind(&binder->rdma, binder->link, binding);
	if (err != -EINVAL)
		return err;
	/* mlx5 cannot unbind a QP that has failed without its knowledge. */
	pace(binder, 1 + 2 * cost);
	nldev_query_qp(&binder->rdma, binder->link, binding.lqpn, &running);
	return nldev_unbind(&binder->rdma, binder->link, binding);
}

static bool is_last_of_set(const struct binder *binder,
			   const struct change *change)
{
	for_each_ptr(later, binder->record.change, binder->record.count)
		if (later > change && binder_has(binder, later) &&
		    later->set == change->set)
			return false;
	return true;
}

bool is_chosen(const struct change *change, const struct rows *qps)
{
	if (change->kind == CHANGE_HUNTED || (qps && !qps->count))
		return true;
	for_each(qp, qps->row, qps ? qps->count : 0)
		if (link_same(link_of(qp), change->link) &&
		    row_uint(qp, A(LQPN)) == change->number)
			return true;
	return false;
}

size_t binder_count(const struct binder *binder, const struct rows *qps)
{
	size_t count = 0;

	for_each_ptr(change, binder->record.change, binder->record.count)
		count += binder_has(binder, change) && is_chosen(change, qps);
	return count;
}

bool binder_unbind(struct binder *binder, const struct rows *qps)
{
	int err, failure = 0;
	size_t left;

	for_each_ptr(change, binder->record.change, binder->record.count) {
		if (!binder_has(binder, change) || !is_chosen(change, qps))
			continue;
		err = unbind(binder, change, is_last_of_set(binder, change));
		if (err && err != -ENOENT)
			failure = err;
		else
			change->kind = CHANGE_UNDONE;
	}
	record_save(&binder->record);
	if (!failure)
		return true;
	if (!binder_refresh(binder))
		return false;
	left = binder_count(binder, qps);
	return !left ||
	       binder_refuse(binder,
			     "%zu QPs are still bound: %s: run \"rocetel qp untrack\" again",
			     left, strerror(-failure));
}

bool binder_choose_afresh(struct binder *binder, struct link_id link)
{
	if (!binder_choose(binder, link))
		return false;
	if (binder_count(binder, HUNTED_ONLY) &&
	    !(binder_unbind(binder, HUNTED_ONLY) && binder_restore(binder) &&
	      binder_choose(binder, link)))
		return false;
	binder->free_sets = !binder->is_mlx5 ? MAX_SETS :
			    MLX5_SETS - MIN(binder->bindings.sets, MLX5_SETS);
	return true;
}

bool binder_restore(struct binder *binder)
{
	const struct rows all = {};

	if (!binder->optionals.count || binder_count(binder, &all))
		return true;
	if (!switch_optionals(binder, false))
		return false;
	forget_link(binder, false);
	record_save(&binder->record);
	return true;
}
