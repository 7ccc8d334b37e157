/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PERFDATA_KNOWN_H
#define PERSIST_IO_PERFDATA_KNOWN_H

#include "base/tidmap.h"
#include "recording/chain.h"
#include "recording/stream.h"

/*
 * The names that a dump has given so far. Its writer and its reader each keep one, and the
 * writer adds a note only where the reader's would answer wrongly. So whatever a live event
 * answered comes back, though a function is as a rule named once for each process.
 */
struct known {
	struct tidmap tasks;
	struct tidmap spaces;
	u32 ring;		/* of the last sample */
};

struct known_task {
	int key;
	bool has_comm;
	char comm[COMM_SIZE];
	const char *cgroup;
};

/* The entry for a sample's thread, valid until the next call. */
struct known_task *known_task(struct known *known, const struct item *item);

/* The frame at a place in a sample: that of the nearest name below it, or one with no name. */
struct frame known_frame(struct known *known, const struct chain *at);

/* Makes known_frame() give @frame there. It does not copy the strings. */
void known_learn(struct known *known, const struct chain *at, const struct frame *frame);

/* Leaves it as a zeroed one, which is empty. */
void known_forget(struct known *known);

/* A tracepoint's ip is in the code that records it, and no reader asks for its name. */
static inline bool has_named_ip(const struct sample *sample)
{
	return !source_is_tracepoint(sample->source);
}

static inline bool has_named_chain(const struct sample *sample)
{
	return sample->chain || has_named_ip(sample);
}

#endif
