// SPDX-License-Identifier: GPL-2.0
/*
 * mapper NAME [COMMAND]
 *
 * Try to map an event's first ring in every way, and print how each went. With
 * a command: map it, close the device, run that, and print the ring's head;
 * and if the ring has been replaced, how many records the mapping still has.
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
#include <unistd.h>

#include "lib/device.h"

static void say(const char *what, bool failed)
{
	printf("%s %s\n", what, failed ? strerrorname_np(errno) : "ok");
}

static void try_map(const char *what, size_t size, int prot, int flags, int fd, off_t offset)
{
	void *map = mmap(NULL, size, prot, flags, fd, offset);

	say(what, map == MAP_FAILED);
	if (map != MAP_FAILED)
		munmap(map, size);
}

static void try_all(int fd, const struct persistent_ring_info *ring, void *map)
{
	const size_t size = ring->mmap_size, page = getpagesize();
	const int memory = open("/proc/self/mem", O_RDWR);
	const off_t at = ring->mmap_offset;

	printf("size %llu+%llu\n", size - ring->data_size, ring->data_size);
	try_map("header", page, PROT_READ, MAP_SHARED, fd, at);
	try_map("shared-write", size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, at);
	try_map("private-write", size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, at);
	try_map("exec", size, PROT_READ | PROT_EXEC, MAP_SHARED, fd, at);
	try_map("long", size + page, PROT_READ, MAP_SHARED, fd, at);
	try_map("no-ring", page, PROT_READ, MAP_SHARED, fd, 1LL << 48);
	say("mprotect", mprotect(map, size, PROT_READ | PROT_WRITE));
	say("grow", mremap(map, size, size + page, MREMAP_MAYMOVE) == MAP_FAILED);
	say("debugger", pwrite(memory, "x", 1, (off_t)map) != 1);
	close(memory);
}

/* The ring has not wrapped. */
static void tell_replaced(const struct perf_event_mmap_page *page)
{
	const struct persistent_ring_state *state = (const void *)page + PERSISTENT_STATE_OFFSET;
	const void *data = (const void *)page + page->data_offset;
	const struct persistent_record *record;
	unsigned int found = 0;

	if (!state->replaced)
		return;
	if (state->reserved_head != page->data_head)
		errx(1, "the heads of a replaced ring differ");
	for (__u64 at = page->data_head; at != page->data_tail; at += record->size, found++) {
		record = data + at % page->data_size;
		if (!record->size)
			errx(1, "an empty record in a replaced ring");
	}
	printf("replaced stored=%llu found=%u\n", state->stored, found);
}

int main(int argc, char **argv)
{
	struct persistent_ring_info ring = { .size = sizeof(ring) };
	struct perf_event_mmap_page *map;
	int fd;

	if (argc < 2)
		errx(2, "usage: mapper NAME [COMMAND]");
	fd = open_event(argv[1], O_RDWR);
	if (ioctl(fd, PERSISTENT_IOC_RING, &ring))
		err(1, "PERSISTENT_IOC_RING");
	map = mmap(NULL, ring.mmap_size, PROT_READ, MAP_SHARED, fd, ring.mmap_offset);
	if (map == MAP_FAILED)
		err(1, "mmap");

	if (argc == 2) {
		try_all(fd, &ring, map);
		return 0;
	}
	close(fd);
	if (system(argv[2]))
		errx(1, "failed: %s", argv[2]);
	printf("written %llu\n", -map->data_head);
	tell_replaced(map);
	return 0;
}
