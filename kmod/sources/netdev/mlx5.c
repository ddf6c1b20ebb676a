// SPDX-License-Identifier: GPL-2.0
/* Reads an mlx5 port without RTNL, in as few firmware commands as will do. The
 * MAC counts every frame, so it shows which other counters can have changed.
 */
#include "model/status.h"
#include "sources/netdev/mlx5.h"

#define MAX_RETRY_WAIT	64U
/* Intervals after which every counter is read, whatever the MAC shows. */
#define ALL_EVERY	30
/* Counters are read a moment apart, so under load they differ by this part. */
#define SKEW_PART	64

static bool is_unanswered(int err)
{
	return err == -ETIMEDOUT || err == -ECANCELED || err == -EBUSY ||
	       err == -ENXIO || err == -ENOMEM || err == -EAGAIN ||
	       err == -ENOLINK;
}

/* Storms need the time of each priority's counters exactly. */
static void note_time(struct rocetel_netdev_reading *r, enum step step)
{
	if (BIT(step) & PRIO_STEPS)
		r->prio_time[step - STEP_PRIO] = r->poller->call_at;
	else if (step == STEP_MAC)
		r->time = r->poller->call_at;
}

/* Stops at the first failure. A step that firmware refuses twice running is
 * left out from then on, lest it cost the port all its other counters.
 */
static int run_steps(struct mlx5_regs *port, unsigned long steps,
		     struct net_device *dev, struct rocetel_netdev_reading *r)
{
	unsigned long alike;
	unsigned int step;
	int err;

	for_each_set_bit(step, &steps, NR_STEPS) {
		err = rocetel_mlx5_step(port, step, dev, r);
		rocetel_poll_call_done(r->poller);
		if (!err) {
			note_time(r, step);
			port->owed &= ~BIT(step);
			port->proven |= BIT(step);
			port->failed &= ~BIT(step);
			port->refused &= ~BIT(step);
			continue;
		}
		if (is_unanswered(err))
			return err;
		if (!dev->dcbnl_ops && BIT(step) & PORT_STEPS & ~port->proven) {
			port->forbidden |= BIT(step);
			continue;
		}
		alike = BIT(step) & PRIO_STEPS ? PRIO_STEPS : BIT(step);
		port->refused |= port->failed & alike;
		port->failed |= alike;
		port->refusal = err;
		if (!(port->refused & alike) || r->poller->sampling)
			return err;
		steps &= ~alike;
	}
	return 0;
}

/* Ever more seldom, since the driver logs some refusals. */
static int retry_refused(struct mlx5_regs *port, struct net_device *dev,
			 struct rocetel_netdev_reading *r)
{
	unsigned long steps = port->refused, first;
	unsigned int step;
	int err;

	if (port->retry_in) {
		port->retry_in--;
		return 0;
	}
	for_each_set_bit(step, &steps, NR_STEPS) {
		/* The table is read only where the NIC is known to use it. */
		first = step == STEP_DSCP ? BIT(STEP_TRUST) : 0;
		err = run_steps(port, first | BIT(step), dev, r);
		if (is_unanswered(err))
			return err;
	}
	port->retry_in = port->refused ? port->retry_wait : 0;
	port->retry_wait = port->refused ?
		min(2 * port->retry_wait + 1, MAX_RETRY_WAIT) : 0;
	return 0;
}

/* For what is read every other time. */
static bool is_due(const struct rocetel_netdev_reading *r, u64 last)
{
	return r->time - last >= r->interval_ns * 3 / 2;
}

/* The MAC's frames that no priority, as last read, accounts for. */
static u64 stray_frames(const struct mlx5_regs *port)
{
	u64 frames = port->frames[STEP_MAC];
	int step;

	for (step = STEP_PRIO; step < STEP_MAC; step++)
		frames -= port->frames[step];
	return frames;
}

/* Once the MAC and the priorities in use have been read, the others either
 * cannot have changed, or are owed a read, or keep the time of their last.
 */
static void judge_others(struct mlx5_regs *port, unsigned long others,
			 struct rocetel_netdev_reading *r)
{
	u64 stray = abs((s64)(stray_frames(port) - port->census.stray_frames));
	u64 frames = port->frames[STEP_MAC] - port->census.mac_frames;
	u64 roce = port->frames[STEP_TRAFFIC] - port->census.roce_frames;

	port->census.mac_moved |= !!(port->moved & BIT(STEP_MAC));
	if (!port->census.mac_moved || (frames && !stray))
		return;
	/* What is little to the port may be all of its RoCE. */
	if (stray >= min_not_zero(frames, roce) / SKEW_PART ||
	    is_due(r, port->census.at))
		port->owed |= others;
	else
		r->skipped = (others & ~port->owed) >> STEP_PRIO;
}

static int read_counters(struct mlx5_regs *port, unsigned long steps,
			 struct net_device *dev,
			 struct rocetel_netdev_reading *r)
{
	unsigned long first = BIT(STEP_MAC) | BIT(STEP_TRAFFIC) | port->active |
			      port->lossless << STEP_PRIO;
	int err;

	if (!(steps & BIT(STEP_MAC)))
		first |= PRIO_STEPS | BIT(STEP_DISCARDS);
	err = run_steps(port, steps & first, dev, r);
	if (err)
		return err;

	if (port->moved & BIT(STEP_MAC))
		port->owed |= BIT(STEP_DISCARDS) | BIT(STEP_BUFFERS);
	/* The link's pauses and the watchdog are kept with priority 0. */
	if (port->paused || port->pause_state & IF_LINK_PAUSE)
		port->owed |= BIT(STEP_PRIO);
	judge_others(port, PRIO_STEPS & ~first, r);

	steps &= port->owed & ~first & (PRIO_STEPS | BIT(STEP_DISCARDS));
	err = run_steps(port, steps, dev, r);
	if (!err && !(PRIO_STEPS & ~(first | steps)))
		port->census = (typeof(port->census)){
			r->time, port->frames[STEP_MAC],
			port->frames[STEP_TRAFFIC], stray_frames(port)
		};
	return err;
}

static int read_pause_state(struct mlx5_regs *port, unsigned long steps,
			    struct net_device *dev,
			    struct rocetel_netdev_reading *r)
{
	unsigned int before = port->pause_state;
	int err = 0;

	if (!(steps & BIT(STEP_PAUSE))) {
		port->pause_state = 0;
	} else if (r->want_settings || port->owed & BIT(STEP_PAUSE) ||
		   is_due(r, port->pause_state_at)) {
		port->pause_state_at = r->time;
		err = run_steps(port, BIT(STEP_PAUSE), dev, r);
	}
	if (port->pause_state != before)
		port->owed |= PRIO_STEPS | BIT(STEP_BUFFERS);
	return err;
}

static int renew_settings(struct mlx5_regs *port, unsigned long steps,
			  struct net_device *dev,
			  struct rocetel_netdev_reading *r)
{
	rocetel_reading_forget(r, dev);
	/* The driver's op only returns a field, so needs no RTNL. */
	rocetel_read_dcbx(dev, &r->settings);
	if (dev->dcbnl_ops && !(steps & BIT(STEP_TRUST)))
		r->settings.trust = ROCETEL_TRUST_PCP;
	return retry_refused(port, dev, r);
}

static int read_whole(struct mlx5_regs *port, struct net_device *dev,
		      struct rocetel_netdev_reading *r)
{
	unsigned long steps = rocetel_mlx5_steps(port->nic.mdev, dev);
	int err, i;

	steps &= ~port->forbidden;
	port->refused &= steps;
	err = r->want_settings ? renew_settings(port, steps, dev, r) : 0;
	if (err)
		return err;
	steps &= ~port->refused;
	if (!r->want_settings)
		steps &= ~SETTINGS_STEPS;
	if (!steps)
		return port->refusal;

	if (!port->all_owed_at ||
	    r->time - port->all_owed_at >= ALL_EVERY * r->interval_ns) {
		port->all_owed_at = r->time;
		port->owed = ULONG_MAX;
	}
	err = read_pause_state(port, steps, dev, r) ?:
	      read_counters(port, steps, dev, r);
	if (err)
		return err;

	steps &= ~(port->refused | port->forbidden);
	for (i = 0; i < NR_FIELDS; i++)
		if (!(steps & BIT(port->fields[i].step)))
			port->values[i] = ROCETEL_UNREADABLE;
	port->active = port->moved & PRIO_STEPS;
	port->sampled = (port->paused ?: port->sampled) & port->lossless &
			steps >> STEP_PRIO;
	WRITE_ONCE(r->poller->can_sample, port->sampled);
	port->moved = 0;
	port->paused = 0;
	steps &= port->owed | ~BIT(STEP_BUFFERS);
	return run_steps(port, steps & SETTINGS_STEPS, dev, r);
}

static int read_port(struct mlx5_regs *port, struct net_device *dev,
		     struct rocetel_netdev_reading *r)
{
	bool sample = r->poller->sampling;
	int err;

	r->time = ktime_get_ns();
	memset(r->prio_time, 0, sizeof(r->prio_time));
	r->names = port->names;
	r->values = port->values;
	r->count = NR_FIELDS;
	r->has_settings = !sample;
	r->skipped = sample ? ~port->sampled : 0;
	err = sample ? run_steps(port, port->sampled << STEP_PRIO, dev, r) :
		       read_whole(port, dev, r);
	if (err)
		port->all_owed_at = 0;
	if (port->refused)
		r->poller->part_error = port->refusal;
	return err;
}

/* With the netdev held, and no lock. */
int rocetel_mlx5_read(struct mlx5_regs *port, struct net_device *dev,
		      struct rocetel_netdev_reading *r)
{
	int err;

	if (!rocetel_mlx5_trylock(&port->nic))
		return ROCETEL_POLL_BUSY;
	r->poller->waits_alone = port->nic.ibdev;
	err = netif_device_present(dev) ? read_port(port, dev, r) : -ENODEV;
	rocetel_mlx5_unlock(&port->nic);
	return err;
}
