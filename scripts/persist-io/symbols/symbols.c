// SPDX-License-Identifier: GPL-2.0
/* Names for the addresses in samples, in the kernel and in processes. */
#include <stdlib.h>

#include "recording/chain.h"
#include "symbols/kernel.h"
#include "symbols/spaces.h"
#include "symbols/symbols.h"

struct symbols {
	const struct recording *recording;
	struct spaces *spaces;
	struct buf frames;
	bool has_used_file;	/* some names came from one */
};

struct symbols *symbols_open(struct recording *recording)
{
	struct symbols *symbols = xcalloc(1, sizeof(*symbols));

	symbols->recording = recording;
	symbols->spaces = spaces_open(recording);
	return symbols;
}

void symbols_note(struct symbols *symbols, const struct item *item)
{
	/* Files name their own samples. */
	if (!symbols->recording->ops->next)
		spaces_learn(symbols->spaces, item);
}

static void name_in_process(struct frame *frame, u64 address, struct spaces *spaces,
			    const struct item *item)
{
	const struct region *region = spaces_find(spaces, item, address);
	struct binary *binary;

	if (!region)
		return;
	frame->object = region->object->id.path;
	binary = spaces_binary(spaces, item, region);
	if (binary)
		frame->symbol = binary_symbol(binary, address - region->start + region->offset,
					      &frame->offset);
	if (frame->symbol)
		frame->offset += frame->address - address;
}

static struct frame name(struct symbols *symbols, const struct item *item, const struct chain *at)
{
	struct frame frame = kernel_frame(at);

	if (at->cpumode == PERF_RECORD_MISC_USER)
		name_in_process(&frame, chain_code_address(at), symbols->spaces, item);
	return frame;
}

size_t symbols_stack(struct symbols *symbols, const struct item *item, const struct frame **frames)
{
	struct chain chain = { .sample = &item->sample };

	if (item->frames) {
		symbols->has_used_file = true;
		*frames = item->frames + 1;
		return item->nr_frames - 1;
	}
	symbols->frames.length = 0;
	while (chain_next(&chain)) {
		struct frame frame = name(symbols, item, &chain);

		buf_add(&symbols->frames, &frame, sizeof(frame));
	}
	*frames = (const void *)symbols->frames.data;
	return chain.count;
}

struct frame symbols_ip(struct symbols *symbols, const struct item *item)
{
	const struct chain at = chain_at_ip(&item->sample);

	symbols->has_used_file |= !!item->frames;
	return item->frames ? *item->frames : name(symbols, item, &at);
}

void symbols_note_missing(const struct symbols *symbols)
{
	if (symbols->has_used_file)
		symbols->recording->ops->note_names(symbols->recording, false);
	spaces_note_missing(symbols->spaces);
}

void symbols_note_files(const struct symbols *symbols)
{
	if (symbols->has_used_file)
		symbols->recording->ops->note_names(symbols->recording, true);
	spaces_note_files(symbols->spaces);
}

void symbols_close(struct symbols *symbols)
{
	spaces_close(symbols->spaces);
	buf_free(&symbols->frames);
	free(symbols);
}
