// SPDX-License-Identifier: GPL-2.0
/* From a cgroup to the service that people know it by. */
#include "report/service.h"

/* The kinds of unit that have processes. Containers' runtimes ask systemd for scopes. */
static const char *const suffixes[] = { ".service", ".scope", ".socket", ".mount", ".swap" };

static bool ends_in(const char *name, size_t length, const char *suffix)
{
	return length > strlen(suffix) && value_of(name + length - strlen(suffix), suffix);
}

/*
 * The unit is what follows the slices. All below it is its own affair: the nginx.service of a
 * container is not the host's. Moves *@path to the unit, and returns its length; or 0.
 */
static size_t find_unit(const char **path)
{
	size_t length = 0;

	do {
		*path += length;
		*path += strspn(*path, "/");
		length = strcspn(*path, "/");
	} while (ends_in(*path, length, ".slice"));
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (ends_in(*path, length, suffixes[i]))
			return length;
	return 0;
}

static void add_service(struct buf *out, const char *cgroup)
{
	const char *unit = cgroup;
	size_t length = find_unit(&unit);

	if (!length) {
		buf_str(out, cgroup);
		return;
	}
	buf_add(out, unit, length);

	/* A user's own systemd, whose units may be a whole desktop or rootless containers. */
	if (!value_of(unit, "user@"))
		return;
	unit += length;
	length = find_unit(&unit);
	if (length)
		buf_add(out, unit - 1, length + 1);
}

const char *service_of(struct services *services, const char *cgroup)
{
	if (!cgroup)
		return "";
	if (cgroup != services->cgroup) {
		services->cgroup = cgroup;
		services->name.length = 0;
		add_service(&services->name, cgroup);
	}
	return buf_string(&services->name);
}

void services_free(struct services *services)
{
	buf_free(&services->name);
}
