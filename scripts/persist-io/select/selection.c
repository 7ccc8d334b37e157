// SPDX-License-Identifier: GPL-2.0
/* Reads the options that select records. filter.c applies them. */
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "base/cgroup_path.h"
#include "base/escape.h"
#include "machine/cpulist.h"
#include "select/selection.h"

void patterns_add(struct patterns *patterns, const char *pattern)
{
	patterns->each = xreallocarray(patterns->each, patterns->count + 1, sizeof(pattern));
	patterns->each[patterns->count++] = xstrdup(pattern);
}

void patterns_free(struct patterns *patterns)
{
	while (patterns->count)
		free(patterns->each[--patterns->count]);
	free(patterns->each);
}

bool pattern_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

static void __noreturn refuse(const char *option, const char *value, const char *problem)
{
	struct buf quoted = {};

	text_string(&quoted, value);
	note("bad %s '%s': %s", option, buf_string(&quoted), problem);
	exit(EXIT_USAGE);
}

static void set_moment(struct moment *moment, const char *option, const char *value, bool latest)
{
	const char *problem = moment_parse(value, latest, moment);

	if (problem)
		refuse(option, value, problem);
}

static void add_pattern(struct patterns *patterns, const char *option, const char *value)
{
	if (!*value)
		refuse(option, value, "give a name, or a glob");
	patterns_add(patterns, value);
}

static void add_cpus(struct selection *selection, const char *value)
{
	struct cpulist *list = cpulist_parse(value);

	if (!list || !*value || strchr(value, '\n') || value[strlen(value) - 1] == ',')
		refuse("--cpus", value, "give a list such as 0-3,8");
	for (int cpu = 0; selection->cpus && cpu < CPULIST_MAX; cpu++)
		list->has[cpu] |= selection->cpus->has[cpu];
	free(selection->cpus);
	selection->cpus = list;
}

static void add_pids(struct selection *selection, const char *value)
{
	const char *at = value;
	char *end;

	do {
		unsigned long pid = strtoul(at, &end, 10);

		if (!isdigit((u8)*at) || pid > INT_MAX || (*end && *end != ','))
			refuse("--pid", value, "give process ids such as 1,250; for a name use --comm");
		selection->pids = xreallocarray(selection->pids, selection->nr_pids + 1, sizeof(int));
		selection->pids[selection->nr_pids++] = pid;
		at = end + 1;
	} while (*end);
}

static void add_cgroup(struct selection *selection, const char *value)
{
	char *path = *value ? cgroup_path_parse(value) : NULL;

	if (!path)
		refuse("--cgroup", value, "give a path such as system.slice/nginx.service");
	patterns_add(&selection->cgroups, path);
	free(path);
}

static void set_tail(struct selection *selection, const char *value)
{
	/* One that is too large to hold is as good as the largest. */
	selection->tail = strtoull(value, NULL, 10);
	if (!selection->tail || value[strspn(value, "0123456789")])
		refuse("--tail", value, "give a number of records above 0");
}

static void add_where(struct selection *selection, const char *value)
{
	if (!*value)
		refuse("--where", value, "give an expression such as 'ret < 0'");
	patterns_add(&selection->wheres, value);
}

void selection_add(struct selection *selection, const char *option, const char *value)
{
	if (!strcmp(option, "last")) {
		if (!duration_parse(value, &selection->last) || !selection->last)
			refuse("--last", value, "give a duration such as 30s, 5m, 1h30m or 500ms");
	} else if (!strcmp(option, "since")) {
		set_moment(&selection->since, "--since", value, false);
	} else if (!strcmp(option, "until")) {
		set_moment(&selection->until, "--until", value, true);
	} else if (!strcmp(option, "diff-since")) {
		set_moment(&selection->since, "--diff-since", value, false);
		selection->is_of_diff = true;
	} else if (!strcmp(option, "diff-until")) {
		set_moment(&selection->until, "--diff-until", value, true);
		selection->is_of_diff = true;
	} else if (!strcmp(option, "cgroup")) {
		add_cgroup(selection, value);
	} else if (!strcmp(option, "event")) {
		add_pattern(&selection->sources, "--event", value);
	} else if (!strcmp(option, "comm")) {
		add_pattern(&selection->comms, "--comm", value);
	} else if (!strcmp(option, "where")) {
		add_where(selection, value);
	} else if (!strcmp(option, "tail")) {
		set_tail(selection, value);
	} else if (!strcmp(option, "cpus")) {
		add_cpus(selection, value);
	} else {
		add_pids(selection, value);
	}

	if (selection->last && selection->since.base) {
		note("--last and --since exclude each other");
		exit(EXIT_USAGE);
	}
	selection->is_partial = true;
}

static void patterns_share(struct patterns *to, const struct patterns *from)
{
	for (size_t i = 0; i < from->count; i++)
		patterns_add(to, from->each[i]);
}

static void *copy_of(const void *from, size_t size)
{
	return from ? memcpy(xcalloc(size, 1), from, size) : NULL;
}

void selection_share(struct selection *to, const struct selection *from)
{
	to->is_partial |= from->is_partial;
	to->keeps_unselected = from->keeps_unselected;
	patterns_share(&to->sources, &from->sources);
	patterns_share(&to->comms, &from->comms);
	patterns_share(&to->cgroups, &from->cgroups);
	patterns_share(&to->wheres, &from->wheres);
	to->cpus = copy_of(from->cpus, sizeof(*from->cpus));
	to->pids = copy_of(from->pids, from->nr_pids * sizeof(*from->pids));
	to->nr_pids = from->nr_pids;
}

void selection_free(struct selection *selection)
{
	patterns_free(&selection->sources);
	patterns_free(&selection->comms);
	patterns_free(&selection->cgroups);
	patterns_free(&selection->wheres);
	free(selection->cpus);
	free(selection->pids);
}
