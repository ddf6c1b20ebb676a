// SPDX-License-Identifier: GPL-2.0
/* The init segment and the command queue. A BAR is plain RAM, so a kprobe on
 * iowrite32be() stands in for the doorbell.
 */
#include <linux/kprobes.h>

#include "model.h"

#define SLOTS		32
#define SLOT_BYTES	64
#define QUEUE_SHAPE	(ilog2(SLOTS) << 4 | ilog2(SLOT_BYTES))
#define INLINE_BYTES	16U
/* A short command cannot make a handler overrun. */
#define PADDING		SZ_2K

static struct workqueue_struct *firmware;

static struct mlx5_cmd_layout *slot_at(struct nic *nic, int number)
{
	return phys_to_virt(nic->queue + number * SLOT_BYTES);
}

static void copy_mailboxes(void *data, u32 size, void *first, __be64 next,
			   bool out)
{
	struct mlx5_cmd_prot_block *block;
	u32 part = min(size, INLINE_BYTES);

	for (;;) {
		memcpy(out ? first : data, out ? data : first, part);
		data += part;
		size -= part;
		if (!size)
			return;
		block = phys_to_virt(be64_to_cpu(next));
		first = block->data;
		next = block->next;
		part = min_t(u32, size, sizeof(block->data));
	}
}

/* The driver polls for the command that makes the command EQ. */
static bool is_polled(struct command *cmd)
{
	return cmd->opcode == OP(CREATE_EQ) &&
	       MLX5_GET64(create_eq_in, cmd->in, event_bitmask[0]) &
	       BIT(MLX5_EVENT_TYPE_CMD);
}

static void answer(struct nic *nic, int number, bool polled)
{
	struct mlx5_eqe eqe = {
		.type = MLX5_EVENT_TYPE_CMD,
		.data.cmd.vector = cpu_to_be32(BIT(number)),
	};

	lockdep_assert_held(&nic->lock);
	if (nic->dead) {
		__set_bit(number, &nic->unanswered);
		return;
	}
	dma_wmb();
	WRITE_ONCE(slot_at(nic, number)->status_own, 0);
	if (!polled)
		raise_event(nic, &eqe);
}

/* Only the answer is ever late: a driver that gives up frees the mailboxes. */
static void run_slot(struct nic *nic, int number)
{
	struct mlx5_cmd_layout *slot = slot_at(nic, number);
	struct command cmd = {
		.in_bytes = be32_to_cpu(slot->inlen),
		.out_bytes = be32_to_cpu(slot->outlen),
	};
	u32 delay_us, changes;

	cmd.in = kvzalloc(cmd.in_bytes + PADDING, GFP_MODEL);
	cmd.out = kvzalloc(cmd.out_bytes + PADDING, GFP_MODEL);
	copy_mailboxes(cmd.in, cmd.in_bytes, slot->in, slot->in_ptr, false);
	cmd.opcode = MLX5_GET(query_hca_cap_in, cmd.in, opcode);
	cmd.modifier = MLX5_GET(query_hca_cap_in, cmd.in, op_mod);

	mutex_lock(&nic->lock);
	advance_waves(nic);
	*(u8 *)cmd.out = admit_command(nic, &cmd, &delay_us) ?:
			 run_command(nic, &cmd);
	copy_mailboxes(cmd.out, cmd.out_bytes, slot->out, slot->out_ptr, true);
	if (delay_us) {
		changes = nic->fault_changes;
		nic->stalled = true;
		mutex_unlock(&nic->lock);
		/* The usual slack would add half to a delay of 100 us. */
		current->timer_slack_ns = 1;
		wait_event_hrtimeout(nic->mended,
				     READ_ONCE(nic->fault_changes) != changes,
				     (u64)delay_us * NSEC_PER_USEC);
		current->timer_slack_ns = current->default_timer_slack_ns;
		mutex_lock(&nic->lock);
		nic->stalled = false;
	}
	answer(nic, number, is_polled(&cmd));
	mutex_unlock(&nic->lock);
	kvfree(cmd.in);
	kvfree(cmd.out);
}

static void run_queue(struct work_struct *work)
{
	struct nic *nic = container_of(work, struct nic, queue_work);
	unsigned long rung = xchg(&nic->rung, 0);
	u32 low = swab32(readl(&nic->iseg->cmdq_addr_l_sz));
	u64 high = swab32(readl(&nic->iseg->cmdq_addr_h));
	int number;

	mutex_lock(&nic->lock);
	nic->queue = high << 32 | (low & PAGE_MASK);
	mutex_unlock(&nic->lock);
	/* These bits are read-only on a real device, and a probe needs them. */
	writel(swab32(low | QUEUE_SHAPE), &nic->iseg->cmdq_addr_l_sz);
	for_each_set_bit(number, &rung, SLOTS)
		run_slot(nic, number);
}

static int on_write(struct kprobe *probe, struct pt_regs *regs)
{
	void *address = (void *)regs_get_kernel_argument(regs, 1);
	u32 value = regs_get_kernel_argument(regs, 0);
	struct nic *nic;
	phys_addr_t at;

	if (!is_vmalloc_addr(address))
		return 0;
	at = slow_virt_to_phys(address) - BARS_AT;
	nic = nic_at(at / BAR_BYTES);
	if (nic &&
	    at % BAR_BYTES == offsetof(struct mlx5_init_seg, cmd_dbell)) {
		set_bit(__ffs(value), &nic->rung);
		queue_work(firmware, &nic->queue_work);
	}
	return 0;
}

static struct kprobe doorbell = {
	.symbol_name = "iowrite32be",
	.pre_handler = on_write,
};

int watch_doorbells(void)
{
	int err;

	firmware = alloc_workqueue("mlx5fw", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!firmware)
		return -ENOMEM;
	err = register_kprobe(&doorbell);
	if (err)
		destroy_workqueue(firmware);
	return err;
}

void ignore_doorbells(void)
{
	unregister_kprobe(&doorbell);
	destroy_workqueue(firmware);
}

static void tick(struct work_struct *work)
{
	struct nic *nic = container_of(work, struct nic, tick.work);

	mutex_lock(&nic->lock);
	if (!nic->dead)
		writel(swab32(++nic->beats & 0xffffff),
		       &nic->iseg->health_counter);
	complete_sends(nic);
	queue_delayed_work(firmware, &nic->tick,
			   time_before(jiffies, nic->busy_until) ? HZ / 100 :
								   HZ / 2);
	mutex_unlock(&nic->lock);
}

/* Tick often for a while, because the driver is waiting for a send. */
void hurry(struct nic *nic)
{
	lockdep_assert_held(&nic->lock);
	nic->busy_until = jiffies + HZ / 2;
	mod_delayed_work(firmware, &nic->tick, 1);
}

void set_alive(struct nic *nic, bool alive)
{
	int number;

	lockdep_assert_held(&nic->lock);
	nic->dead = !alive;
	if (!alive)
		return;
	for_each_set_bit(number, &nic->unanswered, SLOTS)
		answer(nic, number, false);
	nic->unanswered = 0;
}

/* The driver reads this when it probes, and waits 5 s more than it says. */
void set_timeout(struct nic *nic, u32 ms)
{
	iowrite32be(60 * MSEC_PER_SEC, &nic->iseg->cmd_q_init_to);
	iowrite32be(ms, &nic->iseg->cmd_exec_to);
}

int start_firmware(struct nic *nic)
{
	nic->iseg = ioremap(BARS_AT + nic->index * BAR_BYTES,
			    sizeof(*nic->iseg));
	if (!nic->iseg)
		return -ENOMEM;
	memset_io(nic->iseg, 0, sizeof(*nic->iseg));
	iowrite32be(39 << 16 | 22, &nic->iseg->fw_rev);
	iowrite32be(5 << 16 | 1002, &nic->iseg->cmdif_rev_fw_sub);
	iowrite32be(QUEUE_SHAPE, &nic->iseg->cmdq_addr_l_sz);
	mutex_init(&nic->lock);
	init_waitqueue_head(&nic->mended);
	INIT_WORK(&nic->queue_work, run_queue);
	INIT_DELAYED_WORK(&nic->tick, tick);
	nic->busy_until = jiffies;
	power_on(nic);
	queue_delayed_work(firmware, &nic->tick, 0);
	return 0;
}

void stop_firmware(struct nic *nic)
{
	cancel_work_sync(&nic->queue_work);
	cancel_delayed_work_sync(&nic->tick);
	power_off(nic);
	iounmap(nic->iseg);
}
