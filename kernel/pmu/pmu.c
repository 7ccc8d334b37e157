// SPDX-License-Identifier: GPL-2.0
/*
 * The "persistent" PMU, through which stock perf reads an event, and in whose
 * sysfs folder the interface lives.
 *
 * Like an uncore PMU, it is opened on the one CPU in its cpumask, and that one
 * perf event stands for the whole persistent event.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

#include "pmu/feed.h"
#include "pmu/pmu.h"

static int reader_cpu(void)
{
	return cpumask_first(cpu_online_mask);
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", reader_cpu());
}
static DEVICE_ATTR_RO(cpumask);

PMU_FORMAT_ATTR(event, "config:0-31");

static struct attribute *pmu_attrs[] = { &dev_attr_cpumask.attr, NULL };
static struct attribute *format_attrs[] = { &format_attr_event.attr, NULL };
/* Each event adds its own. */
static struct attribute *events_attrs[] = { NULL };

static const struct attribute_group pmu_group = { .attrs = pmu_attrs };
static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group events_group = { .name = "events", .attrs = events_attrs };
static const struct attribute_group *pmu_groups[] = {
	&pmu_group, &format_group, &events_group, NULL
};

static void pmu_event_destroy(struct perf_event *perf)
{
	persistent_feed_close(perf->pmu_private);
}

static int pmu_event_init(struct perf_event *perf)
{
	struct perf_event_attr *attr = &perf->attr;
	struct persistent_feed *feed;
	int err;

	if (!persistent_pmu_is_type(attr->type))
		return -ENOENT;
	/* This is a fork, with perf's locks held. The parent's feed does all. */
	if (perf->parent)
		return 0;
	/* perf asks nothing of someone who names their own task, but gets every task's. */
	if (!perfmon_capable())
		return -EACCES;
	/* These would describe the worker, or walk a group that another CPU may be changing. */
	if (has_branch_stack(perf) ||
	    attr->sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_READ))
		return -EOPNOTSUPP;
	/* One on each CPU would give every record, and the count, several times. */
	if (perf->cpu != reader_cpu() && (perf->cpu >= 0 || is_sampling_event(perf)))
		return -EINVAL;
	if (attr->config > U32_MAX)
		return -EINVAL;
	err = perf->hw.target ? perf_prepare_sw_context(perf->hw.target) : 0;
	if (err)
		return err;

	/* Every record is delivered, so there is no rate for perf to steer. */
	attr->freq = 0;
	/*
	 * Side-band records would tell of the reader's workload rather than of
	 * the history, and their fresh times would put the backlog out of order.
	 */
	attr->mmap = 0;
	attr->mmap2 = 0;
	attr->mmap_data = 0;
	attr->comm = 0;
	attr->task = 0;

	feed = persistent_feed_open(perf, attr->config);
	if (IS_ERR(feed))
		return PTR_ERR(feed);
	perf->pmu_private = feed;
	perf->destroy = pmu_event_destroy;
	return 0;
}

static void pmu_event_unmapped(struct perf_event *perf, struct mm_struct *mm)
{
	persistent_feed_unmapped(perf->pmu_private);
}

/* Inherited children count nothing, so their sum with the parent is right. */
static void pmu_read(struct perf_event *perf)
{
	if (perf->pmu_private && !in_nmi())
		local64_set(&perf->count, persistent_feed_count(perf->pmu_private));
}

static void pmu_start(struct perf_event *perf, int flags)
{
	perf->hw.state = 0;
}

static void pmu_stop(struct perf_event *perf, int flags)
{
	pmu_read(perf);
	perf->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int pmu_add(struct perf_event *perf, int flags)
{
	perf->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED | PERF_HES_UPTODATE;
	return 0;
}

static struct pmu pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_sw_context,
	.attr_groups	= pmu_groups,
	.event_init	= pmu_event_init,
	.event_unmapped	= pmu_event_unmapped,
	.add		= pmu_add,
	.del		= pmu_stop,
	.start		= pmu_start,
	.stop		= pmu_stop,
	.read		= pmu_read,
};

bool persistent_pmu_is_type(u32 type)
{
	/* Until it is registered, its type reads as that of hardware events. */
	return type && type == pmu.type;
}

struct kobject *persistent_pmu_kobj(void)
{
	return &pmu.dev->kobj;
}

int persistent_pmu_init(void)
{
	int err = persistent_feed_init();

	if (err)
		return err;
	err = perf_pmu_register(&pmu, "persistent", -1);
	if (err)
		persistent_feed_exit();
	return err;
}

void persistent_pmu_exit(void)
{
	perf_pmu_unregister_wait(&pmu);
	persistent_feed_exit();
}
