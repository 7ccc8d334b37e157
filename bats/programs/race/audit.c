// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/audit.h"
#include "race/change.h"
#include "race/live.h"
#include "race/shared.h"

/* The last that this process has made. */
static __u64 number;
/* The ledger's rings are in reserved memory. */
static bool survives;

/* The same records as emit's. Returns how many. */
static unsigned int emit_some(long tag)
{
	const unsigned int count = 1 + below(1 << below(11));

	probed_function();
	for (unsigned int i = 0; i < count; i++) {
		number++;
		syscall(SYS_fadvise64, tag, number, number * 7 + tag, 0L);
	}
	return count;
}

void step_roam(void)
{
	const unsigned int rest = shared->rest;

	if (rest & 1)
		shared->rested = rest;
	else
		emit_some(2000);
}

static void expect_equal(const char *what, __u64 got, __u64 wanted)
{
	if (got != wanted)
		errx(1, "%s (origin %u, mode %u): %s is %lld, not %lld", info.name, info.origin,
		     info.mode, what, got, wanted);
}

/* @fd has read all. Only a wrapped ring of perf's may fail to know its loss. */
static void audit_cpu0(int fd, __u64 made)
{
	struct persistent_ring_info ring = { .size = sizeof(ring), .flags = PERSISTENT_RING_STATS };
	const bool exact = info.origin != PERSISTENT_ORIGIN_PROCESS ||
			   info.mode == PERSISTENT_MODE_KEEP;
	const struct tally *t = &tallies[1];
	__u64 all = made;

	for (__u32 i = 1; info.origin != PERSISTENT_ORIGIN_PROCESS && i < info.nr_sources; i++)
		all += count_on(fd, i, 0);
	must(ioctl(fd, PERSISTENT_IOC_RING, &ring));
	expect_equal("the count on CPU 0", count_on(fd, 0, 0), made);
	if (exact || t->lost != PERSISTENT_UNKNOWN) {
		expect_equal("shown + lost on CPU 0", t->shown + t->lost, all);
		shared->ticks[MADE] += all;
		shared->ticks[LOST] += t->lost;
	}
	if (exact || ring.lost != PERSISTENT_UNKNOWN)
		expect_equal("records + lost of ring 0", ring.records + ring.lost, all);
	if (info.mode != PERSISTENT_MODE_KEEP) {
		expect_equal("the last number", t->last, number);
		return;
	}
	expect_equal("the first number", t->first, number - made + 1);
	/* A full ring goes on once it is resized. */
	if (info.origin == PERSISTENT_ORIGIN_PROCESS || licence_of(info.name) == LEAVE_ALONE)
		expect_equal("the last number", t->last, t->first + t->shown - 1);
	else if (all == made)
		expect_equal("the last number + the last gap", t->last + t->slack, number);
}

/* The roamer's hits are missed while a CPU is coming up, but what was counted must be there. */
static void audit_all_cpus(void)
{
	const long long written = read_number(attr_path(info.name, "written"));
	char lost_cpus[32];
	__u64 total = 0;

	for (int cpu = 0; cpu < CPUS; cpu++)
		total = add_loss(total, add_loss(tallies[1 + cpu].shown, tallies[1 + cpu].lost));
	if (total != PERSISTENT_UNKNOWN)
		expect_equal("count", read_number(attr_path(info.name, "count")), total);
	if (info.origin != PERSISTENT_ORIGIN_PROCESS || info.mode == PERSISTENT_MODE_KEEP)
		expect_equal("written", written, total);
	must(read_file(attr_path(info.name, "lost_cpus"), lost_cpus, sizeof(lost_cpus)));
	if (*lost_cpus != '\n')
		errx(1, "%s has lost CPU %s", info.name, lost_cpus);
}

/* Write while reading, as others are too. Then stop both writers, and add up. */
static void audit(const char *name)
{
	int fd = must(open_node(name, O_RDONLY));
	long long since;
	__u64 made = 0;

	buffer_size = 2048 << below(7);
	begin_reading(fd);
	do {
		made += emit_some(1000);
		if (licence_of(name) == CHANGE_ALL && one_in(8) &&
		    worked(write_mark(name), EOPNOTSUPP, ENOSPC))
			tick(MARKED);
		if (one_in(2))
			read_once(fd, below(info.nr_rings));
		nap(10);
	} while (!one_in(30) && !must_let_go());

	shared->rest++;
	for (since = now_ms(); shared->rested != shared->rest;)
		keep_waiting(since, "the roamer to rest");
	/* The first only finishes those that were begun. */
	read_passes(fd);
	read_passes(fd);
	audit_cpu0(fd, made);
	audit_all_cpus();
	shared->rest++;
	end_reading(AUDITED);
	if (info.origin != PERSISTENT_ORIGIN_PROCESS)
		tick(is_direct(fd, 0) ? AUDITED_DIRECT : AUDITED_PERF);
	if (survives)
		tick(AUDITED_SURVIVING);
	close(fd);
}

static void make_ledger(int control, const char *name, bool adopted)
{
	const bool keep = one_in(3);
	char line[256];

	survives = !adopted && (!shared->ticks[AUDITED_SURVIVING] || one_in(4));
	if (adopted) {
		must(adopt_tracepoint(control, name, -1, keep, false));
		/* Only now, or it would count what it had no ring for. */
		must(write_file(attr_path(name, "enable"), "1"));
		return;
	}
	snprintf(line, sizeof(line), "%s %s %s size=%uk mode=%s %s %s\n", name, tracepoint,
		 one_in(2) ? words_for(FILTERED + below(KPROBED - FILTERED), getpid()) : "",
		 4U << below(7), keep ? "keep" : "overwrite", one_in(8) ? "callchain" : "",
		 survives ? "survive" : "");
	must(write(control, line, strlen(line)));
}

void step_audit(void)
{
	const bool adopted = one_in(3);
	char name[32];
	int control;

	control = try_control(O_WRONLY);
	if (control < 0)
		return;
	set_cpus(0, 1);
	/* Readers may still hold the last ones. */
	snprintf(name, sizeof(name), LEDGER "%u", shared->ledger + 1);
	make_ledger(control, name, adopted);
	shared->ledger++;
	audit(name);
	/* perf's events run on through a clear, so there the roamer's count and ring would part. */
	while (!adopted && one_in(2) && !must_let_go()) {
		if (one_in(2)) {
			must(write_file(attr_path(name, "enable"), "0"));
			must(write_file(attr_path(name, "enable"), "1"));
		}
		must(write_file(attr_path(name, "clear"), "1"));
		audit(name);
	}
	close(control);
}
