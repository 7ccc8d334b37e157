// SPDX-License-Identifier: GPL-2.0
/*
 * The second producer of 'persist-ctl create': opens perf events that record as
 * those of a definition would, and has the module adopt them.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "create/open.h"
#include "create/open_error.h"
#include "create/plan.h"
#include "create/room.h"
#include "create/source_pmu.h"
#include "create/tick.h"
#include "machine/host.h"
#include "module/request.h"

/* The least that the kernel takes for a perf event and its file. */
#define DESCRIPTOR_COST 1400
/* The module makes room in it four times a second, a quarter at a time. */
#define NAMES_SIZE (256 << 10)
#define MAX_ATTEMPTS 5

/* A CPU's sources share one ring. Names have another, so that they never push samples out. */
enum ring_kind { SAMPLES, NAMES, NR_RING_KINDS };

struct mapping {
	void *address;		/* NULL until the CPU has a source */
	size_t length;
	int fd;
};

struct opening {
	const struct plan *plan;
	struct cpulist cpus;
	struct cpulist left_out;
	struct cpulist offline;
	bool is_hybrid;
	clockid_t clock;
	struct perf_fds set;
	struct mapping rings[CPULIST_MAX][NR_RING_KINDS];
};

static const struct selector names_source = {
	.name = "dummy",
	.attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY },
};

static bool has_rings(const struct plan *plan)
{
	return plan->def->mode != PERSISTENT_MODE_COUNT;
}

/*
 * A thread that is being born while its parent's event is enabled can inherit it
 * disabled, and pass that on for good. So a process's events never start out disabled.
 */
static bool starts_at_once(const struct plan *plan)
{
	return plan->def->pid && !plan->def->given[KEY_DISABLED];
}

/* Does it mean another PMU on each type of core? Only a CPU tells perf which. */
static bool varies_by_core(const struct opening *opening, const struct selector *source)
{
	const struct perf_event_attr *attr = &source->attr;

	return opening->is_hybrid && !(attr->config >> PERF_PMU_TYPE_SHIFT) &&
	       (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE);
}

/* Otherwise only a ring ties an inherited event to a CPU. */
static bool is_unbound(const struct opening *opening, const struct selector *source)
{
	const struct plan *plan = opening->plan;

	return plan->def->pid && !has_rings(plan) && !plan->def->cpus &&
	       !varies_by_core(opening, source);
}

static bool serves(const struct selector *source, int cpu)
{
	return cpu < 0 || !source->cpus || source->cpus->has[cpu];
}

static bool any_serves(const struct plan *plan, int cpu)
{
	for (size_t i = 0; i < plan->nr_sources; i++)
		if (serves(&plan->sources[i], cpu))
			return true;
	return false;
}

/* perf gives boot time only to sources that cannot fire in an NMI, and an event has one clock. */
static clockid_t choose_clock(const struct plan *plan)
{
	for (size_t i = 0; i < plan->nr_sources; i++)
		if (plan->sources[i].attr.type != PERF_TYPE_SOFTWARE)
			return CLOCK_MONOTONIC;
	return CLOCK_BOOTTIME;
}

static void ask_for_samples(struct perf_event_attr *attr, const struct definition *def)
{
	attr->write_backward = 1;
	attr->freq = def->freq || (!def->period && !is_discrete(attr));
	attr->sample_period = attr->freq ? def->freq ?: DEFAULT_FREQ : def->period ?: 1;
	attr->sample_type |= PERF_SAMPLE_IP;
	/* With this bit, perf ignores a software event's period and samples every hit. */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	if (def->given[KEY_CALLCHAIN])
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
}

static struct perf_event_attr make_attr(const struct opening *opening, const struct selector *source)
{
	struct perf_event_attr attr = source->attr;

	attr.size = sizeof(attr);
	/* Names are wanted from the start, for whenever recording begins. */
	attr.disabled = source != &names_source && !starts_at_once(opening->plan);
	attr.inherit = opening->plan->def->pid != 0;
	/* A clock cannot leave guests out, but without this perf marks their samples. */
	attr.exclude_guest = attr.type != PERF_TYPE_SOFTWARE && !is_discrete(&attr);
	if (!has_rings(opening->plan))
		return attr;

	attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   PERF_SAMPLE_CPU;
	attr.sample_id_all = 1;
	attr.use_clockid = 1;
	attr.clockid = opening->clock;
	if (source == &names_source) {
		attr.comm = 1;
		attr.comm_exec = 1;
		attr.task = 1;
	} else {
		ask_for_samples(&attr, opening->plan->def);
	}
	return attr;
}

static void give_ring(struct opening *opening, int fd, int cpu, enum ring_kind kind)
{
	struct mapping *ring = &opening->rings[cpu][kind];
	const struct definition *def = opening->plan->def;
	/* perf overwrites the oldest records only if the mapping is read-only. */
	const bool overwrite = kind == SAMPLES && def->mode == PERSISTENT_MODE_OVERWRITE;

	if (ring->address) {
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			refuse(EXPLAINED, "", "the sources cannot share a ring on CPU %d: %m", cpu);
		return;
	}
	ring->fd = fd;
	ring->length = sysconf(_SC_PAGESIZE) + (kind == SAMPLES ? def->size : NAMES_SIZE);
	ring->address = mmap(NULL, ring->length, PROT_READ | (overwrite ? 0 : PROT_WRITE),
			     MAP_SHARED, fd, 0);
	if (ring->address != MAP_FAILED)
		return;
	ring->address = NULL;
	if (errno == EPERM)
		refuse(EXPLAINED, "",
		       "the rings pass the limit on locked memory; use a smaller --size, or get CAP_IPC_LOCK");
	refuse(errno == ENOMEM ? ENOMEM : EXPLAINED, "", "cannot make a ring for CPU %d: %m", cpu);
}

/* As perf does, go without exclude_guest where the PMU cannot tell guests apart. */
static int open_attr(struct perf_event_attr *attr, int task, int cpu, unsigned long flags)
{
	const int fd = syscall(SYS_perf_event_open, attr, task, cpu, -1, flags);

	if (fd >= 0 || !attr->exclude_guest || (errno != EINVAL && errno != EOPNOTSUPP))
		return fd;
	attr->exclude_guest = 0;
	return syscall(SYS_perf_event_open, attr, task, cpu, -1, flags);
}

/* @task is a thread, the cgroup's descriptor or -1. Returns false if the thread has exited. */
static bool open_source(struct opening *opening, const struct selector *source, int task, int cpu)
{
	const struct plan *plan = opening->plan;
	const unsigned long flags = plan->cgroup >= 0 ? PERF_FLAG_PID_CGROUP : 0;
	struct perf_event_attr attr = make_attr(opening, source);
	const int fd = open_attr(&attr, task, cpu, flags);

	if (fd < 0 && errno == ESRCH)
		return false;
	/* No PMU of a hybrid machine has a CPU until that is online. */
	if (fd < 0 && errno == ENOENT && varies_by_core(opening, source) &&
	    opening->offline.has[cpu] && !plan->def->cpus) {
		opening->left_out.has[cpu] = true;
		return true;
	}
	if (fd < 0)
		refuse_source(source, &attr, task, cpu, flags, errno);
	perf_fds_add(&opening->set, fd, source->name);
	if (source->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, source->filter))
		refuse_filter(source, errno);
	if (has_rings(plan))
		give_ring(opening, fd, cpu, source == &names_source ? NAMES : SAMPLES);
	return true;
}

static bool open_on_cpus(struct opening *opening, const struct selector *source, int task)
{
	if (is_unbound(opening, source))
		return open_source(opening, source, task, -1);
	for (int cpu = 0; cpu < CPULIST_MAX; cpu++)
		if (opening->cpus.has[cpu] && serves(source, cpu) &&
		    !open_source(opening, source, task, cpu))
			return false;
	return true;
}

static bool open_task(struct opening *opening, int task)
{
	const struct plan *plan = opening->plan;

	for (size_t i = 0; i < plan->nr_sources; i++)
		if (!open_on_cpus(opening, &plan->sources[i], task))
			return false;
	return !has_rings(plan) || open_on_cpus(opening, &names_source, task);
}

static void close_all(struct opening *opening)
{
	for (int cpu = 0; cpu < CPULIST_MAX; cpu++) {
		for (int kind = 0; kind < NR_RING_KINDS; kind++) {
			struct mapping *ring = &opening->rings[cpu][kind];

			if (ring->address)
				munmap(ring->address, ring->length);
			ring->address = NULL;
		}
	}
	perf_fds_close(&opening->set);
}

static int compare_ints(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

/* Gives them sorted, and returns how many; none if the process has gone. */
static size_t list_threads(pid_t pid, int **threads)
{
	char *path = xasprintf("/proc/%d/task", pid);
	DIR *dir = opendir(path);
	const struct dirent *entry;
	size_t count = 0;

	if (!dir && errno != ENOENT && errno != ESRCH)
		refuse(EXPLAINED, "", "cannot list %s: %m", path);
	*threads = xcalloc(1, sizeof(**threads));
	/* cppcheck-suppress readdirCalled */
	while (dir && (entry = readdir(dir))) {
		if (entry->d_name[0] == '.')
			continue;
		*threads = xreallocarray(*threads, count + 1, sizeof(**threads));
		(*threads)[count++] = atoi(entry->d_name);
	}
	qsort(*threads, count, sizeof(**threads), compare_ints);
	if (dir)
		closedir(dir);
	free(path);
	return count;
}

/* Returns false if a thread was born meanwhile, which may have inherited all, some or none. */
static bool open_threads(struct opening *opening)
{
	const pid_t pid = opening->plan->def->pid;
	int *before, *after;
	const size_t nr_before = list_threads(pid, &before);
	bool alive = false, settled = true;
	size_t nr_after;

	for (size_t i = 0; i < nr_before; i++)
		alive |= open_task(opening, before[i]);
	nr_after = list_threads(pid, &after);
	for (size_t i = 0; i < nr_after; i++)
		if (!bsearch(&after[i], before, nr_before, sizeof(*before), compare_ints))
			settled = false;
	if (!alive && settled)
		refuse(EXPLAINED, "", "there is no process %d, or it has exited", pid);
	free(before);
	free(after);
	return settled;
}

static void open_process(struct opening *opening)
{
	for (int tries = 1; !open_threads(opening); tries++) {
		if (tries == MAX_ATTEMPTS) {
			note("process %d keeps starting threads; one that started just now may be missed",
			     opening->plan->def->pid);
			return;
		}
		close_all(opening);
	}
}

/* An event that follows a task can wait for an offline CPU; perf opens no other kind on one. */
static void choose_cpus(struct opening *opening)
{
	const struct plan *plan = opening->plan;
	struct cpulist *present = host_cpus("present");
	struct cpulist *online = host_cpus("online");

	for (int cpu = 0; cpu < CPULIST_MAX; cpu++) {
		if (!(plan->def->cpus ?: present)->has[cpu] || !any_serves(plan, cpu))
			continue;
		opening->offline.has[cpu] = !online->has[cpu];
		if (plan->def->pid || online->has[cpu])
			opening->cpus.has[cpu] = true;
		else if (plan->def->cpus)
			refuse(EXPLAINED, "",
			       "CPU %d is offline, and this kind of event cannot wait for it; bring it online, or leave it out of -C",
			       cpu);
		else
			opening->left_out.has[cpu] = true;
	}
	free(present);
	free(online);
}

static u64 count_cpus(const struct cpulist *cpus, const struct selector *source)
{
	u64 count = 0;

	for (int cpu = 0; cpu < CPULIST_MAX; cpu++)
		count += cpus->has[cpu] && serves(source, cpu);
	return count;
}

static void check_served(const struct opening *opening, const struct selector *source)
{
	struct buf list = {};

	if (!source->cpus || count_cpus(&opening->cpus, source))
		return;
	cpulist_print(&list, source->cpus);
	refuse(EXPLAINED, source->name, "its PMU counts only on CPUs '%s'; have one of them in -C",
	       buf_string(&list));
}

static void check_memory(const struct opening *opening)
{
	const struct plan *plan = opening->plan;
	const u64 cpus = count_cpus(&opening->cpus, &names_source);
	u64 descriptors = has_rings(plan) ? cpus : 0;
	struct demand demand = {};

	for (size_t i = 0; i < plan->nr_sources; i++)
		descriptors += is_unbound(opening, &plan->sources[i]) ?
			       1 : count_cpus(&opening->cpus, &plan->sources[i]);
	if (plan->def->pid) {
		int *threads;

		descriptors *= list_threads(plan->def->pid, &threads);
		free(threads);
	}
	demand.other = descriptors * DESCRIPTOR_COST;
	if (has_rings(plan)) {
		demand.rings = cpus;
		demand.ring_size = plan->def->size;
		demand.other += cpus * NAMES_SIZE;
	}
	need_room(&demand);
}

/* An event that started at once has counted every hit until it got its filter. */
static void forget_unfiltered(const char *name, const struct plan *plan)
{
	bool filtered = false;
	char *path;
	int error;

	for (size_t i = 0; i < plan->nr_sources; i++)
		filtered |= plan->sources[i].filter != NULL;
	if (!filtered || !starts_at_once(plan))
		return;
	path = xasprintf("instances/%s/clear", name);
	error = write_attribute(path, "1");
	if (error)
		refuse(error, "", "cannot clear it: %s", strerror(error));
	free(path);
}

static void note_left_out(const char *name, const struct cpulist *left_out)
{
	struct buf list = {};

	cpulist_print(&list, left_out);
	if (list.length)
		note("'%s' leaves out the CPUs that are offline now, also if they come online: %s",
		     name, buf_string(&list));
	buf_free(&list);
}

static void open_all(void *context)
{
	struct opening *opening = context;
	const struct plan *plan = opening->plan;

	opening->clock = choose_clock(plan);
	opening->is_hybrid = pmus_are_hybrid();
	choose_cpus(opening);
	for (size_t i = 0; i < plan->nr_sources; i++)
		check_served(opening, &plan->sources[i]);
	check_memory(opening);

	raise_fd_limit();
	if (plan->def->pid)
		open_process(opening);
	else
		open_task(opening, plan->cgroup);
	for (u32 i = 0; !plan->def->given[KEY_DISABLED] && i < opening->set.count; i++)
		if (ioctl(opening->set.fds[i], PERF_EVENT_IOC_ENABLE, 0))
			refuse(EXPLAINED, "", "cannot start the perf events: %m");
}

void open_event(const struct definition *def)
{
	struct opening *opening = xcalloc(1, sizeof(*opening));
	struct refusal why;
	struct plan plan;
	int control, error;

	/* Without privilege, say so, rather than name the first thing that fails for lack of it. */
	close(control_open());
	plan_make(&plan, def);
	opening->plan = &plan;
	if (!attempt(open_all, opening, &why)) {
		/* The caller may try again without the source at fault. */
		close_all(opening);
		free(opening);
		if (plan.cgroup >= 0)
			close(plan.cgroup);
		refuse(why.error, why.word, "%s", why.cause);
	}

	control = control_open();
	error = control_adopt(control, def->name, &opening->set, def->mode == PERSISTENT_MODE_KEEP);
	if (error) {
		close_all(opening);
		control_refuse(control, error);
	}
	forget_unfiltered(def->name, &plan);
	control_detach(control);
	note_left_out(def->name, &opening->left_out);
	note_tick(def->name);
	free(opening);
}
