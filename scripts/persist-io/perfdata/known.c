// SPDX-License-Identifier: GPL-2.0
/* The table of names that a dump's writer and reader keep in step. */
#include <stdlib.h>

#include "perfdata/known.h"

/* This bounds the cost of an insertion. A space that is full starts again, on both sides. */
#define MAX_ENTRIES 32768

#define KERNEL_KEY (-1)
#define NOBODY_KEY (-2)

struct name {
	const char *symbol;
	const char *object;
	bool kernel;
	u8 flags;
};

/* The kernel's addresses, or one process's. The starts are apart, for a quicker search. */
struct space {
	int key;
	u32 count;
	u32 room;
	u64 *starts;
	struct name *names;
};

struct known_task *known_task(struct known *known, const struct item *item)
{
	/* Each CPU has an idle task of its own. */
	const int key = item->sample.tid > 0 ? item->sample.tid : -2 - item->cpu;

	return tidmap_get(&known->tasks, key, sizeof(struct known_task));
}

static struct space *space_at(struct known *known, const struct chain *at)
{
	int key = at->sample->pid;

	if (at->cpumode == PERF_RECORD_MISC_KERNEL)
		key = KERNEL_KEY;
	else if (key <= 0 || at->cpumode != PERF_RECORD_MISC_USER)
		key = NOBODY_KEY;
	return tidmap_get(&known->spaces, key, sizeof(struct space));
}

static u32 count_up_to(const struct space *space, u64 address)
{
	u32 low = 0, high = space->count;

	while (low < high) {
		const u32 middle = (low + high) / 2;

		if (space->starts[middle] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct frame known_frame(struct known *known, const struct chain *at)
{
	const struct space *space = space_at(known, at);
	const u32 count = count_up_to(space, at->address);
	const struct name *name;

	if (!count)
		return (struct frame){
			.address = at->address,
			.kernel = at->cpumode == PERF_RECORD_MISC_KERNEL,
		};
	name = &space->names[count - 1];
	return (struct frame){
		.address = at->address,
		.symbol = name->symbol,
		.offset = name->symbol ? at->address - space->starts[count - 1] : 0,
		.object = name->object,
		.kernel = name->kernel,
		.flags = name->flags,
	};
}

void known_learn(struct known *known, const struct chain *at, const struct frame *frame)
{
	const u64 start = at->address - (frame->offset <= at->address ? frame->offset : 0);
	struct space *space = space_at(known, at);
	u32 first, after;

	if (space->count == MAX_ENTRIES)
		space->count = 0;
	if (space->count == space->room) {
		space->room = 2 * space->room ?: 4;
		space->starts = xreallocarray(space->starts, space->room, sizeof(*space->starts));
		space->names = xreallocarray(space->names, space->room, sizeof(*space->names));
	}

	/* Whatever starts inside the function is from code that has gone. */
	first = start ? count_up_to(space, start - 1) : 0;
	after = count_up_to(space, at->address);
	if (after != first + 1) {
		const u32 rest = space->count - after;

		memmove(space->starts + first + 1, space->starts + after, rest * sizeof(u64));
		memmove(space->names + first + 1, space->names + after, rest * sizeof(struct name));
		space->count = first + 1 + rest;
	}
	space->starts[first] = start;
	space->names[first] = (struct name){
		frame->symbol, frame->object, frame->kernel, frame->flags
	};
}

void known_forget(struct known *known)
{
	struct space *space = (void *)known->spaces.slots;

	for (size_t i = 0; i < known->spaces.nr_slots; i++) {
		free(space[i].starts);
		free(space[i].names);
	}
	tidmap_free(&known->spaces);
	tidmap_free(&known->tasks);
	*known = (struct known){};
}
