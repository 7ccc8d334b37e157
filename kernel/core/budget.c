// SPDX-License-Identifier: GPL-2.0
/*
 * The caps on memory and on the number of events. An event outlives its
 * creator, so no rlimit or memory cgroup can answer for it.
 */
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/spinlock.h>

#include "core/budget.h"
#include "core/event.h"
#include "lib/error.h"
#include "lib/text.h"

static unsigned long long max_memory;
static bool max_memory_given;
static unsigned int max_events = 4096;

/* Guards the totals and each event's @memory. */
static DEFINE_SPINLOCK(budget_lock);
static unsigned long long used_memory;
static unsigned int used_events;

static int set_max_memory(const char *value, const struct kernel_param *kp)
{
	char word[32];
	u64 bytes;

	if (strscpy(word, value, sizeof(word)) < 0 || persistent_parse_size(strim(word), &bytes))
		return -EINVAL;
	WRITE_ONCE(max_memory, bytes);
	max_memory_given = true;
	return 0;
}

static const struct kernel_param_ops max_memory_ops = {
	.set = set_max_memory,
	.get = param_get_ullong,
};

module_param_cb(max_memory, &max_memory_ops, &max_memory, 0644);
MODULE_PARM_DESC(max_memory, "Bytes that all events may use; takes K, M, G (default: RAM / 10)");
module_param(max_events, uint, 0644);
MODULE_PARM_DESC(max_events, "Most events that may exist (default: 4096)");

/* Count a new event. On success, persistent_budget_dismiss() must follow. */
int persistent_budget_admit(struct persistent_event *event, struct persistent_refusal *why)
{
	unsigned int cap = READ_ONCE(max_events);
	bool fits;

	spin_lock(&budget_lock);
	fits = used_events < cap;
	used_events += fits;
	spin_unlock(&budget_lock);

	if (!fits)
		return persistent_refuse(why, -ENOSPC, event->name,
					 "too many events: max_events is %u", cap);
	return 0;
}

/* Call before allocating, so that a request past the cap costs nothing. */
int persistent_budget_charge(struct persistent_event *event, u64 bytes, const char *word,
			     struct persistent_refusal *why)
{
	u64 cap = READ_ONCE(max_memory), left;

	spin_lock(&budget_lock);
	left = cap - min(cap, used_memory);
	if (bytes <= left) {
		used_memory += bytes;
		WRITE_ONCE(event->memory, event->memory + bytes);
	}
	spin_unlock(&budget_lock);

	if (bytes > left)
		return persistent_refuse(why, -ENOMEM, word,
					 "needs %llu KiB of memory, but max_memory leaves %llu of %llu KiB",
					 DIV_ROUND_UP(bytes, SZ_1K), left / SZ_1K, cap / SZ_1K);
	return 0;
}

void persistent_budget_refund(struct persistent_event *event, u64 bytes)
{
	spin_lock(&budget_lock);
	used_memory -= bytes;
	WRITE_ONCE(event->memory, event->memory - bytes);
	spin_unlock(&budget_lock);
}

void persistent_budget_dismiss(struct persistent_event *event)
{
	spin_lock(&budget_lock);
	used_memory -= event->memory;
	used_events--;
	spin_unlock(&budget_lock);
}

void persistent_budget_init(void)
{
	if (!max_memory_given)
		max_memory = (u64)(totalram_pages() / 10) << PAGE_SHIFT;
}
