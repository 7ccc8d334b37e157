// SPDX-License-Identifier: GPL-2.0
/*
 * Counting and capping the copies that perf makes of inherited events.
 *
 * Each new task gets a copy of every one, and perf asks nobody. So a work counts
 * the copies after each fork. While there is no room for one more task's, it
 * makes the events uninheritable: the tasks that have them go on being recorded,
 * and new ones are left out, and counted.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "adopted/heirs.h"
#include "adopted/members.h"
#include "core/budget.h"
#include "lib/error.h"
#include "lib/isolation.h"
#include "lib/tracepoint.h"
#include "lib/work.h"

/* With the allocator's rounding, and the security modules' part. */
#define COPY_COST	(sizeof(struct perf_event) + SZ_128)
/* A task's context for them. */
#define CONTEXT_COST	SZ_512
/* How long it may take to notice exits, or that there is room again. */
#define RECOUNT_DELAY	HZ

/**
 * struct persistent_heirs - the tasks that have inherited from an adopted event
 * @event: that
 * @fork: the tracepoint, once our probe is on it
 * @per_task: how many copies a new task gets
 * @after_fork: counts, as a rule before the parent can fork again
 * @backstop: counts if that is still waiting at the next fork, as for a real-time task's CPU
 * @recount: counts, for as long as that can change without a fork
 * @lock: guards the rest
 * @charged: the bytes that the copies took when last counted
 * @barred: the events are uninheritable
 * @was_barred: they have been, so a new task may have been left out
 */
struct persistent_heirs {
	struct persistent_event *event;
	struct tracepoint *fork;
	unsigned int per_task;
	struct work_struct after_fork;
	struct delayed_work backstop;
	struct delayed_work recount;
	struct mutex lock; /* outside perf's child_mutex */
	u64 charged;
	bool barred;
	bool was_barred;
};

static u64 cost_of(const struct persistent_heirs *heirs, u64 copies)
{
	return copies * COPY_COST + div_u64(copies, heirs->per_task) * CONTEXT_COST;
}

static u64 count_copies(const struct persistent_adopted *adopted)
{
	unsigned int i;
	u64 copies = 0;

	/* The file has one reference, and each copy another. Any others are brief. */
	for (i = 0; i < adopted->nr; i++)
		if (adopted->members[i].inherits)
			copies += atomic_long_read(&adopted->members[i].own.perf->refcount) - 1;
	return copies;
}

/* @perf is @member's event, or a copy that its child_mutex keeps in its context. */
static void bar_one(const struct persistent_member *member, struct perf_event *perf, bool barred)
{
	struct perf_event_context *ctx;

	/* perf changes other bits of the word under this lock. */
	rcu_read_lock();
	ctx = READ_ONCE(perf->ctx);
	if (ctx) {
		raw_spin_lock_irq(&ctx->lock);
		/* There the bit also decides whose counts a sample has, so threads must go on. */
		if (perf->attr.sample_type & PERF_SAMPLE_READ)
			perf->attr.inherit_thread = barred || member->only_threads;
		else
			perf->attr.inherit = !barred;
		raw_spin_unlock_irq(&ctx->lock);
	}
	rcu_read_unlock();
}

/* A fork looks at the forking task's own copy, and for a group only at the leader. */
static void bar_all(const struct persistent_adopted *adopted, bool barred)
{
	const struct persistent_member *member;

	for (member = adopted->members; member < adopted->members + adopted->nr; member++) {
		struct perf_event *perf = member->own.perf, *copy;

		if (!member->inherits || !member->leads)
			continue;
		mutex_lock(&perf->child_mutex);
		bar_one(member, perf, barred);
		list_for_each_entry(copy, &perf->child_list, child_list)
			bar_one(member, copy, barred);
		mutex_unlock(&perf->child_mutex);
		cond_resched();
	}
}

static void announce(const struct persistent_event *event)
{
	struct persistent_refusal why = {};

	persistent_refuse(&why, -ENOMEM, event->name,
			  "new tasks are left out while max_memory or the machine has no room for their perf events");
	pr_notice("%s: %s\n", event->name, why.cause);
	persistent_error_log(&why, event->name);
}

static void count(struct persistent_heirs *heirs)
{
	struct persistent_event *event = heirs->event;
	bool barred;
	u64 cost;

	mutex_lock(&heirs->lock);
	cost = cost_of(heirs, count_copies(event->private));
	if (cost > heirs->charged)
		persistent_budget_incur(event, cost - heirs->charged);
	else
		persistent_budget_refund(event, heirs->charged - cost);

	barred = persistent_budget_room() < cost_of(heirs, heirs->per_task);
	if (barred && !heirs->was_barred) {
		WRITE_ONCE(heirs->was_barred, true);
		announce(event);
	}
	/* A fork that was under way may have made copies that the last round missed. */
	if (barred != heirs->barred || (barred && cost > heirs->charged))
		bar_all(event->private, barred);
	heirs->barred = barred;
	heirs->charged = cost;
	mutex_unlock(&heirs->lock);

	if (cost || barred)
		queue_delayed_work(persistent_wq, &heirs->recount, RECOUNT_DELAY);
}

static void run_after_fork(struct work_struct *work)
{
	count(container_of(work, struct persistent_heirs, after_fork));
}

static void run_backstop(struct work_struct *work)
{
	count(container_of(work, struct persistent_heirs, backstop.work));
}

static void run_recount(struct work_struct *work)
{
	count(container_of(work, struct persistent_heirs, recount.work));
}

/* How many of our events @task has that a new thread, or a new process, should get. */
static unsigned int count_bequests(const struct persistent_adopted *adopted,
				   const struct task_struct *task, bool to_thread)
{
	unsigned int i, n = 0;

	for (i = 0; i < PERF_TASK_CONTEXTS; i++) {
		const struct perf_event_context *ctx = perf_task_context(task, i);
		const struct perf_event *perf;

		if (!ctx)
			continue;
		list_for_each_entry_rcu(perf, &ctx->event_list, event_entry) {
			const struct persistent_member *member;

			member = persistent_adopted_find(adopted, (perf->parent ?: perf)->id);
			n += member && member->inherits && (to_thread || !member->only_threads);
		}
	}
	return n;
}

static bool has_perf_events(const struct task_struct *task)
{
	unsigned int i;

	for (i = 0; i < PERF_TASK_CONTEXTS; i++)
		if (perf_task_context(task, i))
			return true;
	return false;
}

/* The child has its copies, and has not run yet. */
static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct persistent_heirs *heirs = data;
	const struct persistent_adopted *adopted = heirs->event->private;
	bool thread = same_thread_group(parent, child);

	rcu_read_lock();
	if (READ_ONCE(heirs->was_barred) &&
	    count_bequests(adopted, child, thread) < count_bequests(adopted, parent, thread))
		atomic64_inc(&heirs->event->lost_tasks);
	if (has_perf_events(child) && persistent_is_on_isolated_cpu())
		mod_delayed_work(persistent_wq, &heirs->backstop, 0);
	else if (has_perf_events(child) && !queue_work(system_highpri_wq, &heirs->after_fork))
		queue_delayed_work(persistent_wq, &heirs->backstop, 1);
	rcu_read_unlock();
}

/* perf opens the same events for each thread, so any one will do. */
static unsigned int count_per_task(const struct persistent_adopted *adopted)
{
	const struct task_struct *task = NULL;
	unsigned int i, n = 0;

	for (i = 0; i < adopted->nr; i++) {
		if (!adopted->members[i].inherits)
			continue;
		task = task ?: adopted->members[i].own.perf->hw.target;
		n += adopted->members[i].own.perf->hw.target == task;
	}
	return n;
}

/* persistent_heirs_stop() undoes this, even if it fails. */
int persistent_heirs_start(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_adopted *adopted = event->private;
	unsigned int per_task = count_per_task(adopted);
	struct persistent_heirs *heirs;
	struct tracepoint *fork;
	int err;

	if (!per_task)
		return 0;
	heirs = kzalloc(sizeof(*heirs), GFP_KERNEL);
	if (!heirs)
		return persistent_refuse_nomem(why, event->name);
	heirs->event = event;
	heirs->per_task = per_task;
	INIT_WORK(&heirs->after_fork, run_after_fork);
	INIT_DELAYED_WORK(&heirs->backstop, run_backstop);
	INIT_DELAYED_WORK(&heirs->recount, run_recount);
	mutex_init(&heirs->lock);
	adopted->heirs = heirs;

	heirs->charged = cost_of(heirs, count_copies(adopted));
	err = persistent_budget_take_over(event, sizeof(*heirs) + heirs->charged, event->name, why);
	if (err)
		return err;
	fork = persistent_tracepoint_hook("sched_process_fork", on_fork, heirs, event->name, why);
	if (IS_ERR(fork))
		return PTR_ERR(fork);
	heirs->fork = fork;
	count(heirs);
	return 0;
}

/* An opener that still has the events gets them back as they were. */
void persistent_heirs_stop(struct persistent_event *event)
{
	struct persistent_adopted *adopted = event->private;
	struct persistent_heirs *heirs = adopted->heirs;

	if (!heirs)
		return;
	if (heirs->fork)
		persistent_tracepoint_unhook(heirs->fork, on_fork, heirs);
	cancel_work_sync(&heirs->after_fork);
	cancel_delayed_work_sync(&heirs->backstop);
	cancel_delayed_work_sync(&heirs->recount);
	if (heirs->was_barred)
		bar_all(adopted, false);
	kfree(heirs);
}
