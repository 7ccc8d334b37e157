// SPDX-License-Identifier: GPL-2.0
/*
 * A hybrid CPU's two PMUs: test_big for CPU 0, and test_small for the others. Both have
 * "cycles", which are nanoseconds divided by the parameter "slowness". Every millisecond
 * a counter is checked for overflow. Their own configs count the same, with a quirk each.
 *
 * Writing N to the parameter "guest" spends N milliseconds marked as in a KVM guest.
 *
 * It cannot be unloaded, since on 6.1 a task's context outlives its events and names a PMU.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#include <asm/irq_regs.h>

#include "compat.h"

enum quirk {
	PLAIN,
	TAKES_NO_EXCLUDE,	/* as AMD's IBS, and most PMUs outside the cores */
	NEEDS_EXCLUDE_GUEST,	/* as Apple's */
	IS_PRECISE,		/* it brings a call chain of its own, as PEBS and IBS do */
	NR_QUIRKS
};

static unsigned int slowness = 1;
module_param(slowness, uint, 0644);

static struct pmu big, small;

static bool serves(const struct pmu *pmu, int cpu)
{
	return (pmu == &big) == !cpu;
}

static void cores_read(struct perf_event *event)
{
	u64 unit = READ_ONCE(slowness) ?: 1;
	u64 counted = (local_clock() - local64_read(&event->hw.prev_count)) / unit;

	if (event->hw.state)
		return;
	local64_add(counted * unit, &event->hw.prev_count);
	local64_add(counted, &event->count);
	local64_sub(counted, &event->hw.period_left);
}

static void load_period(struct hw_perf_event *hw)
{
	if (local64_read(&hw->period_left) > 0)
		return;
	hw->last_period = hw->sample_period;
	if (local64_add_return(hw->sample_period, &hw->period_left) <= 0)
		local64_set(&hw->period_left, hw->sample_period);
}

/* It is the one frame of its own chain. */
static noinline void precise_overflow(struct perf_event *event, struct perf_sample_data *data)
{
	u64 chain[] = { 2, PERF_CONTEXT_KERNEL, _THIS_IP_ };

	data->callchain = (struct perf_callchain_entry *)chain;
	data->sample_flags |= PERF_SAMPLE_CALLCHAIN;
	event->overflow_handler(event, data, get_irq_regs());
}

static enum hrtimer_restart check(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);
	struct perf_sample_data data;

	cores_read(event);
	hrtimer_forward_now(timer, NSEC_PER_MSEC);
	if (local64_read(&event->hw.period_left) > 0 || !get_irq_regs())
		return HRTIMER_RESTART;

	perf_sample_data_init(&data, 0, event->hw.last_period);
	load_period(&event->hw);
	/* perf_event_overflow() is not exported. */
	if (event->attr.config == IS_PRECISE)
		precise_overflow(event, &data);
	else
		event->overflow_handler(event, &data, get_irq_regs());
	return HRTIMER_RESTART;
}

static int cores_event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_cycles = attr->type == PERF_TYPE_HARDWARE &&
			 attr->config == PERF_COUNT_HW_CPU_CYCLES;

	if (!is_cycles && (attr->type != event->pmu->type || attr->config >= NR_QUIRKS))
		return -ENOENT;
	/* x86 learns a CPU's type when that comes up. */
	if (event->cpu >= 0 && (!serves(event->pmu, event->cpu) || !cpu_online(event->cpu)))
		return -ENOENT;
	if (attr->config == TAKES_NO_EXCLUDE && event_has_any_exclude_flag(event))
		return -EINVAL;
	if (attr->config == NEEDS_EXCLUDE_GUEST && !attr->exclude_guest)
		return -EOPNOTSUPP;

	hrtimer_setup(&event->hw.hrtimer, check, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	return 0;
}

static void cores_start(struct perf_event *event, int flags)
{
	if (!serves(event->pmu, smp_processor_id()))
		return;
	local64_set(&event->hw.prev_count, local_clock());
	event->hw.state = 0;
	if (!is_sampling_event(event))
		return;
	load_period(&event->hw);
	hrtimer_start(&event->hw.hrtimer, NSEC_PER_MSEC, HRTIMER_MODE_REL_PINNED_HARD);
}

static void cores_stop(struct perf_event *event, int flags)
{
	hrtimer_try_to_cancel(&event->hw.hrtimer);
	cores_read(event);
	event->hw.state = PERF_HES_STOPPED;
}

/* An event that follows a task to the other type of core counts nothing there. */
static int cores_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		cores_start(event, flags);
	return 0;
}

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", dev_get_drvdata(dev) == &big ? "0" : "1");
}

static DEVICE_ATTR_RO(cpus);
static struct attribute *cores_attrs[] = { &dev_attr_cpus.attr, NULL };
ATTRIBUTE_GROUPS(cores);

static int add_pmu(struct pmu *pmu, const char *name)
{
	*pmu = (struct pmu) {
		.module = THIS_MODULE,
		.attr_groups = cores_groups,
		.task_ctx_nr = perf_hw_context,
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
		.capabilities = PERF_PMU_CAP_HETEROGENEOUS_CPUS,
#endif
		.event_init = cores_event_init,
		.add = cores_add,
		.del = cores_stop,
		.start = cores_start,
		.stop = cores_stop,
		.read = cores_read,
	};
	return perf_pmu_register(pmu, name, -1);
}

static int be_guest(const char *value, const struct kernel_param *kp)
{
	unsigned int milliseconds;

	if (kstrtouint(value, 10, &milliseconds) || milliseconds > MSEC_PER_SEC)
		return -EINVAL;
	preempt_disable();
	current->flags |= PF_VCPU;
	mdelay(milliseconds);
	current->flags &= ~PF_VCPU;
	preempt_enable();
	return 0;
}

module_param_call(guest, be_guest, NULL, NULL, 0200);

static int __init test_cores_init(void)
{
	int err = add_pmu(&big, "test_big");

	if (err)
		return err;
	err = add_pmu(&small, "test_small");
	if (err)
		perf_pmu_unregister(&big);
	return err;
}
module_init(test_cores_init);

MODULE_DESCRIPTION("The PMUs of a hybrid CPU, for the tests of perf_persistent");
MODULE_LICENSE("GPL");
