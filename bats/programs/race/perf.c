// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/perf.h"
#include "race/shared.h"

/* Emit's part of a sample that perf has written, checked; NULL for any other record. */
static const struct emitted *check_replayed(const struct perf_event_header *header,
					    __u64 sample_type)
{
	const __u64 *words = (const __u64 *)(header + 1);
	const struct emitted *e;

	if (header->size < sizeof(*header))
		errx(1, "perf has a record of %u bytes", header->size);
	if (header->type != PERF_RECORD_SAMPLE)
		return NULL;
	/* Each of the other parts that are asked for here is a word, and comes first. */
	e = (const void *)(words + __builtin_popcountll(sample_type & ~PERF_SAMPLE_RAW));
	if (e->size < sizeof(*e) - sizeof(e->size) || e->type != tracepoint_id)
		return NULL;
	if (!is_whole(e))
		errx(1, "torn record from the PMU");
	return e;
}

/* Empty a perf ring. Each writer's numbers must rise, whatever CPU it was on. */
static __u64 drain(struct perf_event_mmap_page *page, __u64 last[CPUS])
{
	const __u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	const __u64 size = page->data_size, start = page->data_tail % size;
	const void *data = (void *)page + page->data_offset;
	const struct perf_event_header *header;
	__u64 seen = 0;

	memcpy(buffer, data + start, size - start);
	memcpy(buffer + size - start, data, start);
	for (__u64 at = 0; at < head - page->data_tail; at += header->size) {
		const struct emitted *e;
		__u32 cpu;

		header = buffer + at;
		e = check_replayed(header, PERF_SAMPLE_CPU | PERF_SAMPLE_RAW);
		if (!e)
			continue;
		cpu = *(const __u32 *)(header + 1);
		if (cpu >= CPUS || e->number <= last[cpu])
			errx(1, "number %llu on CPU %u is out of order from the PMU", e->number, cpu);
		last[cpu] = e->number;
		seen++;
	}
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
	return seen;
}

/* What stock perf does, without its start-up time, so that opens and closes meet the rest. */
void step_perf_fd(void)
{
	const long long type = read_number(PMU "type");
	const long long id = read_number(attr_path(any_name(), "id"));
	const size_t size = (1 + 8) * getpagesize();
	struct perf_event_attr wanted = {
		.type = type,
		/* With no event, this still goes as far as the module's lookup. */
		.config = id < 0 ? 1 : id,
		.sample_period = !one_in(3),
		.sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
	};
	__u64 last[CPUS] = {}, seen = 0, count = 0;
	struct perf_event_mmap_page *page;
	int fd;

	if (type < 0)
		return;
	fd = open_perf(&wanted, one_in(3) ? 0 : -1, 0);
	if (!judge(fd, "perf_event_open", (const int[]) { ENOENT, EOPNOTSUPP, 0 }))
		return;
	page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "mmap of a descriptor of the PMU");
	for (int turns = below(10); turns && !must_let_go(); turns--) {
		__u64 before = count;

		nap(50);
		seen += drain(page, last);
		must(read(fd, &count, sizeof(count)));
		if (count < before)
			errx(1, "the PMU's count fell from %llu to %llu", before, count);
	}
	shared->ticks[CHECKED] += seen;
	if (seen)
		tick(FED);
	close(fd);
	munmap(page, size);
}

/* Returns how many of emit's records the file has. perf may save one twice, so order is free. */
static __u64 check_perf_data(const char *path)
{
	const struct {
		__u64 magic, size, attr_size, attrs, attrs_size, data, data_size;
	} *file;
	const struct perf_event_header *header;
	const struct perf_event_attr *first;
	int fd = must(open(path, O_RDONLY));
	struct stat status;
	__u64 seen = 0;

	must(fstat(fd, &status));
	file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (file == MAP_FAILED)
		err(1, "%s", path);
	first = (const void *)file + file->attrs;
	for (__u64 at = 0; at < file->data_size; at += header->size) {
		header = (const void *)file + file->data + at;
		seen += !!check_replayed(header, first->sample_type);
	}
	munmap((void *)file, status.st_size);
	close(fd);
	return seen;
}

static pid_t start_perf(bool record, const char *name)
{
	char event[64];
	pid_t pid;

	snprintf(event, sizeof(event), "persistent/%s/", name);
	pid = must(fork());
	if (pid)
		return pid;
	/* Its own group, so that its workload can be killed with it. */
	setpgid(0, 0);
	/* Its start-up is long enough without a dozen rivals. */
	setpriority(PRIO_PROCESS, 0, -10);
	dup2(must(open("perf.log", O_WRONLY | O_CREAT | O_TRUNC, 0600)), STDERR_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (record)
		execlp("perf", "perf", "record", "-B", "-N", "--synth=no", "--no-bpf-event", "-R",
		       "-m", "16", "-o", "perf.data", "-e", event, "sleep", "1", NULL);
	else
		execlp("perf", "perf", "stat", "-x,", "-e", event, "true", NULL);
	err(127, "perf");
}

/*
 * Most runs are on an event that we hold, and delay the next unload. The rest take their
 * chances, and may be killed. perf can also fail because a CPU left while it was listing them.
 */
void step_stock_perf(void)
{
	static bool record;
	const bool sheltered = !one_in(4) && !shared->unload_due;
	const long long deadline = now_ms() + below(3000);
	const unsigned int plugs = shared->plugs;
	const char *name = sheltered ? ledger_name() : any_name();
	int fd = sheltered ? try_node(name, O_RDONLY) : -1, status;
	char log[1024];
	pid_t pid;

	if (sheltered && fd < 0)
		return;
	shared->perf_busy = sheltered;
	record ^= sheltered || one_in(2);
	/* These runs are the slowest of all, and the race waits for one of each. */
	if (!shared->ticks[PERF_RECORD] != !shared->ticks[PERF_STAT])
		record = !shared->ticks[PERF_RECORD];
	unlink("perf.data");
	pid = start_perf(record, name);
	while (!must(waitpid(pid, &status, WNOHANG))) {
		if (shared->over || (!sheltered && now_ms() > deadline))
			kill(-pid, SIGKILL);
		usleep(50000);
	}
	shared->perf_busy = false;
	if (fd >= 0)
		close(fd);

	/* It may have been killed before it had a log. */
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
		tick(KILLED);
		return;
	}
	must(read_file("perf.log", log, sizeof(log)));
	if (status) {
		if (sheltered && !(plugs & 1) && plugs == shared->plugs)
			errx(1, "perf failed on %s with status %#x:\n%s", name, status, log);
	} else if (record) {
		__u64 seen = check_perf_data("perf.data");

		shared->ticks[CHECKED] += seen;
		if (seen)
			tick(PERF_RECORD);
	} else if (atoll(log) > 0) {
		tick(PERF_STAT);
	}
}
