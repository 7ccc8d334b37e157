// SPDX-License-Identifier: GPL-2.0
/* Writes a stream as a dump, for the commands dump, archive and recover. */
#include <stdint.h>
#include <stdlib.h>

#include "cmd/dump_write.h"
#include "cmd/narrowing.h"
#include "module/device.h"
#include "perfdata/ledger.h"
#include "perfdata/recast.h"
#include "perfdata/run_times.h"
#include "perfdata/told_kernel.h"
#include "perfdata/told_names.h"
#include "perfdata/told_tasks.h"
#include "perfdata/write.h"
#include "saved/saved.h"
#include "status/stored.h"

/* A record holds less than 64 KiB, and thousands of CPUs might each have a loss to tell. */
#define MAX_COMMAND_LENGTH 8192

struct loss {
	struct gap gap;
	int cpu;
};

struct dump {
	struct recording *recording;
	struct perfdata data;
	struct dump_job *job;
	struct tasks tasks;
	struct told_kernel kernel;
	struct told_names names;
	struct ledger ledger;
	struct sched_records sched;
	struct run_times run_times;
	struct perfdata_summary summary;
	struct loss *losses;	/* by ring */
	struct pauses *pauses;	/* by event */
	struct buf paused;	/* a line for each that lies between the dump's samples */
	const struct source *stand_in;	/* for sources that the dump leaves out */
	u32 nr_kinds;		/* that the dump's header has settled */
	u64 samples;
	u64 too_new;
	u64 too_large;
};

/* From a file, the records that told perf of the tasks and maps are passed on as they are. */
static void introduce(struct dump *dump, const struct item *item)
{
	if (dump->recording->shelf)
		return;
	if (item->kind == ITEM_SAMPLE)
		told_kernel_introduce(&dump->kernel, &dump->data.out, &item->sample);
	tasks_introduce(&dump->tasks, &dump->data.out, item);
}

static void count_in(struct dump *dump, const struct item *item)
{
	dump->job->nr_items++;
	ledger_add(&dump->ledger, &dump->data.out, item);
}

/* A sample that cannot be kept counts as lost. */
static void leave_out(struct dump *dump, const struct item *item)
{
	struct item gap = *item;

	gap.kind = ITEM_GAP;
	gap.gap = (struct gap){ .lost = 1 };
	gap.gap_to = item->sample.time ?: UINT64_MAX;
	if (item->kind == ITEM_SAMPLE)
		count_in(dump, &gap);
}

static void add_gap(struct dump *dump, const struct item *item)
{
	struct loss *loss = &dump->losses[item->ring];

	introduce(dump, item);
	told_names_add(&dump->names, &dump->data.out, item, NULL);
	run_times_note(&dump->run_times, &dump->data.out, item);
	if (item->cpu < 0)
		run_times_pause(&dump->run_times, item->event);
	if (item->is_unselected)
		return;
	count_in(dump, item);
	loss->cpu = item->cpu;
	loss->gap.lost = add_lost(loss->gap.lost, item->gap.lost);
	loss->gap.flags |= item->gap.flags;
}

static void add_pauses(struct dump *dump, const struct item *item)
{
	const struct pause_list list =
		pauses_pass(&dump->pauses[item->event->part_index], item->sample.time);

	for (u32 i = 0; i < list.count; i++) {
		run_times_pause(&dump->run_times, item->event);
		if (dump->recording->nr_parts || dump->recording->old)
			buf_printf(&dump->paused, "%s: ", item->event->info.name);
		pause_describe(&dump->paused, &list.each[i], 0);
		buf_char(&dump->paused, '\n');
	}
}

static void add_record(struct dump *dump, const struct item *item)
{
	struct item placed = *item;

	/* The stream has told of this loss as a gap; see report_losses(). */
	if (item->record->type == PERF_RECORD_LOST)
		return;
	/* Its source came after the dump began, and so did the record. */
	if (item->sample.source->kind->index >= dump->nr_kinds) {
		dump->too_new++;
		leave_out(dump, item);
		return;
	}
	if (!item->sample.source->kind->in_dump)
		placed.sample.source = dump->stand_in;
	introduce(dump, &placed);
	if (!recast_fits(item, &placed.sample)) {
		dump->too_large++;
		leave_out(dump, item);
		return;
	}
	told_names_add(&dump->names, &dump->data.out, item,
		       item->kind == ITEM_SAMPLE ? comms_find(&dump->tasks.comms, item) : NULL);
	recast_record(&dump->data.out, item, &placed.sample);
	if (item->kind == ITEM_SAMPLE) {
		count_in(dump, item);
		if (!dump->samples++)
			dump->summary.first_time = item->sample.time;
		dump->summary.last_time = item->sample.time;
		add_pauses(dump, item);
		run_times_note(&dump->run_times, &dump->data.out, item);
	}
}

/* An adopted ring is read from its start, for the side-band records that name its later samples. */
static bool is_archived(const struct item *item, const struct persistent_position *saved)
{
	return recording_is_adopted(item->event) && item->after.clears == saved->clears &&
	       item->after.next <= saved->next && item->after.dropped <= saved->dropped;
}

static void add_to_archive(struct dump *dump, const struct item *item, struct persistent_position *saved)
{
	struct item copy = *item;

	copy.is_unselected = is_archived(item, saved);
	if (!copy.is_unselected)
		*saved = item->after;
	/* A clear that took nothing is no news to the archive's reader. */
	if (item->kind == ITEM_GAP && !item->gap.lost && item->gap.flags == PERSISTENT_FRAME_CLEARED)
		copy.is_unselected = true;
	if (item->kind == ITEM_GAP)
		add_gap(dump, &copy);
	else if (item->kind == ITEM_SIDEBAND || !copy.is_unselected)
		add_record(dump, item);
}

static void add_items(struct dump *dump, struct stream *stream)
{
	struct bookmark *bookmark = dump->job->bookmark;
	const struct item *item;

	while ((item = stream_next(stream))) {
		if (bookmark && stream_can_resume(stream, item->ring))
			add_to_archive(dump, item, &bookmark->rings[item->ring]);
		else if (item->kind == ITEM_GAP)
			add_gap(dump, item);
		else
			add_record(dump, item);
		if (dump->data.out.length >= blocks_round_size(&dump->data.blocks) &&
		    !tasks_hold_round(&dump->tasks) && perfdata_end_round(&dump->data))
			told_names_forget(&dump->names);
	}
}

/* On stderr, and as a comment in the command line that the file keeps. */
static void remark(struct buf *command, const char *words)
{
	note("%s", words);
	if (command->length >= MAX_COMMAND_LENGTH)
		return;
	buf_printf(command, "%s%s", strchr(buf_string(command), '#') ? ", " : " # ", words);
	if (command->length >= MAX_COMMAND_LENGTH)
		buf_str(command, ", ...");
}

static void report_pauses(struct dump *dump, struct buf *command)
{
	char *rest = dump->paused.length ? (char *)buf_string(&dump->paused) : NULL;
	const char *line;

	while ((line = next_line(&rest)))
		remark(command, line);
}

/*
 * perf's own LOST records make it warn of an overload, though a ring that wraps
 * is at its normal work. So the file keeps its losses in the command line.
 */
static void report_losses(const struct dump *dump, struct buf *command)
{
	struct buf words = {};

	for (u32 i = 0; i < dump->recording->info.nr_rings; i++) {
		const struct loss *loss = &dump->losses[i];

		if (gap_is_empty(&loss->gap))
			continue;
		words.length = 0;
		if (dump->recording->nr_parts || dump->recording->old)
			buf_printf(&words, "%s: ", recording_ring_event(dump->recording, i)->info.name);
		gap_describe(&words, &loss->gap, loss->cpu);
		remark(command, buf_string(&words));
	}
	buf_free(&words);
}

/* Whoever reads the dump must not take a selection for all that happened. */
static u32 narrowed(const struct source *source, const void *context)
{
	const struct selection *selection = context;
	const struct narrowing narrowing = narrowing_of_source(source);
	const bool is_filtered = narrowing.is_filtered || selection->wheres.count || selection->cpus ||
				 selection->sources.count;
	const bool is_scoped = narrowing.is_scoped || selection->nr_pids || selection->comms.count ||
			       selection->cgroups.count;

	return (is_filtered ? NARROWED_FILTER : 0) | (is_scoped ? NARROWED_SCOPE : 0);
}

static bool spans_boots(const struct recording *recording)
{
	for (u32 i = 1; i < recording->nr_kinds; i++)
		if (recording->kinds[i]->first->machine != recording->kinds[0]->first->machine)
			return true;
	return false;
}

/* A sum would be too short if any of a thread's switches were left out. */
static const struct made_source *start_run_times(struct dump *dump, const struct selection *selection)
{
	const struct source *teller = run_times_find_teller(&dump->sched, dump->recording);

	if (!teller || narrowed(teller, selection) || spans_boots(dump->recording))
		return NULL;
	return run_times_init(&dump->run_times, &dump->sched, teller);
}

static void begin(struct dump *dump, const struct selection *selection, const char *output)
{
	struct recording *recording = dump->recording;
	struct preface preface = {
		.compress = dump->job->compress,
		.is_whole = !selection->is_partial,
		.narrowed = narrowed,
		.context = selection,
	};
	const struct made_source *made;

	for (u32 i = 0; recording->shelf && i < recording_nr_events(recording); i++)
		preface.is_whole &= !saved_describe(recording_event(recording, i)).is_partial;
	dump->pauses = pauses_open(recording);
	dump->losses = xcalloc(recording->info.nr_rings, sizeof(*dump->losses));
	dump->stand_in = recast_kinds(recording);
	dump->nr_kinds = recording->nr_kinds;
	sched_records_init(&dump->sched, recording);
	made = start_run_times(dump, selection);
	outfile_open(&dump->job->file, output);
	tasks_init(&dump->tasks, recording, &dump->sched, &dump->data);
	told_names_init(&dump->names, recording);
	ledger_init(&dump->ledger, recording);
	perfdata_begin(&dump->data, recording, made, &dump->job->file, &preface);
}

static void note_missing_names(const struct dump *dump, bool only_files)
{
	const struct recording *recording = dump->recording;
	const struct spaces *spaces = dump->tasks.maps.spaces;

	if (recording->shelf)
		recording->ops->note_names(recording, only_files);
	else if (only_files)
		spaces_note_files(spaces);
	else if (spaces_are_recorded(spaces))
		spaces_note_missing(spaces);
}

static void keep_line(void *lines, const char *text)
{
	buf_printf(lines, "%s\n", text);
}

static void close_ledger(struct dump *dump)
{
	const u32 count = recording_nr_events(dump->recording);
	struct postscript postscript = { .statuses = xcalloc(count, sizeof(struct buf)) };

	device_renew_counts();
	for (u32 i = 0; i < count; i++) {
		const struct recording *event = recording_event(dump->recording, i);
		const struct unpack kept = event->shelf ? saved_describe(event).status : unpack_of(NULL, 0);

		if (unpack_left(&kept))
			buf_add(&postscript.statuses[i], kept.at, unpack_left(&kept));
		else if (!event->shelf && !event->old)
			status_pack(&postscript.statuses[i], event->info.name);
	}
	divert_notes(keep_line, &postscript.file_notes);
	note_missing_names(dump, true);
	divert_notes(keep_line, &postscript.all_notes);
	note_missing_names(dump, false);
	divert_notes(NULL, NULL);
	if (dump->job->bookmark)
		bookmark_pack(&postscript.bookmark, dump->job->bookmark);
	ledger_close(&dump->ledger, &dump->summary.tail, &postscript);

	for (u32 i = 0; i < count; i++)
		buf_free(&postscript.statuses[i]);
	free(postscript.statuses);
	buf_free(&postscript.file_notes);
	buf_free(&postscript.all_notes);
	buf_free(&postscript.bookmark);
}

static void finish(struct dump *dump)
{
	const struct recording *recording = dump->recording;
	struct buf command = {};

	if (!recording->shelf)
		told_kernel_finish(&dump->kernel, &dump->data.out, dump->stand_in);
	run_times_finish(&dump->run_times, &dump->data.out, dump->summary.last_time);
	buf_printf(&command, "persist-ctl %s", dump->job->command);
	for (u32 i = 0; i < recording_nr_events(recording) && command.length < MAX_COMMAND_LENGTH; i++)
		buf_printf(&command, " %s", recording_event(recording, i)->info.name);
	report_losses(dump, &command);
	report_pauses(dump, &command);
	dump->summary.command = buf_string(&command);
	close_ledger(dump);
	perfdata_finish(&dump->data, &dump->summary);
	buf_free(&dump->summary.tail);
	buf_free(&command);
}

void dump_write(struct input *input, const char *output, struct dump_job *job)
{
	struct dump dump = { .recording = &input->recording, .job = job };

	begin(&dump, &input->selection, output);
	add_items(&dump, input->stream);
	finish(&dump);
	job->first_time = dump.summary.first_time;
	job->last_time = dump.summary.last_time;

	/* An archive's timer would say the same every few minutes, and its reader is told. */
	if (!job->bookmark) {
		stream_note_throttling(input->stream);
		note_missing_names(&dump, false);
	}
	if (spans_boots(dump.recording))
		note("the dump spans several boots, whose processes perf will confuse; for perf, select the time of one");
	if (dump.too_large)
		note("left out %llu record%s with no room for the id or address that perf needs; open the events with PERF_SAMPLE_IDENTIFIER and PERF_SAMPLE_IP",
		     dump.too_large, plural(dump.too_large));
	if (dump.too_new)
		note("left out %llu record%s of a source that was added during the dump", dump.too_new,
		     plural(dump.too_new));
	if (!dump.samples && !input->selection.is_partial && !job->bookmark)
		note("'%s' has no records, so the dump has no samples", recording_name(dump.recording));

	buf_free(&dump.paused);
	free(dump.pauses);
	free(dump.losses);
	tasks_free(&dump.tasks);
	told_names_free(&dump.names);
	run_times_free(&dump.run_times);
	sched_records_free(&dump.sched);
}
