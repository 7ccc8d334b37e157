// SPDX-License-Identifier: GPL-2.0
/* Which cgroups --cgroup means. It goes by the text alone: they may be gone, or another machine's. */
#include "base/escape.h"
#include "select/cgroups.h"

/* Where systemd mounts the hierarchy: beside those of version 1, or alone. */
static const char *const mounts[] = { "/sys/fs/cgroup/unified", "/sys/fs/cgroup" };

static bool is_within(const char *path, const char *folder)
{
	const char *rest = value_of(path, folder);

	return rest && (!*rest || *rest == '/' || !folder[1]);
}

char *cgroups_parse(const char *given)
{
	struct buf path = {};

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		if (is_within(given, mounts[i])) {
			given += strlen(mounts[i]);
			break;
		}
	}
	for (size_t length; *(given += strspn(given, "/")); given += length) {
		length = strcspn(given, "/");
		if (length == 2 && value_of(given, "..")) {
			if (!path.length) {
				buf_free(&path);
				return NULL;
			}
			path.length = strrchr(buf_string(&path), '/') - path.data;
		} else if (length > 1 || *given != '.') {
			buf_char(&path, '/');
			buf_add(&path, given, length);
		}
	}
	if (!path.length)
		buf_char(&path, '/');
	buf_string(&path);
	return path.data;
}

/* systemd puts backslashes in names, and a report doubles them. */
static bool is_shown_within(const char *cgroup, const char *folder)
{
	struct buf shown = {};
	bool is;

	text_string(&shown, cgroup);
	is = is_within(buf_string(&shown), folder);
	buf_free(&shown);
	return is;
}

bool cgroups_hold(const struct patterns *paths, const char *cgroup)
{
	for (size_t i = 0; i < paths->count; i++)
		if (is_within(cgroup, paths->each[i]) ||
		    (strchr(paths->each[i], '\\') && is_shown_within(cgroup, paths->each[i])))
			return true;
	return false;
}

size_t cgroups_guess(const struct patterns *paths, const char *cgroup)
{
	for (size_t i = 0; i < paths->count; i++)
		for (const char *at = cgroup; (at = strstr(at, paths->each[i])); at++)
			if (is_within(at, paths->each[i]))
				return at - cgroup + strlen(paths->each[i]);
	return 0;
}
