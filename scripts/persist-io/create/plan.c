// SPDX-License-Identifier: GPL-2.0
/* Looks up all that a definition names, before any perf event is opened. */
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/refusal.h"
#include "create/plan.h"

#define MAX_SOURCES 4096

/* perf's controller is in the unified hierarchy, unless an old one has claimed it. */
static char *find_cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *entry;
	char *root = NULL;

	while (mounts && (entry = getmntent(mounts))) {
		if ((!strcmp(entry->mnt_type, "cgroup") && hasmntopt(entry, "perf_event")) ||
		    (!strcmp(entry->mnt_type, "cgroup2") && !root)) {
			free(root);
			root = xstrdup(entry->mnt_dir);
		}
	}
	if (mounts)
		endmntent(mounts);
	if (!root)
		refuse(EXPLAINED, "",
		       "no cgroups are mounted; run 'mount -t cgroup2 none /sys/fs/cgroup'");
	return root;
}

static int open_cgroup(const char *name)
{
	char *root = find_cgroup_root();
	const char *below = strncmp(name, root, strlen(root)) ? NULL : name + strlen(root);
	struct stat of_root, of_folder;
	char *path;
	int fd;

	if (!below || (*below && *below != '/'))
		below = name;
	path = xasprintf("%s/%s", root, below + strspn(below, "/"));
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		refuse(EXPLAINED, "",
		       "cannot open the cgroup %s: %m; /proc/PID/cgroup names a process's cgroup", path);
	if (stat(root, &of_root) || fstat(fd, &of_folder) || of_root.st_dev != of_folder.st_dev)
		refuse(EXPLAINED, "", "%s is not a cgroup; give a folder under %s", path, root);
	free(path);
	free(root);
	return fd;
}

static void narrow(struct selector *source, const char *expression)
{
	char *old = source->filter;

	if (source->attr.type != PERF_TYPE_TRACEPOINT)
		refuse(EXPLAINED, source->name,
		       "only a tracepoint takes a filter; put --filter after an -e that has only those");
	if (old && !strcmp(old, expression))
		return;
	source->filter = old ? xasprintf("(%s) && (%s)", old, expression) : xstrdup(expression);
	free(old);
}

/* Overlapping globs name a source twice; it must not be recorded twice. */
static struct selector *add_source(struct plan *plan, const char *name)
{
	struct selector *source = &plan->sources[plan->nr_sources];

	selector_parse(source, name);
	for (size_t i = 0; i < plan->nr_sources; i++) {
		if (!memcmp(&plan->sources[i].attr, &source->attr, sizeof(source->attr))) {
			free(source->cpus);
			return &plan->sources[i];
		}
	}
	if (++plan->nr_sources > MAX_SOURCES)
		refuse(E2BIG, name, "an event has at most %d sources", MAX_SOURCES);
	return source;
}

void plan_make(struct plan *plan, const struct definition *def)
{
	*plan = (struct plan){
		.def = def,
		.sources = xcalloc(def->nr_mentions, sizeof(*plan->sources)),
		.cgroup = -1,
	};
	for (size_t i = 0; i < def->nr_mentions; i++) {
		struct selector *source = add_source(plan, def->mentions[i].name);

		if (def->mentions[i].filter)
			narrow(source, def->mentions[i].filter);
	}
	if (def->given[KEY_CGROUP])
		plan->cgroup = open_cgroup(word_value(def->given[KEY_CGROUP]));
}
