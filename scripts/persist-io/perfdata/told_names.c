// SPDX-License-Identifier: GPL-2.0
/* Writes the notes that let a dump be read with none of the machine's files. */
#include <stdlib.h>

#include "base/pack.h"
#include "perfdata/blocks.h"
#include "perfdata/told_names.h"
#include "recording/cgroup.h"

void told_names_init(struct told_names *told, struct recording *recording)
{
	*told = (struct told_names){ .recording = recording, .symbols = symbols_open(recording) };
}

void told_names_forget(struct told_names *told)
{
	known_forget(&told->known);
	counts_free(&told->texts);
	told->texts = (struct counts){};
}

void told_names_free(struct told_names *told)
{
	told_names_forget(told);
	symbols_close(told->symbols);
	buf_free(&told->steps);
}

static void add_text(struct told_names *told, const char *text)
{
	char *cut = text && strlen(text) > MAX_NAME_LENGTH ?
		    xasprintf("%.*s", MAX_NAME_LENGTH, text) : NULL;
	struct count *entry = text ? counts_get(&told->texts, 0, 0, cut ?: text) : NULL;

	if (!entry) {
		pack_number(&told->steps, TEXT_NONE);
	} else if (entry->value) {
		pack_number(&told->steps, TEXT_FIRST + entry->index);
	} else {
		entry->value = 1;
		pack_number(&told->steps, TEXT_NEW);
		pack_text(&told->steps, entry->name);
	}
	free(cut);
}

/* A definition's rings have the numbers of their CPUs. */
u32 likely_ring(const struct known *known, const struct sample *sample, u32 first_ring)
{
	if (sample->source->ring >= 0)
		return sample->source->ring;
	return sample->cpu >= 0 ? first_ring + sample->cpu : known->ring;
}

static void tell_ring(struct told_names *told, const struct item *item)
{
	const struct sample *sample = &item->sample;
	const struct kind *kind = sample->source->kind;

	/* Without an id, a reader cannot tell which of the like sources took the sample. */
	if (item->ring != likely_ring(&told->known, sample, item->event->first_ring) ||
	    (kind->nr_sources > 1 && sample_id_place(kind->attr.sample_type, true) < 0)) {
		pack_number(&told->steps, STEP_RING);
		pack_number(&told->steps, item->ring);
	}
	told->known.ring = item->ring;
}

static void tell_task(struct told_names *told, const struct item *item, const char *comm)
{
	struct known_task *task = known_task(&told->known, item);
	const char *cgroup = item_cgroup(item);

	if (task->cgroup == cgroup && task->has_comm == !!comm &&
	    (!comm || !memcmp(task->comm, comm, COMM_SIZE)))
		return;
	task->cgroup = cgroup;
	task->has_comm = comm;
	if (comm)
		memcpy(task->comm, comm, COMM_SIZE);
	pack_number(&told->steps, STEP_TASK);
	add_text(told, comm);
	add_text(told, cgroup);
}

static void add_frame(struct told_names *told, enum name_step step, u32 place,
		      const struct frame *frame)
{
	pack_number(&told->steps, step);
	pack_number(&told->steps, place);
	if (step == STEP_EXTRA)
		pack_number(&told->steps, frame->address);
	pack_number(&told->steps, frame->symbol ? frame->offset : 0);
	pack_number(&told->steps, frame->flags << 1 | frame->kernel);
	add_text(told, frame->symbol);
	add_text(told, frame->object);
}

/* The same text at another address only costs a note. */
static void tell_frame(struct told_names *told, const struct chain *at, u32 place,
		       const struct frame *frame)
{
	const struct frame believed = known_frame(&told->known, at);
	struct frame learnt = *frame;

	if (!frame->symbol)
		learnt.offset = 0;
	if (believed.symbol == learnt.symbol && believed.offset == learnt.offset &&
	    believed.object == learnt.object && believed.kernel == learnt.kernel &&
	    believed.flags == learnt.flags)
		return;
	known_learn(&told->known, at, &learnt);
	add_frame(told, STEP_FRAME, place, &learnt);
}

static void tell_frames(struct told_names *told, const struct item *item)
{
	struct chain chain = chain_at_ip(&item->sample);
	const struct frame *frames;
	size_t count;
	bool has_more;

	if (has_named_ip(&item->sample)) {
		const struct frame ip = symbols_ip(told->symbols, item);

		tell_frame(told, &chain, 0, &ip);
	}
	if (!has_named_chain(&item->sample))
		return;
	count = symbols_stack(told->symbols, item, &frames);
	chain = (struct chain){ .sample = &item->sample };
	has_more = chain_next(&chain);
	for (size_t i = 0; i < count; i++) {
		if (has_more && frames[i].address == chain.address) {
			tell_frame(told, &chain, i + 1, &frames[i]);
			has_more = chain_next(&chain);
		} else {
			add_frame(told, STEP_EXTRA, i + 1, &frames[i]);
		}
	}
}

void told_names_add(struct told_names *told, struct buf *out, const struct item *item,
		    const char *comm)
{
	symbols_note(told->symbols, item);
	if (item->kind != ITEM_SAMPLE)
		return;
	told->steps.length = 0;
	tell_ring(told, item);
	tell_task(told, item, comm);
	tell_frames(told, item);
	notes_add(out, NOTE_NAMES, &told->steps);
}
