// SPDX-License-Identifier: GPL-2.0
/*
 * Records of our own making. They have the form of a tracepoint's, so that
 * filters, our readers and perf need to know no other.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "source/format.h"
#include "source/source.h"

#define COMMON(type, member, is_signed) \
	{ "common_" #member, #type, offsetof(struct trace_entry, member), sizeof(type), is_signed }

static const struct persistent_field common_fields[] = {
	COMMON(unsigned short, type, false),
	COMMON(unsigned char, flags, false),
	COMMON(unsigned char, preempt_count, false),
	COMMON(int, pid, true),
};

/* No such record is ever in ftrace's buffer. Registering fills this with defaults. */
static struct trace_event_functions no_output;

/* With no @text, this only measures. */
struct printer {
	char *text;
	size_t size;
	size_t length;
};

static __printf(2, 3) void add(struct printer *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	out->length += vsnprintf(out->text ? out->text + out->length : NULL,
				 out->text ? out->size - out->length : 0, fmt, args);
	va_end(args);
}

static void add_fields(struct printer *out, const struct persistent_field *field, unsigned int nr)
{
	for (; nr; nr--, field++) {
		/* The bounds of a fixed array follow its name. */
		const char *bounds = strchrnul(field->type, '[');

		if (str_has_prefix(field->type, "__data_loc"))
			bounds += strlen(bounds);
		add(out, "\tfield:%.*s %s%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n",
		    (int)(bounds - field->type), field->type, field->name, bounds, field->offset,
		    field->size, field->is_signed);
	}
	add(out, "\n");
}

static void add_format(struct printer *out, const struct persistent_own_format *format,
		       const char *event, const char *print)
{
	add(out, "name: %s\nID: %d\nformat:\n", event, format->event.type);
	add_fields(out, common_fields, ARRAY_SIZE(common_fields));
	add_fields(out, format->fields, format->nr_fields);
	add(out, "print fmt: %s\n", print);
}

/*
 * @format is zeroed, and is to be destroyed even if this fails. Returns -ENOSPC
 * if the kernel has run out of ids.
 */
int persistent_format_init(struct persistent_own_format *format, const char *system,
			   const char *event, const struct persistent_field *fields,
			   unsigned int nr_fields, const char *print)
{
	struct printer out = {};

	format->fields = fields;
	format->nr_fields = nr_fields;
	format->event.funcs = &no_output;
	if (!register_trace_event(&format->event))
		return -ENOSPC;

	add_format(&out, format, event, print);
	format->name = kasprintf(GFP_KERNEL, "%s:%s", system, event);
	format->text = kmalloc(out.length + 1, GFP_KERNEL);
	if (!format->name || !format->text)
		return -ENOMEM;
	out = (struct printer) { .text = format->text, .size = out.length + 1 };
	add_format(&out, format, event, print);
	return 0;
}

void persistent_format_destroy(struct persistent_own_format *format)
{
	if (format->event.type)
		unregister_trace_event(&format->event);
	kfree(format->name);
	kfree(format->text);
}

void persistent_format_describe(const struct persistent_own_format *format,
				struct persistent_source *source)
{
	source->attr.type = PERF_TYPE_TRACEPOINT;
	source->attr.config = format->event.type;
	source->fields.own = format->fields;
	source->fields.nr_own = format->nr_fields;
	source->fields.has_record = true;
	source->format = format->text;
	source->format_name = format->name;
}

/*
 * Fill in the common fields of a record of @size bytes that the current task
 * has caused. Pad it as perf does, to end on 8 bytes after a 4-byte length, and
 * return that size.
 */
unsigned int persistent_format_seal(u16 id, void *record, unsigned int size)
{
	unsigned int padded = ALIGN(size + sizeof(u32), sizeof(u64)) - sizeof(u32);
	struct trace_entry entry = { .type = id, .pid = current->pid };

	memcpy(record, &entry, sizeof(entry));
	memset(record + size, 0, padded - size);
	return padded;
}
