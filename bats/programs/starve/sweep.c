// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "starve/sweep.h"

#define MAX_VICTIMS	32
#define LASTING_FAULTS	"100"
/* bats passes on what is written here. */
#define PROGRESS_FD	3
/* A search for a cause may miss one that fewer allocations in a row give. */
#define SEARCH_STEP	4

const char *argument;
enum shortage shortage;
unsigned int nth;
char given_cause[256];

static const char *const shortage_names[] = { "slab", "page", "lasting", "percpu" };
static const char *const kinds[] = { "single", "single", "lasting", "percpu" };

static struct victim {
	int nth, all;
} victims[MAX_VICTIMS];

struct figures {
	unsigned int faults, refusals;
};

static int nr_victims;
/* test_shortage's files, and whether it has a function in which to strike. */
static int arm_file, struck_file;
static bool has_place;
/* What take_stock() gives between two calls, and just before one. */
static char idle[256], prepared[256];

void fail(const char *format, ...)
{
	va_list args;

	fprintf(stderr, "%s fault %u: ", shortage_names[shortage], nth);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(1);
}

long must(long ret, const char *what)
{
	if (ret < 0)
		fail("%s: %m", what);
	return ret;
}

void put(const char *path, const char *text)
{
	int fd = must(open(path, O_WRONLY), path);

	must(write(fd, text, strlen(text)), path);
	close(fd);
}

const char *get(const char *path)
{
	static char text[16384];
	int fd = open(path, O_RDONLY);
	ssize_t length = 0, got;

	while (fd >= 0 && (got = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
		length += got;
	text[length] = '\0';
	if (fd >= 0)
		close(fd);
	return text;
}

static void add_victim(const char *task)
{
	char path[64];

	if (nr_victims == MAX_VICTIMS)
		fail("too many workers");
	snprintf(path, sizeof(path), "%s/fail-nth", task);
	victims[nr_victims].nth = must(open(path, O_RDWR), path);
	snprintf(path, sizeof(path), "%s/make-it-fail", task);
	victims[nr_victims++].all = must(open(path, O_WRONLY), path);
}

static void add_workers(void)
{
	glob_t found;

	if (glob("/proc/[0-9]*/comm", 0, NULL, &found))
		fail("no processes");
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!fnmatch("kworker/0:*H[-+\n]*", get(found.gl_pathv[i]), 0))
			add_victim(dirname(found.gl_pathv[i]));
	globfree(&found);
}

static bool is_for_module(void)
{
	return has_place || shortage == ONE_PERCPU;
}

static void arm_module(unsigned int number)
{
	char text[32];

	snprintf(text, sizeof(text), "%s %u", kinds[shortage], number);
	must(pwrite(arm_file, text, strlen(text), 0), SHORTAGE "arm");
}

/*
 * None of the next three allocates what it is to fail. The countdown overrules make-it-fail
 * while it runs.
 */
static void arm(void)
{
	char text[16];

	if (is_for_module()) {
		arm_module(nth);
		return;
	}
	snprintf(text, sizeof(text), "%u", nth);
	for (int i = 0; i < nr_victims; i++) {
		must(write(victims[i].nth, text, strlen(text)), "fail-nth");
		if (shortage == LASTING)
			must(write(victims[i].all, "1", 1), "make-it-fail");
	}
}

bool has_struck(void)
{
	char digit;

	if (is_for_module())
		return must(pread(struck_file, &digit, 1, 0), SHORTAGE "struck") && digit == 'Y';
	for (int i = 0; i < nr_victims; i++)
		if (must(pread(victims[i].nth, &digit, 1, 0), "fail-nth") && digit == '0')
			return true;
	return false;
}

static bool disarm(void)
{
	bool struck = has_struck();

	if (is_for_module()) {
		arm_module(0);
		return struck;
	}
	for (int i = 0; i < nr_victims; i++) {
		must(write(victims[i].all, "0", 1), "make-it-fail");
		must(write(victims[i].nth, "0", 1), "fail-nth");
	}
	return struck;
}

/* All that a call might leave behind, but for the budget, which allocations.bats checks. */
static void take_stock(char *text)
{
	static const char *const files[] = {
		P "/instances/new", P "/events/new", "/sys/class/persistent/new",
		"/dev/persistent/new", "/dev/new",
	};
	int maps = 0;

	for (const char *at = get("/proc/self/maps"); (at = strstr(at, "[perf_event]")); at++)
		maps++;
	text += sprintf(text, "perf-maps=%d old=%d", maps, atoi(get(P "/instances/old/refcount")));
	text += sprintf(text, " module=%d", atoi(get("/sys/module/perf_persistent/refcnt")));
	text += sprintf(text, " kprobes=%d", !!*get("/sys/kernel/tracing/kprobe_events"));
	for (size_t i = 0; i < sizeof(files) / sizeof(*files); i++)
		if (!access(files[i], F_OK))
			text += sprintf(text, " %s", files[i]);
}

static void check_stock(const char *wanted, const char *when)
{
	char found[sizeof(idle)];

	for (int waited = 0; take_stock(found), strcmp(found, wanted); waited += 50) {
		if (waited > PATIENCE)
			fail("%s:\nwanted %s\nfound  %s", when, wanted, found);
		usleep(50000);
	}
}

/* Returns whether the call got as far as the fault. */
static bool try_once(const struct path *path, struct figures *figures)
{
	int ret, error;
	bool struck;

	*given_cause = '\0';
	if (path->prepare)
		path->prepare();
	if (shortage == LASTING) {
		put("/sys/kernel/debug/failslab/times", LASTING_FAULTS);
		put("/sys/kernel/debug/fail_page_alloc/times", LASTING_FAULTS);
	}
	arm();
	ret = path->call();
	error = errno;
	struck = disarm();

	if (ret < 0) {
		if (!struck || error != ENOMEM)
			fail("the call fails with %s", strerrorname_np(error));
		figures->refusals++;
		if (path->refused)
			path->refused();
		check_stock(prepared, "after the failure");
		must(path->call(), "the second call");
	}
	path->finish();
	check_stock(idle, "at the end");
	figures->faults += struck;
	return struck;
}

static void choose_allocations(void)
{
	static const char *const pools[] = { "radix_tree_node", "vmap_area" };
	char path[64];

	put("/sys/kernel/debug/failslab/ignore-gfp-wait", shortage == ONE_PAGE ? "1" : "0");
	put("/sys/kernel/debug/fail_page_alloc/min-order", shortage == ONE_OBJECT ? "99" : "0");
	/* The kernel stocks up on these only now and then, which shifts the numbering too. */
	for (size_t i = 0; i < sizeof(pools) / sizeof(*pools); i++) {
		snprintf(path, sizeof(path), "/sys/kernel/slab/%s/failslab", pools[i]);
		if (get("/sys/kernel/debug/failslab/cache-filter")[0] == 'Y')
			put(path, shortage == LASTING ? "1" : "0");
	}
}

static struct figures try_range(const struct path *path, const struct choice *choice)
{
	const bool each = shortage == ONE_PERCPU;
	struct figures figures = {};

	for (nth = each ? 1 : choice->first; nth <= choice->last && try_once(path, &figures);
	     nth += each ? 1 : choice->step)
		if (figures.faults % 50 == 0)
			dprintf(PROGRESS_FD, "# %s %s fault %u\n", path->name,
				shortage_names[shortage], nth);
	return figures;
}

/* Every allocation from the first that gives @cause until one gives another. Only those count. */
static struct figures try_cause(const struct path *path, const char *cause)
{
	struct figures figures = {}, others = {};

	for (nth = SEARCH_STEP; try_once(path, &others); nth += SEARCH_STEP)
		if (strstr(given_cause, cause))
			break;
	for (nth -= SEARCH_STEP - 1; try_once(path, &others); nth++) {
		if (strstr(given_cause, cause))
			figures.refusals++;
		else if (figures.refusals && *given_cause)
			break;
		figures.faults += !!figures.refusals;
	}
	return figures;
}

static void find_victims(const struct path *path, const struct choice *choice)
{
	arm_file = must(open(SHORTAGE "arm", O_WRONLY), SHORTAGE "arm");
	struck_file = must(open(SHORTAGE "struck", O_RDONLY), SHORTAGE "struck");
	has_place = strcmp(get(SHORTAGE "within"), "(null)\n");
	if (has_place || choice->only_percpu)
		return;
	if (path->in_worker)
		add_workers();
	else
		add_victim("/proc/thread-self");
}

void sweep(const struct path *path, const struct choice *choice)
{
	const enum shortage first = choice->only_percpu ? ONE_PERCPU : ONE_OBJECT;
	const enum shortage last = choice->cause || path->in_worker ? LASTING : ONE_PERCPU;

	if (!arm_file)
		find_victims(path, choice);
	take_stock(idle);

	/* With no fault, for a result to compare with. */
	shortage = ONE_OBJECT;
	nth = 0;
	if (path->prepare)
		path->prepare();
	take_stock(prepared);
	must(path->call(), "the call");
	path->finish();
	check_stock(idle, "at the end");

	for (shortage = first; shortage <= last; shortage++) {
		struct figures figures;

		choose_allocations();
		figures = choice->cause ? try_cause(path, choice->cause) : try_range(path, choice);
		printf("%s%s %u/%u", shortage == first ? "" : ", ", shortage_names[shortage],
		       figures.refusals, figures.faults);
	}
	putchar('\n');
	fflush(stdout);
}
