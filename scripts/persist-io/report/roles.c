// SPDX-License-Identifier: GPL-2.0
/* Finds the sources that tell of waits, and judges whether they tell all. */
#include <ctype.h>
#include <event-parse.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>

#include "machine/cpulist.h"
#include "report/roles.h"

#define WAKE_FIELDS { "pid", "comm", "target_cpu" }
#define BLOCK_FIELDS "dev", "sector", "nr_sector", "rwbs"
#define SLOW_FIELDS "duration", "tid", "comm"

/* Each is enough by itself, whichever event has it. */
#define NO_TOPIC NR_TOPICS

static const struct rule {
	const char *pattern;
	enum topic topic;
	const char *fields[MAX_PART_FIELDS];
} rules[NR_ROLES] = {
	[ROLE_SWITCH] = { "sched:sched_switch", TOPIC_SCHED, {
		"prev_pid", "prev_comm", "prev_prio", "prev_state", "next_pid", "next_comm",
		"next_prio" } },
	[ROLE_WAKING] = { "sched:sched_waking", TOPIC_SCHED, WAKE_FIELDS },
	[ROLE_WAKEUP] = { "sched:sched_wakeup", TOPIC_SCHED, WAKE_FIELDS },
	[ROLE_WAKEUP_NEW] = { "sched:sched_wakeup_new", TOPIC_SCHED, WAKE_FIELDS },
	[ROLE_MIGRATE] = { "sched:sched_migrate_task", TOPIC_SCHED, {
		"pid", "orig_cpu", "dest_cpu" } },
	[ROLE_EXEC] = { "sched:sched_process_exec", TOPIC_SCHED, { "pid", "old_pid" } },
	[ROLE_THROTTLE] = { "kprobe:throttle_cfs_rq", TOPIC_SCHED, {} },
	[ROLE_ENTER] = { "raw_syscalls:sys_enter", TOPIC_SYSCALL, { "id" } },
	[ROLE_EXIT] = { "raw_syscalls:sys_exit", TOPIC_SYSCALL, { "id", "ret" } },
	[ROLE_NAMED_ENTER] = { "syscalls:sys_enter_*", TOPIC_SYSCALL, { "__syscall_nr" } },
	[ROLE_NAMED_EXIT] = { "syscalls:sys_exit_*", TOPIC_SYSCALL, { "__syscall_nr", "ret" } },
	[ROLE_INSERT] = { "block:block_rq_insert", TOPIC_IO, { BLOCK_FIELDS } },
	[ROLE_ISSUE] = { "block:block_rq_issue", TOPIC_IO, { BLOCK_FIELDS } },
	[ROLE_REQUEUE] = { "block:block_rq_requeue", TOPIC_IO, { BLOCK_FIELDS } },
	[ROLE_COMPLETE] = { "block:block_rq_complete", TOPIC_IO, { BLOCK_FIELDS, "error" } },
	[ROLE_IRQ_ENTRY] = { "irq:irq_handler_entry", TOPIC_IRQ, { "irq", "name" } },
	[ROLE_IRQ_EXIT] = { "irq:irq_handler_exit", TOPIC_IRQ, { "irq" } },
	[ROLE_VECTOR_ENTRY] = { "irq_vectors:*_entry", TOPIC_IRQ, { "vector" } },
	[ROLE_VECTOR_EXIT] = { "irq_vectors:*_exit", TOPIC_IRQ, { "vector" } },
	[ROLE_SOFTIRQ_ENTRY] = { "irq:softirq_entry", TOPIC_IRQ, { "vec" } },
	[ROLE_SOFTIRQ_EXIT] = { "irq:softirq_exit", TOPIC_IRQ, { "vec" } },
	[ROLE_SLOW_RUNQ] = { "persistent:slow_runq", NO_TOPIC, { SLOW_FIELDS } },
	[ROLE_SLOW_IO] = { "persistent:slow_io", NO_TOPIC, { SLOW_FIELDS, "dev", "sector" } },
	[ROLE_SLOW_SYSCALL] = { "persistent:slow_syscall", NO_TOPIC, { SLOW_FIELDS, "id", "ret" } },
};

/* A glob may give a thousand sources, so a format is loaded only where the name is in doubt. */
static const char *name_of(struct report *report, const struct source *source)
{
	const char *colon = strchr(source->name, ':');

	if (colon && !isdigit((u8)colon[1]) && !recording_is_adopted(source->event))
		return source->name;
	return report_source_name(report, source);
}

static void cast(struct roles *roles, struct part *part, const struct source *source)
{
	const char *name;

	if (!source_is_tracepoint(source) || !source->takes_samples)
		return;
	name = name_of(roles->report, source);
	for (enum role role = ROLE_NONE + 1; role < NR_ROLES; role++) {
		const char *pattern = rules[role].pattern;

		if (fnmatch(pattern, name, 0))
			continue;
		part->role = role;
		part->name = name + (strchr(pattern, '*') ? strcspn(pattern, "*") : 0);
		return;
	}
}

static bool covers_all_cpus(const struct source *source)
{
	const struct recording *event = source->event;
	struct machine *machine = source->machine;
	struct cpulist *cpus = xcalloc(1, sizeof(*cpus));
	u32 count = 0;

	for (const struct source *each = source; each; each = each->next_of_kind)
		if (each->cpu >= 0 && each->cpu < CPULIST_MAX)
			cpus->has[each->cpu] = true;
	for (u32 i = 0; source->cpu < 0 && i < event->info.nr_rings; i++) {
		struct persistent_ring_info ring;

		if (recording_ring(event, i, 0, &ring) && ring.cpu >= 0 && ring.cpu < CPULIST_MAX)
			cpus->has[ring.cpu] = true;
	}
	for (u32 i = 0; i < CPULIST_MAX; i++)
		count += cpus->has[i];
	free(cpus);
	return count >= machine->ops->facts(machine)->nr_online_cpus;
}

static u32 flaws_of(const struct roles *roles, const struct source *source)
{
	const u64 needed = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
	const struct narrowing narrowing = roles->report->narrowing(source);
	u32 flaws = narrowing.is_filtered ? FLAW_FILTERED : 0;

	if ((source->attr.sample_type & needed) != needed)
		flaws |= FLAW_ABSENT;
	if (source->attr.freq || source->attr.sample_period > 1)
		flaws |= FLAW_SAMPLED;
	if (narrowing.is_scoped || (recording_is_adopted(source->event) && source->cpu < 0))
		flaws |= FLAW_SCOPED;
	return flaws;
}

static bool is_leading(enum role role)
{
	return role == ROLE_SWITCH || role == ROLE_ENTER || role == ROLE_NAMED_ENTER ||
	       role == ROLE_ISSUE || role == ROLE_IRQ_ENTRY || role == ROLE_VECTOR_ENTRY ||
	       role == ROLE_SOFTIRQ_ENTRY;
}

/* An adopted event may have one tracepoint twice, and would give each hit twice. */
static bool is_double(const struct roles *roles, u32 index)
{
	struct kind *const *kinds = roles->report->recording->kinds;
	const struct part *part = &roles->parts[index];

	for (u32 i = 0; recording_is_adopted(kinds[index]->first->event) && i < index; i++)
		if (roles->parts[i].role == part->role && !strcmp(roles->parts[i].name, part->name))
			return true;
	return false;
}

static void admit(struct roles *roles, u32 index)
{
	const struct source *source = roles->report->recording->kinds[index]->first;
	struct part *part = &roles->parts[index];
	const enum topic topic = rules[part->role].topic;
	const enum role role = part->role;

	if (topic != NO_TOPIC &&
	    (roles->teller[topic] != source->event || is_double(roles, index))) {
		part->role = ROLE_NONE;
		return;
	}
	if (!roles->has[role] && !covers_all_cpus(source))
		roles->role_flaws[role] |= FLAW_SOME_CPUS;
	if (role == ROLE_THROTTLE)
		roles->throttles_since = source->state & PERSISTENT_STATE_REMOVED ? UINT64_MAX :
										    source->changed;
	else if (topic != NO_TOPIC && roles->changed[topic] < source->changed)
		roles->changed[topic] = source->changed;
	roles->has[role] = true;
	roles->role_flaws[role] |= flaws_of(roles, source);
}

static u32 role_flaws(const struct roles *roles, enum role role)
{
	return roles->has[role] ? roles->role_flaws[role] : FLAW_ABSENT;
}

static u32 pair_flaws(const struct roles *roles, enum role start)
{
	return role_flaws(roles, start) | role_flaws(roles, start + 1);
}

/* A call's records are both its thread's own, and its number keeps a filter from mixing two up. */
static u32 call_flaws(const struct roles *roles, enum role enter)
{
	u32 flaws = pair_flaws(roles, enter) & ~(FLAW_SCOPED | FLAW_FILTERED);

	return flaws | (role_flaws(roles, enter) & role_flaws(roles, enter + 1) & FLAW_FILTERED);
}

static void judge(struct roles *roles)
{
	const bool has_raw = roles->has[ROLE_ENTER] && roles->has[ROLE_EXIT];

	roles->flaws[TOPIC_SCHED] = role_flaws(roles, ROLE_SWITCH);
	roles->flaws[TOPIC_SYSCALL] = call_flaws(roles, has_raw ? ROLE_ENTER : ROLE_NAMED_ENTER);
	roles->flaws[TOPIC_IO] = role_flaws(roles, ROLE_ISSUE) | role_flaws(roles, ROLE_COMPLETE);
	roles->flaws[TOPIC_IRQ] = (pair_flaws(roles, ROLE_IRQ_ENTRY) |
				   pair_flaws(roles, ROLE_SOFTIRQ_ENTRY)) & ~FLAW_SOME_CPUS;

	for (u32 i = 0; i < roles->nr_parts; i++) {
		const enum role role = roles->parts[i].role;
		const bool is_named = role == ROLE_NAMED_ENTER || role == ROLE_NAMED_EXIT;

		if (!role)
			continue;
		if ((rules[role].topic == TOPIC_SYSCALL && is_named == has_raw) ||
		    (rules[role].topic == TOPIC_IRQ && roles->flaws[TOPIC_IRQ]) ||
		    roles->role_flaws[role] & FLAW_ABSENT)
			roles->parts[i].role = ROLE_NONE;
	}
}

static void cast_new_kinds(struct roles *roles)
{
	const struct recording *recording = roles->report->recording;
	const u32 first = roles->nr_parts;

	roles->parts = xextend(roles->parts, &roles->nr_parts, recording->nr_kinds,
			       sizeof(*roles->parts));
	for (u32 i = first; i < roles->nr_parts; i++) {
		const struct source *source = recording->kinds[i]->first;
		struct part *part = &roles->parts[i];

		cast(roles, part, source);
		if (is_leading(part->role) && !roles->teller[rules[part->role].topic])
			roles->teller[rules[part->role].topic] = source->event;
	}
	for (u32 i = first; i < roles->nr_parts; i++)
		if (roles->parts[i].role)
			admit(roles, i);
	judge(roles);
}

void roles_init(struct roles *roles, struct report *report)
{
	*roles = (struct roles){ .report = report };
	cast_new_kinds(roles);
}

void roles_free(struct roles *roles)
{
	free(roles->parts);
}

static bool find_fields(struct roles *roles, struct part *part, const struct source *source)
{
	const struct tracepoint *tracepoint =
		renderer_source(&roles->report->renderer, source)->tracepoint;
	const char *const *names = rules[part->role].fields;

	/* The common fields. */
	part->raw_size = sizeof(u64);
	for (u32 i = 0; i < MAX_PART_FIELDS && names[i]; i++) {
		const struct tep_format_field *field =
			tracepoint ? tep_find_field(tracepoint->format, names[i]) : NULL;

		if (!field || field->size < (int)sizeof(u32) || field->size > UINT8_MAX ||
		    field->offset < 0 || field->offset > UINT16_MAX) {
			note("%s has no field '%s' as expected, so it tells of no waits",
			     source->name, names[i]);
			return false;
		}
		part->fields[i].offset = field->offset;
		part->fields[i].size = field->size;
		if (part->raw_size < (u32)(field->offset + field->size))
			part->raw_size = field->offset + field->size;
	}
	return true;
}

const struct part *roles_find(struct roles *roles, const struct sample *sample)
{
	const u32 index = sample->source->kind->index;
	struct part *part;

	if (index >= roles->nr_parts)
		cast_new_kinds(roles);
	part = &roles->parts[index];
	if (part->role && !part->has_fields) {
		part->has_fields = true;
		if (!find_fields(roles, part, sample->source))
			part->role = ROLE_NONE;
	}
	return part->role && sample->raw_size >= part->raw_size ? part : NULL;
}

void part_string(const struct part *part, const struct sample *sample, u32 field, char *to,
		 size_t size)
{
	u32 offset = part->fields[field].offset, length = part->fields[field].size;

	/* No array is that short: it is a __data_loc, as newer kernels have for a comm. */
	if (length == sizeof(u32)) {
		length = load_u32(sample->raw + offset) >> 16;
		offset = load_u32(sample->raw + offset) & 0xffff;
	}
	memset(to, 0, size);
	if (offset + length > sample->raw_size)
		return;
	if (length >= size)
		length = size - 1;
	memcpy(to, sample->raw + offset, strnlen((const char *)sample->raw + offset, length));
}
