// SPDX-License-Identifier: GPL-2.0
/* perf.data's "tracing data": the head of a trace-cmd file, version 0.6. */
#include <endian.h>
#include <stdlib.h>

#include "decode/tracepoint.h"
#include "perfdata/tracing_data.h"

static void add_name(struct buf *out, const char *name)
{
	buf_add(out, name, strlen(name) + 1);
}

static void add_file(struct buf *out, const char *text)
{
	buf_u64(out, strlen(text));
	buf_str(out, text);
}

/* Samples are not in ftrace's pages, so all that perf takes from this is the size of a long. */
static void add_page_layout(struct buf *out)
{
	char *text = xasprintf("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
			       "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n"
			       "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
			       "\tfield: char data;\toffset:%zu;\tsize:0;\tsigned:1;\n",
			       sizeof(long), 8 + sizeof(long));

	add_name(out, "header_page");
	add_file(out, text);
	add_name(out, "header_event");
	add_file(out, "");
	free(text);
}

static void add_preamble(struct buf *out, struct machine *machine)
{
	buf_str(out, "\027\010\104tracing");
	add_name(out, "0.6");
	buf_char(out, BYTE_ORDER == BIG_ENDIAN);
	buf_char(out, sizeof(long));
	/* A recording from a file may not know it. perf has no use for it, but refuses 0. */
	buf_u32(out, machine->ops->facts(machine)->page_size ?: 4096);
	add_page_layout(out);
	buf_u32(out, 0);	/* ftrace's own formats */
}

/* perf refuses the whole file if one format is missing, so give it one without fields. */
static void make_stand_in(struct trace_format *format, const struct source *source)
{
	format->system = xstrdup("unknown");
	format->name = xasprintf("id_%llu", source->attr.config);
	format->text = xasprintf("name: %s\nID: %llu\nformat:\n"
				 "\tfield:u16 common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
				 "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
				 "\n\nprint fmt: \"\"\n", format->name, source->attr.config);
}

static void add_system(struct buf *out, const struct trace_format *format)
{
	/* A system may come many times, which saves grouping the formats. */
	add_name(out, format->system);
	buf_u32(out, 1);
	add_file(out, format->text);
}

/* Returns whether the format needs the kernel's strings. */
static bool add_format(struct buf *out, struct kind *kind)
{
	const struct source *source = kind->first;
	struct trace_format format = {};
	const bool is_loaded = trace_format_load(&format, source);
	bool needs_strings;

	if (is_loaded) {
		free(kind->name);
		kind->name = trace_format_source_name(&format, source);
	}
	if (!is_loaded || !tracepoint_mend_format(&format, source->machine)) {
		trace_format_free(&format);
		make_stand_in(&format, source);
	}

	add_system(out, &format);
	needs_strings = trace_format_has_string_pointer(&format);
	trace_format_free(&format);
	return needs_strings;
}

static bool needs_format(const struct kind *kind)
{
	return kind->in_dump && source_is_tracepoint(kind->first);
}

void tracing_data_add(struct buf *out, struct recording *recording, const struct made_source *made)
{
	struct machine *machine = recording->machine;
	bool needs_strings = false;
	char *strings = NULL;
	size_t length = 0;
	u32 count = !!made;

	for (u32 i = 0; i < recording->nr_kinds; i++)
		count += needs_format(recording->kinds[i]);
	if (!count)
		return;

	add_preamble(out, machine);
	buf_u32(out, count);
	for (u32 i = 0; i < recording->nr_kinds; i++)
		if (needs_format(recording->kinds[i]))
			needs_strings |= add_format(out, recording->kinds[i]);
	if (made)
		add_system(out, &made->format);
	buf_u32(out, 0);	/* kallsyms, which perf finds by itself */

	if (needs_strings)
		strings = machine->ops->printk_formats(machine, &length);
	buf_u32(out, length);
	if (strings)
		buf_add(out, strings, length);
	free(strings);
	buf_u64(out, 0);	/* saved_cmdlines; COMM records give the names */
}
