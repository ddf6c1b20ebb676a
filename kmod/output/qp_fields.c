// SPDX-License-Identifier: GPL-2.0
/* The attributes of a QP and of an owner. */
#include "output/rows.h"

static void put_environment(struct rocetel_message *msg,
			    const struct rocetel_environment *env)
{
	if (env->job >= 0)
		put_u32(msg, A(ENV_JOB), env->job);
	if (env->step >= 0)
		put_u32(msg, A(ENV_STEP), env->step);
	if (env->rank >= 0)
		put_u32(msg, A(RANK), env->rank);
}

static void put_process(struct rocetel_message *msg,
			const struct rocetel_process *process)
{
	pid_t pid = msg->pid_ns ? pid_nr_ns(process->pid, msg->pid_ns) : 0;

	if (pid)
		put_u32(msg, A(PID), pid);
	rocetel_put_text(msg, A(COMM), process->comm);
	rocetel_put_text(msg, A(CGROUP), process->cgroup);
	put_environment(msg, &process->env);
}

static void put_common(struct rocetel_message *msg,
		       const struct rocetel_owner *owner)
{
	size_t len = owner->common_len;
	struct nlattr *path;

	if (owner->common_comm)
		rocetel_put_text(msg, A(COMM), owner->first->comm);
	rocetel_put_text(msg, A(CGROUP), owner->cgroup);
	put_environment(msg, &owner->common_env);
	if (len <= strlen(owner->cgroup))
		return;

	path = nla_reserve(msg->skb, A(COMMON_CGROUP), len + 1);
	if (path)
		strscpy(nla_data(path), owner->first->cgroup, len + 1);
	msg->full |= !path;
}

static void put_path(struct rocetel_message *msg,
		     const struct rocetel_qp_info *info)
{
	bool ip = !(info->has & QP_HAS_GID) ||
		  info->gid_type == ROCETEL_GID_TYPE_ROCE_V2;

	if (info->has & QP_HAS_GID) {
		rocetel_put_address(msg, A(SRC), &info->src);
		put_u32(msg, A(GID_TYPE), info->gid_type);
	}
	rocetel_put_address(msg, A(DST), &info->dst);
	put_u32(msg, A(GID_INDEX), info->gid_index);
	if (info->has & QP_HAS_VLAN)
		put_u32(msg, A(VLAN), info->vlan);
	if (info->has & QP_HAS_SPORT)
		put_u32(msg, A(SPORT), info->sport);
	if (info->has & QP_HAS_LABEL)
		put_u32(msg, A(FLOW_LABEL), info->flow_label);
	if (ip && !(info->has & QP_LACKS_CLASS))
		put_u32(msg, A(DSCP), info->tclass >> 2);
	if (info->prio != ROCETEL_NO_PRIO) {
		put_u32(msg, A(PRIO), info->prio);
		put_u32(msg, A(PRIO_SOURCE), info->prio_source);
	}
	if (info->mtu)
		put_u32(msg, A(MTU), info->mtu);
	if (info->timeout && rocetel_qp_is_reliable(info))
		put_uint(msg, A(ACK_TIMEOUT_US), rocetel_ack_timeout_us(info));
}

static void put_latency(struct rocetel_message *msg,
			const struct rocetel_latency *latency)
{
	struct nlattr *nest = nest_start(msg, A(LATENCY));

	rocetel_put_mean(msg, latency->samples, latency->sum_ns);
	put_uint(msg, A(LATENCY_MIN_US), latency->min_ns / NSEC_PER_USEC);
	put_uint(msg, A(LATENCY_MAX_US), latency->max_ns / NSEC_PER_USEC);
	if (latency->samples > 1)
		put_uint(msg, A(LATENCY_JITTER_US),
			 latency->jitter_ns / NSEC_PER_USEC);
	rocetel_nest_end(msg, nest);
}

static void put_exposure(struct rocetel_message *msg,
			 const struct rocetel_qp_view *view)
{
	struct nlattr *nest = nest_start(msg, A(EXPOSURE));

	put_u32(msg, A(EXPOSURE_SOURCE), view->exposure_source);
	rocetel_put_time(msg, A(EXPOSURE_SINCE), view->exposure_since);
	put_flag(msg, A(EXPOSURE_PARTIAL), view->exposure_partial);
	rocetel_put_packed(msg, A(EXPOSURE_COUNTERS), rocetel_exposure_ids,
			   view->exposure.value);
	rocetel_nest_end(msg, nest);
}

static void put_qp_times(struct rocetel_message *msg,
			 const struct rocetel_qp_view *view)
{
	const struct rocetel_exposure *exposure = &view->exposure;
	u64 hw = 0, wire = 0;
	struct nlattr *nest;

	if (view->exposure_source == ROCETEL_SOURCE_WIRE)
		wire = exposure->ecn_read_at;
	if (view->source == ROCETEL_SOURCE_WIRE)
		wire = view->own.read_at;
	else if (view->source)
		hw = view->own.read_at;

	nest = start_times(msg, hw, wire);
	if (view->exposure_source && !wire) {
		put_read_at(msg, A(READ_DERIVED_US), exposure->ecn_read_at);
		put_read_at(msg, A(READ_PAUSES_US), exposure->pauses_read_at);
	}
	rocetel_nest_end(msg, nest);
}

void rocetel_put_qp(struct rocetel_message *msg,
		    const struct rocetel_qp_view *view)
{
	const struct rocetel_qp_info *info = &view->info;

	put_uint(msg, A(ID), view->id);
	rocetel_put_keys(msg, &view->keys, true);
	put_u32(msg, A(LQPN), info->lqpn);
	if (info->has & QP_HAS_RQPN)
		put_u32(msg, A(RQPN), info->rqpn);
	put_u32(msg, A(TYPE), info->type);
	put_flag(msg, A(DEVX), info->devx);
	put_flag(msg, A(UNCOUNTED), info->uncounted);
	if (info->has & QP_HAS_STATE)
		put_u32(msg, A(STATE), info->state);
	if (info->process)
		put_process(msg, info->process);
	else
		rocetel_put_text(msg, A(OWNER), info->owner->name);
	if (info->has & QP_HAS_PATH)
		put_path(msg, info);
	put_setting(msg, A(ECT), view->ect);
	if (info->has & QP_HAS_BIRTH)
		rocetel_put_time(msg, A(CREATED), info->first_seen);
	rocetel_put_time(msg, A(FIRST_SEEN), info->first_seen);
	if (info->has & QP_HAS_SET)
		put_u32(msg, A(COUNTER_SET), info->set_id);

	if (view->source)
		rocetel_put_counters(msg, view->source == ROCETEL_SOURCE_WIRE ?
				  A(WIRE) : A(HW), &view->own);
	if (view->latency.samples)
		put_latency(msg, &view->latency);
	if (view->exposure_source)
		put_exposure(msg, view);
	if (view->source || view->exposure_source)
		put_qp_times(msg, view);
	put_known(msg, A(STALLED_US), view->stalled_us);
	if (view->source && info->congested_at)
		rocetel_put_time(msg, A(CONGESTED_AT), info->congested_at);
	if (info->failed_at)
		rocetel_put_time(msg, A(FAILED_AT), info->failed_at);
	if (info->failure)
		put_u32(msg, A(FAILURE), info->failure);
	put_flag(msg, A(ESTIMATED), info->by_elimination);
	put_flag(msg, A(SUSPECT), info->suspect);
	if (!view->ending)
		return;

	put_flag(msg, A(CLOSED), true);
	rocetel_put_time(msg, A(CLOSED_AT), view->closed_at);
	put_uint(msg, A(LIFETIME_MS),
		 (view->closed_at - info->first_seen) / NSEC_PER_MSEC);
	put_u32(msg, A(ENDING), view->ending);
}

void rocetel_put_progress(struct rocetel_message *msg,
			  const struct rocetel_progress *progress)
{
	struct nlattr *nest;

	put_u32(msg, A(STATE), progress->state);
	nest = nest_start(msg, A(PROGRESS));
	put_read_at(msg, A(PROGRESS_READ_US), progress->read_at);
	put_uint(msg, A(PROGRESS_COST_US), progress->took_ns / NSEC_PER_USEC);
	put_u32(msg, A(PROGRESS_SQ_PSN), progress->sq_psn);
	put_u32(msg, A(PROGRESS_RQ_PSN), progress->rq_psn);
	put_setting(msg, A(PROGRESS_ACKED_PSN), progress->acked_psn);
	put_setting(msg, A(PROGRESS_OUTSTANDING), progress->outstanding);
	put_setting(msg, A(PROGRESS_RETRY_STATE), progress->retries);
	rocetel_nest_end(msg, nest);
}

void rocetel_put_owner(struct rocetel_message *msg,
		       const struct rocetel_owner *owner)
{
	struct rocetel_counters wire;
	unsigned int id;

	lockdep_assert_held(&rocetel_qp_lock);
	rocetel_counters_reset(&wire, ktime_get_ns());
	for (id = 1; id < ROCETEL_WIRE_COUNTERS; id++)
		if (rocetel_is(id, owner->wire_kinds))
			rocetel_set(&wire, id, atomic64_read(&owner->wire[id]));

	if (owner->first)
		put_common(msg, owner);
	else
		rocetel_put_text(msg, A(OWNER), owner->name);
	put_flag(msg, A(OVERFLOW), owner->kind == ROCETEL_OWNER_OVERFLOW);
	put_uint(msg, A(QPS), owner->nr_qps);
	put_uint(msg, A(QPS_TOTAL), owner->qps_total);
	rocetel_put_counters(msg, A(HW), &owner->hw);
	rocetel_put_counters(msg, A(WIRE), &wire);
	rocetel_nest_end(msg, start_times(msg, time_of(&owner->hw),
					  time_of(&wire)));
}
