// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "race/live.h"

/* Where the tests' helpers put us, and a child that comes and goes. */
#define OUR_CGROUP	"job/test"
#define SERVICE		OUR_CGROUP "/service"
#define CGROUPS		"/sys/fs/cgroup/"

__attribute__((noipa)) void probed_function(void)
{
	asm volatile("nop");
}

enum licence licence_of(const char *ledger)
{
	return atoi(ledger + strlen(LEDGER)) % NR_LICENCES;
}

static const char *from_environment(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		errx(2, "$%s is not set", name);
	return value;
}

const char *words_for(enum tick kind, pid_t pid)
{
	static const char *const filters[] = {
		"common_pid > 0", "comm ~ \"*\" && cpu < 64", "!(comm == \"none\") || cpu == 9",
	};
	/* The program is one mapping from its start, whose first page has the headers. */
	const unsigned long start = getauxval(AT_PHDR) & -getpagesize();
	static char words[128];

	if (kind == FILTERED && pid == shared->roamer && one_in(2))
		sprintf(words, "filter=(offset & 1)");
	else if (kind == FILTERED)
		sprintf(words, "filter=(%s)", ANY_OF(filters));
	else if (kind == OF_CGROUP)
		sprintf(words, "cgroup=%s", pid == shared->roamer ? SERVICE : OUR_CGROUP);
	else if (kind == OF_PID)
		sprintf(words, "pid=%d", pid);
	else if (kind == SURVIVING)
		sprintf(words, "survive");
	else if (kind == KPROBED)
		sprintf(words, "kprobe:%s", from_environment("EMIT_FUNCTION"));
	else
		sprintf(words, "uprobe:/usr/bin/race:%#lx", (unsigned long)probed_function - start);
	return words;
}

/* By the file or by the ioctl. */
static int command(const char *name, const char *file, unsigned long request, const char *text)
{
	struct persistent_command arg = {
		.size = sizeof(arg),
		.length = strlen(text),
		.text = (unsigned long)text,
	};
	int fd, control, ret = -1, error;

	if (one_in(2))
		return write_file(attr_path(name, file), text);
	/* Held, or its id might be another event's by the time of the request. */
	fd = open_node(name, O_RDONLY);
	if (fd < 0)
		return -1;
	arg.id = read_number(attr_path(name, "id"));
	control = open(CONTROL, O_WRONLY);
	if (control >= 0)
		ret = ioctl(control, request, &arg);
	error = errno;
	if (control >= 0)
		close(control);
	close(fd);
	errno = error;
	return ret;
}

int change(const char *name, const char *words)
{
	return command(name, "change", PERSISTENT_IOC_CHANGE, words);
}

int write_mark(const char *name)
{
	char text[512] = {};

	memset(text, 'm', 1 + below(sizeof(text) - 1));
	return command(name, "mark", PERSISTENT_IOC_MARK, text);
}

/* An adopted event gives EOPNOTSUPP, one that counts EINVAL, and one that keeps too much EBUSY. */
void step_resize(void)
{
	const char *name = ledger_name();
	char words[32];

	if (licence_of(name) == LEAVE_ALONE || one_in(3))
		name = pool_name();
	sprintf(words, "size=%uk", 4U << below(7));
	if (worked(change(name, words), ENOENT, ENODEV, EOPNOTSUPP, EINVAL, EBUSY))
		tick(RESIZED);
}

/* Source 0 stays, since the readers check its numbers. A new filter must cost it no hit. */
void step_sources(void)
{
	const char *name = ledger_name();
	char source[128], words[256];

	if (licence_of(name) != CHANGE_ALL)
		name = pool_name();
	strcpy(source, one_in(2) ? from_environment("RETURN") :
				   words_for(one_in(2) ? KPROBED : UPROBED, 0));
	sprintf(words, "%s %s %s", source, tracepoint, one_in(2) ? words_for(FILTERED, 0) : "");
	if (!worked(change(name, words), ENOENT, ENODEV, EOPNOTSUPP))
		return;
	tick(SOURCE_ADDED);
	if (!must_let_go())
		nap(200);
	/* By now the name may be that of an event that never had the source. */
	sprintf(words, "!%s", source);
	if (worked(change(name, words), ENOENT, ENODEV, EOPNOTSUPP))
		tick(SOURCE_REMOVED);
}

/* A ledger gets its marks from the auditor, which must know when they have ended. */
void step_mark(void)
{
	if (worked(write_mark(pool_name()), ENOENT, ENODEV, EOPNOTSUPP, EBUSY, ENOSPC))
		tick(MARKED);
}

/* As a service's restart does. */
void step_cgroup(void)
{
	char roamer[16];

	sprintf(roamer, "%d", shared->roamer);
	must(mkdir(CGROUPS SERVICE, 0755));
	must(write_file(CGROUPS SERVICE "/cgroup.procs", roamer));
	nap(1000);
	must(write_file(CGROUPS OUR_CGROUP "/cgroup.procs", roamer));
	must(rmdir(CGROUPS SERVICE));
	tick(RESTARTED);
}
