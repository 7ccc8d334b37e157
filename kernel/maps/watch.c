// SPDX-License-Identifier: GPL-2.0
/*
 * Noticing which processes are sampled, so that their code can be named later.
 *
 * A handler cannot walk a process's mappings. It can tell that it has not seen
 * this process lately, or not with this much code, and ask a work to. That runs
 * on the same CPU at high priority, and so as a rule before the process goes
 * on. A process that is never sampled costs nothing.
 *
 * That costs two task switches, so only a new program or new code is worth it.
 * Other requests wait for company.
 *
 * A request does not keep the mappings alive. If it did, a program's file would
 * often still be busy after its parent had seen it exit.
 */
#include <linux/cred.h>
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "lib/isolation.h"
#include "lib/work.h"
#include "maps/images.h"
#include "maps/recent.h"
#include "maps/watch.h"
#include "uapi/perf_persistent.h"

#define REQUESTS	32
/* How long a request that is not urgent may wait. */
#define LEISURE		(HZ / 10)
/* How long a reader waits for a request to be served, in milliseconds. */
#define PATIENCE	200

/* While @taken, it belongs to the works, and has a grab on the mm. */
struct map_request {
	struct persistent_sighting seen;
	bool hot;
	bool urgent;
	bool taken;
};

/**
 * struct persistent_lookout - one CPU's part
 * @watch: the whole
 * @kick: gets from a handler to @work
 * @nudge: gets from a handler to the sweep
 * @work: serves @requests, on their CPU
 * @open: how many of them are taken
 * @busy: a handler is making one
 * @requests: in no order
 */
struct persistent_lookout {
	struct persistent_watch *watch;
	struct irq_work kick;
	struct irq_work nudge;
	struct work_struct work;
	atomic_t open;
	bool busy;
	struct map_request requests[REQUESTS];
};

/**
 * struct persistent_watch - one event's watch
 * @recent: what has been requested
 * @images: what has been learnt
 * @lock: held to serve requests, or to replace @recent
 * @backstop: serves what had to wait, and CPUs that a real-time task has taken
 * @sweep: serves what is not urgent
 * @of_cpu: set before the CPU's first sample
 */
struct persistent_watch {
	struct persistent_recent __rcu *recent;
	struct persistent_images *images;
	struct mutex lock; /* outside the images' */
	struct delayed_work backstop;
	struct delayed_work sweep;
	struct persistent_lookout *of_cpu[];
};

/* In execve(), from the change of the address space until the new program is mapped. */
static bool is_loading(const struct mm_struct *mm)
{
	return current->in_execve && !READ_ONCE(mm->start_code);
}

static struct persistent_process describe_current(void)
{
	struct pid_namespace *own = task_active_pid_ns(current);

	return (struct persistent_process) {
		.started = current->group_leader->start_boottime,
		.own_pid = own ? task_tgid_nr_ns(current, own) : 0,
		.pid_namespace = own ? own->ns.inum : 0,
		/* Not current_euid(): in overlayfs, for one, a task acts as somebody else. */
		.uid = from_kuid(&init_user_ns, current_real_cred()->euid),
		.flags = is_loading(current->mm) ? PERSISTENT_PROCESS_LOADING : 0,
	};
}

static bool request(struct persistent_lookout *lookout, const struct persistent_sighting *seen,
		    bool hot, bool urgent)
{
	struct map_request *slot, *vacant = NULL;
	int open;

	for (slot = lookout->requests; slot < lookout->requests + REQUESTS; slot++) {
		/* Pairs with the release in serve(). */
		if (!smp_load_acquire(&slot->taken))
			vacant = slot;
		else if (persistent_same_program(&slot->seen, seen) && (slot->urgent || !urgent))
			return false;
	}
	if (!vacant)
		return false;

	mmgrab(seen->mm);
	vacant->seen = *seen;
	vacant->seen.process = describe_current();
	vacant->hot = hot;
	vacant->urgent = urgent;
	open = atomic_inc_return(&lookout->open);
	/* Pairs with the acquire in serve(). */
	smp_store_release(&vacant->taken, true);
	/* If another is open, a work is due that goes on until none is. */
	if (urgent || open == REQUESTS / 2)
		irq_work_queue(&lookout->kick);
	else if (open == 1)
		irq_work_queue(&lookout->nudge);
	return true;
}

/* A sample of "current" has been stored. In any context, with preemption off. */
void persistent_watch_sample(struct persistent_lookout *lookout, u64 time)
{
	struct persistent_sighting seen = { .mm = current->mm, .pid = current->tgid, .time = time };
	struct persistent_recent *recent = rcu_dereference_sched(lookout->watch->recent);
	struct persistent_news news;

	if (!seen.mm || current->flags & PF_KTHREAD)
		return;
	/* The user's registers are still the old program's, so this counts as one of its own. */
	seen.life = unlikely(is_loading(seen.mm)) ? 0 :
		    current->group_leader->start_time + current->self_exec_id;
	seen.code_pages = READ_ONCE(seen.mm->exec_vm);
	if (!persistent_recent_check(recent, &seen, current->group_leader->start_boottime, &news))
		return;

	/* The handler that we interrupted is asking for the same process. */
	if (READ_ONCE(lookout->busy))
		return;
	WRITE_ONCE(lookout->busy, true);
	barrier();
	/* Otherwise the next sample tries again. */
	if (request(lookout, &seen, news.hot, news.urgent))
		persistent_recent_note(&seen, &news);
	barrier();
	WRITE_ONCE(lookout->busy, false);
}

static struct persistent_recent *locked_recent(struct persistent_watch *watch)
{
	return rcu_dereference_protected(watch->recent, lockdep_is_held(&watch->lock));
}

static void serve(struct persistent_lookout *lookout)
{
	struct persistent_watch *watch = lookout->watch;
	struct map_request *slot;

	mutex_lock(&watch->lock);
	for (slot = lookout->requests; slot < lookout->requests + REQUESTS; slot++) {
		int ret;

		/* Pairs with the release in request(). */
		if (!smp_load_acquire(&slot->taken))
			continue;
		ret = persistent_images_add(watch->images, &slot->seen, slot->hot);
		if (ret == PERSISTENT_IMAGE_SHRANK)
			persistent_recent_doubt(locked_recent(watch), slot->seen.pid);
		if (ret == -EAGAIN &&
		    ktime_get_boottime_ns() < slot->seen.time + PERSISTENT_IMAGE_TTL)
			continue;
		mmdrop(slot->seen.mm);
		/* Pairs with the acquire in request(). */
		smp_store_release(&slot->taken, false);
		atomic_dec(&lookout->open);
		cond_resched();
	}
	mutex_unlock(&watch->lock);
}

static void serve_own(struct work_struct *work)
{
	serve(container_of(work, struct persistent_lookout, work));
}

static struct persistent_lookout *with_requests(const struct persistent_watch *watch,
						unsigned int cpu)
{
	/* Pairs with persistent_watch_add_cpu(). */
	struct persistent_lookout *lookout = smp_load_acquire(&watch->of_cpu[cpu]);

	return lookout && atomic_read(&lookout->open) ? lookout : NULL;
}

static bool has_requests(const struct persistent_watch *watch)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (with_requests(watch, cpu))
			return true;
	return false;
}

static void serve_all(struct persistent_watch *watch)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct persistent_lookout *lookout = with_requests(watch, cpu);

		if (lookout)
			serve(lookout);
	}
	if (has_requests(watch))
		queue_delayed_work(persistent_wq, &watch->backstop, 1);
}

static void run_backstop(struct work_struct *work)
{
	serve_all(container_of(work, struct persistent_watch, backstop.work));
}

static void run_sweep(struct work_struct *work)
{
	serve_all(container_of(work, struct persistent_watch, sweep.work));
}

static void nudge(struct irq_work *irq_work)
{
	struct persistent_lookout *lookout = container_of(irq_work, typeof(*lookout), nudge);

	/* The delay's timer could fire here. */
	queue_delayed_work(persistent_wq, &lookout->watch->sweep,
			   persistent_is_on_isolated_cpu() ? 0 : LEISURE);
}

static void kick(struct irq_work *irq_work)
{
	struct persistent_lookout *lookout = container_of(irq_work, typeof(*lookout), kick);

	if (persistent_is_on_isolated_cpu()) {
		mod_delayed_work(persistent_wq, &lookout->watch->backstop, 0);
		return;
	}
	queue_work(system_highpri_wq, &lookout->work);
	queue_delayed_work(persistent_wq, &lookout->watch->backstop, 1);
}

/* A slot may be reused under this look, which costs a needless wait at worst. */
static bool is_requested(const struct persistent_watch *watch, u32 pid, u64 time)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		const struct persistent_lookout *lookout = with_requests(watch, cpu);

		for (i = 0; lookout && i < REQUESTS; i++) {
			const struct map_request *slot = &lookout->requests[i];

			/* Pairs with the releases in request() and serve(). */
			if (smp_load_acquire(&slot->taken) && READ_ONCE(slot->seen.pid) == pid &&
			    READ_ONCE(slot->seen.time) <= time)
				return true;
		}
	}
	return false;
}

int persistent_watch_query(struct persistent_watch *watch, struct persistent_maps *maps)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(PATIENCE);
	u64 now = ktime_get_boottime_ns();
	int err;

	if (maps->flags || maps->reserved)
		return -EINVAL;
	if (!watch)
		return -EOPNOTSUPP;

	/* A reader can have a sample before a work has seen its process. */
	while (is_requested(watch, maps->pid, maps->time) && time_before(jiffies, deadline)) {
		mod_delayed_work(persistent_wq, &watch->backstop, 0);
		if (msleep_interruptible(1))
			return -ERESTARTSYS;
	}
	/* What is still to be learnt, such as an exec, may change the answer for later samples. */
	if (is_requested(watch, maps->pid, now))
		now = maps->time;
	err = persistent_images_query(watch->images, maps);
	maps->until = min(maps->until, max(now, maps->time));
	return err;
}

size_t persistent_watch_cpu_cost(void)
{
	return roundup_pow_of_two(sizeof(struct persistent_lookout));
}

struct persistent_lookout *persistent_watch_add_cpu(struct persistent_watch *watch,
						    unsigned int cpu)
{
	struct persistent_lookout *lookout = watch->of_cpu[cpu];

	if (lookout)
		return lookout;
	lookout = kzalloc_node(sizeof(*lookout), GFP_KERNEL, cpu_to_node(cpu));
	if (!lookout)
		return NULL;
	lookout->watch = watch;
	/* Hard, or on PREEMPT_RT a real-time task could hold it up for ever. */
	lookout->kick = IRQ_WORK_INIT_HARD(kick);
	lookout->nudge = IRQ_WORK_INIT_HARD(nudge);
	INIT_WORK(&lookout->work, serve_own);
	/* Pairs with with_requests(). */
	smp_store_release(&watch->of_cpu[cpu], lookout);
	return lookout;
}

/* Takes over @images, which may be NULL. */
static struct persistent_watch *watch_over(struct persistent_images *images)
{
	struct persistent_watch *watch;

	if (!images)
		return NULL;
	watch = kzalloc(struct_size(watch, of_cpu, nr_cpu_ids), GFP_KERNEL);
	if (!watch) {
		persistent_images_free(images);
		return NULL;
	}
	watch->images = images;
	mutex_init(&watch->lock);
	INIT_DELAYED_WORK(&watch->backstop, run_backstop);
	INIT_DELAYED_WORK(&watch->sweep, run_sweep);
	return watch;
}

/* @budget is for the images, and the memory of which processes have been seen. */
struct persistent_watch *persistent_watch_alloc(size_t budget)
{
	struct persistent_recent *recent = persistent_recent_alloc(budget);
	struct persistent_watch *watch;

	if (!recent)
		return NULL;
	watch = watch_over(persistent_images_alloc(budget - persistent_recent_cost(recent)));
	if (watch)
		RCU_INIT_POINTER(watch->recent, recent);
	else
		kvfree(recent);
	return watch;
}

/* Before the first sample. It takes over @mirror. */
void persistent_watch_set_mirror(struct persistent_watch *watch, struct persistent_mirror *mirror)
{
	persistent_images_set_mirror(watch->images, mirror);
}

/* One that only answers, for the samples so far. It takes no more memory than @from may. */
struct persistent_watch *persistent_watch_copy(struct persistent_watch *from)
{
	/* By a work, since the caller's root may not be the one that paths start from. */
	mod_delayed_work(persistent_wq, &from->sweep, 0);
	flush_delayed_work(&from->sweep);
	return watch_over(persistent_images_copy(from->images));
}

/*
 * Gives the watch a new budget, and drops the oldest images that it leaves no
 * room for. The caller does the charging. May sleep; @watch may be NULL.
 */
void persistent_watch_resize(struct persistent_watch *watch, u64 bytes)
{
	struct persistent_recent *spare;
	size_t cost;

	if (!watch)
		return;
	/* An empty one also brings back the processes whose images go. The old one will do. */
	spare = persistent_recent_alloc(bytes);
	mutex_lock(&watch->lock);
	if (spare)
		spare = rcu_replace_pointer(watch->recent, spare, lockdep_is_held(&watch->lock));
	cost = persistent_recent_cost(locked_recent(watch));
	persistent_images_resize(watch->images, bytes - min_t(u64, cost, bytes / 2));
	mutex_unlock(&watch->lock);
	persistent_recent_retire(spare);
}

/* No handler may be running. */
void persistent_watch_free(struct persistent_watch *watch)
{
	unsigned int cpu, i;

	if (!watch)
		return;
	for_each_possible_cpu(cpu) {
		if (!watch->of_cpu[cpu])
			continue;
		irq_work_sync(&watch->of_cpu[cpu]->kick);
		irq_work_sync(&watch->of_cpu[cpu]->nudge);
		cancel_work_sync(&watch->of_cpu[cpu]->work);
	}
	cancel_delayed_work_sync(&watch->sweep);
	cancel_delayed_work_sync(&watch->backstop);

	for_each_possible_cpu(cpu) {
		struct persistent_lookout *lookout = watch->of_cpu[cpu];

		for (i = 0; lookout && i < REQUESTS; i++)
			if (lookout->requests[i].taken)
				mmdrop(lookout->requests[i].seen.mm);
		kfree(lookout);
	}
	persistent_images_free(watch->images);
	kvfree(rcu_dereference_protected(watch->recent, true));
	kfree(watch);
}
