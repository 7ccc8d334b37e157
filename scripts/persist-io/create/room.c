// SPDX-License-Identifier: GPL-2.0
/*
 * Whether there is memory for an event that is to be adopted. The module sees it
 * only once it exists, and perf's allocations would have woken the OOM killer by then.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/refusal.h"
#include "create/remedy.h"
#include "create/room.h"
#include "module/instance.h"

/* As in the module's lib/spare.c. */
#define MARGIN_SHARE 64
#define MARGIN_MIN (4ULL << 20)
#define MARGIN_MAX (256ULL << 20)

struct room {
	u64 cap;
	u64 left;		/* of @cap */
	u64 spare;		/* of the machine's memory */
};

static u64 read_number(const char *path, u64 absent)
{
	char *text = read_file(AT_FDCWD, path, NULL);
	const u64 value = text ? strtoull(text, NULL, 10) : absent;

	free(text);
	return value;
}

static u64 memory_in_use(void)
{
	u64 used = read_number(PARAMETERS "/used_memory", UINT64_MAX);
	struct dirent **events;
	int count;

	if (used != UINT64_MAX)
		return used;
	/* The released module tells it only for each event. */
	count = instances_scan(&events);
	used = 0;
	for (int i = 0; i < count; i++) {
		char *path = xasprintf(INSTANCES "/%s/memory", events[i]->d_name);

		used += read_number(path, 0);
		free(path);
		free(events[i]);
	}
	free(events);
	return used;
}

static u64 less(u64 value, u64 taken)
{
	return value > taken ? value - taken : 0;
}

static u64 spare_memory(void)
{
	char *text = read_file(AT_FDCWD, "/proc/meminfo", NULL);
	const char *total = text ? strstr(text, "MemTotal:") : NULL;
	const char *available = text ? strstr(text, "MemAvailable:") : NULL;
	u64 margin, spare = UINT64_MAX;

	if (total && available) {
		margin = (strtoull(strchr(total, ':') + 1, NULL, 10) << 10) / MARGIN_SHARE;
		margin = margin < MARGIN_MIN ? MARGIN_MIN : margin > MARGIN_MAX ? MARGIN_MAX : margin;
		spare = less(strtoull(strchr(available, ':') + 1, NULL, 10) << 10, margin);
	}
	free(text);
	return spare;
}

static struct room find_room(const struct demand *demand)
{
	const u64 cap = read_number(PARAMETERS "/max_memory", UINT64_MAX);

	return (struct room){ cap, less(cap, memory_in_use()), less(spare_memory(), demand->passing) };
}

/* A little less than the module will charge, so that nothing is refused that it would take. */
static u64 bytes_of(const struct demand *demand)
{
	const u64 page = sysconf(_SC_PAGESIZE);
	const u64 each = page + demand->ring_size + demand->ring_size / page * 4 * sizeof(u64);
	u64 bytes;

	if (__builtin_mul_overflow(demand->rings, each, &bytes) ||
	    __builtin_add_overflow(bytes, demand->other, &bytes))
		return UINT64_MAX;
	return bytes;
}

bool room_for(const struct demand *demand)
{
	const struct room room = find_room(demand);

	return bytes_of(demand) <= room.left && bytes_of(demand) <= room.spare;
}

bool ample_room_for(const struct demand *demand)
{
	const struct room room = find_room(demand);
	const u64 bytes = bytes_of(demand);

	return bytes <= less(room.left, room.cap / 2) && bytes <= room.spare / 2;
}

void need_room(const struct demand *demand)
{
	const struct room room = find_room(demand);
	const u64 bytes = bytes_of(demand);
	char *rings = demand->rings ? xasprintf(", for %llu ring%s of %llu KiB", demand->rings,
						plural(demand->rings), demand->ring_size >> 10) :
				      xstrdup("");

	if (bytes > room.left)
		refuse(ENOMEM, "", "needs %llu KiB of memory%s, but max_memory leaves %llu of %llu KiB",
		       bytes >> 10, rings, room.left >> 10, room.cap >> 10);
	if (bytes > room.spare)
		refuse(ENOMEM, "", "needs %llu KiB of memory%s, but the machine has only %llu KiB to spare",
		       bytes >> 10, rings, room.spare >> 10);
	free(rings);
}
