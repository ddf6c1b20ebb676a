// SPDX-License-Identifier: GPL-2.0
/* Event queues, their interrupts, and the rings that all queues are made of. */
#include <linux/irq.h>

#include "model.h"

#define ENTRY_BYTES	64

/* The addresses of its pages end the command. */
struct ring *new_ring(struct command *cmd, void *pages, u32 log_size,
		      u32 log_page_size)
{
	int i, count = (cmd->in + cmd->in_bytes - pages) / sizeof(__be64);
	struct ring *ring = kzalloc(struct_size(ring, pages, count), GFP_MODEL);

	ring->log_size = log_size;
	ring->page_shift = log_page_size + MLX5_ADAPTER_PAGE_SHIFT;
	for (i = 0; i < count; i++)
		ring->pages[i] = be64_to_cpup((__be64 *)pages + i);
	return ring;
}

void *ring_entry(struct ring *ring, u32 number)
{
	u32 at = (number & (BIT(ring->log_size) - 1)) * ENTRY_BYTES;

	return phys_to_virt(ring->pages[at >> ring->page_shift] +
			    (at & (BIT(ring->page_shift) - 1)));
}

/* An entry's last bit changes with each lap, and hands it to the driver. */
void produce(struct ring *ring, void *entry)
{
	u8 *to = ring_entry(ring, ring->next), *from = entry;
	u8 lap = ring->next++ >> ring->log_size & 1;

	memcpy(to, from, ENTRY_BYTES - 1);
	dma_wmb();
	WRITE_ONCE(to[ENTRY_BYTES - 1], from[ENTRY_BYTES - 1] | lap);
}

u8 create_eq(struct nic *nic, struct command *cmd)
{
	void *eqc = MLX5_ADDR_OF(create_eq_in, cmd->in, eq_context_entry);
	void *pages = MLX5_ADDR_OF(create_eq_in, cmd->in, pas);
	int number = 1;

	while (nic->eqs[number].ring)
		if (++number == MAX_EQS)
			return MLX5_CMD_STAT_LIM_ERR;
	nic->eqs[number] = (struct eq){
		.ring = new_ring(cmd, pages, MLX5_GET(eqc, eqc, log_eq_size),
				 MLX5_GET(eqc, eqc, log_page_size)),
		.events = MLX5_GET64(create_eq_in, cmd->in, event_bitmask[0]),
		.vector = MLX5_GET(eqc, eqc, intr),
	};
	MLX5_SET(create_eq_out, cmd->out, eq_number, number);
	return 0;
}

void destroy_eq(struct nic *nic, u32 number)
{
	struct eq *eq = &nic->eqs[number % MAX_EQS];

	kfree(eq->ring);
	*eq = (struct eq){};
}

/* No device is behind the vector, so the APIC is asked to send it again. */
void post_event(struct nic *nic, u32 number, struct mlx5_eqe *eqe)
{
	struct eq *eq = &nic->eqs[number % MAX_EQS];
	struct irq_data *data;
	int irq;

	lockdep_assert_held(&nic->lock);
	if (!eq->ring)
		return;
	produce(eq->ring, eqe);
	irq = pci_irq_vector(nic->pdev, eq->vector);
	data = irq > 0 ? irq_get_irq_data(irq) : NULL;
	if (data)
		data->chip->irq_retrigger(data);
}

void raise_event(struct nic *nic, struct mlx5_eqe *eqe)
{
	int number;

	for (number = 0; number < MAX_EQS; number++)
		if (nic->eqs[number].events & BIT_ULL(eqe->type))
			post_event(nic, number, eqe);
}

/* The driver passes it on to the QP's owner. */
void qp_event(struct nic *nic, u8 type, u32 qpn)
{
	struct mlx5_eqe eqe = {
		.type = type,
		.data.qp_srq.qp_srq_n = cpu_to_be32(qpn),
	};

	raise_event(nic, &eqe);
}

void port_changed(struct nic *nic)
{
	struct mlx5_eqe eqe = {
		.type = MLX5_EVENT_TYPE_PORT_CHANGE,
		.sub_type = nic->link_down || nic->admin_down ?
			MLX5_PORT_CHANGE_SUBTYPE_DOWN :
			MLX5_PORT_CHANGE_SUBTYPE_ACTIVE,
		.data.port.port = 1 << 4,
	};

	raise_event(nic, &eqe);
}
