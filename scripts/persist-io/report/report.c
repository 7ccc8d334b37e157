// SPDX-License-Identifier: GPL-2.0
/* The pass over the records that every form of report makes, and the names that they share. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/escape.h"
#include "report/report.h"

void report_init(struct report *report, struct recording *recording, struct stream *stream,
		 const struct outfile *file)
{
	*report = (struct report){
		.recording = recording,
		.stream = stream,
		.symbols = symbols_open(recording),
		.file = file,
		.events = xcalloc(recording->nr_parts, sizeof(*report->events)),
	};
	renderer_init(&report->renderer, recording, true, false);
}

void report_free(struct report *report)
{
	buf_free(&report->out);
	services_free(&report->services);
	free(report->places);
	free(report->events);
	renderer_free(&report->renderer);
	symbols_close(report->symbols);
}

void report_flush_if_full(struct report *report)
{
	if (report->out.length >= BUF_FLUSH_SIZE)
		buf_flush(&report->out, report->file->fd, report->file->label);
}

static void cover(struct coverage *coverage, const struct item *item)
{
	u64 time = item->sample.time;

	if (item->kind == ITEM_GAP) {
		coverage->gap.lost = add_lost(coverage->gap.lost, item->gap.lost);
		coverage->gap.flags |= item->gap.flags;
		return;
	}
	coverage->records++;
	if (!sample_has_time(&item->sample))
		return;
	if (!coverage->has_times || time < coverage->first_time)
		coverage->first_time = time;
	if (time > coverage->last_time)
		coverage->last_time = time;
	coverage->has_times = true;
}

static struct coverage *get_place(struct report *report, u32 place)
{
	if (place >= report->nr_places)
		report->places = xextend(report->places, &report->nr_places, place + 1,
					 sizeof(*report->places));
	return &report->places[place];
}

static bool is_left_out(const struct report *report, const struct item *item)
{
	if (item->kind == ITEM_SIDEBAND || item->is_unselected)
		return true;
	return report->no_idle && item->kind == ITEM_SAMPLE && !item->sample.tid;
}

const struct item *report_next(struct report *report)
{
	const struct item *item;

	do {
		item = stream_next(report->stream);
		if (!item)
			return NULL;
		if (item->kind != ITEM_PAUSE)
			symbols_note(report->symbols, item);
		if (item->kind != ITEM_SAMPLE)
			comms_learn(&report->renderer.comms, item);
		if (report->watch)
			report->watch(report->watcher, item);
	} while (is_left_out(report, item));

	if (item->kind == ITEM_PAUSE)
		return item;
	cover(&report->total, item);
	cover(get_place(report, place_of_cpu(item->cpu)), item);
	if (report->recording->nr_parts)
		cover(&report->events[item->event->part_index], item);
	if (item->kind == ITEM_GAP || item->comm)
		return item;
	report->named = *item;
	report->named.comm = comms_find(&report->renderer.comms, item);
	return &report->named;
}

const char *report_source_name(struct report *report, const struct source *source)
{
	const struct tracepoint *tracepoint = renderer_source(&report->renderer, source)->tracepoint;

	return tracepoint ? tracepoint->name : source->name;
}

const char *report_comm(const struct item *item)
{
	if (!item->comm)
		return "";
	/* Seen from a pid namespace, every process outside it has pid 0 too. */
	if (!item->sample.tid && !strncmp(item->comm, "swapper/", strlen("swapper/")))
		return "swapper";
	return item->comm;
}

void report_add_frame(struct buf *out, const struct frame *frame)
{
	if (frame->symbol && *frame->symbol)
		buf_str(out, frame->symbol);
	else if (!frame->object)
		buf_str(out, "[unknown]");
	else if (*frame->object == '[')
		buf_str(out, frame->object);
	else
		buf_printf(out, "[%s]", basename(frame->object));
}

static void add_moment(struct buf *out, struct report *report, u64 time)
{
	u64 real;

	if (!timebase_real(&report->renderer.time, time, &real))
		buf_str(out, "<=");
	add_wall_time(out, real, false);
}

void report_add_span(struct buf *out, struct report *report)
{
	const struct coverage *total = &report->total;

	buf_printf(out, "%.3f s, from ", (total->last_time - total->first_time) / 1e9);
	add_moment(out, report, total->first_time);
	buf_str(out, " to ");
	add_moment(out, report, total->last_time);
}

void report_add_heading(struct buf *out, struct report *report)
{
	const struct coverage *total = &report->total;

	text_string(out, recording_name(report->recording));
	buf_printf(out, ": %llu record%s", total->records, plural(total->records));
	if (total->has_times) {
		buf_str(out, " in ");
		report_add_span(out, report);
	}
}

static void note_gap(const struct recording *event, const struct gap *gap, int cpu)
{
	struct buf words = {};

	if (gap_is_empty(gap))
		return;
	if (event)
		buf_printf(&words, "%s: ", event->info.name);
	gap_describe(&words, gap, cpu);
	note("%s", buf_string(&words));
	buf_free(&words);
}

void report_note_coverage(const struct report *report)
{
	const struct recording *recording = report->recording;

	for (u32 i = 0; i < recording->nr_parts; i++)
		note_gap(&recording->parts[i], &report->events[i].gap, -1);
	for (u32 i = 0; !recording->nr_parts && i < report->nr_places; i++)
		note_gap(NULL, &report->places[i].gap, cpu_of_place(i));
	if (!report->total.records)
		note("'%s' has no records to report", recording_name(recording));
}
