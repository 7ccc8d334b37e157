// SPDX-License-Identifier: GPL-2.0
/*
 * CPU hotplug, and with it suspend, which takes down all CPUs but one.
 *
 * perf drops a CPU's counters for good when it goes down, so they have to be
 * made anew. Making or releasing a counter may patch kernel text, which takes
 * the hotplug lock. So it can be done neither in a hotplug callback nor under
 * cpus_read_lock(): the callbacks only take notes, and a work acts on them.
 *
 * The work can race with the CPU going down again. Then it either fails or
 * makes counters that perf drops, and the next "up" sends it round once more.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/suspend.h>

#include "core/event.h"
#include "core/hotplug.h"
#include "lib/error.h"
#include "lib/work.h"

static enum cpuhp_state hotplug_state;

/*
 * Makes a CPU's becoming stale and online one step. Otherwise a work could clear
 * the first bit, find the second unset, and take a CPU that is up for one that
 * has gone again; and with no stale bit left, no later work would put that right.
 */
static DEFINE_SPINLOCK(up_lock);

/* Has @cpu been up ever since its stale bit was cleared? If not, a failure means nothing. */
bool persistent_hotplug_stayed_up(const struct persistent_event *event, unsigned int cpu)
{
	bool stayed;

	spin_lock(&up_lock);
	stayed = cpumask_test_cpu(cpu, &event->online) && !cpumask_test_cpu(cpu, &event->stale);
	spin_unlock(&up_lock);
	return stayed;
}

static void resume_cpu(struct persistent_event *event, unsigned int cpu)
{
	struct persistent_refusal why = {};

	if (!event->producer->resume_cpu(event, cpu, &why)) {
		cpumask_clear_cpu(cpu, &event->lost_cpus);
	} else if (persistent_hotplug_stayed_up(event, cpu) &&
		   !cpumask_test_and_set_cpu(cpu, &event->lost_cpus)) {
		pr_notice("%s: not recording on CPU %u: %s\n", event->name, cpu, why.cause);
		persistent_error_log(&why, event->name);
		persistent_notify_now(&event->notify);
	}
}

static void resume_cpus(struct work_struct *work)
{
	struct persistent_event *event = container_of(work, typeof(*event), resume_work);
	unsigned int cpu;

	mutex_lock(&event->lock);
	for_each_cpu(cpu, &event->cpus)
		if (cpumask_test_and_clear_cpu(cpu, &event->stale))
			resume_cpu(event, cpu);
	mutex_unlock(&event->lock);
}

/* Have the producer see to those of @cpus that are up, without waiting for hotplug. */
void persistent_hotplug_resume(struct persistent_event *event, const struct cpumask *cpus)
{
	unsigned int cpu;

	lockdep_assert_held(&event->lock);
	for_each_cpu(cpu, cpus) {
		if (!cpumask_test_cpu(cpu, &event->online))
			continue;
		/* Its work may have run before setup, when the event had no CPUs to clear. */
		cpumask_test_and_clear_cpu(cpu, &event->stale);
		resume_cpu(event, cpu);
	}
}

/* Dynamic states come after perf's on the way up, and before it on the way down. */
static int cpu_up_callback(unsigned int cpu, struct hlist_node *node)
{
	struct persistent_event *event = container_of(node, typeof(*event), hotplug);

	spin_lock(&up_lock);
	cpumask_set_cpu(cpu, &event->stale);
	cpumask_set_cpu(cpu, &event->online);
	spin_unlock(&up_lock);
	queue_work(persistent_wq, &event->resume_work);
	return 0;
}

static int cpu_down_callback(unsigned int cpu, struct hlist_node *node)
{
	struct persistent_event *event = container_of(node, typeof(*event), hotplug);

	cpumask_clear_cpu(cpu, &event->online);
	if (event->producer->cpu_down)
		event->producer->cpu_down(event, cpu);
	return 0;
}

static int sleep_callback(struct notifier_block *block, unsigned long action, void *unused)
{
	struct persistent_event *event = container_of(block, typeof(*event), sleep);
	bool asleep = action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE;

	if (!asleep && action != PM_POST_SUSPEND && action != PM_POST_HIBERNATION)
		return NOTIFY_DONE;

	mutex_lock(&event->lock);
	if (!cpumask_empty(&event->cpus))
		event->producer->set_asleep(event, asleep);
	mutex_unlock(&event->lock);
	return NOTIFY_OK;
}

/* The producer is not called while @event's cpus is empty, as it is until setup. */
int persistent_hotplug_add(struct persistent_event *event)
{
	int err;

	INIT_WORK(&event->resume_work, resume_cpus);
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &event->hotplug);
	if (err)
		return err;
	cpus_read_lock();
	cpumask_copy(&event->online, cpu_online_mask);
	cpus_read_unlock();

	event->sleep.notifier_call = sleep_callback;
	return register_pm_notifier(&event->sleep);
}

void persistent_hotplug_remove(struct persistent_event *event)
{
	if (hlist_unhashed(&event->hotplug))
		return;
	unregister_pm_notifier(&event->sleep);
	cpuhp_state_remove_instance_nocalls(hotplug_state, &event->hotplug);
	cancel_work_sync(&event->resume_work);
}

/* Built-in code may ask for an event before our first initcall. */
bool persistent_hotplug_is_ready(void)
{
	return hotplug_state;
}

/* Wait until every event has dealt with the CPUs that have come up. */
void persistent_hotplug_flush(void)
{
	flush_workqueue(persistent_wq);
}

int persistent_hotplug_init(void)
{
	int ret;

	ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/persistent:online",
				      cpu_up_callback, cpu_down_callback);
	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void persistent_hotplug_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
