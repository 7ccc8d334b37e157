// SPDX-License-Identifier: GPL-2.0
/*
 * snapshot /dev/persistent/NAME
 *
 * Copy each ring through a read-only mapping while it is being written. Print
 * the intact records, newest first: the CPU, and then the record's 32-bit words.
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

/* perf's writers cannot be preempted: while we run on their CPU, none is half done. */
static void move_to(int cpu)
{
	cpu_set_t set;

	if (cpu < 0)
		errx(1, "a ring that follows a task is safe only through read()");
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	/* An offline CPU writes nothing. */
	if (sched_setaffinity(0, sizeof(set), &set) && errno != EINVAL)
		err(1, "sched_setaffinity");
}

/* Fill @copy, newest record first. Returns how many of its bytes are intact. */
static __u64 copy_ring(const struct persistent_ring_info *ring, const void *map, char *copy)
{
	const struct persistent_ring_state *state = map + PERSISTENT_STATE_OFFSET;
	const struct perf_event_mmap_page *page = map;
	const __u64 size = ring->data_size;
	const char *data = map + ring->mmap_size - size;
	__u64 tail, head, start, moved;

	if (ring->format == PERSISTENT_FORMAT_PERF)
		move_to(ring->cpu);

	/* Both count down from 0, and the tail never passes the head. */
	tail = LOAD(page->data_tail);
	head = LOAD(page->data_head);
	start = head & (size - 1);
	memcpy(copy, data + start, size - start);
	memcpy(copy + size - start, data, start);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);

	/* What was begun meanwhile has overwritten the far end of the copy. */
	moved = head - (ring->format == PERSISTENT_FORMAT_PERF ? LOAD(page->data_head) :
								 LOAD(state->reserved_head));
	if (moved >= size)
		return 0;
	return tail - head < size - moved ? tail - head : size - moved;
}

static void print_records(int cpu, const char *copy, __u64 intact)
{
	const struct perf_event_header *header;

	/* Both formats keep a record's size in the same place. */
	for (__u64 at = 0; at + sizeof(*header) <= intact; at += header->size) {
		header = (const void *)(copy + at);
		if (!header->size || at + header->size > intact)
			break;
		printf("%d", cpu);
		for (size_t i = 0; i < header->size / sizeof(__u32); i++)
			printf(" %u", ((const __u32 *)header)[i]);
		putchar('\n');
	}
}

/* Fills in @ring. Some numbers are unused. */
static bool has_samples(int fd, struct persistent_ring_info *ring)
{
	if (!ioctl(fd, PERSISTENT_IOC_RING, ring))
		return ring->format != PERSISTENT_FORMAT_SIDEBAND;
	if (errno != ENXIO)
		err(1, "PERSISTENT_IOC_RING");
	return false;
}

/* Returns false if the ring was resized before we had a copy of it. */
static bool print_ring(int fd, const struct persistent_ring_info *ring)
{
	void *map = mmap(NULL, ring->mmap_size, PROT_READ, MAP_SHARED, fd, ring->mmap_offset);
	const struct perf_event_mmap_page *page = map;
	bool compact = ring->format == PERSISTENT_FORMAT_COMPACT;
	char *copy;

	if (map == MAP_FAILED && compact && errno == EINVAL)
		return false;
	if (map == MAP_FAILED)
		err(1, "ring %u", ring->index);
	if (compact && page->data_size != ring->data_size) {
		munmap(map, ring->mmap_size);
		return false;
	}

	/* One that is replaced from here on keeps what it has, which will do for a snapshot. */
	copy = malloc(ring->data_size);
	if (!copy)
		err(1, "ring %u", ring->index);
	print_records(ring->cpu, copy, copy_ring(ring, map, copy));
	free(copy);
	munmap(map, ring->mmap_size);
	return true;
}

int main(int argc, char **argv)
{
	struct persistent_info info = { .size = sizeof(info) };
	int fd;

	if (argc != 2)
		errx(2, "usage: snapshot /dev/persistent/NAME");
	fd = open(argv[1], O_RDONLY);
	if (fd < 0 || ioctl(fd, PERSISTENT_IOC_INFO, &info))
		err(1, "%s", argv[1]);

	for (__u32 i = 0; i < info.nr_rings; i++) {
		struct persistent_ring_info ring = { .size = sizeof(ring), .index = i };

		while (has_samples(fd, &ring) && !print_ring(fd, &ring))
			;
	}
	return 0;
}
