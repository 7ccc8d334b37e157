// SPDX-License-Identifier: GPL-2.0
/*
 * opener [-b COMMAND] [-a COMMAND] [-s COMMAND] [-k] [-n] NAME EVENT...
 *
 * Open perf events, adopt them as NAME, detach that and exit. After a refusal
 * print its errno, cause and word, then what each event counted, and fail.
 *
 *   -b, -a  run a command before, or after, the adoption
 *   -s      then stop the events by perf's own ioctl, and run this command
 *   -k      say that the rings keep their oldest records
 *   -n      do not adopt: just run the commands
 *
 * An EVENT is a comma list of the words in parse_word(). Where a word refers to
 * an earlier event, that is by its place, from 0.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/device.h"

#define MAX_EVENTS 16

struct spec {
	struct perf_event_attr attr;
	int pid, cpu, group, output, pages, given;
	unsigned long flags;
	bool writable;
	const char *filter;
};

static int fds[MAX_EVENTS], control;

static void parse_word(struct spec *s, char *word)
{
	struct perf_event_attr *attr = &s->attr;
	const char *key = strsep(&word, "=");
	long long n = word ? strtoll(word, NULL, 0) : 0;

	if (!strcmp(key, "type")) {
		attr->type = n;
	} else if (!strcmp(key, "config")) {
		attr->config = n;
	} else if (!strcmp(key, "sample")) {
		attr->sample_type = n;
	} else if (!strcmp(key, "read")) {
		attr->read_format = n;
	} else if (!strcmp(key, "regs")) {
		attr->sample_regs_user = n;
	} else if (!strcmp(key, "stack")) {
		attr->sample_stack_user = n;
	} else if (!strcmp(key, "period")) {
		attr->sample_period = n;
	} else if (!strcmp(key, "clock")) {
		attr->use_clockid = 1;
		attr->clockid = n;
	} else if (!strcmp(key, "inherit")) {
		attr->inherit = 1;
	} else if (!strcmp(key, "forward")) {
		attr->write_backward = 0;
	} else if (!strcmp(key, "sigtrap")) {
		attr->sigtrap = 1;
		attr->remove_on_exec = 1;
	} else if (!strcmp(key, "names")) {
		attr->comm = 1;
		attr->task = 1;
		attr->mmap = 1;
	} else if (!strcmp(key, "cpu")) {
		s->cpu = n;
	} else if (!strcmp(key, "pid")) {
		s->pid = n;
	} else if (!strcmp(key, "cgroup") && word) {
		s->pid = open(word, O_RDONLY);
		s->flags = PERF_FLAG_PID_CGROUP;
	} else if (!strcmp(key, "group")) {
		s->group = fds[n];
	} else if (!strcmp(key, "fd-output")) {
		s->group = fds[n];
		s->flags = PERF_FLAG_FD_OUTPUT | PERF_FLAG_FD_NO_GROUP;
	} else if (!strcmp(key, "output")) {
		s->output = fds[n];
	} else if (!strcmp(key, "pages")) {
		s->pages = n;
	} else if (!strcmp(key, "writable")) {
		s->writable = true;
	} else if (!strcmp(key, "filter")) {
		s->filter = word;
	} else if (!strcmp(key, "given")) {
		s->given = n;
	} else {
		errx(2, "what is %s?", key);
	}
}

/* Returns how often the descriptor is to be given to the module. */
static int open_spec(char *text, int *fd)
{
	struct spec s = {
		.attr = {
			.size = sizeof(s.attr),
			.type = PERF_TYPE_TRACEPOINT,
			.sample_period = 1,
			.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				       PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
			.write_backward = 1,
			.sample_id_all = 1,
		},
		.pid = -1, .cpu = -1, .group = -1, .output = -1, .pages = -1, .given = 1,
	};

	while (text)
		parse_word(&s, strsep(&text, ","));
	*fd = syscall(SYS_perf_event_open, &s.attr, s.pid, s.cpu, s.group,
		      s.flags | PERF_FLAG_FD_CLOEXEC);
	if (*fd < 0)
		err(2, "perf_event_open");
	if (s.filter && ioctl(*fd, PERF_EVENT_IOC_SET_FILTER, s.filter))
		err(2, "PERF_EVENT_IOC_SET_FILTER");
	if (s.output >= 0 && ioctl(*fd, PERF_EVENT_IOC_SET_OUTPUT, s.output))
		err(2, "PERF_EVENT_IOC_SET_OUTPUT");
	/* cppcheck-suppress leakReturnValNotUsed ; it stays until we exit */
	if (s.pages >= 0 && mmap(NULL, (s.pages + 1UL) * getpagesize(),
				 PROT_READ | (s.writable ? PROT_WRITE : 0), MAP_SHARED, *fd,
				 0) == MAP_FAILED)
		err(2, "mmap");
	return s.given;
}

static bool adopt(struct persistent_adopt *arg)
{
	struct persistent_refusal why = { .size = sizeof(why) };

	control = open("/dev/persistent-control", O_WRONLY | O_CLOEXEC);
	if (control < 0)
		err(2, "/dev/persistent-control");
	if (!ioctl(control, PERSISTENT_IOC_ADOPT, arg) && !ioctl(control, PERSISTENT_IOC_DETACH))
		return true;
	if (ioctl(control, PERSISTENT_IOC_REFUSAL, &why))
		err(2, "PERSISTENT_IOC_REFUSAL");
	printf("%s: %s: %s\n", strerrorname_np(why.error), why.cause, why.word);
	return false;
}

static void shell(const char *command)
{
	fflush(stdout);
	if (command && system(command))
		errx(2, "failed: %s", command);
}

int main(int argc, char **argv)
{
	struct persistent_adopt arg = { .size = sizeof(arg) };
	const char *before = NULL, *after = NULL, *stopped = NULL;
	int given[2 * MAX_EVENTS], option, nr;
	bool wanted = true, adopted;

	while ((option = getopt(argc, argv, "+a:b:kns:")) != -1) {
		if (option == 'a')
			after = optarg;
		else if (option == 'b')
			before = optarg;
		else if (option == 's')
			stopped = optarg;
		else if (option == 'k')
			arg.flags = PERSISTENT_ADOPT_KEEP;
		else if (option == 'n')
			wanted = false;
		else
			return 2;
	}
	nr = argc - optind - 1;
	if (nr < 0 || nr > MAX_EVENTS)
		errx(2, "usage: opener [-b COMMAND] [-a COMMAND] [-s COMMAND] [-k] [-n] NAME EVENT...");

	snprintf(arg.name, sizeof(arg.name), "%s", argv[optind]);
	arg.fds = (unsigned long)given;
	for (int i = 0; i < nr; i++) {
		/* A bare number is a descriptor to give as it is. */
		if (sscanf(argv[optind + 1 + i], "%d", &fds[i]) == 1)
			given[arg.nr_fds++] = fds[i];
		else
			for (int n = open_spec(argv[optind + 1 + i], &fds[i]); n; n--)
				given[arg.nr_fds++] = fds[i];
	}

	shell(before);
	adopted = !wanted || adopt(&arg);
	shell(after);
	for (int i = 0; i < nr && stopped; i++)
		if (ioctl(fds[i], PERF_EVENT_IOC_DISABLE, 0))
			err(1, "cannot stop event %d", i);
	shell(stopped);
	for (int i = 0; i < nr && !adopted; i++) {
		__u64 count;

		if (fds[i] > STDERR_FILENO && read(fds[i], &count, sizeof(count)) > 0)
			printf("count %llu\n", count);
	}
	return !adopted;
}
