// SPDX-License-Identifier: GPL-2.0
/* Finds the sources that 'perf sched' reads, and the threads that their records speak of. */
#include <ctype.h>
#include <event-parse.h>
#include <stdlib.h>

#include "perfdata/sched_records.h"

static enum sched_role role_named(const char *name)
{
	static const struct {
		const char *name;
		enum sched_role role;
	} roles[] = {
		{ "sched:sched_switch", SCHED_ROLE_SWITCH },
		{ "sched:sched_waking", SCHED_ROLE_WAKEUP },
		{ "sched:sched_wakeup", SCHED_ROLE_WAKEUP },
		{ "sched:sched_wakeup_new", SCHED_ROLE_WAKEUP },
		{ "sched:sched_migrate_task", SCHED_ROLE_MIGRATION },
		{ "sched:sched_stat_runtime", SCHED_ROLE_RUNTIME },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (!strcmp(name, roles[i].name))
			return roles[i].role;
	return SCHED_ROLE_NONE;
}

/* A glob may give a thousand sources, so a format is loaded only where the name is in doubt. */
static enum sched_role role_of(const struct source *source)
{
	const char *colon = strchr(source->name, ':');
	struct trace_format format = {};
	enum sched_role role;
	char *name;

	if (colon && !isdigit((u8)colon[1]) && !recording_is_adopted(source->event))
		return role_named(source->name);
	if (!trace_format_load(&format, source))
		return SCHED_ROLE_NONE;
	name = trace_format_source_name(&format, source);
	role = role_named(name);
	free(name);
	trace_format_free(&format);
	return role;
}

static const struct tep_format_field *find_number(const struct sched_kind *kind, const char *name)
{
	const struct tep_format_field *field = tep_find_field(kind->tracepoint->format, name);

	return field && field->offset >= 0 && field->size >= (int)sizeof(u32) ? field : NULL;
}

static void load_kind(struct sched_kind *kind, const struct source *source)
{
	const enum sched_role role = role_of(source);

	kind->tracepoint = role ? tracepoint_load(source) : NULL;
	if (!kind->tracepoint)
		return;
	kind->subject = find_number(kind, role == SCHED_ROLE_SWITCH ? "next_pid" : "pid");
	kind->prev_tid = find_number(kind, "prev_pid");
	kind->prev_state = find_number(kind, "prev_state");
	if (kind->subject && (role != SCHED_ROLE_SWITCH || (kind->prev_tid && kind->prev_state)))
		kind->role = role;
}

void sched_records_init(struct sched_records *records, const struct recording *recording)
{
	records->nr_kinds = recording->nr_kinds;
	records->kinds = xcalloc(records->nr_kinds, sizeof(*records->kinds));
	for (u32 i = 0; i < records->nr_kinds; i++) {
		const struct kind *kind = recording->kinds[i];

		if (kind->in_dump && source_is_tracepoint(kind->first))
			load_kind(&records->kinds[i], kind->first);
	}
}

void sched_records_free(struct sched_records *records)
{
	for (u32 i = 0; i < records->nr_kinds; i++)
		tracepoint_free(records->kinds[i].tracepoint);
	free(records->kinds);
}

int sched_number(const struct tep_format_field *field, const struct sample *sample)
{
	if (field->offset + sizeof(u32) > sample->raw_size)
		return -1;
	return load_u32(sample->raw + field->offset);
}

bool sched_subject_comm(const struct sched_kind *kind, const struct sample *sample,
			char comm[COMM_SIZE])
{
	const char *field = kind->role == SCHED_ROLE_SWITCH ? "next_comm" : "comm";
	struct buf name = {};

	memset(comm, 0, COMM_SIZE);
	if (fields_string(&kind->tracepoint->fields, field, sample->raw, sample->raw_size, &name))
		strncpy(comm, buf_string(&name), COMM_SIZE - 1);
	buf_free(&name);
	return *comm;
}
