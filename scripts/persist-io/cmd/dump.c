// SPDX-License-Identifier: GPL-2.0
/* persist-ctl dump: the backlog as perf.data. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/narrowing.h"
#include "perfdata/mmap_records.h"
#include "perfdata/recast.h"
#include "perfdata/run_times.h"
#include "perfdata/told_tasks.h"
#include "perfdata/write.h"

/* A record holds less than 64 KiB, and thousands of CPUs might each have a loss to tell. */
#define MAX_COMMAND_LENGTH 8192

struct loss {
	struct gap gap;
	int cpu;
};

struct dump {
	struct recording *recording;
	struct perfdata data;
	struct tasks tasks;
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

static void add_gap(struct dump *dump, const struct item *item)
{
	struct loss *loss = &dump->losses[item->ring];

	tasks_introduce(&dump->tasks, &dump->data.out, item);
	run_times_note(&dump->run_times, &dump->data.out, item);
	if (item->is_unselected)
		return;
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
		if (dump->recording->nr_parts)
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
		return;
	}
	if (!item->sample.source->kind->in_dump)
		placed.sample.source = dump->stand_in;
	tasks_introduce(&dump->tasks, &dump->data.out, &placed);
	if (!recast_record(&dump->data.out, item, &placed.sample)) {
		dump->too_large++;
	} else if (item->kind == ITEM_SAMPLE) {
		if (!dump->samples++)
			dump->summary.first_time = item->sample.time;
		dump->summary.last_time = item->sample.time;
		add_pauses(dump, item);
		run_times_note(&dump->run_times, &dump->data.out, item);
	}
	if (dump->data.out.length >= BUF_FLUSH_SIZE && !tasks_hold_round(&dump->tasks))
		perfdata_end_round(&dump->data);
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
		if (dump->recording->nr_parts)
			buf_printf(&words, "%s: ", recording_ring_event(dump->recording, i)->info.name);
		gap_describe(&words, &loss->gap, loss->cpu);
		remark(command, buf_string(&words));
	}
	buf_free(&words);
}

/* A sum would be too short if any of a thread's switches were left out. */
static const struct made_source *start_run_times(struct dump *dump, const struct selection *selection)
{
	const struct source *teller = run_times_find_teller(&dump->sched, dump->recording);
	struct narrowing narrowing;

	if (!teller || selection->nr_pids || selection->comms.count || selection->wheres.count ||
	    selection->cgroups.count || selection->sources.count)
		return NULL;
	narrowing = narrowing_of_source(teller);
	if (narrowing.is_filtered || narrowing.is_scoped)
		return NULL;
	return run_times_init(&dump->run_times, &dump->sched, teller);
}

static int save(struct input *input, const char *output)
{
	struct dump dump = { .recording = &input->recording };
	const bool is_partial = input->selection.is_partial;
	const struct made_source *made;
	const struct item *item;
	struct buf command = {};
	struct outfile file;

	/* The rings come first: opening a FIFO waits for its reader. */
	input_open(input);
	dump.pauses = pauses_open(dump.recording);
	dump.losses = xcalloc(dump.recording->info.nr_rings, sizeof(*dump.losses));

	dump.stand_in = recast_kinds(dump.recording);
	dump.nr_kinds = dump.recording->nr_kinds;
	sched_records_init(&dump.sched, dump.recording);
	made = start_run_times(&dump, &input->selection);
	outfile_open(&file, output);
	tasks_init(&dump.tasks, dump.recording, &dump.sched, &dump.data);
	perfdata_begin(&dump.data, dump.recording, made, &file);
	maps_add_kernel(&dump.data.out, dump.stand_in);
	while ((item = stream_next(input->stream))) {
		if (item->kind == ITEM_GAP)
			add_gap(&dump, item);
		else
			add_record(&dump, item);
	}
	run_times_finish(&dump.run_times, &dump.data.out, dump.summary.last_time);

	buf_str(&command, "persist-ctl dump");
	for (int i = 0; i < input->names.count && command.length < MAX_COMMAND_LENGTH; i++)
		buf_printf(&command, " %s", input->names.each[i]);
	report_losses(&dump, &command);
	report_pauses(&dump, &command);
	dump.summary.command = buf_string(&command);
	perfdata_finish(&dump.data, &dump.summary);
	outfile_commit(&file);

	stream_note_throttling(input->stream);
	if (spaces_are_recorded(dump.tasks.maps.spaces))
		spaces_note_missing(dump.tasks.maps.spaces);
	if (dump.too_large)
		note("left out %llu record%s with no room for the id or address that perf needs; open the events with PERF_SAMPLE_IDENTIFIER and PERF_SAMPLE_IP",
		     dump.too_large, plural(dump.too_large));
	if (dump.too_new)
		note("left out %llu record%s of a source that was added during the dump", dump.too_new,
		     plural(dump.too_new));
	if (!dump.samples && !is_partial)
		note("'%s' has no records, so the dump has no samples", recording_name(dump.recording));

	buf_free(&command);
	buf_free(&dump.paused);
	free(dump.pauses);
	free(dump.losses);
	tasks_free(&dump.tasks);
	run_times_free(&dump.run_times);
	sched_records_free(&dump.sched);
	input_close(input);
	return EXIT_SUCCESS;
}

int dump_whole(const char *name, const char *output)
{
	struct input input = { .names = { xcalloc(1, sizeof(name)), 1 } };

	input.names.each[0] = name;
	return save(&input, output);
}

int command_dump(const struct arguments *arguments)
{
	const char *output = "";
	const struct option_rule rules[] = { OPTION_VALUE("output", 'o', NULL, &output), {} };
	struct input input;

	input_parse(&input, arguments, rules);
	if (!*output)
		usage_error("the output is missing; add -o FILE, or '-o -' for a pipe");
	return save(&input, output);
}
