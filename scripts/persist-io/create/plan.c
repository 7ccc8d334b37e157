// SPDX-License-Identifier: GPL-2.0
/* Reads and checks what 'persist-ctl create' asks for, before anything is opened. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <mntent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "create/plan.h"
#include "machine/host.h"
#include "module/request.h"

#define MAX_FREQ 100000
#define MAX_SOURCES 4096

static u64 parse_size(const char *word)
{
	u64 size = sysconf(_SC_PAGESIZE);
	char *unit;
	const u64 number = strtoull(strchr(word, '=') + 1, &unit, 10);
	const int letter = tolower((u8)*unit);
	const int shift = letter == 'g' ? 30 : letter == 'm' ? 20 : letter == 'k' ? 10 : 0;

	if (!number || number > (u64)MAX_SIZE >> shift)
		refuse(EINVAL, word, "size must be a whole number of bytes, K, M or G, from 1 to 1G");
	while (size < number << shift)
		size *= 2;
	return size;
}

static u64 parse_rate(const char *word, u64 max)
{
	const u64 rate = strtoull(strchr(word, '=') + 1, NULL, 10);

	if (!rate || rate > max)
		refuse(EINVAL, word, "the value must be a number from 1 to %llu", max);
	return rate;
}

static struct cpulist *parse_cpus(const char *word)
{
	struct cpulist *cpus = cpulist_parse(strchr(word, '=') + 1);
	struct cpulist *possible = host_cpus("possible");
	struct buf list = {};

	cpulist_print(&list, possible);
	if (!cpus)
		refuse(EINVAL, word, "cpus must be numbers and ranges within %s", buf_string(&list));
	for (int cpu = 0; cpu < CPULIST_MAX; cpu++)
		if (cpus->has[cpu] && !possible->has[cpu])
			refuse(EINVAL, word, "no such CPU: this machine can have %s", buf_string(&list));
	buf_free(&list);
	free(possible);
	return cpus;
}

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
	const char *below = value_of(name, root);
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

/* Overlapping globs name a source twice; it must not be recorded twice. */
static void add_source(struct plan *plan, const char *name)
{
	struct selector *source = &plan->sources[plan->nr_sources];

	selector_parse(source, name);
	for (size_t i = 0; i < plan->nr_sources; i++) {
		if (!memcmp(&plan->sources[i].attr, &source->attr, sizeof(source->attr))) {
			free(source->cpus);
			return;
		}
	}
	if (++plan->nr_sources > MAX_SOURCES)
		refuse(E2BIG, name, "an event has at most %d sources", MAX_SOURCES);
}

static void narrow(struct selector *source, const char *expression)
{
	char *old = source->filter;

	if (source->attr.type != PERF_TYPE_TRACEPOINT)
		refuse(EXPLAINED, source->name,
		       "only a tracepoint takes a filter; put --filter after an -e that has only those");
	source->filter = old ? xasprintf("(%s) && (%s)", old, expression) : xstrdup(expression);
	free(old);
}

static void add_filter(struct plan *plan, const char *text)
{
	char *copy = xstrdup(text), *expression = copy;
	char *patterns = strsep(&expression, "\t");
	const char *pattern;

	while (expression && (pattern = strsep(&patterns, " "))) {
		/* A source may have been kept under another of its names. */
		const bool is_glob = strpbrk(pattern, "*?[");
		struct selector named = {};

		if (!is_glob)
			selector_parse(&named, pattern);
		for (size_t i = 0; i < plan->nr_sources; i++) {
			struct selector *source = &plan->sources[i];

			if (is_glob ? !fnmatch(pattern, source->name, 0) :
				      !memcmp(&source->attr, &named.attr, sizeof(named.attr)))
				narrow(source, expression);
		}
		free(named.cpus);
	}
	free(copy);
}

static void parse_word(struct plan *plan, const char *word)
{
	if (value_of(word, "size="))
		plan->size = parse_size(word);
	else if (value_of(word, "period="))
		plan->period = parse_rate(word, INT64_MAX);
	else if (value_of(word, "freq="))
		plan->freq = parse_rate(word, MAX_FREQ);
	else if (value_of(word, "cpus="))
		plan->cpus = parse_cpus(word);
	else if (value_of(word, "pid="))
		plan->pid = atoi(value_of(word, "pid="));
	else if (value_of(word, "cgroup="))
		plan->cgroup = open_cgroup(value_of(word, "cgroup="));
	else if (!strcmp(word, "mode=overwrite"))
		plan->mode = PERSISTENT_MODE_OVERWRITE;
	else if (!strcmp(word, "mode=keep"))
		plan->mode = PERSISTENT_MODE_KEEP;
	else if (!strcmp(word, "mode=count"))
		plan->mode = PERSISTENT_MODE_COUNT;
	else if (!strcmp(word, "callchain"))
		plan->callchain = true;
	else if (!strcmp(word, "disabled"))
		plan->disabled = true;
	else if (!value_of(word, "filter="))
		add_source(plan, word);
}

void plan_parse(struct plan *plan, char *const *words, int count)
{
	*plan = (struct plan){
		.sources = xcalloc(count, sizeof(*plan->sources)),
		.size = DEFAULT_SIZE,
		.cgroup = -1,
	};
	for (int i = 0; i < count; i++)
		parse_word(plan, words[i]);
	for (int i = 0; i < count; i++)
		if (value_of(words[i], "filter="))
			add_filter(plan, value_of(words[i], "filter="));

	if (plan->mode == PERSISTENT_MODE_COUNT && (plan->callchain || plan->period || plan->freq))
		refuse(EINVAL, plan->callchain ? "callchain" : plan->freq ? "freq" : "period",
		       "mode=count takes no samples");
}
