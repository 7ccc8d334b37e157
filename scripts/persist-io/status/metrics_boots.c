// SPDX-License-Identifier: GPL-2.0
/* The series of the reserved memory, and of the boots that recover has kept. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "crash/folder.h"
#include "module/reserved.h"
#include "status/metrics_boots.h"

static void add_time(struct metrics *metrics, enum metric metric, const struct kept_boot *boot)
{
	if (boot && boot->time && boot->time <= UINT64_MAX / NSEC_PER_SEC)
		metrics_add(metrics, metric, NULL, boot->time * NSEC_PER_SEC);
}

static void add_ending(struct metrics *metrics, const struct kept_boot *last)
{
	struct buf labels = {};

	for (enum persistent_ending ending = 0; ending < NR_ENDINGS; ending++) {
		labels.length = 0;
		metrics_label(&labels, "ending", ending_names[ending]);
		metrics_add(metrics, METRIC_LAST_ENDING, &labels, ending == last->ending);
	}
	buf_free(&labels);
}

static void add_kept(struct metrics *metrics, const struct kept_boots *boots)
{
	const struct kept_boot *last = NULL, *last_crash = NULL;
	u32 nr_crashed = 0, nr_lost = 0;

	for (u32 i = 0; i < boots->count; i++) {
		last = &boots->each[i];
		nr_lost += last->is_lost;
		if (!ending_is_clean(last->ending)) {
			last_crash = last;
			nr_crashed++;
		}
	}
	metrics_add(metrics, METRIC_KEPT_BOOTS, NULL, boots->count);
	metrics_add(metrics, METRIC_CRASHED_BOOTS, NULL, nr_crashed);
	metrics_add(metrics, METRIC_LOST_BOOTS, NULL, nr_lost);
	if (last)
		add_ending(metrics, last);
	add_time(metrics, METRIC_LAST_END_TIME, last);
	add_time(metrics, METRIC_LAST_CRASH_TIME, last_crash);
}

void metrics_add_boots(struct metrics *metrics)
{
	char *option = reserved_option();
	struct persistent_reserved reserved;
	struct kept_boots boots;

	/* A range that was refused shows as 0 bytes. */
	if (option && reserved_describe(&reserved)) {
		metrics_add(metrics, METRIC_RESERVED, NULL, reserved.length);
		metrics_add(metrics, METRIC_RESERVED_ROOM, NULL, reserved.room);
	}
	if (!kept_boots_list(&boots, BOOTS_FOLDER)) {
		if (!is_denied(errno))
			note("cannot list " BOOTS_FOLDER ": %m; the series of earlier boots are left out");
	} else if (option || boots.count) {
		add_kept(metrics, &boots);
	}
	free(boots.each);
	free(option);
}
