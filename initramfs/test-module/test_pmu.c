// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU with one counter on each CPU, so that perf has to multiplex even under
 * emulation. Whatever its config, an event counts the nanoseconds for which it
 * has that counter. Writing to the parameter "unplug" removes the PMU from under
 * its events, which only a kernel that can revoke them survives. While "refuse" is
 * set, it opens no event. Only config 9 may ask for samples, and it gets none.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#define SILENT	9

static DEFINE_PER_CPU(bool, taken);
static bool refuse;
module_param(refuse, bool, 0200);

static int test_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (refuse)
		return -EBUSY;
	if (is_sampling_event(event) && event->attr.config != SILENT)
		return -EINVAL;
	return event->cpu < 0 ? -EINVAL : 0;
}

static void test_read(struct perf_event *event)
{
	u64 now = local_clock();

	if (!event->hw.state)
		local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void test_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, local_clock());
	event->hw.state = 0;
}

static void test_stop(struct perf_event *event, int flags)
{
	test_read(event);
	event->hw.state = PERF_HES_STOPPED;
}

static int test_add(struct perf_event *event, int flags)
{
	if (this_cpu_xchg(taken, true))
		return -EAGAIN;
	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		test_start(event, flags);
	return 0;
}

static void test_del(struct perf_event *event, int flags)
{
	test_stop(event, flags);
	this_cpu_write(taken, false);
}

static struct pmu test_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.event_init = test_event_init,
	.add = test_add,
	.del = test_del,
	.start = test_start,
	.stop = test_stop,
	.read = test_read,
};

static bool unplugged;

static int unplug(const char *value, const struct kernel_param *kp)
{
	if (!unplugged)
		perf_pmu_unregister(&test_pmu);
	unplugged = true;
	return 0;
}

module_param_call(unplug, unplug, NULL, NULL, 0200);

static int __init test_pmu_init(void)
{
	return perf_pmu_register(&test_pmu, "test_pmu", -1);
}
module_init(test_pmu_init);

static void __exit test_pmu_exit(void)
{
	unplug(NULL, NULL);
}
module_exit(test_pmu_exit);

MODULE_DESCRIPTION("A PMU that is short of counters, for the tests of perf_persistent");
MODULE_LICENSE("GPL");
