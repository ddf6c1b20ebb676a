/* SPDX-License-Identifier: GPL-2.0 */
/* What reads cost, and how often each poller can therefore afford one. */
#ifndef ROCETEL_BUDGET_H
#define ROCETEL_BUDGET_H

#include "model/poller.h"

#define SLOW_CALL_NS NSEC_PER_SEC

/* Guards the accounts and each poller's schedule. All of these need it. */
extern spinlock_t rocetel_budget_lock;

void rocetel_budget_join(struct rocetel_poller *poller);
void rocetel_budget_leave(struct rocetel_poller *poller);
void rocetel_budget_account(struct rocetel_poller *poller, int result, u64 now);
void rocetel_budget_refit(void (*refitted)(struct rocetel_poller *, u64 now));
void rocetel_quarantine(struct rocetel_poller *poller);
enum rocetel_urgency rocetel_urgency_of(const struct rocetel_poller *poller,
					u64 now);
bool rocetel_will_sample(const struct rocetel_poller *poller, u64 now);
bool rocetel_may_hurry(struct rocetel_poller *poller, u64 now);
u64 rocetel_next_period(struct rocetel_poller *poller, u64 now);

static inline bool rocetel_is_reading(enum rocetel_poll_state state)
{
	return state == ROCETEL_POLL_STATE_OK ||
	       state == ROCETEL_POLL_STATE_STRETCHED;
}

#endif
