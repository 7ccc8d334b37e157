// SPDX-License-Identifier: GPL-2.0
/* Tells how many stacks lack their outer frames, and why. */
#include "base/escape.h"
#include "symbols/endings.h"

/* Few machines have no such code at all, so a file must have one in so many stacks to be named. */
#define SHARE 20

void endings_count(struct endings *endings, const struct frame *frames, size_t count)
{
	if (count && frames[count - 1].flags & FRAME_TRUNCATED) {
		count--;
		endings->truncated++;
		endings->limit = count > endings->limit ? count : endings->limit;
	}
	endings->user_stacks += count && !frames[count - 1].kernel;
	for (; count && !frames[count - 1].kernel; count--) {
		const struct frame *frame = &frames[count - 1];

		if (!frame->object)
			continue;
		if (frame->flags & FRAME_NO_POINTER)
			counts_get(&endings->early, 0, 0, frame->object)->value++;
		break;
	}
}

void endings_note_truncated(const struct endings *endings)
{
	if (endings->truncated)
		note("%llu stack%s reached the limit of %zu frames, and start%s at " TRUNCATED_NAME "; raise kernel.perf_event_max_stack before the event is made",
		     endings->truncated, plural(endings->truncated), endings->limit,
		     endings->truncated == 1 ? "s" : "");
}

void endings_note_early(const struct endings *endings)
{
	struct buf path = {};

	for (size_t i = 0; i < endings->early.length; i++) {
		const struct count *file = endings->early.all[i];

		if (file->value * SHARE < endings->user_stacks)
			continue;
		path.length = 0;
		text_string(&path, file->name);
		note("%llu of %llu user stacks end early in %s, which has no frame pointers; build it with -fno-omit-frame-pointer",
		     file->value, endings->user_stacks, buf_string(&path));
	}
	buf_free(&path);
}

void endings_free(struct endings *endings)
{
	counts_free(&endings->early);
}
