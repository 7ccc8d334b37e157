// SPDX-License-Identifier: GPL-2.0
/* A filter's memory, and the fields of a tracepoint for its parser. */
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "filter/program.h"

/* field.c has these as numbers, so as to need no header of tracing's. */
static_assert(offsetof(struct trace_entry, flags) == 2 &&
	      offsetof(struct trace_entry, preempt_count) == 3 &&
	      offsetof(struct trace_entry, pid) == 4);

/* The caller's hold on @call keeps the list as it is. Returns an array to free, or NULL. */
static struct persistent_field *list_fields(struct trace_event_call *call, unsigned int *nr)
{
	struct list_head *head = trace_get_fields(call);
	const struct tracing_field *field;
	struct persistent_field *fields;
	unsigned int i = 0;

	*nr = 0;
	list_for_each_entry(field, head, link)
		(*nr)++;
	fields = kcalloc(*nr, sizeof(*fields), GFP_KERNEL);
	if (!fields)
		return NULL;

	list_for_each_entry_reverse(field, head, link) {
		fields[i++] = (struct persistent_field) {
			.name = field->name,
			/* __field_ext() can declare a pointer of any type to be a string. */
			.type = field->filter_type == FILTER_PTR_STRING ? "char *" : field->type,
			.offset = field->offset,
			.size = field->size,
			.is_signed = field->is_signed,
		};
	}
	return fields;
}

static int no_memory(struct persistent_filter_fault *fault)
{
	fault->at = 0;
	strscpy(fault->cause, "out of memory", sizeof(fault->cause));
	return -ENOMEM;
}

static int parse(struct persistent_filter *filter, const char *text,
		 const struct persistent_fields *fields, struct persistent_filter_fault *fault)
{
	struct persistent_fields listed = { .has_record = true };
	int err;

	if (!fields->call)
		return persistent_filter_parse(filter, text, fields, fault);

	listed.own = list_fields(fields->call, &listed.nr_own);
	if (!listed.own)
		return no_memory(fault);
	err = persistent_filter_parse(filter, text, &listed, fault);
	kfree(listed.own);
	return err;
}

struct persistent_filter *persistent_filter_compile(const char *text,
						    const struct persistent_fields *fields,
						    struct persistent_filter_fault *fault)
{
	size_t bytes = persistent_filter_room(text);
	struct persistent_filter *filter = kvzalloc(bytes, GFP_KERNEL);
	int err;

	if (!filter)
		return ERR_PTR(no_memory(fault));
	filter->bytes = kmalloc_size_roundup(bytes);

	err = parse(filter, text, fields, fault);
	if (!err && filter->follows_pointers && persistent_host_hold_buffers())
		err = no_memory(fault);
	if (err) {
		kvfree(filter);
		return ERR_PTR(err);
	}
	return filter;
}

size_t persistent_filter_cost(const struct persistent_filter *filter)
{
	return filter ? filter->bytes : 0;
}

void persistent_filter_free(struct persistent_filter *filter)
{
	if (filter && filter->follows_pointers)
		persistent_host_drop_buffers();
	kvfree(filter);
}
