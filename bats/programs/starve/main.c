// SPDX-License-Identifier: GPL-2.0
/*
 * starve [-f FIRST] [-s STEP] [-l LAST] [-c CAUSE] [-p] PATH [ARGUMENT...]
 *
 * Make a call again and again, failing its first allocation, then its second,
 * until it has none left. It must fail with ENOMEM, leave nothing behind and work
 * when repeated, or else do its whole job. Prints "failed calls/faults" for each
 * kind of shortage. allocations.bats sets up the kernel's fault injection, and loads
 * test_shortage. If that is given a function, only the allocations within it fail.
 *
 * With -c, it finds and fails just the run of allocations that are refused with
 * CAUSE. That is for the paths that use the control device. With -p, it fails only
 * per-CPU allocations.
 *
 * Paths that make an event call it "new". Their ARGUMENT is its definition, or
 * for adopt the id of emit's tracepoint; "pid=self" stands for this process. Paths
 * that change it, mark it or take its snapshot have two lines: the definition, and any text.
 * Paths that read use the event "old", with RECORDS of emit's records from CPU 0,
 * and must give the same bytes as they do with no fault. Run it on CPU 0.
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
#include "starve/sweep.h"
#include "starve/workers.h"

#define RECORDS		100
#define RING_PAGES	8

static int fd, control = -1, perf[2];
static struct perf_event_mmap_page *ring;
static size_t ring_size;
static unsigned int emitted, marked;

static struct {
	char data[256 * 1024];
	size_t length;
} result __attribute__((aligned(8))), reference;

static unsigned int count_samples(const char *at, size_t length)
{
	const struct perf_event_header *header;
	unsigned int count = 0;

	for (const char *end = at + length; at < end; at += header->size) {
		header = (const void *)at;
		count += header->type == PERF_RECORD_SAMPLE;
	}
	return count;
}

static void check_frames(unsigned int wanted)
{
	const struct persistent_frame *frame;
	unsigned int count = 0;

	for (size_t at = 0; at < result.length; at += frame->size) {
		frame = (const void *)(result.data + at);
		if (frame->lost)
			fail("%lld records are lost", frame->lost);
		count += count_samples(result.data + at + frame->header_size,
				       frame->size - frame->header_size);
	}
	if (count != wanted)
		fail("%u records, not %u", count, wanted);
}

static int read_ring_up_to(size_t size)
{
	struct persistent_read arg = {
		.size = sizeof(arg),
		.flags = PERSISTENT_READ_BEGIN,
		.buf = (unsigned long)result.data + result.length,
		.buf_size = size,
	};

	if (ioctl(fd, PERSISTENT_IOC_READ, &arg))
		return -1;
	result.length += arg.length;
	return 0;
}

static int read_ring(void)
{
	return read_ring_up_to(sizeof(result.data) - result.length);
}

static int open_perf(struct perf_event_attr *attr, int group)
{
	attr->size = sizeof(*attr);
	attr->sample_period = 1;
	return syscall(SYS_perf_event_open, attr, attr->inherit ? 0 : -1, 0, group, 0);
}

static void map_perf(int prot)
{
	ring_size = (1 + RING_PAGES) * getpagesize();
	ring = mmap(NULL, ring_size, prot, MAP_SHARED, perf[0], 0);
	must(ring == MAP_FAILED ? -1 : 0, "mmap");
}

/* Making and releasing events. */

static void emit(void)
{
	posix_fadvise(1000, ++emitted, 0, 0);
}

static void check_new(void)
{
	struct persistent_source_info source = {
		.size = sizeof(source),
		.flags = PERSISTENT_SOURCE_COUNT,
		.count_cpu = -1,
	};

	emit();
	fd = must(open("/dev/persistent/new", O_RDONLY), "/dev/persistent/new");
	must(ioctl(fd, PERSISTENT_IOC_SOURCE, &source), "PERSISTENT_IOC_SOURCE");
	if (source.count != emitted)
		fail("the event counts %llu, not %u", source.count, emitted);
	if (event_info(fd).mode != PERSISTENT_MODE_COUNT) {
		result.length = 0;
		must(read_ring(), "PERSISTENT_IOC_READ");
		check_frames(emitted + marked);
	}
	close(fd);
	emitted = 0;
	marked = 0;
}

static void open_create(void)
{
	control = must(open(P "/create", O_WRONLY), "create");
}

static int try_control(void)
{
	control = open("/dev/persistent-control", O_WRONLY);
	return control;
}

static void open_control(void)
{
	must(try_control(), "/dev/persistent-control");
}

static void close_control(void)
{
	close(control);
}

static int define(void)
{
	return write(control, argument, strlen(argument));
}

static void check_refusal(void)
{
	struct persistent_refusal why = { .size = sizeof(why) };

	must(ioctl(control, PERSISTENT_IOC_REFUSAL, &why), "PERSISTENT_IOC_REFUSAL");
	if (why.error != ENOMEM || !why.cause[0])
		fail("the refusal is %u, '%s'", why.error, why.cause);
	snprintf(given_cause, sizeof(given_cause), "%s", why.cause);
}

static void finish_opened(void)
{
	check_new();
	close(control);
}

static void finish_detached(void)
{
	finish_opened();
	put(P "/detached", "!new");
}

static void make_opened(void)
{
	open_control();
	must(define(), argument);
}

static int detach(void)
{
	return ioctl(control, PERSISTENT_IOC_DETACH);
}

static void make_detached(void)
{
	put(P "/create", argument);
	control = must(open(P "/detached", O_WRONLY), "detached");
}

static int release(void)
{
	return write(control, "!new", 4);
}

/* Changing and marking an event that has records, through the control device or its files. */

static struct persistent_command command = { .size = sizeof(command) };
static char definition_before[4096];
static long memory_before;
static int command_file;

static const char *command_text(void)
{
	return strchrnul(argument, '\n') + !!strchr(argument, '\n');
}

static void make_live(void)
{
	open_control();
	must(write(control, argument, command_text() - argument), argument);
	emit();
	emit();
	command.id = atoi(get(P "/instances/new/id"));
	command.text = (unsigned long)command_text();
	command.length = strlen(command_text());
	snprintf(definition_before, sizeof(definition_before), "%s",
		 get(P "/instances/new/definition"));
	memory_before = atol(get(P "/instances/new/memory"));
}

static void check_unchanged(void)
{
	if (strcmp(get(P "/instances/new/definition"), definition_before))
		fail("the event has become %s", get(P "/instances/new/definition"));
	if (atol(get(P "/instances/new/memory")) != memory_before)
		fail("its memory has gone from %ld to %s", memory_before,
		     get(P "/instances/new/memory"));
	emit();
}

static void check_command(void)
{
	check_refusal();
	check_unchanged();
}

static int change(void)
{
	return ioctl(control, PERSISTENT_IOC_CHANGE, &command);
}

static void finish_changed(void)
{
	if (!strcmp(get(P "/instances/new/definition"), definition_before))
		fail("the change has had no effect");
	finish_opened();
}

static int try_change(void)
{
	command.flags = PERSISTENT_COMMAND_TRY;
	return change();
}

static void finish_tried(void)
{
	check_unchanged();
	finish_opened();
}

static int mark(void)
{
	return ioctl(control, PERSISTENT_IOC_MARK, &command);
}

static void finish_marked(void)
{
	marked = 1;
	finish_opened();
}

static int snapshot(void)
{
	struct persistent_by_hand arg = { .size = sizeof(arg), .id = command.id };

	return ioctl(control, PERSISTENT_IOC_SNAPSHOT, &arg);
}

static void finish_snapshot(void)
{
	if (atoi(get(P "/instances/new--snap1/written")) != (int)emitted)
		fail("the snapshot does not have %u records", emitted);
	finish_opened();
}

static void open_change(void)
{
	make_live();
	command_file = must(open(P "/instances/new/change", O_WRONLY), "change");
}

static void open_mark(void)
{
	make_live();
	command_file = must(open(P "/instances/new/mark", O_WRONLY), "mark");
}

static int write_command(void)
{
	return write(command_file, command_text(), command.length);
}

static void close_change(void)
{
	close(command_file);
	finish_changed();
}

static void close_mark(void)
{
	close(command_file);
	finish_marked();
}

/* Adopting. */

/* A group of two that share a ring. The second is a dummy. */
static void open_group_with(bool inherit)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = atoi(argument),
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.write_backward = 1,
		.inherit = inherit,
	};

	perf[0] = must(open_perf(&attr, -1), "perf_event_open");
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	perf[1] = must(open_perf(&attr, perf[0]), "perf_event_open");
	map_perf(PROT_READ);
	must(ioctl(perf[1], PERF_EVENT_IOC_SET_OUTPUT, perf[0]), "PERF_EVENT_IOC_SET_OUTPUT");
	open_control();
	emit();
}

static void open_group(void)
{
	open_group_with(false);
}

static void open_inherited(void)
{
	open_group_with(true);
}

static int adopt(void)
{
	const __u64 labels[] = { 0, (unsigned long)"label" };
	struct persistent_adopt arg = {
		.size = sizeof(arg),
		.nr_fds = 2,
		.fds = (unsigned long)perf,
		.labels = (unsigned long)labels,
		.name = "new",
	};

	return ioctl(control, PERSISTENT_IOC_ADOPT, &arg);
}

static void check_group(void)
{
	__u64 count, used;

	check_refusal();
	emit();
	must(read(perf[0], &count, sizeof(count)), "the opener's read");
	used = -ring->data_head;
	if (count != emitted || count_samples((char *)ring + ring_size - used, used) != emitted)
		fail("the opener's event has stopped");
}

static void finish_adopted(void)
{
	munmap(ring, ring_size);
	close(perf[1]);
	close(perf[0]);
	finish_opened();
}

/* Reading. */

static void compare(void)
{
	if (!nth)
		reference = result;
	if (result.length != reference.length || memcmp(result.data, reference.data, result.length))
		fail("other bytes than with no fault: %zu for %zu", result.length, reference.length);
}

static int keep(int ret, const void *data, size_t length)
{
	if (ret >= 0) {
		memmove(result.data, data, length);
		result.length = length;
	}
	return ret;
}

static int try_old(void)
{
	result.length = 0;
	fd = open("/dev/persistent/old", O_RDONLY | O_NONBLOCK);
	return fd;
}

static void open_old(void)
{
	must(try_old(), "/dev/persistent/old");
}

static void finish_query(void)
{
	compare();
	close(fd);
}

static void finish_read(void)
{
	check_frames(RECORDS);
	finish_query();
}

static void read_and_finish(void)
{
	must(read_ring(), "PERSISTENT_IOC_READ");
	finish_read();
}

/* The next read is larger, and so needs a new buffer in the middle of a pass. */
static void read_a_little(void)
{
	open_old();
	must(read_ring_up_to(2048), "PERSISTENT_IOC_READ");
}

static int read_file(void)
{
	ssize_t length = read(fd, result.data, sizeof(result.data));

	return keep(length, result.data, length);
}

static void open_file(void)
{
	fd = must(open(argument, O_RDONLY), argument);
}

static int query_info(void)
{
	struct persistent_info arg = { .size = sizeof(arg) };

	return keep(ioctl(fd, PERSISTENT_IOC_INFO, &arg), arg.name, sizeof(arg.name));
}

static int query_source(void)
{
	struct persistent_source_info arg = {
		.size = sizeof(arg),
		.flags = PERSISTENT_SOURCE_COUNT,
		.count_cpu = -1,
	};

	return keep(ioctl(fd, PERSISTENT_IOC_SOURCE, &arg), &arg.count, sizeof(arg.count));
}

static int query_ring(void)
{
	struct persistent_ring_info arg = { .size = sizeof(arg), .flags = PERSISTENT_RING_STATS };

	return keep(ioctl(fd, PERSISTENT_IOC_RING, &arg), &arg, sizeof(arg));
}

static int seek(void)
{
	struct persistent_seek arg = { .size = sizeof(arg) };

	return ioctl(fd, PERSISTENT_IOC_SEEK, &arg);
}

static int query_format(void)
{
	struct persistent_trace_format arg = {
		.size = sizeof(arg),
		.buf = (unsigned long)result.data,
		.buf_size = sizeof(result.data),
	};
	int ret = ioctl(fd, PERSISTENT_IOC_FORMAT, &arg);

	return keep(ret, result.data, arg.length);
}

/* ARGUMENT is a live process that the event has sampled. */
static int query_maps(void)
{
	struct persistent_maps arg = {
		.size = sizeof(arg),
		.pid = atoi(argument),
		.time = event_info(fd).now,
		.buf = (unsigned long)result.data,
		.buf_size = sizeof(result.data),
	};
	int ret = ioctl(fd, PERSISTENT_IOC_MAPS, &arg);

	return keep(ret, result.data, arg.length);
}

static int map_old(void)
{
	ring_size = (1 + RING_PAGES) * getpagesize();
	ring = mmap(NULL, ring_size, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		return -1;
	/* A page fault is tried again for as long as a shortage lasts. */
	return shortage == LASTING ? 0 : keep(0, &ring->data_head, sizeof(ring->data_head));
}

static void finish_map(void)
{
	keep(0, (char *)ring + ring_size - 4096, 4096);
	munmap(ring, ring_size);
	finish_query();
}

static struct perf_event_attr reader = {
	.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
	.disabled = 1,
};

static void find_pmu(void)
{
	reader.type = atoi(get(P "/type"));
	reader.config = atoi(get(P "/instances/old/id"));
}

static int try_reader(void)
{
	perf[0] = open_perf(&reader, -1);
	return perf[0];
}

static void open_reader(void)
{
	find_pmu();
	must(try_reader(), "perf_event_open");
}

static bool is_fed(void)
{
	keep(0, (char *)ring + getpagesize(), __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE));
	return count_samples(result.data, result.length) >= RECORDS;
}

static void feed_until(bool (*enough)(void))
{
	must(ioctl(perf[0], PERF_EVENT_IOC_ENABLE, 0), "PERF_EVENT_IOC_ENABLE");
	for (int waited = 0; !is_fed() && !enough(); waited += 10) {
		if (waited > PATIENCE)
			fail("perf gets only %u records", count_samples(result.data, result.length));
		usleep(10000);
	}
}

/* The worker starts to read once there is a ring to feed. */
static int feed(void)
{
	map_perf(PROT_READ | PROT_WRITE);
	feed_until(has_struck);
	return 0;
}

static void finish_feed(void)
{
	feed_until(is_fed);
	compare();
	munmap(ring, ring_size);
	close(perf[0]);
}

static void finish_reader(void)
{
	map_perf(PROT_READ | PROT_WRITE);
	finish_feed();
}

static const struct path paths[] = {
	{ "create", open_create, define, NULL, finish_detached, false },
	{ "control-open", NULL, try_control, NULL, close_control, false },
	{ "control-create", open_control, define, check_refusal, finish_opened, false },
	{ "detach", make_opened, detach, check_refusal, finish_detached, false },
	{ "release", make_detached, release, check_new, close_control, false },
	{ "change", make_live, change, check_command, finish_changed, false },
	{ "change-try", make_live, try_change, check_command, finish_tried, false },
	{ "change-file", open_change, write_command, check_unchanged, close_change, false },
	{ "mark", make_live, mark, check_command, finish_marked, false },
	{ "snapshot", make_live, snapshot, check_command, finish_snapshot, false },
	{ "mark-file", open_mark, write_command, check_unchanged, close_mark, false },
	{ "adopt", open_group, adopt, check_group, finish_adopted, false },
	{ "adopt-inherited", open_inherited, adopt, check_group, finish_adopted, false },
	{ "open", NULL, try_old, NULL, read_and_finish, false },
	{ "read", open_old, read_file, NULL, finish_read, false },
	{ "mmap", open_old, map_old, NULL, finish_map, false },
	{ "ioctl-read", open_old, read_ring, NULL, finish_read, false },
	{ "ioctl-read-on", read_a_little, read_ring, NULL, finish_read, false },
	{ "ioctl-seek", open_old, seek, NULL, read_and_finish, false },
	{ "ioctl-info", open_old, query_info, NULL, finish_query, false },
	{ "ioctl-source", open_old, query_source, NULL, finish_query, false },
	{ "ioctl-ring", open_old, query_ring, NULL, finish_query, false },
	{ "ioctl-format", open_old, query_format, NULL, finish_query, false },
	{ "ioctl-maps", open_old, query_maps, NULL, finish_query, false },
	{ "file", open_file, read_file, NULL, finish_query, false },
	{ "perf-open", find_pmu, try_reader, NULL, finish_reader, false },
	{ "perf-feed", open_reader, feed, NULL, finish_feed, true },
	{},
};

/* If the kernel had to fault in our own pages during a call, that could give EFAULT. */
static void pin_memory(void)
{
	char stack[64 * 1024];

	explicit_bzero(stack, sizeof(stack));
	must(mlockall(MCL_CURRENT), "mlockall");
}

static const char *with_own_pid(const char *text)
{
	static const char word[] = "pid=self";
	const char *at = strstr(text, word);
	static char changed[4096];

	if (!at)
		return text;
	snprintf(changed, sizeof(changed), "%.*spid=%d%s", (int)(at - text), text, getpid(),
		 at + strlen(word));
	return changed;
}

static const struct path *find_path(const struct path *among, const char *name)
{
	for (; among->name; among++)
		if (!strcmp(among->name, name))
			return among;
	return NULL;
}

int main(int argc, char **argv)
{
	struct choice choice = { .first = 1, .step = 1, .last = -1 };
	const struct path *path = NULL;
	int option;

	while ((option = getopt(argc, argv, "c:f:l:ps:")) != -1) {
		if (option == 'c')
			choice.cause = optarg;
		else if (option == 'f')
			choice.first = atoi(optarg);
		else if (option == 'l')
			choice.last = atoi(optarg);
		else if (option == 'p')
			choice.only_percpu = true;
		else if (option == 's')
			choice.step = atoi(optarg);
		else
			return 2;
	}
	if (optind < argc)
		path = find_path(paths, argv[optind]) ?: find_path(worker_paths, argv[optind]);
	if (!path)
		errx(2, "usage: starve [-f FIRST] [-s STEP] [-l LAST] [-c CAUSE] [-p] PATH [ARGUMENT...]");
	pin_memory();
	do {
		argument = optind + 1 < argc ? with_own_pid(argv[optind + 1]) : "";
		printf("%s%s%s: ", path->name, *argument ? " " : "",
		       *command_text() ? command_text() : argument);
		sweep(path, &choice);
	} while (++optind + 1 < argc);
	return 0;
}
