// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perf_persistent.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/pmu.h"
#include "lib/seeded.h"
#include "lib/tally.h"
#include "race/live.h"
#include "race/read.h"
#include "race/shared.h"

#define LOAD(word)	__atomic_load_n(&(word), __ATOMIC_ACQUIRE)

/* Cheap, so that some are under way at any point of an unload. */
void step_query(void)
{
	static const char *const own[] = {
		"count", "written", "enable", "holders", "definition", "frozen", "refcount",
	};
	static const char *const common[] = { PMU "detached", PMU "error_log", PMU "cpumask" };
	char text[4096];
	int control;

	if (worked(read_file(attr_path(any_name(), ANY_OF(own)), text, sizeof(text)), ENOENT,
		   ENODEV))
		tick(QUERIED);
	worked(read_file(ANY_OF(common), text, sizeof(text)), 0);
	control = try_control(O_RDONLY);
	if (control >= 0)
		close(control);
}

void step_read(void)
{
	int fd;

	fd = try_node(any_name(), O_RDONLY);
	if (fd < 0)
		return;
	buffer_size = 2048 << below(4);
	begin_reading(fd);
	/* Stopping in mid-pass gives the writers time to lap it. */
	while (!one_in(8) && !must_let_go()) {
		for (__u32 ring = 0; ring < info.nr_rings; ring++)
			read_once(fd, ring);
		nap(50);
	}
	read_passes(fd);
	end_reading(READ);
	close(fd);
}

static void interrupt(int signal)
{
	(void)signal;
}

void step_follow(void)
{
	const struct sigaction action = { .sa_handler = interrupt };
	struct pollfd wanted = { .events = POLLIN };
	const bool polling = one_in(2);

	wanted.fd = try_node(any_name(), O_RDONLY | (polling ? O_NONBLOCK : 0));
	if (wanted.fd < 0)
		return;
	buffer_size = 2048 << below(7);
	begin_reading(wanted.fd);
	sigaction(SIGALRM, &action, NULL);
	ualarm(200000, 200000);
	for (int turns = below(30); turns && !must_let_go(); turns--) {
		ssize_t length;

		if (polling && !worked(poll(&wanted, 1, -1), EINTR))
			continue;
		length = read(wanted.fd, buffer, buffer_size);
		if (worked(length, EINTR, EAGAIN))
			check_frames(length);
	}
	ualarm(0, 0);
	end_reading(FOLLOWED);
	close(wanted.fd);
}

/* By the steps in docs/api/sharing.md. Returns how much of the buffer is intact. */
static __u64 copy_mapping(const struct persistent_ring_info *ring, const void *map)
{
	const struct persistent_ring_state *state = map + PERSISTENT_STATE_OFFSET;
	const struct perf_event_mmap_page *page = map;
	const __u64 size = ring->data_size, tail = LOAD(page->data_tail);
	const __u64 head = LOAD(page->data_head), start = head % size;
	const void *data = map + ring->mmap_size - size;
	__u64 moved;

	memcpy(buffer, data + start, size - start);
	memcpy(buffer + size - start, data, start);
	atomic_thread_fence(memory_order_acquire);
	moved = head - (ring->format == PERSISTENT_FORMAT_PERF ? LOAD(page->data_head) :
								 LOAD(state->reserved_head));
	if (moved >= size)
		return 0;
	return tail - head < size - moved ? tail - head : size - moved;
}

/* Find emit's part of a record, if it has one. Its first bytes are not in a compact ring. */
static const struct emitted *find_emitted(const struct persistent_ring_info *ring,
					  const struct persistent_record *record)
{
	const __u64 *word = (const __u64 *)(record + 1);

	if (ring->format == PERSISTENT_FORMAT_PERF) {
		const struct perf_event_header *header = (const void *)record;

		/* After the id, the task, the time and the CPU. */
		return header->type == PERF_RECORD_SAMPLE ? (const void *)(word + 2) : NULL;
	}
	if (record->source >= MAX_SOURCES)
		errx(1, "a mapped record of %s has source %u", info.name, record->source);
	if (record->source)
		return NULL;
	if (record->misc & PERSISTENT_RECORD_TASK)
		word += sizeof(struct persistent_task) / sizeof(*word);
	if (record->misc & PERSISTENT_RECORD_CALLCHAIN)
		word += 1 + *word;
	return (const void *)(word - 1);
}

static void check_mapping(const struct persistent_ring_info *ring, const void *map)
{
	const __u64 intact = copy_mapping(ring, map);
	struct tally *t = &tallies[1 + ring->cpu];
	const struct persistent_record *record;
	__u64 newer = 0;

	for (__u64 at = 0; at + sizeof(struct perf_event_header) <= intact; at += record->size) {
		const struct emitted *e;

		record = buffer + at;
		if (!record->size || record->size % 8)
			errx(1, "a mapped record of %s has size %u", info.name, record->size);
		if (at + record->size > intact)
			break;
		e = find_emitted(ring, record);
		if (!e)
			continue;
		if (!is_whole(e))
			errx(1, "torn record in a mapping of %s", info.name);
		/* A resize lets a full ring go on, as does a clear between our loads. */
		if (newer && (t->loose || info.mode == PERSISTENT_MODE_KEEP ? e->number >= newer :
									      e->number != newer - 1))
			errx(1, "number %llu comes before %llu in a mapping of %s", e->number,
			     newer, info.name);
		newer = e->number;
		t->shown++;
	}
}

void step_map(void)
{
	struct persistent_ring_info ring = { .size = sizeof(ring) };
	void *map;
	int fd;

	fd = try_node(any_name(), O_RDONLY);
	if (fd < 0)
		return;
	begin_reading(fd);
	/* perf's rings are safe to copy only on their CPU, and only CPU 0 cannot be taken away. */
	if (info.origin != PERSISTENT_ORIGIN_PROCESS && info.nr_rings)
		ring.index = below(info.nr_rings);
	if (!info.nr_rings || !worked(ioctl(fd, PERSISTENT_IOC_RING, &ring), ENXIO)) {
		close(fd);
		return;
	}
	map = mmap(NULL, ring.mmap_size, PROT_READ, MAP_SHARED, fd, ring.mmap_offset);
	if (map == MAP_FAILED && (errno != EINVAL || ring.format != PERSISTENT_FORMAT_COMPACT))
		err(1, "mmap of %s", info.name);
	/* From here on, the mapping may be all that holds the event. */
	close(fd);
	/* It has shrunk or grown since the ioctl. */
	if (map == MAP_FAILED)
		return;
	if (((const struct perf_event_mmap_page *)map)->data_size != ring.data_size) {
		munmap(map, ring.mmap_size);
		return;
	}
	set_cpus(0, ring.format == PERSISTENT_FORMAT_PERF ? 1 : ~0U);
	do {
		nap(50);
		if (ring.cpu >= 0)
			check_mapping(&ring, map);
		else
			copy_mapping(&ring, map);
	} while (!one_in(3) && !must_let_go());
	end_reading(MAPPED);
	munmap(map, ring.mmap_size);
}
