/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_MEANINGS_H
#define PERSIST_IO_DECODE_MEANINGS_H

#include "base/json.h"
#include "recording/sample.h"

struct tep_event;

/* Where a signed number is in a record. The size is 0 if it has none. */
struct number_place {
	u32 offset;
	u32 size;
};

/* Which of a tracepoint's fields stand for a system call, an error or a signal. */
struct meanings {
	struct machine *machine;	/* NULL if none does */
	struct number_place syscall;
	struct number_place arguments;	/* the call's first, which the others follow */
	struct number_place error;
	struct number_place signal;
};

void meanings_init(struct meanings *meanings, const struct tep_event *format,
		   struct machine *machine);

/* Such as " syscall=kill signal=SIGTERM", and as an object "names". Nothing if there are none. */
void meanings_text(struct buf *out, const struct meanings *meanings, const struct sample *sample);
void meanings_json(struct json *json, const struct meanings *meanings, const struct sample *sample);

/* Whether a call chain shows the kernel's entry for 32-bit calls. Nothing else in a record does. */
bool is_in_32_bit_call(const struct sample *sample);

#endif
