// SPDX-License-Identifier: GPL-2.0
/* Which cgroups --cgroup means. */
#include "base/cgroup_path.h"
#include "base/escape.h"
#include "select/cgroups.h"

/* systemd puts backslashes in names, and a report doubles them. */
static bool is_shown_within(const char *cgroup, const char *folder)
{
	struct buf shown = {};
	bool is;

	text_string(&shown, cgroup);
	is = cgroup_is_within(buf_string(&shown), folder);
	buf_free(&shown);
	return is;
}

bool cgroups_hold(const struct patterns *paths, const char *cgroup)
{
	for (size_t i = 0; i < paths->count; i++)
		if (cgroup_is_within(cgroup, paths->each[i]) ||
		    (strchr(paths->each[i], '\\') && is_shown_within(cgroup, paths->each[i])))
			return true;
	return false;
}

size_t cgroups_guess(const struct patterns *paths, const char *cgroup)
{
	for (size_t i = 0; i < paths->count; i++)
		for (const char *at = cgroup; (at = strstr(at, paths->each[i])); at++)
			if (cgroup_is_within(at, paths->each[i]))
				return at - cgroup + strlen(paths->each[i]);
	return 0;
}
