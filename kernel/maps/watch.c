// SPDX-License-Identifier: GPL-2.0
/*
 * Noticing which processes are sampled, so that their code can be named later.
 *
 * A handler cannot walk a process's mappings. It can tell that it has not seen
 * this process lately, or not with this much code, and ask a work to. That runs
 * on the same CPU at high priority, and so as a rule before the process goes
 * on. A process that is never sampled costs nothing.
 *
 * A request does not keep the mappings alive. If it did, a program's file would
 * often still be busy after its parent had seen it exit.
 */
#include <linux/delay.h>
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "lib/work.h"
#include "maps/images.h"
#include "maps/watch.h"
#include "uapi/perf_persistent.h"

#define SET_BITS	5
#define SETS		BIT(SET_BITS)
/* Busy processes that shared one place would wake the work at every sample. */
#define WAYS		4
#define REQUESTS	32
/* The sample at which a process is reported again, as one that matters. */
#define HOT		8
/* How long a reader waits for a request to be served, in milliseconds. */
#define PATIENCE	200

struct recent {
	struct persistent_sighting seen;
	unsigned int samples;
	unsigned int epoch;
};

/* While @taken, it belongs to the works, and has a grab on the mm. */
struct map_request {
	struct persistent_sighting seen;
	bool hot;
	bool taken;
};

/**
 * struct persistent_lookout - one CPU's part
 * @watch: the whole
 * @kick: gets from a handler to @work
 * @work: serves @requests, on their CPU
 * @open: how many of them are taken
 * @busy: a handler is making one
 * @recent: what has been requested; only this CPU's handlers use it
 * @requests: in no order
 */
struct persistent_lookout {
	struct persistent_watch *watch;
	struct irq_work kick;
	struct work_struct work;
	atomic_t open;
	bool busy;
	struct recent recent[SETS][WAYS];
	struct map_request requests[REQUESTS];
};

/**
 * struct persistent_watch - one event's watch
 * @epoch: moves on when what the CPUs remember may no longer be the latest
 * @images: what has been learnt
 * @lock: held to serve requests
 * @backstop: serves what had to wait, and CPUs that a real-time task has taken
 * @of_cpu: set before the CPU's first sample
 */
struct persistent_watch {
	unsigned int epoch;
	struct persistent_images *images;
	struct mutex lock; /* outside the images' */
	struct delayed_work backstop;
	struct persistent_lookout *of_cpu[];
};

static bool request(struct persistent_lookout *lookout, const struct persistent_sighting *seen,
		    bool hot)
{
	struct map_request *slot, *vacant = NULL;

	for (slot = lookout->requests; slot < lookout->requests + REQUESTS; slot++) {
		/* Pairs with the release in serve(). */
		if (!smp_load_acquire(&slot->taken))
			vacant = slot;
		else if (persistent_same_program(&slot->seen, seen))
			return false;
	}
	if (!vacant)
		return false;

	mmgrab(seen->mm);
	vacant->seen = *seen;
	vacant->hot = hot;
	atomic_inc(&lookout->open);
	/* Pairs with the acquire in serve(). */
	smp_store_release(&vacant->taken, true);
	irq_work_queue(&lookout->kick);
	return true;
}

/* The process's place, or the one to give to it. */
static struct recent *find_recent(struct persistent_lookout *lookout, u32 pid)
{
	struct recent *set = lookout->recent[hash_32(pid, SET_BITS)], *oldest = set;
	unsigned int i;

	for (i = 0; i < WAYS; i++) {
		if (set[i].seen.pid == pid)
			return &set[i];
		if (set[i].seen.time < oldest->seen.time)
			oldest = &set[i];
	}
	return oldest;
}

/* A sample of "current" has been stored. In any context, with preemption off. */
void persistent_watch_sample(struct persistent_lookout *lookout, u64 time)
{
	struct persistent_sighting seen = { .mm = current->mm, .pid = current->tgid, .time = time };
	unsigned int epoch = READ_ONCE(lookout->watch->epoch), samples = 1;
	struct recent *recent;

	if (!seen.mm || current->flags & PF_KTHREAD)
		return;
	seen.life = current->group_leader->start_time + current->self_exec_id;
	seen.code_pages = READ_ONCE(seen.mm->exec_vm);

	recent = find_recent(lookout, seen.pid);
	if (persistent_same_program(&recent->seen, &seen)) {
		samples = recent->samples + 1;
		if (samples != HOT && recent->seen.code_pages == seen.code_pages &&
		    recent->epoch == epoch && time - recent->seen.time < PERSISTENT_IMAGE_TTL) {
			recent->samples = min(samples, HOT + 1U);
			return;
		}
	}

	/* The handler that we interrupted is asking for the same process. */
	if (READ_ONCE(lookout->busy))
		return;
	WRITE_ONCE(lookout->busy, true);
	barrier();
	/* Otherwise the next sample tries again. */
	if (request(lookout, &seen, samples >= HOT))
		*recent = (struct recent) { .seen = seen, .samples = samples, .epoch = epoch };
	barrier();
	WRITE_ONCE(lookout->busy, false);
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
			WRITE_ONCE(watch->epoch, watch->epoch + 1);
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

static void serve_all(struct work_struct *work)
{
	struct persistent_watch *watch = container_of(work, typeof(*watch), backstop.work);
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct persistent_lookout *lookout = with_requests(watch, cpu);

		if (lookout)
			serve(lookout);
	}
	if (has_requests(watch))
		queue_delayed_work(persistent_wq, &watch->backstop, 1);
}

static void kick(struct irq_work *irq_work)
{
	struct persistent_lookout *lookout = container_of(irq_work, typeof(*lookout), kick);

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
	INIT_WORK(&lookout->work, serve_own);
	/* Pairs with with_requests(). */
	smp_store_release(&watch->of_cpu[cpu], lookout);
	return lookout;
}

/* @budget is for the images. */
struct persistent_watch *persistent_watch_alloc(size_t budget)
{
	struct persistent_watch *watch;

	watch = kzalloc(struct_size(watch, of_cpu, nr_cpu_ids), GFP_KERNEL);
	if (!watch)
		return NULL;
	watch->images = persistent_images_alloc(budget);
	if (!watch->images) {
		kfree(watch);
		return NULL;
	}
	mutex_init(&watch->lock);
	INIT_DELAYED_WORK(&watch->backstop, serve_all);
	return watch;
}

/*
 * Gives the images a new budget, and drops the oldest that it leaves no room
 * for. The caller does the charging. May sleep; @watch may be NULL.
 */
void persistent_watch_resize(struct persistent_watch *watch, u64 bytes)
{
	if (watch)
		persistent_images_resize(watch->images, bytes);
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
		cancel_work_sync(&watch->of_cpu[cpu]->work);
	}
	cancel_delayed_work_sync(&watch->backstop);

	for_each_possible_cpu(cpu) {
		struct persistent_lookout *lookout = watch->of_cpu[cpu];

		for (i = 0; lookout && i < REQUESTS; i++)
			if (lookout->requests[i].taken)
				mmdrop(lookout->requests[i].seen.mm);
		kfree(lookout);
	}
	persistent_images_free(watch->images);
	kfree(watch);
}
