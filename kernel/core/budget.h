/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_CORE_BUDGET_H
#define _PERSISTENT_CORE_BUDGET_H

#include <linux/types.h>

struct persistent_event;
struct persistent_refusal;

int persistent_budget_admit(struct persistent_event *event, struct persistent_refusal *why);
int persistent_budget_charge(struct persistent_event *event, u64 bytes, const char *word,
			     struct persistent_refusal *why);
int persistent_budget_take_over(struct persistent_event *event, u64 bytes, const char *word,
				struct persistent_refusal *why);
void persistent_budget_incur(struct persistent_event *event, u64 bytes);
u64 persistent_budget_room(void);
void persistent_budget_refund(struct persistent_event *event, u64 bytes);
void persistent_budget_dismiss(struct persistent_event *event);
void persistent_budget_init(void);

#endif /* _PERSISTENT_CORE_BUDGET_H */
