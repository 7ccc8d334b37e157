/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The binary interface of /dev/persistent/NAME and /dev/persistent-control.
 *
 * Every structure has one layout for 32-bit and 64-bit programs. Each ioctl
 * argument starts with @size and @flags. Set @size to the sizeof() you were
 * built with and zero what you do not use: the structures grow at their end,
 * and the ioctl numbers do not change when they do. On return @size is the
 * number of bytes that the module filled in.
 */
#ifndef _UAPI_PERF_PERSISTENT_H
#define _UAPI_PERF_PERSISTENT_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PERSISTENT_NAME_SIZE		64
#define PERSISTENT_SOURCE_NAME_SIZE	256

enum persistent_origin {
	PERSISTENT_ORIGIN_KERNEL	= 0,	/* from a definition */
	PERSISTENT_ORIGIN_BOOT		= 1,	/* from the boot option */
	PERSISTENT_ORIGIN_PROCESS	= 2,	/* from perf_event_open() */
};

enum persistent_mode {
	PERSISTENT_MODE_OVERWRITE	= 0,
	PERSISTENT_MODE_KEEP		= 1,
	PERSISTENT_MODE_COUNT		= 2,
};

/**
 * struct persistent_info - argument of PERSISTENT_IOC_INFO; all output
 * @size: size of this structure
 * @flags: zero
 * @id: as in instances/NAME/id
 * @origin: an enum persistent_origin
 * @mode: an enum persistent_mode
 * @nr_sources: sources are numbered from 0
 * @nr_rings: rings are numbered from 0; some numbers may be unused
 * @clockid: the clock of record times, or -1 for perf's default clock
 * @created: CLOCK_BOOTTIME at creation. With @id and the boot id, this tells
 *	an event from every other of the same name.
 * @now: the present time on the records' clock
 * @now_real: CLOCK_REALTIME at @now
 * @now_boot: CLOCK_BOOTTIME at @now
 * @suspended: time that the machine has spent suspended since @created
 * @name: the event's name
 *
 * Times are in nanoseconds, and those of the initial time namespace.
 */
struct persistent_info {
	__u32	size;
	__u32	flags;
	__u32	id;
	__u32	origin;
	__u32	mode;
	__u32	nr_sources;
	__u32	nr_rings;
	__s32	clockid;
	__u64	created;
	__u64	now;
	__u64	now_real;
	__u64	now_boot;
	__u64	suspended;
	char	name[PERSISTENT_NAME_SIZE];
};

/* Read the counter too. For a running clock or hardware event, this interrupts its CPUs. */
#define PERSISTENT_SOURCE_COUNT		(1U << 0)

/* A change has taken the source out. Its count and its records remain. */
#define PERSISTENT_STATE_REMOVED	(1U << 0)
/* It is persistent:mark, which no definition names. */
#define PERSISTENT_STATE_MARK		(1U << 1)
/* The module has a probe of its own on this tracepoint, and no perf counter. */
#define PERSISTENT_STATE_DIRECT		(1U << 2)

/**
 * struct persistent_source_info - argument of PERSISTENT_IOC_SOURCE
 * @size: size of this structure
 * @flags: PERSISTENT_SOURCE_*
 * @index: in: which source
 * @count_cpu: in: the CPU whose count is wanted, or -1 for the sum
 * @attr: in: where to put the source's struct perf_event_attr, or 0
 * @attr_size: in: the room at @attr. The attribute is cut or padded to fit.
 * @cpu: the one CPU that the source is bound to, or -1
 * @ring: the one ring that the source writes to, or -1
 * @reserved: zero
 * @id: the source's id in records, as PERF_SAMPLE_IDENTIFIER or _ID
 * @count: events since creation or the last clear
 * @time_enabled: nanoseconds for which the counter was on, summed over CPUs
 * @time_running: the part of @time_enabled for which it had the hardware
 * @name: as in the definition, or as struct persistent_adopt describes
 * @state: PERSISTENT_STATE_*
 * @padding: zero
 * @changed: when a change last added it, removed it or replaced its filters, on the
 *	records' clock; or 0. Its records from before then may be only a part of its hits.
 * @since: in: 0 for the present count. Or the @moment of an earlier call, on any event,
 *	for a count that is no older than that call. Then no CPU is interrupted twice.
 * @moment: see @since; it is no time
 *
 * The attribute describes the records that read() gives. A source of a
 * definition covers all the event's CPUs and rings. An event from a process
 * has one source for each perf descriptor.
 *
 * A source keeps its index and id for life. A change or a first mark can add
 * one at any time, so ask again about a record whose id is new to you.
 */
struct persistent_source_info {
	__u32	size;
	__u32	flags;
	__u32	index;
	__s32	count_cpu;
	__u64	attr;
	__u32	attr_size;
	__s32	cpu;
	__s32	ring;
	__u32	reserved;
	__u64	id;
	__u64	count;
	__u64	time_enabled;
	__u64	time_running;
	char	name[PERSISTENT_SOURCE_NAME_SIZE];
	__u32	state;
	__u32	padding;
	__u64	changed;
	__u64	since;
	__u64	moment;
};

enum persistent_format {
	/* struct persistent_record, written backward */
	PERSISTENT_FORMAT_COMPACT	= 0,
	/* perf's records, written backward */
	PERSISTENT_FORMAT_PERF		= 1,
	/* perf's side-band records, written forward; holds no samples */
	PERSISTENT_FORMAT_SIDEBAND	= 2,
};

/* Fill in @records, @lost and the times too. This walks a part of the ring. */
#define PERSISTENT_RING_STATS		(1U << 0)

/* A number of records that cannot be known. */
#define PERSISTENT_UNKNOWN		(~0ULL)

/**
 * struct persistent_ring_info - argument of PERSISTENT_IOC_RING
 * @size: size of this structure
 * @flags: PERSISTENT_RING_*
 * @index: in: which ring. An unused number gets ENXIO.
 * @cpu: the CPU that writes to it, or -1 for a ring that follows a task
 * @format: an enum persistent_format: what a mapping of the ring holds
 * @reserved: zero
 * @data_size: bytes of records that the ring holds
 * @mmap_offset: the offset to give to mmap(); may need a 64-bit off_t
 * @mmap_size: the length to give to mmap(): the header page and the data
 * @records: samples that a new reader would get
 * @lost: samples since the last clear that it would not, or PERSISTENT_UNKNOWN
 * @throttled: how often perf has throttled a source since the last clear. For
 *	perf's rings, only as far as the records tell, with PERSISTENT_RING_STATS.
 * @first_time: time of the oldest of @records, or 0
 * @last_time: time of the newest, or 0
 */
struct persistent_ring_info {
	__u32	size;
	__u32	flags;
	__u32	index;
	__s32	cpu;
	__u32	format;
	__u32	reserved;
	__u64	data_size;
	__u64	mmap_offset;
	__u64	mmap_size;
	__u64	records;
	__u64	lost;
	__u64	throttled;
	__u64	first_time;
	__u64	last_time;
};

/**
 * struct persistent_position - a place in one ring's history
 * @next: where the next record is. In a compact ring it grows by one for each
 *	PERF_RECORD_SAMPLE. In the others it grows by each record's size.
 * @dropped: how many of the records that did not fit have been reported
 * @clears: how often the event had been cleared
 */
struct persistent_position {
	__u64	next;
	__u64	dropped;
	__u64	clears;
};

/* The event was cleared since the last frame; @lost counts what was unread. */
#define PERSISTENT_FRAME_CLEARED	(1U << 0)
/* The CPU came back from hotplug, and recording could not resume on it. */
#define PERSISTENT_FRAME_CPU_LOST	(1U << 1)

/**
 * struct persistent_frame - the unit of read() and PERSISTENT_IOC_READ
 * @size: bytes in the frame, with this header
 * @flags: PERSISTENT_FRAME_*
 * @header_size: where the records start
 * @reserved: zero
 * @ring: the ring that the records come from
 * @cpu: its CPU, or -1
 * @lost: samples missing between the ring's previous frame and this one's
 *	first record, or PERSISTENT_UNKNOWN
 * @position: the place after that gap and before the first record
 *
 * Zero or more whole records follow, oldest first, in the format of
 * <linux/perf_event.h> whatever the ring's own format.
 *
 * From a compact ring come PERF_RECORD_SAMPLE and PERF_RECORD_COMM only. A
 * COMM names the task of the samples that follow it in that ring, and each
 * frame with samples starts with one. The sample_type is IDENTIFIER, IP, TID,
 * TIME, CPU and PERIOD, plus CALLCHAIN and RAW where the source has them, and
 * sample_id_all is set.
 *
 * From the other rings come perf's records as it wrote them. What a
 * PERF_RECORD_LOST among them says is counted in some frame's @lost as well.
 */
struct persistent_frame {
	__u32	size;
	__u32	flags;
	__u16	header_size;
	__u16	reserved[3];
	__u32	ring;
	__s32	cpu;
	__u64	lost;
	struct persistent_position position;
};

/* A buffer of this size holds any record. Less may get EMSGSIZE. */
#define PERSISTENT_READ_MIN		(68 * 1024)

/* If the last pass is complete, begin one that ends at the newest record. */
#define PERSISTENT_READ_BEGIN		(1U << 0)
/* From a compact ring, give each COMM as a struct persistent_comm. */
#define PERSISTENT_READ_CGROUPS		(1U << 1)

/* The id of the cgroup "/". */
#define PERSISTENT_CGROUP_ROOT		1

/**
 * struct persistent_comm - a PERF_RECORD_COMM, with PERSISTENT_READ_CGROUPS
 * @header: a struct perf_event_header
 * @pid: the process
 * @tid: the thread
 * @comm: its name, with a terminator
 * @cgroup: the low 32 bits of the id of its version-2 cgroup. To perf's parsers,
 *	this is padding after @comm.
 * @sample_id: as in any COMM
 *
 * One comes also when only the cgroup has changed.
 */
struct persistent_comm {
	__u64	header;
	__u32	pid;
	__u32	tid;
	char	comm[16];
	__u64	cgroup;
	__u64	sample_id[4];
};

/**
 * struct persistent_read - argument of PERSISTENT_IOC_READ
 * @size: size of this structure
 * @flags: PERSISTENT_READ_*
 * @ring: in: which ring. An unused number reads as empty.
 * @buf_size: in: the room at @buf. One call uses at most 2 MiB.
 * @buf: in: where to put the frames
 * @length: bytes of whole frames put at @buf; may be 0 at the end of a pass
 * @more: 1 if the pass has more to give, 0 if it is complete
 *
 * This reads one ring and never waits. It goes in passes, so that a reader
 * reaches an end however fast the writer is. Every sample that was written
 * before a pass began is either given or counted in a frame's @lost.
 */
struct persistent_read {
	__u32	size;
	__u32	flags;
	__u32	ring;
	__u32	buf_size;
	__u64	buf;
	__u32	length;
	__u32	more;
};

/**
 * struct persistent_seek - argument of PERSISTENT_IOC_SEEK
 * @size: size of this structure
 * @flags: zero
 * @ring: which ring
 * @reserved: zero
 * @position: where this file's next read of the ring starts. A place that the
 *	ring has not reached gets ERANGE.
 */
struct persistent_seek {
	__u32	size;
	__u32	flags;
	__u32	ring;
	__u32	reserved;
	struct persistent_position position;
};

/**
 * struct persistent_locate - argument of PERSISTENT_IOC_LOCATE
 * @size: size of this structure
 * @flags: zero
 * @ring: in: which ring. An adopted event gets EOPNOTSUPP.
 * @reserved: zero
 * @time: in: the samples from this time on are wanted
 * @count: in: but at most this many of the newest, unless it is 0
 * @position: the place before the first of those, for PERSISTENT_IOC_SEEK. If
 *	the ring no longer has an older sample, it is that of the last clear.
 *
 * This takes a time that grows with the samples that are wanted, not with the ring.
 */
struct persistent_locate {
	__u32	size;
	__u32	flags;
	__u32	ring;
	__u32	reserved;
	__u64	time;
	__u64	count;
	struct persistent_position position;
};

#define PERSISTENT_PAUSE_STOPPED	(1U << 0)
#define PERSISTENT_PAUSE_FROZEN		(1U << 1)
/* Old pauses have been joined for want of room. Between them, it did record. */
#define PERSISTENT_PAUSE_SEVERAL	(1U << 2)

#define PERSISTENT_PAUSES_MAX		64

/**
 * struct persistent_pause - a time for which an event did not record
 * @from: all hits up to this time were recorded
 * @to: and all from this time on; or PERSISTENT_UNKNOWN while the pause lasts
 * @flags: PERSISTENT_PAUSE_*
 * @reserved: zero
 *
 * Sources stop and start one by one, so a few records may lie between the two.
 */
struct persistent_pause {
	__u64	from;
	__u64	to;
	__u32	flags;
	__u32	reserved;
};

/**
 * struct persistent_pauses - argument of PERSISTENT_IOC_PAUSES
 * @size: size of this structure
 * @flags: zero
 * @nr: how many pauses there have been since creation or the last clear
 * @reserved: zero
 * @buf: in: room for PERSISTENT_PAUSES_MAX struct persistent_pause; oldest first
 */
struct persistent_pauses {
	__u32	size;
	__u32	flags;
	__u32	nr;
	__u32	reserved;
	__u64	buf;
};

/**
 * struct persistent_trace_format - argument of PERSISTENT_IOC_FORMAT
 * @size: size of this structure
 * @flags: zero
 * @index: in: which source. One that is not a tracepoint gets ENODATA.
 * @buf_size: in: the room at @buf
 * @buf: in: where to put the text of the tracepoint's format file in tracefs
 * @length: its bytes, with no terminator. If that is @buf_size, it may be cut.
 * @reserved: zero
 * @name: "system:event"
 *
 * This lets a reader decode records with no access to tracefs.
 */
struct persistent_trace_format {
	__u32	size;
	__u32	flags;
	__u32	index;
	__u32	buf_size;
	__u64	buf;
	__u32	length;
	__u32	reserved;
	char	name[PERSISTENT_SOURCE_NAME_SIZE];
};

/**
 * struct persistent_map - a range of a process's memory that held code
 * @size: bytes in this structure with its path, a multiple of 8
 * @path_offset: where the path starts in it
 * @start: the first address
 * @end: the address after the last
 * @offset: the place in the file that @start shows
 * @major: the file's device, as in /proc/PID/maps
 * @minor: likewise
 * @inode: the file's number there, or 0 for a special mapping such as [vdso]
 * @file_size: the file's bytes at the time
 * @mtime: when it had last been written, in nanoseconds since 1970
 * @ctime: when its inode had last been changed. An older module has the path
 *	here, as @path_offset tells.
 * @build_id_size: 0 unless its first page was in memory, and has a build id
 * @reserved: zero
 * @build_id: that id
 *
 * The path has a terminator, and is the one in the process's mount namespace.
 * What it names today, or in another namespace, may be other code, even with
 * the same size and time.
 */
struct persistent_map {
	__u32	size;
	__u32	path_offset;
	__u64	start;
	__u64	end;
	__u64	offset;
	__u32	major;
	__u32	minor;
	__u64	inode;
	__u64	file_size;
	__u64	mtime;
	__u64	ctime;
	__u8	build_id_size;
	__u8	reserved[3];
	__u8	build_id[20];
};

/* The sample was taken in execve(), with the old program's registers and none of its maps. */
#define PERSISTENT_PROCESS_LOADING	(1U << 0)

/**
 * struct persistent_process - who a sampled process was
 * @started: when it began, on CLOCK_BOOTTIME; 0 if the module is older than this
 * @replaced: from this time on, its pid may have been a later program's; 0 if
 *	no such program has been sampled
 * @own_pid: its pid in its own namespace
 * @pid_namespace: that namespace's inode number
 * @uid: its effective user, as the initial namespace has it
 * @flags: PERSISTENT_PROCESS_*
 */
struct persistent_process {
	__u64	started;
	__u64	replaced;
	__u32	own_pid;
	__u32	pid_namespace;
	__u32	uid;
	__u32	flags;
};

/**
 * struct persistent_maps - argument of PERSISTENT_IOC_MAPS
 * @size: size of this structure
 * @flags: zero
 * @pid: in: a sample's process
 * @buf_size: in: the room at @buf
 * @time: in: the sample's time
 * @buf: in: where to put the struct persistent_map, in order of address
 * @since: the answer holds for that process's samples from this time on
 * @until: and up to this one. For a later sample, ask again.
 * @length: the bytes that the maps take. If more than @buf_size, none is given.
 * @reserved: zero
 * @process: who had those maps. @size may leave it out.
 *
 * This tells what code a process had mapped when it was sampled, also after its
 * exit or exec. There are no maps if it ended before they could be read. ENOENT
 * means that they were not kept for want of room, and EOPNOTSUPP that the event
 * keeps none: it was adopted, or its samples have no user addresses.
 */
struct persistent_maps {
	__u32	size;
	__u32	flags;
	__u32	pid;
	__u32	buf_size;
	__u64	time;
	__u64	buf;
	__u64	since;
	__u64	until;
	__u32	length;
	__u32	reserved;
	struct persistent_process process;
};

/**
 * struct persistent_cgroup - argument of PERSISTENT_IOC_CGROUP
 * @size: size of this structure
 * @flags: zero
 * @id: in: a cgroup's id, from a record of this event
 * @buf: in: where to put its path, as the initial cgroup namespace has it
 * @buf_size: in: the room at @buf. PATH_MAX is enough; too little gets EMSGSIZE.
 * @length: the path's bytes, with its terminator
 *
 * Only the id's low 32 bits count. ENOENT means that the cgroup was removed too
 * long ago, or that its path is too long. An adopted event gets EOPNOTSUPP if
 * PERF_SAMPLE_CGROUP does not follow the version-2 hierarchy on this machine.
 */
struct persistent_cgroup {
	__u32	size;
	__u32	flags;
	__u64	id;
	__u64	buf;
	__u32	buf_size;
	__u32	length;
};

/**
 * struct persistent_module - argument of PERSISTENT_IOC_MODULE
 * @size: size of this structure
 * @flags: zero
 * @name: in: a module that /proc/modules lists, with a terminator
 * @since: it has had its addresses from this time on, on CLOCK_BOOTTIME. In an
 *	older sample they may be another's.
 * @text: where its code starts, or 0 if its load was not noted
 * @init: where its init code starts; 0 once it is live
 * @text_size: the bytes at @text
 * @init_size: the bytes at @init
 *
 * Loads are noted from that of perf_persistent on, for 1024 modules at a time.
 * For any other name, @since holds if /proc/modules has it as live before the
 * call and after. Addresses and sizes are 0 unless the device's opener had
 * CAP_SYSLOG.
 */
struct persistent_module {
	__u32	size;
	__u32	flags;
	char	name[PERSISTENT_NAME_SIZE];
	__u64	since;
	__u64	text;
	__u64	init;
	__u32	text_size;
	__u32	init_size;
};

/**
 * struct persistent_refusal - argument of PERSISTENT_IOC_REFUSAL; all output
 * @size: size of this structure
 * @flags: zero
 * @error: the errno of this file's last request, or 0 if it succeeded
 * @reserved: zero
 * @cause: as in error_log
 * @word: the offending word, or empty. Unprintable bytes are shown as '?'.
 * @place: for a fault inside a word, such as a filter: which byte of the command
 *	it is at, counting from 1. Otherwise 0.
 * @padding: zero
 */
struct persistent_refusal {
	__u32	size;
	__u32	flags;
	__u32	error;
	__u32	reserved;
	char	cause[192];
	char	word[128];
	__u32	place;
	__u32	padding;
};

/* The rings were mapped writable, so perf keeps their oldest records. */
#define PERSISTENT_ADOPT_KEEP		(1U << 0)

#define PERSISTENT_ADOPT_MAX		65536

/**
 * struct persistent_adopt - argument of PERSISTENT_IOC_ADOPT; all input
 * @size: size of this structure
 * @flags: PERSISTENT_ADOPT_*
 * @nr_fds: from 1 to PERSISTENT_ADOPT_MAX
 * @reserved: zero
 * @fds: an array of __s32: descriptors from perf_event_open(), which become
 *	the sources in this order
 * @labels: 0, or an array of __u64, each 0 or the address of a name for that
 *	source. The default is what a definition would call it.
 * @name: the event's name, with a terminator
 *
 * This makes an opened event, as writing a definition does. The perf events
 * and their rings are shared, not copied, and are not changed.
 */
struct persistent_adopt {
	__u32	size;
	__u32	flags;
	__u32	nr_fds;
	__u32	reserved;
	__u64	fds;
	__u64	labels;
	char	name[PERSISTENT_NAME_SIZE];
};

/* For PERSISTENT_IOC_CHANGE: only tell whether it would be accepted. */
#define PERSISTENT_COMMAND_TRY		(1U << 0)

#define PERSISTENT_MARK_MAX		1024

/**
 * struct persistent_command - argument of PERSISTENT_IOC_CHANGE and _MARK; all input
 * @size: size of this structure
 * @flags: PERSISTENT_COMMAND_*
 * @id: the event, as in instances/NAME/id
 * @length: bytes at @text, with no terminator
 * @text: what would be written to instances/NAME/change or instances/NAME/mark
 */
struct persistent_command {
	__u32	size;
	__u32	flags;
	__u32	id;
	__u32	length;
	__u64	text;
};

/**
 * struct persistent_by_hand - argument of PERSISTENT_IOC_FREEZE and _SNAPSHOT
 * @size: size of this structure
 * @flags: zero
 * @id: in: the event, as in instances/NAME/id
 * @reserved: zero
 * @name: the frozen event: that one, or its new snapshot
 */
struct persistent_by_hand {
	__u32	size;
	__u32	flags;
	__u32	id;
	__u32	reserved;
	char	name[PERSISTENT_NAME_SIZE];
};

#define PERSISTENT_IOC_MAGIC		0xb9

/* On both devices. On the control device: for all that the file has made. */
#define PERSISTENT_IOC_DETACH		_IO(PERSISTENT_IOC_MAGIC, 0x00)
#define PERSISTENT_IOC_ATTACH		_IO(PERSISTENT_IOC_MAGIC, 0x01)

/* On /dev/persistent/NAME. The size in the number is that of @size, @flags. */
#define PERSISTENT_IOC_INFO		_IOWR(PERSISTENT_IOC_MAGIC, 0x10, __u64)
#define PERSISTENT_IOC_SOURCE		_IOWR(PERSISTENT_IOC_MAGIC, 0x11, __u64)
#define PERSISTENT_IOC_RING		_IOWR(PERSISTENT_IOC_MAGIC, 0x12, __u64)
#define PERSISTENT_IOC_READ		_IOWR(PERSISTENT_IOC_MAGIC, 0x13, __u64)
#define PERSISTENT_IOC_SEEK		_IOWR(PERSISTENT_IOC_MAGIC, 0x14, __u64)
#define PERSISTENT_IOC_FORMAT		_IOWR(PERSISTENT_IOC_MAGIC, 0x15, __u64)
#define PERSISTENT_IOC_MAPS		_IOWR(PERSISTENT_IOC_MAGIC, 0x16, __u64)
#define PERSISTENT_IOC_LOCATE		_IOWR(PERSISTENT_IOC_MAGIC, 0x17, __u64)
#define PERSISTENT_IOC_PAUSES		_IOWR(PERSISTENT_IOC_MAGIC, 0x18, __u64)
#define PERSISTENT_IOC_CGROUP		_IOWR(PERSISTENT_IOC_MAGIC, 0x19, __u64)
#define PERSISTENT_IOC_MODULE		_IOWR(PERSISTENT_IOC_MAGIC, 0x1a, __u64)

/* On /dev/persistent-control. */
#define PERSISTENT_IOC_REFUSAL		_IOWR(PERSISTENT_IOC_MAGIC, 0x20, __u64)
#define PERSISTENT_IOC_ADOPT		_IOWR(PERSISTENT_IOC_MAGIC, 0x21, __u64)
#define PERSISTENT_IOC_CHANGE		_IOWR(PERSISTENT_IOC_MAGIC, 0x22, __u64)
#define PERSISTENT_IOC_MARK		_IOWR(PERSISTENT_IOC_MAGIC, 0x23, __u64)
#define PERSISTENT_IOC_FREEZE		_IOWR(PERSISTENT_IOC_MAGIC, 0x24, __u64)
#define PERSISTENT_IOC_SNAPSHOT		_IOWR(PERSISTENT_IOC_MAGIC, 0x25, __u64)

/*
 * What follows is the memory of a compact ring: one header page, then the
 * data. The page starts with a struct perf_event_mmap_page, of which
 * data_head, data_tail, data_offset and data_size are filled in.
 */
#define PERSISTENT_STATE_OFFSET		2048

/**
 * struct persistent_ring_state - at PERSISTENT_STATE_OFFSET in the header page
 * @reserved_head: like data_head, but moved before a record is written. Bytes
 *	more than data_size above it may have been overwritten.
 * @dropped: samples that did not fit, and were never stored
 * @lock: odd while data_head, data_tail or the fields below are changing
 * @stored: samples stored before data_head
 * @tail_stored: @stored at the last clear. That is where data_tail is, unless
 *	a change of size has since moved it up to the oldest record that it kept.
 * @tail_dropped: @dropped at the last clear
 * @clears: how often the event has been cleared
 * @replaced: 1 once a change of size has moved the records to another ring, and
 *	this one gets no more. Map the ring again; heads and counts carry over.
 */
struct persistent_ring_state {
	__u64	reserved_head;
	__u64	dropped;
	__u64	lock;
	__u64	stored;
	__u64	tail_stored;
	__u64	tail_dropped;
	__u64	clears;
	__u64	replaced;
};

/* The low bits of @misc are PERF_RECORD_MISC_KERNEL or _USER. */
#define PERSISTENT_RECORD_TASK		(1U << 8)
#define PERSISTENT_RECORD_PERIOD	(1U << 9)
#define PERSISTENT_RECORD_CALLCHAIN	(1U << 10)
#define PERSISTENT_RECORD_RAW		(1U << 11)

/**
 * struct persistent_record - a sample in a compact ring
 * @source: the source's index
 * @trace_flags: a tracepoint's common_flags
 * @preempt_count: a tracepoint's common_preempt_count
 * @misc: the CPU mode, and PERSISTENT_RECORD_* for each part that follows
 * @size: bytes in the record, a multiple of 8; placed as in perf_event_header
 * @time: CLOCK_BOOTTIME
 * @ip: the instruction pointer
 *
 * The optional parts follow in this order:
 *
 * TASK: a struct persistent_task. Without it, the task is that of the record
 * written just before.
 *
 * PERIOD: a __u64. Without it, the period is 1.
 *
 * CALLCHAIN: a __u64 count and that many addresses, as in perf.
 *
 * RAW: the tracepoint's record from its byte 4 (common_pid) on.
 */
struct persistent_record {
	__u16	source;
	__u8	trace_flags;
	__u8	preempt_count;
	__u16	misc;
	__u16	size;
	__u64	time;
	__u64	ip;
};

struct persistent_task {
	__u32	pid;
	__u32	tid;
	char	comm[16];
};

#endif /* _UAPI_PERF_PERSISTENT_H */
