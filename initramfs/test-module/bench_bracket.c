// SPDX-License-Identifier: GPL-2.0
/*
 * Times the probes on a tracepoint, for scripts/bench/run. Writing a name to the
 * parameter "tracepoint" puts one probe before all its others, and one after them.
 * Reading takes those off, and gives the mean nanoseconds between them.
 */
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/tracepoint.h>

/* A hit that took longer was interrupted, or its emulated CPU had to give way to another. */
#define LONGEST_NS	20000

static struct tracepoint *chosen;
static DEFINE_PER_CPU(u64, began);
static DEFINE_PER_CPU(unsigned long, began_jiffies);
static atomic64_t hits, total;

/* These ignore the tracepoint's arguments, which a kernel with CFI would not allow. */
static void before(void *unused)
{
	this_cpu_write(began_jiffies, jiffies);
	this_cpu_write(began, sched_clock());
}

static void after(void *unused)
{
	u64 time = sched_clock() - this_cpu_read(began);

	if (time > LONGEST_NS || time_after(jiffies, this_cpu_read(began_jiffies)))
		return;
	atomic64_inc(&hits);
	atomic64_add(time, &total);
}

static void choose(struct tracepoint *tracepoint, void *name)
{
	if (sysfs_streq(tracepoint->name, name))
		chosen = tracepoint;
}

static void take_off(void)
{
	if (!chosen)
		return;
	tracepoint_probe_unregister(chosen, after, NULL);
	tracepoint_probe_unregister(chosen, before, NULL);
	tracepoint_synchronize_unregister();
	chosen = NULL;
}

static int start(const char *name, const struct kernel_param *kp)
{
	take_off();
	atomic64_set(&hits, 0);
	atomic64_set(&total, 0);
	for_each_kernel_tracepoint(choose, (void *)name);
	if (!chosen)
		return -ENOENT;
	return tracepoint_probe_register_prio(chosen, before, NULL, INT_MAX) ?:
	       tracepoint_probe_register_prio(chosen, after, NULL, INT_MIN);
}

static int finish(char *buffer, const struct kernel_param *kp)
{
	take_off();
	if (!atomic64_read(&hits))
		return -ENODATA;
	return sysfs_emit(buffer, "%lld\n", div64_s64(atomic64_read(&total), atomic64_read(&hits)));
}

static const struct kernel_param_ops tracepoint_ops = { .set = start, .get = finish };
module_param_cb(tracepoint, &tracepoint_ops, NULL, 0600);

static void __exit bracket_exit(void)
{
	take_off();
}
module_exit(bracket_exit);

MODULE_DESCRIPTION("A stopwatch for the perf_persistent benchmark");
MODULE_LICENSE("GPL");
