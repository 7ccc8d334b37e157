/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_FORMAT_H
#define _PERSISTENT_SOURCE_FORMAT_H

#include <linux/trace_events.h>

struct persistent_field;
struct persistent_source;

/**
 * struct persistent_own_format - a kind of record that we make, which tracefs knows nothing of
 * @event: reserves its id among those of tracepoints
 * @name: "system:event"
 * @text: what tracefs would have as its format file
 * @fields: those after the common ones; the owner's
 * @nr_fields: how many there are
 */
struct persistent_own_format {
	struct trace_event event;
	char *name;
	char *text;
	const struct persistent_field *fields;
	unsigned int nr_fields;
};

int persistent_format_init(struct persistent_own_format *format, const char *system,
			   const char *event, const struct persistent_field *fields,
			   unsigned int nr_fields, const char *print);
void persistent_format_destroy(struct persistent_own_format *format);
void persistent_format_describe(const struct persistent_own_format *format,
				struct persistent_source *source);
unsigned int persistent_format_seal(u16 id, void *record, unsigned int size);

/* The value of a __data_loc field. */
static inline u32 persistent_data_loc(unsigned int offset, unsigned int size)
{
	return size << 16 | offset;
}

#endif /* _PERSISTENT_SOURCE_FORMAT_H */
