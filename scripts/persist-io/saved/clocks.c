// SPDX-License-Identifier: GPL-2.0
/*
 * Puts files on one clock. Those of one boot keep their own times, so that they read as the
 * live event did. Across a reboot, another machine or a change of the date, only the time of
 * day is common to all. But no date may change the order of one boot's files.
 */
#include <stdlib.h>
#include <time.h>

#include "recording/timebase.h"
#include "saved/clocks.h"
#include "saved/open.h"

/* Two readings of one boot's start differ by microseconds, unless the date was set between. */
#define SAME_START (NSEC_PER_SEC / 1000)

/* What a volume's shift is made from, once all are known. */
struct reading {
	struct volume *volume;
	u32 boot;		/* from 1; or 0 if the file does not tell */
	u64 saved;		/* since that boot */
	s64 to_boot;
	s64 start;		/* of that boot, since 1970 */
};

struct survey {
	struct shelf *shelf;
	struct reading *readings;
	struct counts boots;
	char *arch;
	u64 start;		/* of the first file's boot, since 1970 */
	bool is_one_boot;
	bool is_one_clock;
};

static bool stood_still(const struct persistent_info *clocks)
{
	return clocks->suspended && clocks->clockid != CLOCK_BOOTTIME &&
	       clocks->clockid != CLOCK_REALTIME && clocks->clockid != CLOCK_TAI;
}

static bool can_join(struct survey *survey, const struct saved_file *file)
{
	const char *path = file->container.path, *arch = file->boots->facts.arch;

	if (file->is_undated)
		saved_complain(path, "has no time of day, so it is left out; read it alone, or give perf record '-k mono'");
	else if (stood_still(&file->clocks))
		saved_complain(path, "is left out, as its clock, %s, stood still during a suspend; read it alone",
			       timebase_clock_name(&file->clocks));
	else if (survey->arch && strcmp(survey->arch, arch))
		saved_complain(path, "is left out, as it is from %s and the others are from %s; read it alone",
			       arch, survey->arch);
	else
		return true;
	return false;
}

static void meet(struct survey *survey, struct saved_file *file, char *path)
{
	const struct persistent_info *clocks = &file->clocks;
	const u64 start = clocks->now_real - clocks->now_boot;
	struct shelf *shelf = survey->shelf;

	if (!shelf->nr_volumes) {
		survey->arch = xstrdup(file->boots->facts.arch);
		survey->start = start;
		shelf->clocks = *clocks;
	}
	survey->is_one_boot &= start - survey->start + SAME_START < 2 * SAME_START;
	survey->is_one_clock &= clocks->clockid == shelf->clocks.clockid;
	if (clocks->now_real > shelf->clocks.now_real)
		shelf->clocks = *clocks;
	shelf->is_undated = file->is_undated;

	survey->readings[shelf->nr_volumes] = (struct reading){
		.volume = &shelf->volumes[shelf->nr_volumes],
		.boot = *file->boots->id && clocks->clockid != CLOCK_REALTIME ?
			counts_get(&survey->boots, 0, 0, file->boots->id)->index + 1 : 0,
		.saved = clocks->now_boot,
		.to_boot = clocks->now_boot - clocks->now,
		.start = start,
	};
	shelf->volumes[shelf->nr_volumes++] = (struct volume){
		.path = path,
		.first_time = file->first_time,
		.last_time = file->last_time,
		.file = file->was_scanned ? file : NULL,
	};
	volume_put(&shelf->volumes[shelf->nr_volumes - 1], file);
}

static int compare_volumes(const void *left, const void *right)
{
	const struct volume *a = left, *b = right;

	if (a->first_time != b->first_time)
		return a->first_time > b->first_time ? 1 : -1;
	if (a->last_time != b->last_time)
		return a->last_time > b->last_time ? 1 : -1;
	return strverscmp(a->path, b->path);
}

static int compare_readings(const void *left, const void *right)
{
	const struct reading *a = left, *b = right;

	if (a->boot != b->boot)
		return a->boot > b->boot ? 1 : -1;
	return (a->saved > b->saved) - (a->saved < b->saved);
}

/* Where the date was set back, the older records move with it, as those of a live event do. */
static void keep_order(struct reading *readings, size_t count)
{
	qsort(readings, count, sizeof(*readings), compare_readings);
	for (size_t i = count; i-- > 1;) {
		struct reading *older = &readings[i - 1];

		if (older->boot && older->boot == readings[i].boot &&
		    older->start > readings[i].start - (s64)SAME_START)
			older->start = readings[i].start;
	}
}

static void shift_all(const struct survey *survey)
{
	struct shelf *shelf = survey->shelf;
	struct persistent_info *clocks = &shelf->clocks;

	keep_order(survey->readings, shelf->nr_volumes);
	for (size_t i = 0; i < shelf->nr_volumes; i++) {
		const struct reading *reading = &survey->readings[i];
		struct volume *volume = reading->volume;

		volume->start = survey->is_one_boot ? 0 : reading->start;
		volume->shift = (u64)reading->to_boot + volume->start;
		volume->first_time += volume->shift;
		volume->last_time += volume->shift;
	}
	clocks->clockid = survey->is_one_boot ? CLOCK_BOOTTIME : CLOCK_REALTIME;
	clocks->now = survey->is_one_boot ? clocks->now_boot : clocks->now_real;
	clocks->now_boot = clocks->now;
}

void clocks_line_up(struct shelf *shelf, char **paths, size_t count)
{
	struct survey survey = {
		.shelf = shelf,
		.readings = xcalloc(count, sizeof(*survey.readings)),
		.is_one_boot = true,
		.is_one_clock = true,
	};

	shelf->volumes = xcalloc(count, sizeof(*shelf->volumes));
	for (size_t i = 0; i < count; i++) {
		struct saved_file *file = saved_file_open(paths[i]);

		if (file && (count == 1 || can_join(&survey, file))) {
			meet(&survey, file, paths[i]);
			continue;
		}
		if (file)
			file_free(file);
		free(paths[i]);
	}
	if (!survey.is_one_boot || !survey.is_one_clock)
		shift_all(&survey);
	qsort(shelf->volumes, shelf->nr_volumes, sizeof(*shelf->volumes), compare_volumes);
	free(survey.readings);
	counts_free(&survey.boots);
	free(survey.arch);
}
