// SPDX-License-Identifier: GPL-2.0
/* Complete what the netdev sends, and drop it. Without completions a channel
 * never opens, and the first ARP request ends in a transmit time-out.
 */
#include <linux/mlx5/cq.h>

#include "model.h"

#define SEGMENTS_MASK	0x3f

struct queue {
	struct ring *ring;
	/* A CQ's EQ, or an SQ's CQ. */
	u32 reports_to;
	u64 doorbell_record;
};

static struct queue *new_queue(struct xarray *queues, u32 number)
{
	struct queue *queue = kzalloc(sizeof(*queue), GFP_MODEL);

	xa_store(queues, number, queue, GFP_MODEL);
	return queue;
}

void create_cq(struct nic *nic, struct command *cmd)
{
	void *cqc = MLX5_ADDR_OF(create_cq_in, cmd->in, cq_context);
	struct queue *cq = new_queue(&nic->cqs, new_id(nic, cmd));

	cq->ring = new_ring(cmd, MLX5_ADDR_OF(create_cq_in, cmd->in, pas),
			    MLX5_GET(cqc, cqc, log_cq_size),
			    MLX5_GET(cqc, cqc, log_page_size));
	cq->reports_to = MLX5_GET(cqc, cqc, c_eqn_or_apu_element);
}

void create_sq(struct nic *nic, struct command *cmd)
{
	void *wq = MLX5_ADDR_OF(create_sq_in, cmd->in, ctx.wq);
	struct queue *sq = new_queue(&nic->sqs, new_id(nic, cmd));

	sq->ring = new_ring(cmd, MLX5_ADDR_OF(wq, wq, pas),
			    MLX5_GET(wq, wq, log_wq_sz),
			    MLX5_GET(wq, wq, log_wq_pg_sz));
	sq->reports_to = MLX5_GET(create_sq_in, cmd->in, ctx.cqn);
	sq->doorbell_record = MLX5_GET64(wq, wq, dbr_addr);
	hurry(nic);
}

void destroy_queue(struct xarray *queues, u32 number)
{
	struct queue *queue = xa_erase(queues, number);

	if (queue)
		kfree(queue->ring);
	kfree(queue);
}

void destroy_queues(struct nic *nic)
{
	unsigned long number;
	struct queue *queue;

	xa_for_each(&nic->sqs, number, queue)
		destroy_queue(&nic->sqs, number);
	xa_for_each(&nic->cqs, number, queue)
		destroy_queue(&nic->cqs, number);
}

static void drain(struct nic *nic, struct queue *sq)
{
	struct queue *cq = xa_load(&nic->cqs, sq->reports_to);
	struct mlx5_cqe64 cqe = { .op_own = MLX5_CQE_REQ << 4 };
	__be32 *record = phys_to_virt(sq->doorbell_record);
	u16 posted = be32_to_cpu(READ_ONCE(record[MLX5_SND_DBR]));
	struct mlx5_eqe eqe = {
		.type = MLX5_EVENT_TYPE_COMP,
		.data.comp.cqn = cpu_to_be32(sq->reports_to),
	};
	struct mlx5_wqe_ctrl_seg *wqe;
	u32 segments;

	if (!cq || posted == (u16)sq->ring->next)
		return;
	dma_rmb();
	while ((s16)(posted - sq->ring->next) > 0) {
		wqe = ring_entry(sq->ring, sq->ring->next);
		cqe.wqe_counter = cpu_to_be16(sq->ring->next);
		segments = be32_to_cpu(wqe->qpn_ds) & SEGMENTS_MASK;
		sq->ring->next += DIV_ROUND_UP(segments ?: 1,
					       MLX5_SEND_WQEBB_NUM_DS);
		if (wqe->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE)
			produce(cq->ring, &cqe);
	}
	post_event(nic, cq->reports_to, &eqe);
}

void complete_sends(struct nic *nic)
{
	unsigned long number;
	struct queue *sq;

	xa_for_each(&nic->sqs, number, sq)
		drain(nic, sq);
}
