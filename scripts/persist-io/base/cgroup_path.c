// SPDX-License-Identifier: GPL-2.0
/* Paths of cgroups, as text alone: they may be gone, or another machine's. */
#include "base/buf.h"
#include "base/cgroup_path.h"

/* Where systemd mounts the hierarchy: beside those of version 1, or alone. */
static const char *const mounts[] = { "/sys/fs/cgroup/unified", "/sys/fs/cgroup" };

bool cgroup_is_within(const char *path, const char *folder)
{
	const char *rest = value_of(path, folder);

	return rest && (!*rest || *rest == '/' || !folder[1]);
}

char *cgroup_path_parse(const char *given)
{
	struct buf path = {};

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		if (cgroup_is_within(given, mounts[i])) {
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
