/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_ROLES_H
#define PERSIST_IO_REPORT_ROLES_H

#include "report/report.h"

/* What a source tells about waits. */
enum role {
	ROLE_NONE,
	ROLE_SWITCH,
	ROLE_WAKING,
	ROLE_WAKEUP,
	ROLE_WAKEUP_NEW,
	ROLE_MIGRATE,
	ROLE_EXEC,
	ROLE_THROTTLE,
	ROLE_ENTER,
	ROLE_EXIT,
	ROLE_NAMED_ENTER,
	ROLE_NAMED_EXIT,
	ROLE_INSERT,
	ROLE_ISSUE,
	ROLE_REQUEUE,
	ROLE_COMPLETE,
	ROLE_IRQ_ENTRY,
	ROLE_IRQ_EXIT,
	ROLE_VECTOR_ENTRY,
	ROLE_VECTOR_EXIT,
	ROLE_SOFTIRQ_ENTRY,
	ROLE_SOFTIRQ_EXIT,
	ROLE_SLOW_RUNQ,
	ROLE_SLOW_IO,
	ROLE_SLOW_SYSCALL,
	NR_ROLES
};

/* The roles that work together. Of merged events, the first that has a topic tells it. */
enum topic {
	TOPIC_SCHED,
	TOPIC_IO,
	TOPIC_SYSCALL,
	TOPIC_IRQ,
	NR_TOPICS
};

/* Places in a part's @fields. */
enum {
	SWITCH_PREV, SWITCH_PREV_COMM, SWITCH_PREV_PRIO, SWITCH_STATE,
	SWITCH_NEXT, SWITCH_NEXT_COMM, SWITCH_NEXT_PRIO
};
enum { WAKE_TID, WAKE_COMM, WAKE_CPU };
enum { MIGRATE_TID, MIGRATE_FROM, MIGRATE_TO };
enum { EXEC_TID, EXEC_OLD_TID };
enum { CALL_ID, CALL_RET };
enum { BLOCK_DEV, BLOCK_SECTOR, BLOCK_SECTORS, BLOCK_RWBS, BLOCK_ERROR };
enum { IRQ_NUMBER, IRQ_NAME };
enum { SLOW_DURATION, SLOW_TID, SLOW_COMM, SLOW_ID, SLOW_RET, SLOW_DEV = SLOW_ID, SLOW_SECTOR };
#define MAX_PART_FIELDS 7

/* The part that one kind of source plays. */
struct part {
	enum role role;
	const char *name;	/* the source's; for a call or a vector, what follows its prefix */
	bool has_fields;
	u32 raw_size;		/* that a record needs for them */
	struct {
		u16 offset;
		u16 size;
	} fields[MAX_PART_FIELDS];
};

/* Why some of a topic's records may be missing, with no gap to show it. */
enum flaw {
	FLAW_ABSENT = 1 << 0,	/* a source that it needs was not recorded */
	FLAW_SAMPLED = 1 << 1,	/* one hit in many */
	FLAW_FILTERED = 1 << 2,
	FLAW_SCOPED = 1 << 3,	/* to a process or a cgroup */
	FLAW_SOME_CPUS = 1 << 4,
};

struct roles {
	struct report *report;
	struct part *parts;	/* by kind */
	u32 nr_parts;
	bool has[NR_ROLES];
	u32 role_flaws[NR_ROLES];
	const struct recording *teller[NR_TOPICS];
	u64 changed[NR_TOPICS];	/* before this, a source may have been out or filtered */
	u64 throttles_since;	/* the same for their source, which no wait depends on */
	u32 flaws[NR_TOPICS];	/* with any, the topic has no waits */
};

void roles_init(struct roles *roles, struct report *report);
void roles_free(struct roles *roles);

/* NULL if the sample has no part to play, or is too short for it. Valid until the next call. */
const struct part *roles_find(struct roles *roles, const struct sample *sample);

/* A field of 4 bytes is taken as signed. */
static inline s64 part_number(const struct part *part, const struct sample *sample, u32 field)
{
	const u8 *at = sample->raw + part->fields[field].offset;

	return part->fields[field].size == sizeof(u64) ? (s64)load_u64(at) : (int)load_u32(at);
}

/* Fills @size bytes, of which the last at least is a NUL. */
void part_string(const struct part *part, const struct sample *sample, u32 field, char *to,
		 size_t size);

#endif
