/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_WEIGH_H
#define PERSIST_IO_REPORT_WEIGH_H

#include "report/report.h"

/* A sample; or with --off-cpu, a wait. No string in it is escaped. */
struct weighed {
	const struct recording *event;
	const struct source *source;	/* NULL for a wait */
	const char *source_name;	/* for a wait, its event's */
	const char *comm;		/* empty if unknown */
	int pid;			/* -1 if unknown */
	const char *cgroup;		/* or NULL */
	const struct frame *frames;	/* leaf first */
	size_t depth;
	const char *state;		/* of a wait, such as "[blocked]"; it counts as the leaf */
	u64 weight;			/* the sample's period, or the wait's nanoseconds */
};

/* Reads all of the report's items. What @take gets lasts for the call. */
void weigh_stacks(struct report *report, void (*take)(void *context, const struct weighed *stack),
		  void *context);

/* As report_add_frame() has it. It may be in @room. */
static inline const char *frame_name(const struct frame *frame, struct buf *room)
{
	if (frame->symbol && *frame->symbol)
		return frame->symbol;
	room->length = 0;
	report_add_frame(room, frame);
	return buf_string(room);
}

static inline const char *or_unknown(const char *name)
{
	return *name ? name : "[unknown]";
}

#endif
