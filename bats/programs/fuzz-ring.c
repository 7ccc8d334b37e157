// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-ring module|tools ROUNDS NAME
 * fuzz-ring set NAME RING head|type|OFFSET VALUE
 *
 * Damage the rings of a stopped, adopted event through test_scribble, and have
 * the module's readers or the tools read them. Its samples must start with their
 * id. The last ring is spared, and must have samples: they show that a reader
 * has got past the damage.
 *
 * "set" writes the "head", or the "type" or the word at an offset of the newest record.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/fuzz.h"

#define MAX_RINGS 8
#define MAX_SOURCES 16
#define MAX_RECORDS 8192
#define OUTLET_SIZE (512 * 1024)
/* perf keeps the types from here on for its files. */
#define FIRST_FILE_TYPE 64

static struct ring {
	struct persistent_ring_info info;
	bool is_forward;
	char *mapped, *intact, *image;	/* each the header page and the data */
	__u32 starts[MAX_RECORDS];	/* of the intact records, in the data */
	__u32 nr_records;
	__u64 followed;			/* where the reader that stays has got to */
} rings[MAX_RINGS];

static __u64 ids[MAX_SOURCES], buffer[PERSISTENT_READ_MIN / sizeof(__u64)];
static struct persistent_info info;
static const char *name;
static size_t page;
static int device;

static struct perf_event_mmap_page *header_of(char *image)
{
	return (struct perf_event_mmap_page *)image;
}

/* The number of bytes that the header page says were written. */
static __u64 head_of(const struct ring *ring)
{
	__u64 head = header_of(ring->image)->data_head;

	return (ring->is_forward ? head : -head) & ~7ULL;
}

static char *data_at(const struct ring *ring, __u64 offset)
{
	return ring->image + page + (offset & (ring->info.data_size - 1));
}

static void install(const struct ring *ring)
{
	char text[64];

	sprintf(text, "%lx %lx %llx", (unsigned long)ring->mapped, (unsigned long)ring->image,
		ring->info.mmap_size);
	check(!put_file("/sys/module/test_scribble/parameters/copy", text, strlen(text)),
	      "test_scribble refused");
}

static void load_ring(struct ring *ring, __u32 index)
{
	__u64 first;

	ring->info = (struct persistent_ring_info) {
		.size = sizeof(ring->info), .flags = PERSISTENT_RING_STATS, .index = index
	};
	check(!ioctl(device, PERSISTENT_IOC_RING, &ring->info), "RING: %m");
	ring->is_forward = ring->info.format == PERSISTENT_FORMAT_SIDEBAND;
	ring->mapped = mmap(NULL, ring->info.mmap_size, PROT_READ, MAP_SHARED, device,
			    ring->info.mmap_offset);
	ring->intact = malloc(ring->info.mmap_size);
	ring->image = malloc(ring->info.mmap_size);
	check(ring->mapped != MAP_FAILED && ring->intact && ring->image, "mmap: %m");
	memcpy(ring->intact, ring->mapped, ring->info.mmap_size);
	memcpy(ring->image, ring->mapped, ring->info.mmap_size);

	first = ring->is_forward ? 0 : -head_of(ring);
	for (__u64 at = 0; at < head_of(ring) && ring->nr_records < MAX_RECORDS;) {
		ring->starts[ring->nr_records++] = (first + at) & (ring->info.data_size - 1);
		at += ((struct perf_event_header *)data_at(ring, first + at))->size;
	}
}

static void load_event(void)
{
	page = getpagesize();
	device = open_event(name, O_RDONLY);
	info = event_info(device);
	check(info.nr_rings <= MAX_RINGS && info.nr_sources <= MAX_SOURCES, "too large an event");
	for (__u32 i = 0; i < info.nr_rings; i++)
		load_ring(&rings[i], i);
	for (__u32 i = 0; i < info.nr_sources; i++) {
		struct persistent_source_info source = { .size = sizeof(source), .index = i };

		check(!ioctl(device, PERSISTENT_IOC_SOURCE, &source), "SOURCE: %m");
		ids[i] = source.id;
	}
}

static void damage_header(struct ring *ring)
{
	struct perf_event_mmap_page *header = header_of(ring->image);
	__u64 size = ring->info.data_size;

	switch (below(6)) {
	case 0:
		header->data_head = odd_number();
		break;
	case 1:
		header->data_head += (int)below(512) - 256;
		break;
	case 2:
		/* Whole laps, so that the records are still found. */
		header->data_head += (one_in(2) ? odd_number() : -1ULL) * size;
		header->data_tail = header->data_head & -size;
		break;
	case 3:
		header->data_head = PICK(((__u64[]){ 0, 8, -8, size, -size }));
		header->data_tail = header->data_head - below(2) * size;
		break;
	case 4:
		header->data_tail = odd_number();
		break;
	default:
		for (size_t i = 0; i < sizeof(*header) / sizeof(__u64); i++)
			((__u64 *)header)[i] = odd_number();
	}
}

/* A record of that size starts wherever a reader looks. */
static void fill_ring(struct ring *ring, __u32 type, __u16 size)
{
	for (__u64 i = 0; i < ring->info.data_size; i += sizeof(struct perf_event_header))
		*(struct perf_event_header *)data_at(ring, i) =
			(struct perf_event_header) { .type = type, .size = size };
}

/* With @gently, the sizes stay, so that a reader gets to all the other damage. */
static void damage_record(struct ring *ring, bool gently)
{
	__u32 start = ring->starts[below(ring->nr_records)];
	struct perf_event_header *record = (void *)data_at(ring, start);
	__u32 size = ((struct perf_event_header *)(ring->intact + page + start))->size;
	__u32 at = start + 8 + below(size - 8);
	__u64 value = odd_number();

	switch (below(gently ? 8 : 11)) {
	case 0:
		record->type = one_in(4) ? value : below(24);
		break;
	case 1:
		record->misc = below(65536);
		break;
	case 2:
		*data_at(ring, at) ^= 1 << below(8);
		break;
	case 3:
	case 4:
		memcpy(data_at(ring, at & ~3), &value, sizeof(__u32));
		break;
	case 5:
	case 6:
		memcpy(data_at(ring, at & ~7), &value, sizeof(value));
		break;
	case 7:
		/* No string ends. */
		memset(data_at(ring, at), 'a' + below(128), start + size - at);
		break;
	case 8:
		record->size = one_in(2) ? value : 8 * below(size / 4);
		break;
	case 9:
		/* Two records where there was one. */
		record->size = (at & ~7) - start;
		*(struct perf_event_header *)data_at(ring, at & ~7) = (struct perf_event_header) {
			.type = below(12), .size = size - record->size
		};
		break;
	default:
		size = PICK(((__u32[]){ 8, 16, 16376, 16384, 65528 }));
		fill_ring(ring, below(12), size);
	}
}

/* The most records that a ring can hold, where an offset plus its size overflows. */
static void fill_to_last_offset(struct ring *ring)
{
	struct perf_event_mmap_page *header = header_of(ring->image);

	fill_ring(ring, PERF_RECORD_EXIT, sizeof(struct perf_event_header));
	header->data_head = ring->is_forward ? -8ULL : 8;
	header->data_tail = header->data_head - ring->info.data_size;
}

/* The first round leaves the rings intact, to show that a loss is not always reported. */
static void damage_rings(bool mostly_gently)
{
	for (struct ring *ring = rings; ring < rings + info.nr_rings - 1; ring++) {
		bool gently = mostly_gently ? !one_in(4) : one_in(4);

		check(ring->nr_records, "ring %u is empty", ring->info.index);
		memcpy(ring->image, ring->intact, ring->info.mmap_size);
		for (int n = fuzz.round == 1 ? 0 : below(gently ? ring->nr_records : 4); n; n--)
			damage_record(ring, gently);
		if (fuzz.round > 1 && !gently && one_in(2))
			damage_header(ring);
		if (fuzz.round == 2)
			fill_to_last_offset(ring);
		install(ring);
	}
}

static bool is_nonsense(const struct perf_event_header *record)
{
	if (record->type != PERF_RECORD_SAMPLE)
		return !record->type || record->type >= FIRST_FILE_TYPE;
	for (__u32 i = 0; record->size > sizeof(*record) && i < info.nr_sources; i++)
		if (ids[i] == *(const __u64 *)(record + 1))
			return false;
	return true;
}

/* One reader's way through one ring. */
struct walk {
	__u64 at, bytes, samples;
	bool has_gap, has_nonsense;
};

static void check_record(const struct ring *ring, struct walk *walk,
			 const struct perf_event_header *record)
{
	__u64 start = ring->is_forward ? walk->at : -(walk->at + record->size);

	for (size_t i = 0; i < record->size; i += 8)
		check(!memcmp((const char *)record + i, data_at(ring, start + i), 8),
		      "ring %u does not hold what was given at %#llx", ring->info.index, walk->at);
	walk->at += record->size;
	walk->bytes += record->size;
	check(walk->bytes <= ring->info.data_size, "ring %u gives more than it holds",
	      ring->info.index);
	walk->samples += record->type == PERF_RECORD_SAMPLE;
	walk->has_nonsense |= is_nonsense(record);
}

static void check_frames(struct walk *walks, size_t length)
{
	for (const char *at = (char *)buffer, *end = at + length; at < end;) {
		const struct persistent_frame *frame = (const void *)at;
		const char *frame_end = at + frame->size;
		const struct ring *ring;
		struct walk *walk;

		check(frame->size >= sizeof(*frame) && frame_end <= end &&
		      frame->header_size == sizeof(*frame) && frame->ring < info.nr_rings,
		      "a bad frame");
		ring = &rings[frame->ring];
		walk = &walks[frame->ring];
		/* Only samples count as lost, and a side-band ring has none. */
		check(frame->position.next == walk->at || frame->lost || ring->is_forward,
		      "ring %u jumps from %#llx to %#llx in silence", frame->ring, walk->at,
		      frame->position.next);
		walk->has_gap |= frame->lost;
		walk->at = frame->position.next;
		for (at += sizeof(*frame); at < frame_end;) {
			const struct perf_event_header *record = (const void *)at;

			check(record->size && !(record->size % 8) && at + record->size <= frame_end,
			      "a record of %u bytes", record->size);
			check_record(ring, walk, record);
			at += record->size;
		}
	}
}

static void check_ends(const struct walk *walks, const char *who)
{
	for (__u32 i = 0; i < info.nr_rings; i++)
		check(walks[i].at == head_of(&rings[i]), "%s is at %#llx of ring %u, not at %#llx",
		      who, walks[i].at, i, head_of(&rings[i]));
}

/* Returns whether there is damage that nobody can take for records. */
static bool read_afresh(void)
{
	int fd = open_event(name, O_RDONLY | O_NONBLOCK);
	struct walk walks[MAX_RINGS] = {};
	bool is_plain = false;
	ssize_t got;

	while ((got = read(fd, buffer, sizeof(buffer))) > 0)
		check_frames(walks, got);
	check(got && errno == EAGAIN, "read: %m");
	close(fd);
	check_ends(walks, "a new reader");

	for (__u32 i = 0; i < info.nr_rings; i++) {
		struct persistent_ring_info stats = {
			.size = sizeof(stats), .flags = PERSISTENT_RING_STATS, .index = i
		};

		check(!ioctl(device, PERSISTENT_IOC_RING, &stats), "RING: %m");
		check(rings[i].is_forward ||
		      (stats.records <= walks[i].samples &&
		       (stats.lost || (stats.records == walks[i].samples && !walks[i].has_gap))),
		      "ring %u has %llu samples, but tells of %llu and %llu lost", i,
		      walks[i].samples, stats.records, stats.lost);
		is_plain |= walks[i].has_gap || walks[i].has_nonsense;
	}
	check(fuzz.round > 1 || !is_plain, "the intact rings seem damaged");
	return is_plain;
}

/* This reader stays, so it sees each head go back and forth. */
static void read_on(void)
{
	struct walk walks[MAX_RINGS] = {};

	for (__u32 i = 0; i < info.nr_rings; i++) {
		struct persistent_read request = {
			.size = sizeof(request),
			.flags = PERSISTENT_READ_BEGIN,
			.ring = i,
			.buf = (uintptr_t)buffer,
			.buf_size = sizeof(buffer),
		};

		walks[i].at = rings[i].followed;
		do {
			check(!ioctl(device, PERSISTENT_IOC_READ, &request), "READ: %m");
			check_frames(walks, request.length);
		} while (request.more);
		rings[i].followed = walks[i].at;
	}
	check_ends(walks, "the reader that stays");
}

struct replayed {
	struct perf_event_header header;
	__u64 time, chain_length, chain[];
};

/* As perf record does. The ring is large enough not to wrap. */
static void read_through_pmu(void)
{
	char *type = slurp(PMU "/type", NULL), *cpu = slurp(PMU "/cpumask", NULL), *mapped;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = atoi(type),
		.config = info.id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, atoi(cpu), -1, 0);
	bool has_last = false;

	check(fd >= 0, "perf_event_open: %m");
	mapped = mmap(NULL, page + OUTLET_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	check(mapped != MAP_FAILED, "mmap: %m");
	for (__u64 at = 0; !has_last;) {
		usleep(5000);
		while (at < __atomic_load_n(&header_of(mapped)->data_head, __ATOMIC_ACQUIRE)) {
			const struct replayed *sample = (void *)(mapped + page + at);
			size_t fixed = sizeof(*sample) + sizeof(__u32), size = sample->header.size;
			__u32 raw_size;

			check(sample->header.type == PERF_RECORD_SAMPLE && size >= fixed &&
			      sample->chain_length <= (size - fixed) / 8, "the PMU gave a bad record");
			memcpy(&raw_size, &sample->chain[sample->chain_length], sizeof(raw_size));
			check(fixed + 8 * sample->chain_length + raw_size == size,
			      "the parts of a sample from the PMU do not add up");
			has_last |= sample->time == rings[info.nr_rings - 1].info.last_time;
			at += size;
			check(at < OUTLET_SIZE / 2, "the PMU gives more than the rings hold");
		}
	}
	munmap(mapped, page + OUTLET_SIZE);
	close(fd);
	free(type);
	free(cpu);
}

static void read_with_tool(bool is_plain)
{
	static const struct {
		const char *command, *options[2];
		const char *loss;	/* what it prints only after one */
	} tools[] = {
		{ "show", { "--json" }, "\"lost\"" },
		{ "show", { "-T" }, "records lost" },
		{ "dump", { "-o", "dump" }, "records lost" },
		{ "report", { "--json" }, "\"lost\":null" },
		{ "follow", { "--once" }, "records lost" },
		{ "report", { "--trace", "-" }, "records lost" },
		{ "report", { "--folded" }, "records lost" },
	};
	size_t i = (fuzz.round - 1) % COUNT_OF(tools);
	bool told;

	check(!run((const char *[]){ "persist-ctl", tools[i].command, name, tools[i].options[0],
				     tools[i].options[1], NULL }),
	      "%s %s: %s", tools[i].command, tools[i].options[0], said.err);
	told = strstr(said.out, tools[i].loss) || strstr(said.err, tools[i].loss);
	check(fuzz.round == 1 ? !told : told || !is_plain, "%s %s is wrong about the damage: %s",
	      tools[i].command, tools[i].options[0], said.err);
}

static void set_word(struct ring *ring, const char *where, __u64 value)
{
	struct perf_event_mmap_page *header = header_of(ring->image);

	if (!strcmp(where, "head"))
		header->data_head = value;
	else if (!strcmp(where, "type"))
		*(__u32 *)data_at(ring, header->data_head) = value;
	else
		*(__u64 *)data_at(ring, header->data_head + atoi(where)) = value;
	install(ring);
}

int main(int argc, char **argv)
{
	bool with_tools;

	if (argc == 6 && !strcmp(argv[1], "set")) {
		name = argv[2];
		load_event();
		set_word(&rings[atoi(argv[3])], argv[4], strtoull(argv[5], NULL, 0));
		return 0;
	}
	if (argc != 4)
		errx(2, "usage: fuzz-ring module|tools ROUNDS NAME | set NAME RING OFFSET VALUE");
	with_tools = !strcmp(argv[1], "tools");
	name = argv[3];
	load_event();
	check(rings[info.nr_rings - 1].info.records, "the last ring has no samples");

	while (next_round(atol(argv[2]), "read with no plain damage", "with damage reported")) {
		bool is_plain;

		damage_rings(with_tools);
		is_plain = read_afresh();
		if (with_tools) {
			read_with_tool(is_plain);
		} else {
			read_on();
			read_through_pmu();
		}
		fuzz.refused += is_plain;
		fuzz.accepted += !is_plain;
	}
	return 0;
}
