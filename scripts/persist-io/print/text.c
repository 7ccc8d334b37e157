// SPDX-License-Identifier: GPL-2.0
/* A record as a line for people, laid out much as ftrace's. */
#include "base/clock.h"
#include "base/escape.h"
#include "print/render.h"

#define CONTEXT_WIDTH 5

/* The start of every tracepoint's record. */
struct trace_entry {
	u16 type;
	u8 flags;
	u8 preempt_count;
};

enum {
	FLAG_IRQS_OFF		= 0x01,
	FLAG_NEED_RESCHED	= 0x04,
	FLAG_HARDIRQ		= 0x08,
	FLAG_SOFTIRQ		= 0x10,
	FLAG_PREEMPT_RESCHED	= 0x20,
	FLAG_NMI		= 0x40,
	FLAG_BH_OFF		= 0x80,
};

/* One of four letters: for neither flag, the first, the second, or both. */
static char flag_letter(u8 flags, u8 first, u8 second, const char *letters)
{
	return letters[!!(flags & first) + 2 * !!(flags & second)];
}

static void add_context(struct buf *out, const struct sample *sample)
{
	static const char depths[] = ".123456789abcdef";
	char *letters = buf_extend(out, CONTEXT_WIDTH);
	struct trace_entry entry;

	if (!source_is_tracepoint(sample->source) || sample->raw_size < sizeof(entry)) {
		memset(letters, ' ', CONTEXT_WIDTH);
		return;
	}
	memcpy(&entry, sample->raw, sizeof(entry));
	letters[0] = flag_letter(entry.flags, FLAG_IRQS_OFF, FLAG_BH_OFF, ".dbD");
	letters[1] = flag_letter(entry.flags, FLAG_NEED_RESCHED, FLAG_PREEMPT_RESCHED, ".npN");
	letters[2] = flag_letter(entry.flags, FLAG_HARDIRQ, FLAG_SOFTIRQ,
				 entry.flags & FLAG_NMI ? "zZzZ" : ".hsH");
	letters[3] = depths[entry.preempt_count % 16];
	letters[4] = depths[entry.preempt_count / 16];
}

static void add_id(struct buf *out, int id, size_t width, char pad)
{
	if (id >= 0)
		buf_padded(out, id, width, pad);
	else
		buf_printf(out, "%*s", (int)width, "?");
}

static void add_task(struct buf *out, const struct item *item)
{
	const char *comm = item->comm ? item->comm : "?";
	size_t start, used;

	buf_fill(out, ' ', COMM_SIZE - strlen(comm));
	text_string(out, comm);
	buf_char(out, ' ');
	add_id(out, item->sample.pid, 7, ' ');
	buf_char(out, '/');
	start = out->length;
	add_id(out, item->sample.tid, 0, ' ');
	used = out->length - start;
	buf_fill(out, ' ', used < 7 ? 7 - used : 0);
}

static void add_address(struct buf *out, const struct frame *frame)
{
	if (!frame->symbol) {
		buf_hex(out, frame->address);
		return;
	}
	text_string(out, frame->symbol);
	buf_char(out, '+');
	buf_hex(out, frame->offset);
	if (frame->object) {
		buf_str(out, " [");
		text_string(out, basename(frame->object));
		buf_char(out, ']');
	}
}

static void add_details(struct buf *out, const struct renderer *renderer,
			const struct rendered_source *source, const struct sample *sample)
{
	struct chain chain = { .sample = sample };
	const char *separator = " callchain: ";

	if (source->tracepoint && sample->raw) {
		size_t start = out->length;

		buf_char(out, ' ');
		if (source->template)
			template_text(out, source->template, sample);
		else
			tracepoint_text(out, source->tracepoint, sample);
		if (out->length == start + 1)
			out->length = start;
	} else if (sample->raw && source_is_tracepoint(sample->source)) {
		buf_str(out, " raw=");
		buf_hex_bytes(out, sample->raw, sample->raw_size);
	}
	if (shows_period(sample)) {
		buf_str(out, " period=");
		buf_unsigned(out, sample->period);
	}
	if (shows_ip(sample)) {
		buf_str(out, " ip=");
		add_address(out, &renderer->ip);
	}
	for (; chain_next_entry(&chain); separator = " <- ") {
		const struct frame frame = named_frame(renderer, &chain);

		buf_str(out, separator);
		add_address(out, &frame);
	}
	if (renderer->is_truncated)
		buf_str(out, " <- " TRUNCATED_NAME);
}

static void add_time(struct buf *out, const struct renderer *renderer, const struct sample *sample)
{
	if (!(sample->source->attr.sample_type & PERF_SAMPLE_TIME)) {
		buf_char(out, '?');
	} else if (renderer->wall_clock) {
		buf_str(out, renderer->wall_time_is_sure ? "" : "<=");
		add_wall_time(out, renderer->wall_time, true);
	} else {
		add_seconds(out, sample->time, 5);
	}
}

static void add_event(struct buf *out, const struct renderer *renderer, const struct item *item)
{
	if (!renderer->event_width)
		return;
	buf_str(out, item->event->info.name);
	buf_fill(out, ' ', renderer->event_width + 1 - strlen(item->event->info.name));
}

static void add_pause(struct buf *out, const struct renderer *renderer, const struct item *item,
		      const struct persistent_pause *pause)
{
	const bool has_wall_time = renderer->wall_clock && renderer->wall_time_is_sure;

	add_event(out, renderer, item);
	buf_str(out, "-- ");
	pause_describe(out, pause, has_wall_time ? renderer->wall_time - item->sample.time : 0);
	buf_str(out, " --\n");
}

void render_text(struct buf *out, const struct renderer *renderer, const struct item *item)
{
	const struct sample *sample = &item->sample;
	const struct rendered_source *source;

	for (u32 i = 0; i < item->paused.count; i++)
		add_pause(out, renderer, item, &item->paused.each[i]);
	add_event(out, renderer, item);
	if (item->kind == ITEM_GAP) {
		buf_str(out, "-- ");
		gap_describe(out, &item->gap, item->cpu);
		buf_str(out, " --");
		return;
	}

	add_task(out, item);
	buf_str(out, " [");
	add_id(out, item->cpu, 3, '0');
	buf_str(out, "] ");
	add_context(out, sample);
	buf_char(out, ' ');
	add_time(out, renderer, sample);

	source = &renderer->sources[sample->source->kind->index];
	buf_str(out, ": ");
	buf_add(out, source->name.data, source->name.length);
	buf_char(out, ':');
	add_details(out, renderer, source, sample);
}
