// SPDX-License-Identifier: GPL-2.0
/*
 * Tells when several sources have reported one memory error. The kernel hands a machine check on
 * to EDAC and to the extended log, and firmware's report to both EDAC and a made-up machine check.
 * Each knows something that the others do not, so all get a line, but the error counts once.
 */
#include <stdio.h>

#include "ras/repeats.h"

/* Between two reports, the kernel may print the error on a slow console. */
#define MAX_DISTANCE	NSEC_PER_SEC
/* Some drivers know only the page. */
#define PAGE_BITS	12

enum { MACHINE_CHECK, EDAC, EXTENDED_LOG, NR_SOURCES };

static const char *const sources[NR_SOURCES] = {
	[MACHINE_CHECK] = "mce:mce_record",
	[EDAC] = "ras:mc_event",
	[EXTENDED_LOG] = "ras:extlog_mem_event",
};

static bool is_same_error(const struct first_report *a, const struct first_report *b)
{
	const struct first_report *earlier = a->time <= b->time ? a : b;

	if (a->is_corrected != b->is_corrected)
		return false;
	if (a->physical != RAS_NO_ADDRESS && b->physical != RAS_NO_ADDRESS)
		return a->physical >> PAGE_BITS == b->physical >> PAGE_BITS;
	/* One worker traces a machine check and then calls its decoders. */
	return earlier->source == MACHINE_CHECK && a->tid > 0 && a->tid == b->tid;
}

static struct first_report *find_first(struct ras_repeats *repeats, const struct first_report *new)
{
	struct first_report *match = NULL;
	u64 least = MAX_DISTANCE;

	for (struct first_report *old = repeats->reports; old < repeats->reports + RAS_REPORTS; old++) {
		const u64 distance = new->time > old->time ? new->time - old->time : old->time - new->time;

		if (old->seen_in && !(old->seen_in & new->seen_in) && distance < least &&
		    is_same_error(old, new)) {
			match = old;
			least = distance;
		}
	}
	return match;
}

void ras_mark_repeat(struct ras_repeats *repeats, struct ras_error *error,
		     const struct ras_event *from, const struct item *item)
{
	const char *boot = from->earlier_boot ?: "";
	struct first_report *first, report = {
		.time = recording_boot_time(&from->recording, item->sample.time),
		.physical = error->physical,
		.count = error->count,
		.tid = item->sample.tid,
		.is_corrected = error->severity == SEVERITY_CORRECTED,
	};

	while (report.source < NR_SOURCES && strcmp(sources[report.source], error->tracepoint->name))
		report.source++;
	if (!error->is_memory || report.source == NR_SOURCES ||
	    !(item->sample.source->attr.sample_type & PERF_SAMPLE_TIME))
		return;
	/* Each boot's clock starts anew. */
	if (strcmp(repeats->boot, boot)) {
		*repeats = (struct ras_repeats){};
		snprintf(repeats->boot, sizeof(repeats->boot), "%s", boot);
	}

	report.seen_in = 1U << report.source;
	first = find_first(repeats, &report);
	if (!first) {
		repeats->reports[repeats->next++ % RAS_REPORTS] = report;
		return;
	}
	error->repeats = sources[first->source];
	error->repeated = error->count < first->count ? error->count : first->count;
	first->count += error->count - error->repeated;
	first->seen_in |= report.seen_in;
}
