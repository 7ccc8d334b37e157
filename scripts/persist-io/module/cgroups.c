// SPDX-License-Identifier: GPL-2.0
/* The paths of the cgroups in a live event's samples. The module is asked once for each. */
#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdint.h>
#include <sys/ioctl.h>

#include "module/cgroups.h"

struct known {
	u64 id;
	char *path;		/* NULL if the module cannot tell */
};

static int ask(const struct recording *event, u64 id, char path[PATH_MAX])
{
	struct persistent_cgroup request = {
		.size = sizeof(request),
		.id = id,
		.buf = (uintptr_t)path,
		.buf_size = PATH_MAX,
	};

	return ioctl(event->fd, PERSISTENT_IOC_CGROUP, &request) ? errno : 0;
}

bool cgroups_are_recorded(const struct recording *event)
{
	static bool is_known, answer;
	char path[PATH_MAX];

	if (!is_known)
		answer = ask(event, PERSISTENT_CGROUP_ROOT, path) != ENOTTY;
	is_known = true;
	return answer;
}

static int compare_ids(const void *left, const void *right)
{
	const struct known *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static char *look_up(const struct recording *event, u64 id)
{
	static bool told;
	char path[PATH_MAX];

	errno = ask(event, id, path);
	if (!errno)
		return xstrdup(path);
	if (errno != ENOENT && errno != EOPNOTSUPP && errno != ENOTTY)
		die("cannot look up a cgroup of '%s': %m", event->info.name);
	if (errno == ENOENT && !told) {
		note("some samples have no cgroup, as it was removed too long ago or its path is too long; see the module's parameter removed_cgroups");
		told = true;
	}
	return NULL;
}

const char *cgroups_path(const struct recording *event, u64 id)
{
	/* perf's ids may be those of another hierarchy. */
	static void *ours, *perfs;
	void **tree = recording_is_adopted(event) ? &perfs : &ours;
	const struct known key = { .id = id };
	struct known **found = tfind(&key, tree, compare_ids), *known;

	if (found)
		return (*found)->path;
	known = xcalloc(1, sizeof(*known));
	*known = (struct known){ id, look_up(event, id) };
	if (!tsearch(known, tree, compare_ids))
		die("out of memory");
	return known->path;
}
