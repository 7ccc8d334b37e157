// SPDX-License-Identifier: GPL-2.0
/*
 * Stand-ins for adopted events that hotplug has killed.
 *
 * A dead event never counts again, but it still has its ring, its id and its
 * filter. So a kernel counter takes the samples, and has the dead event write
 * them. Side-band records need no stand-in: perf sends them to any CPU-wide
 * event that is enabled, dead or not.
 */
#include <linux/trace_events.h>

#include "adopted/standin.h"
#include "lib/isolation.h"

/* Why a kernel counter would not record what @member did, or NULL. */
const char *persistent_standin_obstacle(const struct persistent_member *member)
{
	const struct perf_event *perf = member->own.perf;

	/* Its number may be another's by now. */
	if (perf_event_is_revoked(perf))
		return "events of a PMU that has been removed";
#ifdef CONFIG_CGROUP_PERF
	if (perf->cgrp)
		return "cgroup events";
#endif
	if (!member->alone || perf->attr.sample_type & PERF_SAMPLE_READ)
		return "groups, or samples that read counters,";
	if (perf_event_has_bpf(perf))
		return "events with a BPF program";
	if (is_sampling_event(member->own.perf) && !perf_can_take_samples(perf->attr.type))
		return "this machine's breakpoints";
	/* Their attributes point into the opener's memory, or their filter is ftrace's. */
	if (perf->tp_event && (perf->attr.type != PERF_TYPE_TRACEPOINT ||
			       !strcmp(perf->tp_event->class->system, "ftrace")))
		return "events of the kprobe and uprobe PMUs, or of the function tracer,";
	return NULL;
}

static void on_sample(struct perf_event *standin, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct perf_event *dead = standin->overflow_handler_context;

	/* Its opener may have disabled it. */
	if (READ_ONCE(dead->state) >= PERF_EVENT_STATE_INACTIVE)
		dead->overflow_handler(dead, data, regs);
}

/* Give @member a new stand-in, stopped. */
int persistent_standin_open(struct persistent_event *event, struct persistent_member *member)
{
	struct perf_event *dead = member->own.perf, *standin;
	/* One that only counts keeps perf's handler; see perf_can_take_samples(). */
	perf_overflow_handler_t handler = is_sampling_event(dead) ? on_sample : NULL;
	struct perf_event_attr attr = dead->attr;
	const struct pmu *pmu;

	attr.type = perf_event_type(dead);
	attr.disabled = 1;
	/* perf took the core type out of a generic hardware event's number. */
	pmu = perf_lock_pmu(dead);
	if ((attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE) && pmu &&
	    pmu->capabilities & PERF_PMU_CAP_EXTENDED_HW_TYPE)
		attr.config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
	perf_unlock_pmu(dead);
	/* Otherwise x86 batches precise samples, and writes them past our handler. */
	attr.watermark = 0;
	attr.wakeup_events = 1;
	standin = perf_event_create_kernel_counter(&attr, member->cpu, NULL, handler, dead);
	if (IS_ERR(standin))
		return PTR_ERR(standin);

	/* Lent, so that perf filters before it counts. A filter is set once, for life. */
	standin->filter = smp_load_acquire(&dead->filter);
	persistent_standin_release(persistent_meter_replace(&member->standin, event, standin));
	return 0;
}

/* Wait for an RCU grace period before letting go of the dead event. */
void persistent_standin_release(struct perf_event *standin)
{
	if (!standin)
		return;
	perf_event_disable(standin);
	/* A handler that the stop interrupted may be between two reads of the filter. */
	if (standin->filter) {
		persistent_wait_for_handlers();
		standin->filter = NULL;
	}
	perf_event_release_kernel(standin);
}
