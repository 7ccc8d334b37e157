// SPDX-License-Identifier: GPL-2.0
/*
 * Puts files on one clock. Those of one boot keep their own times, so that they read as the
 * live event did. Across a reboot, another machine or a change of the date, only the time of
 * day is common to all.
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
	s64 to_boot;
	s64 to_real;
};

struct survey {
	struct shelf *shelf;
	struct reading *readings;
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
		clocks->now_boot - clocks->now, clocks->now_real - clocks->now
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

static void shift_all(const struct survey *survey)
{
	struct shelf *shelf = survey->shelf;
	struct persistent_info *clocks = &shelf->clocks;

	for (size_t i = 0; i < shelf->nr_volumes; i++) {
		struct volume *volume = &shelf->volumes[i];

		volume->shift = survey->is_one_boot ? survey->readings[i].to_boot :
						      survey->readings[i].to_real;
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
	free(survey.arch);
}
