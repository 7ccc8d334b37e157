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
#include "lib/spare.h"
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

/* The mode alone would not keep it from being given when the module is loaded. */
static int set_used_memory(const char *value, const struct kernel_param *kp)
{
	return -EPERM;
}

static const struct kernel_param_ops used_memory_ops = {
	.set = set_used_memory,
	.get = param_get_ullong,
};

module_param_cb(max_memory, &max_memory_ops, &max_memory, 0644);
MODULE_PARM_DESC(max_memory, "Bytes that all events may use; takes K, M, G (default: RAM / 10)");
module_param_cb(used_memory, &used_memory_ops, &used_memory, 0444);
MODULE_PARM_DESC(used_memory, "Bytes that all events use; read-only");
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

static void add(struct persistent_event *event, u64 bytes)
{
	lockdep_assert_held(&budget_lock);
	used_memory += bytes;
	WRITE_ONCE(event->memory, event->memory + bytes);
}

static int charge(struct persistent_event *event, u64 bytes, u64 spare, const char *word,
		  struct persistent_refusal *why)
{
	u64 cap = READ_ONCE(max_memory), left;

	spin_lock(&budget_lock);
	left = cap - min(cap, used_memory);
	if (bytes <= min(left, spare))
		add(event, bytes);
	spin_unlock(&budget_lock);

	if (bytes > left)
		return persistent_refuse(why, -ENOMEM, word,
					 "needs %llu KiB of memory, but max_memory leaves %llu of %llu KiB",
					 DIV_ROUND_UP(bytes, SZ_1K), left / SZ_1K, cap / SZ_1K);
	if (bytes > spare)
		return persistent_refuse(why, -ENOMEM, word,
					 "needs %llu KiB of memory, but the machine has only %llu KiB to spare",
					 DIV_ROUND_UP(bytes, SZ_1K), spare / SZ_1K);
	return 0;
}

/*
 * Call before allocating, so that a request past the cap, or past what the
 * machine has, costs nothing. Two callers may be promised the same free pages,
 * and programs take them too, so one that takes many must look again as it goes.
 */
int persistent_budget_charge(struct persistent_event *event, u64 bytes, const char *word,
			     struct persistent_refusal *why)
{
	return charge(event, bytes, persistent_spare_memory(), word, why);
}

/* The same for memory that is allocated already, and that @event would keep so. */
int persistent_budget_take_over(struct persistent_event *event, u64 bytes, const char *word,
				struct persistent_refusal *why)
{
	return charge(event, bytes, U64_MAX, word, why);
}

/* Count what has been allocated for @event without our being asked, even past the cap. */
void persistent_budget_incur(struct persistent_event *event, u64 bytes)
{
	spin_lock(&budget_lock);
	add(event, bytes);
	spin_unlock(&budget_lock);
}

/* The most that could be charged now. */
u64 persistent_budget_room(void)
{
	u64 cap = READ_ONCE(max_memory), spare = persistent_spare_memory(), left;

	spin_lock(&budget_lock);
	left = cap - min(cap, used_memory);
	spin_unlock(&budget_lock);
	return min(left, spare);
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
