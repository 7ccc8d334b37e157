// SPDX-License-Identifier: GPL-2.0
/* Why perf would not open a source, or take its filter. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "create/open_error.h"
#include "module/request.h"

#define MAX_RATE "/proc/sys/kernel/perf_event_max_sample_rate"

static bool can_count(const struct selector *source, int task, int cpu, unsigned long flags)
{
	struct perf_event_attr attr = source->attr;
	int fd;

	attr.size = sizeof(attr);
	attr.disabled = 1;
	fd = syscall(SYS_perf_event_open, &attr, task, cpu, -1, flags);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static bool is_too_fast(const struct perf_event_attr *attr)
{
	char *limit = read_file(AT_FDCWD, MAX_RATE, NULL);
	const bool too_fast = attr->freq && limit && attr->sample_freq > strtoull(limit, NULL, 10);

	free(limit);
	return too_fast;
}

void refuse_source(const struct selector *source, const struct perf_event_attr *attr,
		   int task, int cpu, unsigned long flags, int error)
{
	const bool is_cgroup = flags & PERF_FLAG_PID_CGROUP;
	const char *name = source->name;

	if (error == EMFILE)
		refuse(EXPLAINED, "",
		       "it needs a descriptor for each source, CPU and thread; raise 'ulimit -Hn'");
	if (error == EINVAL && is_too_fast(attr))
		refuse(EXPLAINED, name, "%llu Hz is above the kernel's limit; lower -F, or raise %s",
		       attr->sample_freq, MAX_RATE);
	if (attr->type == PERF_TYPE_BREAKPOINT && error == ENOSPC)
		refuse(EXPLAINED, name, "the CPU's breakpoints are all in use; use fewer, or release some");
	if (attr->type == PERF_TYPE_BREAKPOINT && (error == EINVAL || error == EOPNOTSUPP))
		refuse(EXPLAINED, name,
		       "the CPU cannot watch that; x86 takes w or rw with a length of 1, 2, 4 or 8 that divides the address, or x with none");
	if (attr->sample_period && error != ENOMEM && can_count(source, task, cpu, flags))
		refuse(EOPNOTSUPP, name, "perf can count that event, but not sample it");
	if (error == EINVAL && task != -1 && can_count(source, -1, cpu < 0 ? 0 : cpu, 0))
		refuse(EXPLAINED, name, "its PMU counts only for whole CPUs; leave out %s",
		       is_cgroup ? "-G" : "-p");
	/* The kernel hands that controller down only when some controller changes. */
	if (error == ENOENT && is_cgroup && can_count(source, -1, cpu, 0))
		refuse(EXPLAINED, "",
		       "the cgroup lacks the perf_event controller; it gets it once any controller is enabled in the top cgroup.subtree_control, such as '+pids'");
	if (error == ENOENT)
		refuse(ENODEV, name, "no PMU of this machine has that event");
	refuse(is_denied(error) || error == EBUSY || error == ENOMEM ? error : EXPLAINED, name,
	       "perf refuses the source: %s", strerror(error));
}

/* From the lines "\tfield:TYPE NAME[SIZE];..." of a format file. */
static void add_field_names(struct buf *out, char *format)
{
	char *line;

	while ((line = next_line(&format))) {
		char *name;

		if (!strstr(line, "\tfield:"))
			continue;
		*strchrnul(line, ';') = '\0';
		if (line[strlen(line) - 1] == ']')
			*(strrchr(line, '[') ?: line) = '\0';
		name = strrchr(line, ' ');
		if (name)
			buf_printf(out, "%s%s", out->length ? "," : "; its fields are", name);
	}
}

void refuse_filter(const struct selector *source, int error)
{
	struct buf fields = {};

	if (strlen(source->filter) >= (size_t)sysconf(_SC_PAGESIZE))
		refuse(EXPLAINED, source->name, "the filter is longer than the kernel's limit of a page");
	if (error != EINVAL)
		refuse(EXPLAINED, source->name, "cannot set the filter: %s", strerror(error));
	if (strchr(source->name, ':'))
		add_field_names(&fields, selector_read_tracefs(source, "format"));
	refuse(EXPLAINED, source->name, "the kernel rejects the filter '%.1000s'%s", source->filter,
	       buf_string(&fields));
}
