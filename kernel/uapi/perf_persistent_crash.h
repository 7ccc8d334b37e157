/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What the module leaves in memory for after a crash, and /dev/persistent-reserved.
 *
 * This is a stored format, in the machine's byte order. Add kinds of entry, and
 * add to the end of those that nothing follows; never renumber or move anything.
 *
 * Nothing runs at a crash that could write an index. So each page of metadata, a
 * "sheet", says what it is, and a reader finds them all by looking at every
 * multiple of 4096. The sheets with one serial number make a "book".
 */
#ifndef _UAPI_PERF_PERSISTENT_CRASH_H
#define _UAPI_PERF_PERSISTENT_CRASH_H

#include "perf_persistent.h"

#define PERSISTENT_SHEET_MAGIC		0x0a1a7473697372f0ULL
#define PERSISTENT_SHEET_VERSION	1
#define PERSISTENT_SHEET_SAVED		0x5ee5a7ed5ee5a7edULL

/**
 * struct persistent_sheet - the start of a page of metadata; the same in every version
 * @magic: PERSISTENT_SHEET_MAGIC
 * @saved: in a slot's label: PERSISTENT_SHEET_SAVED once a later boot has recovered it
 * @crc: gzip's CRC-32 of the rest of this structure
 * @version: of what follows
 * @page_shift: the sheet has 1 << @page_shift bytes
 * @reserved: zero
 * @address: its own physical address, which tells it from a copy
 * @boot_id: as in /proc/sys/kernel/random/boot_id
 * @event: the serial number of the event that it tells of, or 0 for the machine
 * @book: its book's serial number. A later book has a higher one.
 *
 * Entries follow, and then zeros.
 */
struct persistent_sheet {
	__u64	magic;
	__u64	saved;
	__u32	crc;
	__u16	version;
	__u8	page_shift;
	__u8	reserved;
	__u64	address;
	__u8	boot_id[16];
	__u64	event;
	__u64	book;
};

enum persistent_entry_kind {
	/* Of the machine. */
	PERSISTENT_ENTRY_BOOT		= 1,
	PERSISTENT_ENTRY_MESSAGE	= 2,
	PERSISTENT_ENTRY_SYMBOLS	= 3,
	PERSISTENT_ENTRY_GONE		= 4,
	PERSISTENT_ENTRY_CGROUP		= 5,
	/* Of an event. */
	PERSISTENT_ENTRY_EVENT		= 6,
	PERSISTENT_ENTRY_SOURCE		= 7,
	PERSISTENT_ENTRY_STANDING	= 8,
	PERSISTENT_ENTRY_RING		= 9,
	PERSISTENT_ENTRY_OBJECT		= 10,
	PERSISTENT_ENTRY_IMAGE		= 11,
	/* Of either. */
	PERSISTENT_ENTRY_PIECE		= 12,
};

/**
 * struct persistent_entry - comes before each of the structures below
 * @crc: the sheet's @crc, continued over the rest of this structure and @length more bytes
 * @kind: an enum persistent_entry_kind
 * @length: the bytes that follow. The next entry is at the next multiple of 8.
 */
struct persistent_entry {
	__u32	crc;
	__u16	kind;
	__u16	length;
};

enum persistent_ending {
	PERSISTENT_ENDING_NONE		= 0,	/* it had no time to say */
	PERSISTENT_ENDING_PANIC		= 1,
	PERSISTENT_ENDING_EMERGENCY	= 2,	/* a restart with no shutdown, as by SysRq */
	PERSISTENT_ENDING_RESTART	= 3,
	PERSISTENT_ENDING_HALT		= 4,
	PERSISTENT_ENDING_POWER_OFF	= 5,
};

/* What a slot had in place of a label when the module first saw it in this boot. */
enum persistent_found {
	PERSISTENT_FOUND_LABEL		= 0,
	PERSISTENT_FOUND_ZEROS		= 1,
	PERSISTENT_FOUND_NOISE		= 2,
};

#define PERSISTENT_LOST_BOOTS		8

/* One whose slot was taken before anybody had recovered it. */
struct persistent_lost_boot {
	__u8	boot_id[16];
	__u64	now_real;
	__u32	ending;
	__u32	reserved;
};

/**
 * struct persistent_boot - the only entry of a label
 * @sequence: counts the boots that have taken a slot; 0 in an empty one, and in ordinary memory
 * @now_real: CLOCK_REALTIME when this was last written, which is about once a second
 * @ending: an enum persistent_ending
 * @found: an enum persistent_found
 * @nr_events: how many events have their rings in this slot
 * @nr_lost: how many boots this one has displaced, with those that they had
 * @lost: the newest of those, newest first
 * @now_boot: CLOCK_BOOTTIME at @now_real
 * @now_monotonic: and CLOCK_MONOTONIC
 * @now_raw: and CLOCK_MONOTONIC_RAW
 * @now_perf: and perf's default clock
 * @names_until: from this time on, no PERSISTENT_ENTRY_GONE had room; or 0
 * @nr_oopses: how often the kernel has oopsed
 * @nr_cpus: the possible ones
 * @nr_online_cpus: the most that have been online
 * @reserved: zero
 * @hostname: as from uname(), with a terminator
 * @release: likewise
 * @arch: likewise
 * @reason: what panic() or the restart was told
 *
 * Reserved memory has two slots of one size, and each has a label on its first
 * page and on its last. The fields up to @lost are the same in every version,
 * since the module chooses a slot by them.
 */
struct persistent_boot {
	__u64	sequence;
	__u64	now_real;
	__u32	ending;
	__u32	found;
	__u32	nr_events;
	__u32	nr_lost;
	struct persistent_lost_boot lost[PERSISTENT_LOST_BOOTS];
	__u64	now_boot;
	__u64	now_monotonic;
	__u64	now_raw;
	__u64	now_perf;
	__u64	names_until;
	__u32	nr_oopses;
	__u32	nr_cpus;
	__u32	nr_online_cpus;
	__u32	reserved;
	char	hostname[72];
	char	release[72];
	char	arch[16];
	char	reason[160];
};

/* The text goes on from the entry that has the number before. */
#define PERSISTENT_MESSAGE_CONTINUES	(1U << 0)

/**
 * struct persistent_message - a line of the kernel's log, or a part of one
 * @number: counts the entries from 0
 * @time: CLOCK_BOOTTIME
 * @real_offset: CLOCK_REALTIME less CLOCK_BOOTTIME, when it was copied
 * @task: who printed it; the ids are all ones if that is not known
 * @cpu: and where, or -1
 * @flags: PERSISTENT_MESSAGE_*
 * @text: padded with zeros
 */
struct persistent_message {
	__u64	number;
	__u64	time;
	__u64	real_offset;
	struct persistent_task task;
	__s32	cpu;
	__u32	flags;
	char	text[104];
};

#define PERSISTENT_SYMBOLS_LAST		(1U << 0)

/**
 * struct persistent_symbols - some of the functions of the kernel or of a module
 * @since: they have had their addresses from this time on, on CLOCK_BOOTTIME
 * @end: the address after the last of the table's, or 0 if that is not known
 * @table: the entries of one table have the same number here
 * @part: counts them from 0
 * @flags: PERSISTENT_SYMBOLS_*
 * @reserved: zero
 * @module: empty for the kernel itself, whose functions come in order of address
 *
 * For each function there follow: its address less the one before, or less 0, as
 * a zigzag LEB128; a byte that says how much of the name before it starts with;
 * and the rest of its name, with a terminator.
 */
struct persistent_symbols {
	__u64	since;
	__u64	end;
	__u32	table;
	__u32	part;
	__u32	flags;
	__u32	reserved;
	char	module[PERSISTENT_NAME_SIZE];
};

/* Code was freed, so older symbols of these addresses hold only up to @time. */
struct persistent_gone {
	__u64	start;
	__u64	end;
	__u64	time;
};

/* A cgroup's id. Its path follows, with a terminator. */
struct persistent_cgroup_name {
	__u64	id;
};

#define PERSISTENT_EVENT_ENABLED	(1U << 0)
#define PERSISTENT_EVENT_FROZEN		(1U << 1)
#define PERSISTENT_EVENT_SURVIVES	(1U << 2)

/**
 * struct persistent_event_entry - an event. It is there twice, and the copies are written in turn.
 * @version: the higher is the later
 * @parent: for a snapshot, the serial number of the event that has its sources and maps; or 0
 * @created: as in struct persistent_info, and so are the next five
 * @id: see above
 * @origin: see above
 * @mode: see above
 * @nr_rings: see above
 * @clockid: see above
 * @nr_used_rings: how many of the rings' numbers have one
 * @slept: the time spent suspended before @created
 * @flags: PERSISTENT_EVENT_*
 * @nr_pauses: how many pauses it has had
 * @frozen_time: if it is frozen: when
 * @frozen_cpu: and where
 * @frozen_source: and by which source; all ones if by hand
 * @name: with a terminator
 *
 * PERSISTENT_PAUSES_MAX struct persistent_pause follow, oldest first.
 */
struct persistent_event_entry {
	__u64	version;
	__u64	parent;
	__u64	created;
	__u32	id;
	__u32	origin;
	__u32	mode;
	__u32	nr_rings;
	__s32	clockid;
	__u32	nr_used_rings;
	__u64	slept;
	__u32	flags;
	__u32	nr_pauses;
	__u64	frozen_time;
	__u32	frozen_cpu;
	__u32	frozen_source;
	char	name[PERSISTENT_NAME_SIZE];
};

/*
 * As in struct persistent_source_info. There follow @attr_size bytes of struct
 * perf_event_attr, and two texts with terminators: its name, and that of its format.
 */
struct persistent_source_entry {
	__u64	id;
	__u32	index;
	__s32	cpu;
	__s32	ring;
	__u32	attr_size;
};

/* What a change may alter of a source. One for which both are 0 has no such entry. */
struct persistent_standing {
	__u64	changed;
	__u32	index;
	__u32	state;
};

/*
 * As in struct persistent_ring_info. Each ring has a book to itself. Of two with
 * one @index, the older counts until its header page says that it was replaced.
 */
struct persistent_ring_entry {
	__u64	data_size;
	__u32	index;
	__s32	cpu;
	__u32	format;
	__u32	reserved;
};

/*
 * A run of physical memory. Those of a ring hold its header page and its data.
 * A compact ring's go on with a __u32 for every 32 bytes of data: at (N % size) / 32
 * is the cgroup of a record that names its task, and ends after N bytes were written.
 */
struct persistent_extent {
	__u64	address;
	__u64	size;
};

/* A mapped file, as in struct persistent_map. Its path is a PERSISTENT_TEXT_PATH. */
struct persistent_object_entry {
	__u64	serial;
	__u64	inode;
	__u64	file_size;
	__u64	mtime;
	__u64	ctime;
	__u32	major;
	__u32	minor;
	__u8	build_id_size;
	__u8	reserved[3];
	__u8	build_id[20];
};

struct persistent_range {
	__u64	start;
	__u64	end;
	__u64	offset;
	__u64	object;
};

/**
 * struct persistent_image_entry - the code of a process for a while
 * @serial: the higher is the later, and wins where two have one @pid and @since
 * @since: as in struct persistent_maps
 * @until: likewise, unless the next image of @pid begins before
 * @pid: the process
 * @nr_ranges: in its PERSISTENT_TEXT_RANGES; all ones if they could not be kept
 * @process: who it is
 */
struct persistent_image_entry {
	__u64	serial;
	__u64	since;
	__u64	until;
	__u32	pid;
	__u32	nr_ranges;
	struct persistent_process process;
};

/* What is too long for one entry. The comments give each one's key. */
enum persistent_text {
	PERSISTENT_TEXT_NOTES		= 1,	/* 0: /sys/kernel/notes */
	PERSISTENT_TEXT_STRINGS		= 2,	/* 0: tracefs's printk_formats */
	PERSISTENT_TEXT_DEFINITION	= 3,	/* 0 */
	PERSISTENT_TEXT_FORMAT		= 4,	/* the config in a source's attribute */
	PERSISTENT_TEXT_EXTENTS		= 5,	/* 0: an array of struct persistent_extent */
	PERSISTENT_TEXT_PATH		= 6,	/* an object's serial number */
	PERSISTENT_TEXT_RANGES		= 7,	/* an image's: many struct persistent_range */
};

/* The bytes that follow are those from @offset on, of a text that has @total. */
struct persistent_piece {
	__u64	key;
	__u32	text;
	__u32	total;
	__u32	offset;
	__u32	reserved;
};

/* Until this boot takes a slot: an earlier one has not been recovered. */
#define PERSISTENT_RESERVED_WAITING	(1U << 0)
/* The next surviving event would erase a slot that may have something to salvage. */
#define PERSISTENT_RESERVED_DEAR	(1U << 1)
/* It would erase a boot that has not been recovered. */
#define PERSISTENT_RESERVED_FULL	(1U << 2)

/**
 * struct persistent_reserved - argument of PERSISTENT_IOC_RESERVED; all output
 * @size: size of this structure
 * @flags: zero
 * @address: where the reserved memory is
 * @length: its bytes, which read() gives; or 0 if there is none
 * @room: how many of them are still free for this boot's events
 * @cause: why there is none
 * @state: PERSISTENT_RESERVED_*
 * @reserved: zero
 *
 * Of the slot that this boot has taken, read() gives only the labels, and zeros.
 */
struct persistent_reserved {
	__u32	size;
	__u32	flags;
	__u64	address;
	__u64	length;
	__u64	room;
	char	cause[192];
	__u32	state;
	__u32	reserved;
};

/* Argument of PERSISTENT_IOC_SAVED: that boot's slot may be used again. ENOENT if it has none. */
struct persistent_saved {
	__u32	size;
	__u32	flags;
	__u8	boot_id[16];
};

/* On /dev/persistent-reserved. */
#define PERSISTENT_IOC_RESERVED		_IOWR(PERSISTENT_IOC_MAGIC, 0x30, __u64)
#define PERSISTENT_IOC_SAVED		_IOWR(PERSISTENT_IOC_MAGIC, 0x31, __u64)

#endif /* _UAPI_PERF_PERSISTENT_CRASH_H */
