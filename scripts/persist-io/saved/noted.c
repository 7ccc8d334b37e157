// SPDX-License-Identifier: GPL-2.0
/* Gives the items of one of our dumps, with the names that its notes hold. */
#include <stdint.h>
#include <stdlib.h>

#include "machine/cpulist.h"
#include "perfdata/told_names.h"
#include "saved/blocks.h"
#include "saved/noted.h"

/* More than a record has room for, with any that were added for the reader's sake. */
#define MAX_FRAMES 16384

struct noted {
	struct block_reader blocks;
	size_t at;		/* in the block */
	bool has_ended;
	bool has_told;		/* of damage */
	bool wants_gap;

	struct counts *texts;
	struct buf numbered;	/* of const char *: the texts since the last fresh block */
	struct known known;
	u64 stretch;		/* bytes of steps since then */
	bool knows_names;	/* no note has been lost since then */
	struct buf steps;	/* for the next sample */

	struct item item;
	struct buf frames;
	char comm[COMM_SIZE];
};

static void begin(struct saved_file *file, struct counts *texts)
{
	file->noted = xcalloc(1, sizeof(*file->noted));
	file->noted->texts = texts;
	file->noted->blocks = (struct block_reader){
		.file = &file->container,
		.at = file->blocks_start,
		.end = file->blocks_end ?: file->container.end,
		.has_tail = file->blocks_end,
	};
}

static void end(struct saved_file *file)
{
	struct noted *noted = file->noted;

	block_reader_free(&noted->blocks);
	known_forget(&noted->known);
	buf_free(&noted->numbered);
	buf_free(&noted->steps);
	buf_free(&noted->frames);
	free(noted);
	file->noted = NULL;
}

static void start_names(struct noted *noted, bool knows_names)
{
	known_forget(&noted->known);
	noted->numbered.length = 0;
	noted->steps.length = 0;
	noted->stretch = 0;
	noted->knows_names = knows_names;
}

/* A name that was given before may have been replaced in what is lost. */
static void lose(struct saved_file *file, u64 at)
{
	struct noted *noted = file->noted;

	if (!noted->has_told && !file->is_quiet)
		saved_complain(file->container.path,
			       "is damaged near byte %llu; records are missing there, and those after may lack their names",
			       at);
	noted->has_told = true;
	noted->wants_gap = true;
	start_names(noted, false);
}

static const char *take_text(struct noted *noted, struct unpack *in)
{
	const size_t count = noted->numbered.length / sizeof(char *);
	const u64 number = unpack_at_most(in, TEXT_FIRST + count - 1);
	const char *text;

	if (number >= TEXT_FIRST)
		return ((const char *const *)noted->numbered.data)[number - TEXT_FIRST];
	if (number == TEXT_NONE)
		return NULL;
	text = unpack_text(in);
	in->is_bad |= strlen(text) > MAX_NAME_LENGTH;
	text = in->is_bad ? "" : counts_get(noted->texts, 0, 0, text)->name;
	buf_add(&noted->numbered, &text, sizeof(text));
	return text;
}

static bool take_step(struct unpack *in, enum name_step step)
{
	const bool is_next = unpack_left(in) && *in->at == step;

	in->at += is_next;
	return is_next;
}

static bool take_step_at(struct unpack *in, enum name_step step, size_t place)
{
	struct unpack ahead = *in;

	if (!take_step(&ahead, step) || unpack_number(&ahead) != place || ahead.is_bad)
		return false;
	*in = ahead;
	return true;
}

static struct frame take_frame(struct noted *noted, struct unpack *in, u64 address)
{
	struct frame frame = { .address = address, .offset = unpack_number(in) };
	const u64 bits = unpack_number(in);

	frame.kernel = bits & 1;
	frame.flags = bits >> 1;
	frame.symbol = take_text(noted, in);
	frame.object = take_text(noted, in);
	return frame;
}

static struct frame *new_frame(struct noted *noted)
{
	noted->item.nr_frames++;
	return (struct frame *)buf_extend(&noted->frames, sizeof(struct frame));
}

static void add_frame(struct noted *noted, struct unpack *in, const struct chain *at, bool is_named)
{
	if (!is_named) {
		*new_frame(noted) = (struct frame){
			.address = at->address,
			.kernel = at->cpumode == PERF_RECORD_MISC_KERNEL,
		};
	} else if (unpack_left(in) && take_step_at(in, STEP_FRAME, noted->item.nr_frames)) {
		const struct frame frame = take_frame(noted, in, at->address);

		known_learn(&noted->known, at, &frame);
		*new_frame(noted) = frame;
	} else {
		*new_frame(noted) = known_frame(&noted->known, at);
	}
}

static void add_extras(struct noted *noted, struct unpack *in)
{
	while (unpack_left(in) && noted->item.nr_frames < MAX_FRAMES &&
	       take_step_at(in, STEP_EXTRA, noted->item.nr_frames)) {
		const u64 address = unpack_number(in);

		*new_frame(noted) = take_frame(noted, in, address);
	}
}

static void name_frames(struct noted *noted, struct unpack *in)
{
	struct item *item = &noted->item;
	struct chain chain = chain_at_ip(&item->sample);
	const bool is_named = has_named_chain(&item->sample);

	noted->frames.length = 0;
	add_frame(noted, in, &chain, has_named_ip(&item->sample));
	for (chain = (struct chain){ .sample = &item->sample }; chain_next(&chain);) {
		add_extras(noted, in);
		add_frame(noted, in, &chain, is_named);
	}
	add_extras(noted, in);
	item->frames = (const void *)noted->frames.data;
}

static void name_task(struct noted *noted, struct unpack *in)
{
	struct known_task *task = known_task(&noted->known, &noted->item);

	if (take_step(in, STEP_TASK)) {
		const char *comm = take_text(noted, in);

		task->has_comm = comm;
		memset(task->comm, 0, COMM_SIZE);
		if (comm)
			memcpy(task->comm, comm, strnlen(comm, COMM_SIZE - 1));
		task->cgroup = take_text(noted, in);
	}
	noted->item.comm = task->has_comm ? memcpy(noted->comm, task->comm, COMM_SIZE) : NULL;
	noted->item.cgroup = task->cgroup;
}

static void place_item(const struct saved_file *file, struct item *item, u32 ring)
{
	const struct file_kind *kind = file->sources[item->sample.source->index].kind;
	const struct file_event *event = &file->events[kind->event];

	item->ring = ring - event->first_ring < event->info.nr_rings ? ring : event->first_ring;
	item->cpu = item->sample.cpu >= 0 ? item->sample.cpu : file->rings[item->ring].cpu;
}

/* Returns false if the notes do not fit the sample. */
static bool name_sample(struct saved_file *file)
{
	struct noted *noted = file->noted;
	struct item *item = &noted->item;
	const struct file_kind *kind = file->sources[item->sample.source->index].kind;
	struct unpack in = unpack_of(noted->steps.data, noted->steps.length);

	noted->steps.length = 0;
	place_item(file, item, take_step(&in, STEP_RING) ? unpack_number(&in) :
		   likely_ring(&noted->known, &item->sample, file->events[kind->event].first_ring));
	noted->known.ring = item->ring;
	name_task(noted, &in);
	name_frames(noted, &in);
	return !in.is_bad && !unpack_left(&in);
}

static bool take_gap(struct saved_file *file, const struct note *note)
{
	struct unpack in = unpack_of(note + 1, note_length(note));
	struct item *item = &file->noted->item;
	s64 cpu;

	item->kind = ITEM_GAP;
	item->ring = unpack_at_most(&in, file->nr_rings - 1);
	cpu = unpack_signed(&in);
	item->cpu = cpu >= 0 && cpu < CPULIST_MAX ? cpu : -1;
	item->gap.lost = unpack_number(&in);
	item->gap.flags = unpack_number(&in);
	item->gap_from = unpack_at_most(&in, MAX_TIME);
	item->gap_to = unpack_number(&in);
	item->after.next = unpack_number(&in);
	return !in.is_bad && !gap_is_empty(&item->gap) &&
	       (item->gap_to <= MAX_TIME || item->gap_to == UINT64_MAX);
}

enum taken { TAKEN_ITEM, TAKEN_NOTHING, TAKEN_DAMAGE };

static enum taken take_note(struct saved_file *file, const struct note *note)
{
	struct noted *noted = file->noted;

	if (note->kind == NOTE_GAP)
		return take_gap(file, note) ? TAKEN_ITEM : TAKEN_DAMAGE;
	if (note->kind != NOTE_NAMES || !noted->knows_names)
		return TAKEN_NOTHING;
	noted->stretch += note_length(note);
	if (noted->stretch > MAX_STRETCH_SIZE)
		return TAKEN_DAMAGE;
	buf_add(&noted->steps, note + 1, note_length(note));
	return TAKEN_NOTHING;
}

static enum taken take_record(struct saved_file *file, const struct perf_event_header *record)
{
	struct item *item = &file->noted->item;
	const struct note *note = note_of(record);

	*item = (struct item){};
	if (note)
		return take_note(file, note);
	if (!record->type || record->type >= RECORD_HEADER_ATTR)
		return TAKEN_NOTHING;
	if (file_is_sum(file, record))
		return TAKEN_NOTHING;
	if (!file_parse_record(file, record, &item->sample))
		return TAKEN_DAMAGE;
	item->record = record;
	if (record->type == PERF_RECORD_SAMPLE)
		return name_sample(file) ? TAKEN_ITEM : TAKEN_DAMAGE;
	item->kind = ITEM_SIDEBAND;
	place_item(file, item, 0);
	return TAKEN_ITEM;
}

/* Returns false at the end. */
static bool next_block(struct saved_file *file)
{
	struct noted *noted = file->noted;
	struct block_reader *blocks = &noted->blocks;

	if (noted->has_ended)
		return false;
	noted->has_ended = !block_reader_next(blocks);
	noted->at = 0;
	if (noted->has_ended && !blocks->has_tail) {
		if (!file->is_quiet)
			saved_complain(file->container.path,
				       "is cut short, or damaged at its end; its last records may be missing");
		noted->wants_gap = true;
	} else if (blocks->follows_damage) {
		lose(file, blocks->damage_at);
	}
	if (!noted->has_ended && blocks->is_fresh)
		start_names(noted, true);
	return true;
}

static struct item *next(struct saved_file *file)
{
	struct noted *noted = file->noted;
	const struct block_reader *blocks = &noted->blocks;

	while (!noted->wants_gap) {
		const size_t left = blocks->records.length - noted->at;
		const struct perf_event_header *record;
		enum taken taken = TAKEN_DAMAGE;

		if (left < sizeof(*record)) {
			if (!next_block(file))
				return NULL;
			continue;
		}
		record = (const void *)(blocks->records.data + noted->at);
		if (record->size && record->size % 8 == 0 && record->size <= left) {
			noted->at += record->size;
			taken = take_record(file, record);
		} else {
			noted->at += left;
			/* That is the cut, which next_block() will tell of. */
			if (!blocks->has_tail && blocks->at == blocks->end)
				taken = TAKEN_NOTHING;
		}
		if (taken == TAKEN_ITEM)
			return &noted->item;
		if (taken == TAKEN_DAMAGE)
			lose(file, blocks->at);
	}
	noted->wants_gap = false;
	noted->item = file_damage();
	return &noted->item;
}

const struct file_ops noted_ops = { .begin = begin, .next = next, .end = end };
