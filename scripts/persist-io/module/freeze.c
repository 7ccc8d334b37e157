// SPDX-License-Identifier: GPL-2.0
/* What sysfs says about an event's triggers and its latest freeze. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/escape.h"
#include "module/freeze.h"

char *sysfs_line(int folder, const char *file)
{
	char *text = read_file(folder, file, NULL);

	if (!text && errno != ENOENT && errno != ENODEV)
		die("cannot read the event's '%s' in sysfs: %m", file);
	if (text)
		*strchrnul(text, '\n') = '\0';
	return text;
}

bool sysfs_number(int folder, const char *file, u64 *value)
{
	char *text = sysfs_line(folder, file);
	const bool found = text;

	*value = found ? strtoull(text, NULL, 10) : 0;
	free(text);
	return found;
}

static bool read_cause(struct freeze *freeze, int folder)
{
	char *source = sysfs_line(folder, "frozen_by");

	if (!source)
		return false;
	snprintf(freeze->source, sizeof(freeze->source), "%s", source);
	free(source);
	return sysfs_number(folder, "frozen_time", &freeze->time) &&
	       sysfs_number(folder, "frozen_cpu", &freeze->cpu);
}

bool freeze_load(struct freeze *freeze, int folder)
{
	u64 before, frozen;

	/* The values are of one freeze if the count is the same before and after. */
	do {
		if (!sysfs_number(folder, "freezes", &before) ||
		    !sysfs_number(folder, "frozen", &frozen) ||
		    (before && !read_cause(freeze, folder)) ||
		    !sysfs_number(folder, "freezes", &freeze->count)) {
			*freeze = (struct freeze){};
			return false;
		}
	} while (before != freeze->count);
	freeze->frozen = frozen;
	return true;
}

void freeze_describe(struct buf *out, const struct freeze *freeze, u64 boot_real)
{
	buf_str(out, "at ");
	add_wall_time(out, boot_real + freeze->time, true);
	buf_str(out, ", by ");
	text_string(out, freeze_is_by_hand(freeze) ? "hand" : freeze->source);
	if (!freeze_is_by_hand(freeze))
		buf_printf(out, " on CPU %llu", freeze->cpu);
}
