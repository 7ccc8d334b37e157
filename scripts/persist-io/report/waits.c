// SPDX-License-Identifier: GPL-2.0
/* Hands each record to the part of the model that it tells of. */
#include <stdlib.h>

#include "machine/cpulist.h"
#include "recording/sideband.h"
#include "report/waits_state.h"
#include "select/filter.h"

/* Spells of 32 bytes: all CPUs share the first, but each may have at least the last. */
#define ALL_SPELLS (1 << 20)
#define MAX_SPELLS (1 << 17)
#define MIN_SPELLS (1 << 12)

static void (*const handlers[NR_ROLES])(struct waits *waits) = {
	[ROLE_SWITCH] = sched_switch,
	[ROLE_WAKING] = sched_wake,
	[ROLE_WAKEUP] = sched_wake,
	[ROLE_WAKEUP_NEW] = sched_wake,
	[ROLE_MIGRATE] = sched_migrate,
	[ROLE_EXEC] = sched_exec,
	[ROLE_THROTTLE] = sched_throttle,
	[ROLE_ENTER] = call_enter,
	[ROLE_EXIT] = call_exit,
	[ROLE_NAMED_ENTER] = call_enter,
	[ROLE_NAMED_EXIT] = call_exit,
	[ROLE_INSERT] = block_begin,
	[ROLE_ISSUE] = block_begin,
	[ROLE_REQUEUE] = block_requeue,
	[ROLE_COMPLETE] = block_complete,
	[ROLE_IRQ_ENTRY] = interrupt_enter,
	[ROLE_IRQ_EXIT] = interrupt_exit,
	[ROLE_VECTOR_ENTRY] = interrupt_enter,
	[ROLE_VECTOR_EXIT] = interrupt_exit,
	[ROLE_SOFTIRQ_ENTRY] = interrupt_enter,
	[ROLE_SOFTIRQ_EXIT] = interrupt_exit,
	[ROLE_SLOW_RUNQ] = sched_slow,
	[ROLE_SLOW_IO] = block_slow,
	[ROLE_SLOW_SYSCALL] = call_slow,
};

static struct cpu *get_cpu(struct waits *waits, u32 number)
{
	struct machine *machine = waits->report->recording->machine;
	u32 first = waits->nr_cpus, limit = MAX_SPELLS;

	if (number < first)
		return &waits->cpus[number];
	while (limit > MIN_SPELLS &&
	       (u64)limit * machine->ops->facts(machine)->nr_cpus > ALL_SPELLS)
		limit /= 2;
	waits->cpus = xextend(waits->cpus, &waits->nr_cpus, number + 1, sizeof(*waits->cpus));
	while (first < waits->nr_cpus)
		waits->cpus[first++].holders.limit = limit;
	return &waits->cpus[number];
}

static void lose(struct waits *waits, const struct item *item)
{
	const struct recording *const *teller = waits->roles.teller;

	waits->blind_spots.pauses += item->kind == ITEM_PAUSE && !item->is_repeat;
	if (item->event != teller[TOPIC_SCHED] && item->event != teller[TOPIC_IRQ])
		return;
	for (u32 i = 0; i < waits->nr_cpus; i++)
		if (item->cpu < 0 || item->cpu == (int)i)
			cpu_lose(waits, &waits->cpus[i], item->gap_from);
}

/* An adopted event's samples have no names, so after exec() a thread must be named anew. */
static void forget_name(struct waits *waits, const struct item *item)
{
	char comm[COMM_SIZE];
	const int tid = sideband_comm(item->record, comm);

	if (tid > 0)
		memset(thread_get(waits, tid)->comm, 0, COMM_SIZE);
}

static void watch(void *watcher, const struct item *item)
{
	struct waits *waits = watcher;

	if (item->kind == ITEM_SIDEBAND) {
		forget_name(waits, item);
		return;
	}
	if (sight_note(&waits->sight, item))
		lose(waits, item);
	if (item->kind != ITEM_SAMPLE || item->cpu < 0 || item->cpu >= CPULIST_MAX ||
	    !sample_has_time(&item->sample))
		return;
	waits->item = item;
	waits->now = item->sample.time;
	waits->cpu = get_cpu(waits, item->cpu);
	waits->part = roles_find(&waits->roles, &item->sample);
	cpu_observe(waits);
	if (waits->part)
		handlers[waits->part->role](waits);
}

struct waits *waits_open(struct report *report, const struct waits_client *client)
{
	struct waits *waits = xcalloc(1, sizeof(*waits));

	waits->report = report;
	waits->client = *client;
	roles_init(&waits->roles, report);
	stream_give_gaps_early(report->stream);
	sight_init(&waits->sight, &waits->roles);
	stream_give_pauses(report->stream);
	report->watch = watch;
	report->watcher = waits;
	return waits;
}

void waits_end(struct waits *waits)
{
	waits->report->watch = NULL;
	for (u32 i = 0; i < waits->nr_cpus; i++)
		cpu_lose(waits, &waits->cpus[i], waits->now);
}

void waits_close(struct waits *waits)
{
	waits_end(waits);
	if (waits->homeless)
		note("--cgroup left out %llu wait%s whose thread's cgroup is not known",
		     waits->homeless, plural(waits->homeless));
	for (u32 i = 0; i < waits->nr_cpus; i++)
		holders_free(&waits->cpus[i].holders);
	free(waits->cpus);
	requests_clear(&waits->requests);
	threads_free(waits);
	sight_free(&waits->sight);
	roles_free(&waits->roles);
	free(waits);
}

bool waits_selected(struct waits *waits, const struct interval *interval)
{
	const struct stream *stream = waits->report->stream;

	if (!stream_selects_time(stream, interval->from, interval->to) ||
	    !stream_selects_cpu(stream, interval->cpu) ||
	    !stream_selects_task(stream, interval->pid, interval->tid,
				 *interval->comm ? interval->comm : NULL))
		return false;
	if (stream_selects_cgroup(stream, interval->cgroup))
		return true;
	waits->homeless += !interval->cgroup && interval->kind != INTERVAL_RUNNING;
	return false;
}

const struct roles *waits_roles(const struct waits *waits)
{
	return &waits->roles;
}

struct blind_spots waits_blind_spots(const struct waits *waits)
{
	struct blind_spots spots = waits->blind_spots;

	memcpy(spots.unseen, waits->sight.unseen, sizeof(spots.unseen));
	return spots;
}

const struct holders *waits_holders(const struct waits *waits, int cpu)
{
	return (u32)cpu < waits->nr_cpus ? &waits->cpus[cpu].holders : NULL;
}

u64 waits_last_throttle(const struct waits *waits)
{
	return waits->last_throttle;
}

bool waits_see_throttles(const struct waits *waits, u64 from)
{
	const struct roles *roles = &waits->roles;

	return roles->has[ROLE_THROTTLE] && !roles->role_flaws[ROLE_THROTTLE] &&
	       from >= roles->throttles_since && from >= waits->report->total.first_time &&
	       sight_covers(&waits->sight, TOPIC_SCHED, from);
}
