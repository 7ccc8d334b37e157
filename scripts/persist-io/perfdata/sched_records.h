/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_SCHED_RECORDS_H
#define PERSIST_IO_PERFDATA_SCHED_RECORDS_H

#include "decode/tracepoint.h"

struct tep_format_field;

enum sched_role {
	SCHED_ROLE_NONE,
	SCHED_ROLE_SWITCH,
	SCHED_ROLE_WAKEUP,
	SCHED_ROLE_MIGRATION,
	SCHED_ROLE_RUNTIME,
};

/* A kind of source whose records make 'perf sched' look up a thread by its id alone. */
struct sched_kind {
	enum sched_role role;
	struct tracepoint *tracepoint;
	const struct tep_format_field *subject;		/* of a switch: the next thread */
	const struct tep_format_field *prev_tid;	/* only of a switch */
	const struct tep_format_field *prev_state;
};

struct sched_records {
	struct sched_kind *kinds;	/* by the index of the recording's kind */
	u32 nr_kinds;
};

/* Call it once the dump's kinds are chosen. */
void sched_records_init(struct sched_records *records, const struct recording *recording);
void sched_records_free(struct sched_records *records);

/* NULL for any other sample. */
static inline const struct sched_kind *sched_kind_of(const struct sched_records *records,
						     const struct sample *sample)
{
	const u32 index = sample->source->kind->index;

	if (index >= records->nr_kinds || !records->kinds[index].role)
		return NULL;
	return &records->kinds[index];
}

/* The first 32 bits of a field, or -1 if the record is too short. */
int sched_number(const struct tep_format_field *field, const struct sample *sample);

/* The name that the record gives its subject. Returns false if it gives none. */
bool sched_subject_comm(const struct sched_kind *kind, const struct sample *sample,
			char comm[COMM_SIZE]);

#endif
