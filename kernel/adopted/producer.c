// SPDX-License-Identifier: GPL-2.0
/*
 * The producer for events from perf_event_open(). perf itself goes on writing,
 * so filters, groups, side-band records and every sample type work unaided.
 */
#include <linux/delay.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "adopted/heirs.h"
#include "adopted/producer.h"
#include "adopted/rings.h"
#include "adopted/standin.h"
#include "core/hotplug.h"
#include "lib/error.h"
#include "lib/isolation.h"
#include "read/sample.h"
#include "ring/borrowed.h"

/*
 * cpu_down() reads a perf event's state and stores it in the member's @wanted. This
 * keeps it from overwriting a start or stop in between, and guards @revived.
 */
static DEFINE_SPINLOCK(wanted_lock);

static struct persistent_member *first_member(const struct persistent_event *event)
{
	struct persistent_adopted *adopted = event->private;

	return adopted->members;
}

static struct persistent_member *end_member(const struct persistent_event *event)
{
	struct persistent_adopted *adopted = event->private;

	return adopted->members + adopted->nr;
}

static bool is_on(const struct perf_event *perf)
{
	return READ_ONCE(perf->state) >= PERF_EVENT_STATE_INACTIVE;
}

/* Unlike perf_event_enable(), this reaches inherited children and the ring. */
static void command(struct file *file, unsigned int cmd)
{
	file->f_op->unlocked_ioctl(file, cmd, 0);
}

static void switch_member(const struct persistent_member *member, bool on)
{
	/* Hotplug has killed it and nothing replaces it. Enabled, it would seem to record. */
	if (on && persistent_is_dead(member->own.perf) && !member->standin.perf)
		return;

	command(member->file, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
	if (member->standin.perf && on)
		perf_event_enable(member->standin.perf);
	else if (member->standin.perf)
		perf_event_disable(member->standin.perf);
}

static void set_member(struct persistent_member *member, bool on)
{
	switch_member(member, on);
	/* Last, because its CPU may have gone down meanwhile, and noted the old state. */
	spin_lock(&wanted_lock);
	WRITE_ONCE(member->wanted, on);
	spin_unlock(&wanted_lock);
}

/* An inherited event lives on in its children when its own task has exited. */
static bool is_running(struct perf_event *perf)
{
	const struct perf_event *child;
	bool on;

	/* Leaders that we do not hold are freed by RCU. */
	mutex_lock(&perf->child_mutex);
	rcu_read_lock();
	on = is_on(perf) && is_on(READ_ONCE(perf->group_leader));
	list_for_each_entry(child, &perf->child_list, child_list)
		on = on || (is_on(child) && is_on(READ_ONCE(child->group_leader)));
	rcu_read_unlock();
	mutex_unlock(&perf->child_mutex);
	return on;
}

static bool is_member_enabled(const struct persistent_event *event,
			      const struct persistent_member *member)
{
	if (member->rested)
		return true;
	if (persistent_is_dead(member->own.perf) &&
	    !persistent_hotplug_stayed_up(event, member->cpu))
		return READ_ONCE(member->wanted);
	return is_running(member->own.perf) &&
	       (!member->standin.perf || is_on(member->standin.perf));
}

/* perf's events for side-band records have their own timing, and count for nothing. */
static bool is_enabled(const struct persistent_event *event)
{
	bool only_dummies = true, dummy_on = false;
	const struct persistent_member *member;

	lockdep_assert_held(&event->lock);
	for (member = first_member(event); member < end_member(event); member++) {
		bool on = is_member_enabled(event, member);

		if (persistent_is_dummy(member->own.perf)) {
			dummy_on |= on;
			continue;
		}
		if (on)
			return true;
		only_dummies = false;
	}
	return only_dummies && dummy_on;
}

static void set_enabled(struct persistent_event *event, bool enabled)
{
	struct persistent_member *member;
	bool inherited = false;
	unsigned int i;

	lockdep_assert_held(&event->lock);
	/* perf record pauses its rings when it exits. */
	for (i = 0; enabled && i < event->nr_rings; i++)
		command(to_borrowed(persistent_event_ring(event, i))->vma.vm_file,
			PERF_EVENT_IOC_PAUSE_OUTPUT);

	for (member = first_member(event); member < end_member(event); member++) {
		member->rested = false;
		set_member(member, enabled);
		inherited |= member->inherits;
		cond_resched();
	}

	/*
	 * A fork copies an event's state before it puts the copy on the list that
	 * the ioctl walks. Nothing lets us wait for one, so give it time and repeat.
	 */
	if (!inherited)
		return;
	msleep(20);
	for (member = first_member(event); member < end_member(event); member++) {
		if (member->inherits)
			set_member(member, enabled);
		cond_resched();
	}
}

/* As for kernel counters, the suspending CPU's PMU is programmed only by a start. */
static void set_asleep(struct persistent_event *event, bool asleep)
{
	struct persistent_member *member;

	lockdep_assert_held(&event->lock);
	for (member = first_member(event); member < end_member(event); member++) {
		struct perf_event *perf = member->own.perf;

		if (asleep && !perf->hw.target && persistent_uses_hardware(perf) && is_on(perf)) {
			member->rested = true;
			set_member(member, false);
		} else if (!asleep && member->rested) {
			member->rested = false;
			set_member(member, true);
		}
	}
}

/* The members are all there before the event is added, so this does without its lock. */
static void cpu_down(struct persistent_event *event, unsigned int cpu)
{
	struct persistent_member *member;

	for (member = first_member(event); member < end_member(event); member++) {
		const struct perf_event *perf = member->own.perf;

		if (member->cpu != cpu)
			continue;
		spin_lock(&wanted_lock);
		/* A dead one has missed what was asked while its CPU was away, until revived. */
		if (!persistent_is_dead(perf) || member->revived)
			WRITE_ONCE(member->wanted, is_on(perf));
		member->revived = false;
		spin_unlock(&wanted_lock);
	}
}

static int revive(struct persistent_event *event, struct persistent_member *member,
		  struct persistent_refusal *why)
{
	const char *obstacle = persistent_standin_obstacle(member);
	int err;

	if (obstacle)
		return persistent_refuse(why, -EOPNOTSUPP, member->name,
					 "%s cannot resume on CPU %d after hotplug; create the event anew",
					 obstacle, member->cpu);
	err = persistent_standin_open(event, member);
	if (err == -ENOMEM)
		return persistent_refuse_nomem(why, member->name);
	if (err)
		return persistent_refuse(why, err, member->name,
					 "perf refuses a stand-in on CPU %d (%pe)", member->cpu,
					 ERR_PTR(err));
	set_member(member, READ_ONCE(member->wanted));
	return 0;
}

/* Events that follow a task come through hotplug unharmed. */
static int resume_cpu(struct persistent_event *event, unsigned int cpu,
		      struct persistent_refusal *why)
{
	struct persistent_member *member;
	int err = 0;

	lockdep_assert_held(&event->lock);
	for (member = first_member(event); member < end_member(event); member++) {
		const struct perf_event *standin = member->standin.perf;
		int ret = 0;

		if (member->cpu != cpu)
			continue;
		if (persistent_is_dead(standin ?: member->own.perf))
			ret = revive(event, member, why);
		if (ret)
			err = ret;

		/* The CPU is marked offline before cpu_down() takes the lock. */
		spin_lock(&wanted_lock);
		member->revived = !ret && persistent_hotplug_stayed_up(event, cpu);
		spin_unlock(&wanted_lock);
		cond_resched();
	}
	return err;
}

/* The events keep running, since their opener may still be reading them. */
static void clear(struct persistent_event *event)
{
	u64 since = persistent_gauge_now();
	struct persistent_member *member;
	unsigned int i;

	lockdep_assert_held(&event->lock);
	for (member = first_member(event); member < end_member(event); member++) {
		persistent_meter_zero(&member->own, event, since);
		persistent_meter_zero(&member->standin, event, since);
		cond_resched();
	}
	for (i = 0; i < event->nr_rings; i++)
		persistent_borrowed_clear(to_borrowed(persistent_event_ring(event, i)));
}

static void describe(const struct persistent_event *event, struct persistent_source_info *info,
		     struct perf_event_attr *attr)
{
	const struct persistent_member *member = first_member(event) + info->index;

	lockdep_assert_held(&event->lock);
	strscpy(info->name, member->name, sizeof(info->name));
	info->id = member->own.perf->id;
	info->cpu = member->cpu;
	info->ring = member->ring;
	*attr = member->own.perf->attr;
	attr->type = perf_event_type(member->own.perf);
	/* As it was opened; see adopted/heirs.c. */
	attr->inherit |= member->inherits;
	attr->inherit_thread = member->only_threads;
}

/*
 * Would its two times differ though it has the hardware whenever it can count? Those of a
 * dead event do, and of one that counts for a task on one CPU, while the task is on another.
 */
static bool waits_in_vain(const struct persistent_member *member)
{
	const struct perf_event *perf = member->own.perf;

	return member->standin.perf ||
	       (perf->hw.target && member->cpu >= 0 && member->ring < 0 && !perf->tp_event &&
		perf_event_type(perf) != PERF_TYPE_SOFTWARE);
}

static void count(const struct persistent_event *event, unsigned int source, int cpu, u64 since,
		  struct persistent_count *total)
{
	struct persistent_member *member = first_member(event) + source;
	struct persistent_count own = {};

	lockdep_assert_held(&event->lock);
	if (cpu >= 0 && cpu != member->cpu)
		return;
	persistent_meter_add(&member->own, since, &own);
	persistent_meter_add(&member->standin, since, total);
	total->value += own.value;
	total->running += own.running;
	total->enabled += waits_in_vain(member) ? own.running : own.enabled;
	cond_resched();
}

static u64 peek(const struct persistent_event *event)
{
	const struct persistent_member *member;
	u64 total = 0;

	for (member = first_member(event); member < end_member(event); member++)
		total += persistent_meter_peek(&member->own) +
			 persistent_meter_peek(&member->standin);
	return total;
}

static struct trace_event_call *tracepoint(const struct persistent_event *event,
					   unsigned int source)
{
	const struct perf_event *perf = first_member(event)[source].own.perf;

	lockdep_assert_held(&event->lock);
	return perf->attr.type == PERF_TYPE_TRACEPOINT ? perf->tp_event : NULL;
}

static bool layout(const struct persistent_event *event, unsigned int ring,
		   const struct perf_event_header *sample, struct persistent_layout *layout)
{
	const struct persistent_adopted *adopted = event->private;
	const struct persistent_ring_key *key = &adopted->keys[ring];
	const struct persistent_member *member = key->first;
	const struct perf_event_attr *attr;

	if (member && key->id_word >= 0) {
		const u64 *words = (const u64 *)(sample + 1);

		if (sample->size < sizeof(*sample) + (key->id_word + 1) * sizeof(u64))
			return false;
		member = persistent_adopted_find(adopted, words[key->id_word]);
	}
	if (!member)
		return false;

	attr = &member->own.perf->attr;
	*layout = (struct persistent_layout) {
		.sample_type = attr->sample_type,
		.read_format = attr->read_format,
		.period = attr->freq ? 1 : attr->sample_period,
	};
	return true;
}

static int setup(struct persistent_event *event, struct persistent_refusal *why)
{
	const struct persistent_adopted *adopted = event->private;
	struct persistent_member *member;
	bool enabled = false;
	unsigned int i;
	int err;

	lockdep_assert_held(&event->lock);
	event->nr_sources = adopted->nr;
	event->clock = local_clock;
	event->clockid = -1;
	event->notify.polled = true;
	err = persistent_adopt_rings(event, why) ?:
	      persistent_adopted_rings_start(event, why) ?:
	      persistent_heirs_start(event, why);
	if (err)
		return err;

	if (!event->buffer_size)
		event->mode = PERSISTENT_MODE_COUNT;
	else if (adopted->keep)
		event->mode = PERSISTENT_MODE_KEEP;

	for (member = first_member(event); member < end_member(event); member++) {
		struct perf_event *perf = member->own.perf;

		cpumask_or(&event->cpus, &event->cpus,
			   member->cpu < 0 ? cpu_possible_mask : cpumask_of(member->cpu));
		event->count_lags |= member->inherits ||
				     !persistent_is_discrete(perf_event_type(perf),
							     perf->attr.config);
		enabled |= is_on(perf);
		persistent_gauge_set(&member->own.gauge, perf);
	}

	/*
	 * Some may have died before we came, and no longer tell whether they were
	 * on, or in a group. They follow the others.
	 */
	for (member = first_member(event); member < end_member(event); member++)
		if (persistent_is_dead(member->own.perf))
			WRITE_ONCE(member->wanted, enabled);
	for (i = 0; i < event->nr_rings; i++)
		persistent_borrowed_start(to_borrowed(persistent_event_ring(event, i)));
	persistent_hotplug_resume(event, &event->cpus);
	return 0;
}

static void destroy(struct persistent_event *event)
{
	struct persistent_member *member;
	bool had_standin = false;

	persistent_heirs_stop(event);
	persistent_adopted_rings_stop(event);
	for (member = first_member(event); member < end_member(event); member++) {
		persistent_gauge_set(&member->own.gauge, NULL);
		persistent_gauge_set(&member->standin.gauge, NULL);
		had_standin |= !!member->standin.perf;
		persistent_standin_release(member->standin.perf);
	}
	if (had_standin)
		persistent_wait_for_handlers();
	persistent_adopted_put(event->private);
}

const struct persistent_producer persistent_adopted_producer = {
	.setup		= setup,
	.cpu_down	= cpu_down,
	.resume_cpu	= resume_cpu,
	.set_asleep	= set_asleep,
	.set_enabled	= set_enabled,
	.is_enabled	= is_enabled,
	.clear		= clear,
	.describe	= describe,
	.count		= count,
	.peek		= peek,
	.tracepoint	= tracepoint,
	.layout		= layout,
	.destroy	= destroy,
};
