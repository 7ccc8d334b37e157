/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_LEDGER_H
#define PERSIST_IO_PERFDATA_LEDGER_H

#include "recording/stream.h"

/* What one ring has given a dump. */
struct ring_account {
	u64 records;
	u64 lost;		/* or PERSISTENT_UNKNOWN */
	u64 throttled;
	u64 first_time;		/* both 0 if there are none */
	u64 last_time;

	/* Of a compact ring with any item: its count of samples, stored or not, before and after. */
	bool has_span;
	u64 from;
	u64 to;
};

/* Counts a sample or a gap. */
void ring_account_add(struct ring_account *account, const struct item *item);

static inline u64 samples_before(const struct persistent_position *position)
{
	return position->next + position->dropped;
}

/* All that a dump's tail tells. */
struct ledger {
	const struct recording *recording;
	struct ring_account *rings;
	u8 *wants_ksyms;	/* by kind; see ledger.c */
	u32 nr_kinds;
	void *ksym_tree;
	struct buf ksyms;
};

/* What only the command knows. Any may be empty. */
struct postscript {
	struct buf *statuses;	/* by event */
	struct buf file_notes;	/* lines about files whose symbols could not be had */
	struct buf all_notes;	/* those, and any other about names that are missing */
	struct buf bookmark;	/* of an archive */
};

void ledger_init(struct ledger *ledger, const struct recording *recording);

/* Give it each sample and gap that the dump keeps. For a gap, it adds a note to @out. */
void ledger_add(struct ledger *ledger, struct buf *out, const struct item *item);

/* Packs the tail into @tail, and frees the ledger. */
void ledger_close(struct ledger *ledger, struct buf *tail, const struct postscript *postscript);

#endif
