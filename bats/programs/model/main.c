// SPDX-License-Identifier: GPL-2.0
/*
 * model SEED SECONDS
 *
 * Do random operations to the module and to the rules in rules.h, and compare the
 * errno and all that sysfs says of references after each. It goes on for SECONDS,
 * and then until every operation has had each of its outcomes. A difference
 * is fatal, and prints the last steps. The same seed gives the same steps.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "model/rules.h"

/* What a step returns if there is nothing for it to work on. */
#define SKIPPED		1
/* Only to end a wait for something that will never come. */
#define HANG_MS		60000
#define REPORT_MS	30000
#define HISTORY		24

/* What stands behind each of the model's handles: a descriptor, or else a mapping. */
static struct {
	int fd;
	void *map;
} real[NR_HANDLES];

/* Of the latest event of each name. 0 if there has been none. */
static long long ids[NR_NAMES];
static char history[HISTORY][128], difference[256];
static unsigned int seed, steps, pmu_type;
static size_t map_size;
/* The step has left a work to drop a perf reader's reference. */
static bool settling;

static void __attribute__((noreturn)) fail(void)
{
	for (unsigned int i = steps < HISTORY ? 1 : steps - HISTORY + 1; i <= steps; i++)
		fprintf(stderr, "%u: %s\n", i, history[i % HISTORY]);
	errx(1, "step %u: %s; SEED=%u", steps, difference, seed);
}

static bool __attribute__((format(printf, 1, 2))) differs(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(difference, sizeof(difference), format, args);
	va_end(args);
	return true;
}

static const char *outcome_name(int error)
{
	return error ? strerrorname_np(abs(error)) : "ok";
}

/* Log a step that gave @ret and errno, where the model said @due. Returns that. */
static int __attribute__((format(printf, 3, 4))) did(long ret, int due, const char *format, ...)
{
	const int error = ret < 0 ? -errno : 0;
	char what[96];
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	snprintf(history[++steps % HISTORY], sizeof(*history), "%s: %s", what, outcome_name(error));
	if (error != due) {
		differs("the model says %s", outcome_name(due));
		fail();
	}
	return due;
}

/* These choose among the handles, and give -1 if none suits. */
static int free_slot(void)
{
	for (int i = 0; i < NR_HANDLES; i++)
		if (!handles[i].file)
			return i;
	return -1;
}

static int any_handle(unsigned int kinds, bool mapping)
{
	int found[NR_HANDLES] = {}, nr = 0;

	for (int i = 0; i < NR_HANDLES; i++)
		if (handles[i].file && kinds & 1 << handles[i].kind && !!real[i].map == mapping)
			found[nr++] = i;
	return nr ? found[below(nr)] : -1;
}

static int note_id(int name, int error)
{
	if (!error)
		ids[name] = read_number(attr_path(names[name], "id"));
	return error;
}

/* The source is one that never fires, and costs little to set up. */
static int create(int slot)
{
	const int name = below(NR_NAMES);
	const bool has_ring = one_in(2);
	char line[96];
	int due;

	snprintf(line, sizeof(line), "%s alignment-faults cpus=0 %s", names[name],
		 has_ring ? "size=1" : "mode=count");
	if (slot < 0) {
		due = model_create(name, has_ring, NULL);
		return note_id(name, did(write_file("create", line), due, "create %s", line));
	}
	due = handles[slot].writable ? model_create(name, has_ring, &handles[slot]) : -EBADF;
	return note_id(name, did(write(real[slot].fd, line, strlen(line)), due, "write #%d %s", slot,
				 line));
}

static int step_create(void)
{
	return create(-1);
}

static int step_define(void)
{
	const int slot = any_handle(1 << CONTROLLER, false);

	return slot < 0 ? SKIPPED : create(slot);
}

/* The opener's own descriptor and mapping are no references, so they can go at once. */
static int step_adopt(void)
{
	const int slot = any_handle(1 << CONTROLLER, false), name = below(NR_NAMES);
	const bool has_ring = one_in(2);
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_ALIGNMENT_FAULTS,
		.sample_period = has_ring,
		.write_backward = 1,
	};
	void *map = NULL;
	int fd, due;

	if (slot < 0)
		return SKIPPED;
	fd = open_perf(&attr, -1, 0);
	if (has_ring)
		map = mmap(NULL, map_size, PROT_READ, MAP_SHARED, fd, 0);
	if (fd < 0 || map == MAP_FAILED)
		err(2, "cannot open a perf event to adopt");
	due = handles[slot].writable ? model_create(name, has_ring, &handles[slot]) : -EPERM;
	did(adopt_fds(real[slot].fd, names[name], &fd, 1, 0), due, "adopt #%d %s%s", slot,
	    names[name], has_ring ? " with a ring" : "");
	if (map)
		munmap(map, map_size);
	close(fd);
	return note_id(name, due);
}

static int open_device(enum kind kind, int name)
{
	static const int modes[] = { O_RDONLY, O_WRONLY, O_RDWR, O_RDWR };
	const int slot = free_slot(), mode = ANY_OF(modes);
	int due;

	if (slot < 0)
		return SKIPPED;
	due = model_open(&handles[slot], kind, name, mode != O_WRONLY, mode != O_RDONLY);
	real[slot].fd = name < 0 ? open(CONTROL, mode) : open_node(names[name], mode);
	return did(real[slot].fd, due, "#%d = open %s, mode %d", slot,
		   name < 0 ? CONTROL : names[name], mode);
}

static int step_open(void)
{
	return open_device(DEVICE, below(NR_NAMES));
}

static int step_open_control(void)
{
	return open_device(CONTROLLER, -1);
}

static int step_open_perf(void)
{
	const int slot = free_slot(), name = below(NR_NAMES);
	struct perf_event_attr attr = {
		.type = pmu_type,
		.config = ids[name],
		.sample_period = one_in(2),
	};
	int due;

	/* The id of an event that has gone may be another's by now. */
	for (int other = 0; other < NR_NAMES; other++)
		if (other != name && events[other].exists && ids[other] == ids[name])
			attr.config = 0;
	if (slot < 0)
		return SKIPPED;
	due = model_open_perf(&handles[slot], name, attr.sample_period);
	settling = due == -EOPNOTSUPP;
	real[slot].fd = open_perf(&attr, -1, 0);
	return did(real[slot].fd, due, "#%d = perf_event_open %s, period %llu", slot, names[name],
		   attr.sample_period);
}

static int step_dup(void)
{
	const int from = any_handle(~0U, false), slot = free_slot();

	if (from < 0 || slot < 0)
		return SKIPPED;
	handles[slot] = handles[from];
	real[slot].fd = dup(real[from].fd);
	return did(real[slot].fd, 0, "#%d = dup #%d", slot, from);
}

static int step_mmap(void)
{
	const int from = any_handle(one_in(2) ? 1 << DEVICE : ~0U, false), slot = free_slot();
	int due;

	if (from < 0 || slot < 0)
		return SKIPPED;
	due = model_map(&handles[slot], &handles[from]);
	real[slot].map = mmap(NULL, map_size, PROT_READ, MAP_SHARED, real[from].fd, 0);
	if (real[slot].map == MAP_FAILED)
		real[slot].map = NULL;
	return did(real[slot].map ? 0 : -1, due, "#%d = mmap #%d", slot, from);
}

static int let_go(int slot)
{
	void *map;

	if (slot < 0)
		return SKIPPED;
	map = real[slot].map;
	real[slot].map = NULL;
	settling = handles[slot].kind == PERF;
	model_close(&handles[slot]);
	return did(map ? munmap(map, map_size) : close(real[slot].fd), 0, "%s #%d",
		   map ? "munmap" : "close", slot);
}

static int step_close(void)
{
	return let_go(any_handle(~0U, false));
}

static int step_munmap(void)
{
	return let_go(any_handle(~0U, true));
}

static int write_words(const struct word *words, int nr)
{
	char line[96] = "";
	int due;

	for (int i = 0; i < nr; i++)
		sprintf(strchr(line, '\0'), "%s%s%s", i ? " " : "", words[i].detach ? "" : "!",
			names[words[i].name]);
	due = model_words(words, nr);
	return did(write_file("detached", line), due, "detached < %s", line);
}

static int step_name(void)
{
	return write_words(&(struct word) { below(NR_NAMES), true }, 1);
}

static int step_not_name(void)
{
	return write_words(&(struct word) { below(NR_NAMES), false }, 1);
}

static int step_words(void)
{
	const int nr = 2 + below(3);
	struct word words[4];

	/* Mostly events that exist, or few commands would get past their second word. */
	for (int i = 0; i < nr; i++) {
		do
			words[i].name = below(NR_NAMES);
		while (!events[words[i].name].exists && !one_in(6));
		words[i].detach = one_in(2);
	}
	return write_words(words, nr);
}

static int request(enum kind kind, bool detach)
{
	const int slot = any_handle(1 << kind, false);
	int due;

	if (slot < 0)
		return SKIPPED;
	due = model_ioctl(&handles[slot], detach);
	return did(ioctl(real[slot].fd, detach ? PERSISTENT_IOC_DETACH : PERSISTENT_IOC_ATTACH), due,
		   "%s #%d", detach ? "DETACH" : "ATTACH", slot);
}

static int step_device_detach(void)
{
	return request(DEVICE, true);
}

static int step_device_attach(void)
{
	return request(DEVICE, false);
}

static int step_control_detach(void)
{
	return request(CONTROLLER, true);
}

static int step_control_attach(void)
{
	return request(CONTROLLER, false);
}

static int step_unload(void)
{
	for (int name = 0; name < NR_NAMES; name++)
		if (events[name].exists)
			return did(unload_module(), -EWOULDBLOCK, "unload");
	return SKIPPED;
}

static struct operation {
	const char *name;
	int (*step)(void);
	unsigned int weight, nr_outcomes;
	int outcomes[4];
	unsigned int seen[4];
} operations[] = {
#define OPERATION(name, weight, ...) \
	{ #name, step_##name, weight, COUNT_OF(((int[]) { __VA_ARGS__ })), { __VA_ARGS__ }, {} }
	OPERATION(create, 1, 0, EEXIST),
	OPERATION(define, 3, 0, EEXIST, EBADF),
	OPERATION(adopt, 3, 0, EEXIST, EPERM),
	OPERATION(open, 4, 0, ENOENT),
	OPERATION(open_control, 2, 0),
	OPERATION(open_perf, 3, 0, ENOENT, EOPNOTSUPP),
	OPERATION(dup, 1, 0),
	OPERATION(mmap, 3, 0, EACCES, ENODEV, ENXIO),
	OPERATION(close, 6, 0),
	OPERATION(munmap, 2, 0),
	OPERATION(name, 1, 0, ENOENT),
	OPERATION(not_name, 5, 0, ENOENT, EINVAL),
	OPERATION(words, 3, 0, ENOENT, EINVAL),
	OPERATION(device_detach, 1, 0, EPERM),
	OPERATION(device_attach, 2, 0, EPERM, EINVAL),
	OPERATION(control_detach, 2, 0, EPERM, ENOENT),
	OPERATION(control_attach, 2, 0, EPERM, ENOENT, EINVAL),
	OPERATION(unload, 1, EWOULDBLOCK),
};

/* How many lines start with @word and then @end. */
static int count_lines(const char *text, const char *word, char end)
{
	const size_t length = strlen(word);
	int count = 0;

	for (; strchr(text, '\n'); text = strchr(text, '\n') + 1)
		count += !strncmp(text, word, length) && text[length] == end;
	return count;
}

static bool number_differs(int name, const char *file, long long due)
{
	const long long value = read_number(attr_path(names[name], file));

	return value != due && differs("%s/%s is %lld, not %lld", names[name], file, value, due);
}

static bool event_differs(int name)
{
	static const char *const folders[] = { "instances", "events", "/dev/persistent" };
	static const char *const kinds[NR_KINDS] = { "device", "control", "perf" };
	char text[1024];

	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		snprintf(text, sizeof(text), "%s/%s", folders[i], names[name]);
		if (!access(text, F_OK) != events[name].exists)
			return differs("%s/%s %s", folders[i], names[name],
				       events[name].exists ? "is missing" : "should be gone");
	}
	if (!events[name].exists)
		return false;

	if (number_differs(name, "refcount", model_refcount(name)) ||
	    number_differs(name, "detached", events[name].detached) ||
	    number_differs(name, "id", ids[name]))
		return true;
	for (int other = 0; other < name; other++)
		if (events[other].exists && ids[other] == ids[name])
			return differs("%s and %s have one id", names[other], names[name]);
	read_file(attr_path(names[name], "holders"), text, sizeof(text));
	for (enum kind kind = 0; kind < NR_KINDS; kind++)
		if (count_lines(text, kinds[kind], ' ') != model_holders(name, kind))
			return differs("%s should have %d holders of kind %s", names[name],
				       model_holders(name, kind), kinds[kind]);
	return false;
}

static bool module_differs(void)
{
	size_t length = 0;
	char listed[256];

	if (read_file("detached", listed, sizeof(listed)) < 0)
		err(1, "detached");
	for (int name = 0; name < NR_NAMES; name++) {
		if (event_differs(name))
			return true;
		if (count_lines(listed, names[name], '\n') != events[name].detached)
			return differs("detached is wrong about %s", names[name]);
		length += events[name].detached ? strlen(names[name]) + 1 : 0;
	}
	return length != strlen(listed) && differs("detached has too much");
}

/* All else must be done by the time that its call returns. */
static void compare(void)
{
	const long long since = now_ms();

	while (module_differs()) {
		if (!settling || now_ms() - since > HANG_MS)
			fail();
		usleep(2000);
	}
	settling = false;
}

static void take_step(void)
{
	struct operation *op;
	int outcome;

	do
		op = &ANY_OF(operations);
	while (below(6) >= op->weight);

	outcome = op->step();
	if (outcome == SKIPPED)
		return;
	for (unsigned int i = 0; i < op->nr_outcomes; i++)
		op->seen[i] += op->outcomes[i] == -outcome;
	compare();
}

static bool has_seen_all(void)
{
	for (size_t op = 0; op < COUNT_OF(operations); op++)
		for (unsigned int i = 0; i < operations[op].nr_outcomes; i++)
			if (!operations[op].seen[i])
				return false;
	return true;
}

static void report(void)
{
	printf("# steps=%u", steps);
	for (const struct operation *op = operations; op < operations + COUNT_OF(operations); op++)
		for (unsigned int i = 0; i < op->nr_outcomes; i++)
			printf(" %s:%s=%u", op->name, outcome_name(op->outcomes[i]), op->seen[i]);
	putchar('\n');
	fflush(stdout);
}

int main(int argc, char **argv)
{
	long long reported = now_ms(), until;

	if (argc != 3)
		errx(2, "usage: model SEED SECONDS");
	/* With lockdep, walking the whole path would take most of the time. */
	if (chdir(PMU))
		err(2, PMU);
	pmu_folder = "";
	seed = strtoul(argv[1], NULL, 0);
	until = now_ms() + atoi(argv[2]) * 1000LL;
	srandom(seed);
	pmu_type = read_number("type");
	map_size = 2UL * getpagesize();

	while (now_ms() < until || !has_seen_all()) {
		take_step();
		if (now_ms() - reported >= REPORT_MS) {
			reported = now_ms();
			report();
		}
	}

	/* In the end, nothing may be left. */
	for (int slot = 0; slot < NR_HANDLES; slot++) {
		if (handles[slot].file)
			let_go(slot);
		compare();
	}
	for (int name = 0; name < NR_NAMES; name++) {
		write_words(&(struct word) { name, false }, 1);
		compare();
	}
	report();
	return 0;
}
