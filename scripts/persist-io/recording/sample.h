/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_SAMPLE_H
#define PERSIST_IO_RECORDING_SAMPLE_H

#include "base/buf.h"
#include "recording/recording.h"

/* The parts of a perf record that we use. Pointers lead into the record. */
struct sample {
	const struct source *source;
	u64 time;
	u64 ip;
	u64 period;
	u64 cgroup;		/* its id, or 0; see item_cgroup() */
	int pid;		/* these three are -1 if the record does not say */
	int tid;
	int cpu;
	u16 cpumode;		/* PERF_RECORD_MISC_KERNEL, _USER and so on */
	u32 raw_size;
	const u8 *raw;
	u64 chain_length;
	const u64 *chain;	/* addresses, and PERF_CONTEXT_* marks */
	const u64 *values;	/* the part for PERF_SAMPLE_READ */
	const u64 *values_end;
	const u64 *time_word;	/* where @time came from, if it did */
};

/*
 * Parses a PERF_RECORD_SAMPLE, or the sample_id at the end of any other record.
 * @usual is any source that writes to the record's ring. Returns false if the
 * record is damaged, or its source is not loaded.
 */
bool sample_parse(struct sample *sample, const struct perf_event_header *record,
		  const struct recording *recording, const struct source *usual);

/* The same, for a record whose source is known. */
bool sample_parse_as(struct sample *sample, const struct perf_event_header *record,
		     const struct source *source);

/* The symbol that the kernel had at @address when @sample was taken, or NULL. */
const struct ksym *sample_ksym(const struct sample *sample, u64 address);

/* How many words come before a sample's id, or after that of another record; -1 if it has none. */
int sample_id_place(u64 sample_type, bool is_sample);

/* Adds the sample_id that puts a record in a dump at the place of @sample. */
void sample_add_id(struct buf *out, const struct sample *sample);

#endif
