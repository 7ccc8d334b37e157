/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_RECORDING_SIDEBAND_H
#define PERSIST_IO_RECORDING_SIDEBAND_H

#include "recording/stream.h"

struct fork_record {
	struct perf_event_header header;
	int pid;
	int ppid;
	int tid;
	int ptid;
	u64 time;
};

/* The fixed part of PERF_RECORD_MMAP2. That of PERF_RECORD_MMAP ends with @offset. */
struct mapping {
	u32 pid;
	u32 tid;
	u64 start;
	u64 length;
	u64 offset;
	union {
		struct {
			u32 major;
			u32 minor;
			u64 inode;
			u64 generation;
		};
		struct {
			u8 build_id_size;
			u8 reserved[3];
			u8 build_id[20];
		};
	};
	u32 prot;
	u32 flags;
};

/* NULL unless the record is a whole PERF_RECORD_FORK. */
static inline const struct fork_record *sideband_fork(const struct perf_event_header *record)
{
	const struct fork_record *fork = (const void *)record;

	if (record->type != PERF_RECORD_FORK || record->size < sizeof(*fork) || fork->tid <= 0)
		return NULL;
	return fork;
}

/* Returns the thread that a PERF_RECORD_COMM names, and fills in @comm; or 0. */
static inline int sideband_comm(const struct perf_event_header *record, char comm[COMM_SIZE])
{
	const size_t offset = sizeof(*record) + 2 * sizeof(u32);
	const char *name = (const char *)record + offset;
	size_t room = record->size - offset;

	if (record->type != PERF_RECORD_COMM || record->size <= offset)
		return 0;
	memset(comm, 0, COMM_SIZE);
	memcpy(comm, name, strnlen(name, room < COMM_SIZE ? room : COMM_SIZE - 1));
	return load_u32(name - sizeof(u32));
}

/* The process that a record shows to begin or to run exec(); or 0. */
static inline int sideband_new_program(const struct perf_event_header *record)
{
	const struct fork_record *fork = sideband_fork(record);

	if (fork)
		return fork->pid == fork->tid ? fork->pid : 0;
	if (record->type != PERF_RECORD_COMM || !(record->misc & PERF_RECORD_MISC_COMM_EXEC) ||
	    record->size <= sizeof(*record))
		return 0;
	return load_u32(record + 1);
}

/* NULL unless the record is a whole struct mapping of a process's code. */
static inline const char *sideband_code_path(const struct perf_event_header *record)
{
	size_t offset = sizeof(*record);

	if (record->type == PERF_RECORD_MMAP)
		offset += offsetof(struct mapping, major);
	else if (record->type == PERF_RECORD_MMAP2)
		offset += sizeof(struct mapping);
	else
		return NULL;
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER ||
	    record->misc & PERF_RECORD_MISC_MMAP_DATA || record->size <= offset ||
	    (int)load_u32(record + 1) <= 0 ||
	    !memchr((const char *)record + offset, 0, record->size - offset))
		return NULL;
	return (const char *)record + offset;
}

#endif
