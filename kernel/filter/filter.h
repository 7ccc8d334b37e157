/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FILTER_FILTER_H
#define _PERSISTENT_FILTER_FILTER_H

#include <linux/types.h>

/* Of all the filters of one source together. */
#define PERSISTENT_FILTER_MAX	4096
/* Of brackets within brackets. */
#define PERSISTENT_FILTER_DEPTH	32

struct persistent_filter;
struct trace_event_call;

/**
 * struct persistent_field - a part of a record, as a line of a format in tracefs tells it
 * @name: as a filter spells it
 * @type: in C, such as "char[16]" or "__data_loc char[]"
 * @offset: from the start of the record's struct trace_entry
 * @size: in bytes
 * @is_signed: for a number
 */
struct persistent_field {
	const char *name;
	const char *type;
	unsigned int offset;
	unsigned int size;
	bool is_signed;
};

/**
 * struct persistent_fields - what a filter may name, besides the task and the CPU
 * @call: the tracepoint whose fields those are, or NULL
 * @own: without @call: the fields after the common ones of a record that we make
 * @nr_own: how many there are
 * @has_record: false for a source such as a clock, whose hits come with none
 */
struct persistent_fields {
	struct trace_event_call *call;
	const struct persistent_field *own;
	unsigned int nr_own;
	bool has_record;
};

/**
 * struct persistent_filter_fault - why an expression was refused
 * @at: the offset in it of the byte to blame
 * @cause: for the user
 */
struct persistent_filter_fault {
	unsigned int at;
	char cause[160];
};

/* Returns an ERR_PTR() with @fault filled in, or a filter that keeps no pointer to its input. */
struct persistent_filter *persistent_filter_compile(const char *text,
						    const struct persistent_fields *fields,
						    struct persistent_filter_fault *fault);
/* Any context up to NMI, with preemption off. @record is NULL if the source has none. */
bool persistent_filter_matches(const struct persistent_filter *filter, const void *record,
			       unsigned int size);
/* The bytes that it takes. Both accept NULL. */
size_t persistent_filter_cost(const struct persistent_filter *filter);
void persistent_filter_free(struct persistent_filter *filter);

#endif /* _PERSISTENT_FILTER_FILTER_H */
