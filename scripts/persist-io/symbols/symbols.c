// SPDX-License-Identifier: GPL-2.0
/* Names for the addresses in samples, in the kernel and in processes. */
#include <stdlib.h>

#include "recording/chain.h"
#include "symbols/endings.h"
#include "symbols/execve.h"
#include "symbols/kernel.h"
#include "symbols/spaces.h"
#include "symbols/symbols.h"

struct symbols {
	const struct recording *recording;
	struct spaces *spaces;
	struct buf frames;
	struct endings endings;
	bool has_used_file;	/* some names came from one */
};

/* Where a frame's code is in its file. */
struct site {
	struct binary *binary;	/* or NULL */
	u64 place;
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

static void name_compiled(struct frame *frame, u64 address, const struct jit *jit)
{
	const struct jit_code *code = jit_map_find(jit->map, address);

	frame->symbol = code->name;
	frame->offset = frame->address - code->function;
}

static struct site name_in_process(struct frame *frame, u64 address, struct spaces *spaces,
				   const struct item *item)
{
	const struct region *region = spaces_find(spaces, item, address);
	struct site site = {};

	if (!region)
		return site;
	frame->object = region->object->id.path;
	if (region->object->jit) {
		name_compiled(frame, address, region->object->jit);
		return site;
	}
	site.place = address - region->start + region->offset;
	site.binary = spaces_binary(spaces, item, region);
	if (site.binary)
		frame->symbol = binary_symbol(site.binary, site.place, &frame->offset);
	if (frame->symbol)
		frame->offset += frame->address - address;
	return site;
}

/* It calls main() and starts threads, mostly from functions that it has no names for. */
static bool is_c_library(const char *path)
{
	static const char *const names[] = { "libc.so", "libc-2.", "libpthread", "ld-", "libc.musl" };

	return key_among(basename(path), names, ARRAY_SIZE(names));
}

/*
 * For the last frame that is in any code; what follows is noise. Whole stacks too end in code
 * with no frame pointer: the C library's, which in a static program is in the same file.
 */
static bool ends_early(const struct frame *frame, struct site site, const struct site *callee)
{
	if (!site.binary || (callee && is_c_library(frame->object)) ||
	    (frame->symbol && !strcmp(frame->symbol, "main")) ||
	    !binary_lacks_frame_pointer(site.binary, site.place))
		return false;
	return !callee || callee->binary != site.binary ||
	       !binary_has_frame_pointer(callee->binary, callee->place);
}

/* perf leaves the limit 0 in its files, where the kernel has put its own. */
static bool reaches_limit(const struct sample *sample, u64 count)
{
	return sample->chain_length &&
	       count == (sample->source->attr.sample_max_stack ?: PERF_MAX_STACK_DEPTH);
}

static void name_chain(struct symbols *symbols, const struct item *item)
{
	static const struct frame root = { .symbol = TRUNCATED_NAME, .flags = FRAME_TRUNCATED };
	struct chain chain = { .sample = &item->sample };
	struct site last = {}, callee = {};
	size_t last_index = 0, known = 0;
	bool is_loading = false, is_full;
	struct frame *frames;

	symbols->frames.length = 0;
	while (chain_next(&chain)) {
		struct frame frame = kernel_frame(&chain);

		is_loading |= frame_loads_program(&frame);
		if (chain.cpumode == PERF_RECORD_MISC_USER && !is_loading) {
			const struct site site = name_in_process(&frame, chain_code_address(&chain),
								 symbols->spaces, item);

			if (frame.object) {
				callee = last;
				last = site;
				last_index = chain.count - 1;
				known++;
			}
		}
		buf_add(&symbols->frames, &frame, sizeof(frame));
	}
	frames = (void *)symbols->frames.data;
	is_full = reaches_limit(&item->sample, chain.count);
	/* Noise can reach the limit too, and a higher one would not help. */
	if (known && item->sample.chain_length && (!is_full || last_index + 1 < chain.count) &&
	    ends_early(&frames[last_index], last, known > 1 ? &callee : NULL))
		frames[last_index].flags |= FRAME_NO_POINTER;
	else if (is_full)
		buf_add(&symbols->frames, &root, sizeof(root));
}

size_t symbols_stack(struct symbols *symbols, const struct item *item, const struct frame **frames)
{
	size_t count;

	if (item->frames) {
		symbols->has_used_file = true;
		*frames = item->frames + 1;
		count = item->nr_frames - 1;
	} else {
		name_chain(symbols, item);
		*frames = (const void *)symbols->frames.data;
		count = symbols->frames.length / sizeof(**frames);
	}
	endings_count(&symbols->endings, *frames, count);
	return count;
}

struct frame symbols_ip(struct symbols *symbols, const struct item *item)
{
	const struct chain at = chain_at_ip(&item->sample);
	struct frame frame;

	symbols->has_used_file |= !!item->frames;
	if (item->frames)
		return *item->frames;
	frame = kernel_frame(&at);
	if (at.cpumode == PERF_RECORD_MISC_USER)
		name_in_process(&frame, at.address, symbols->spaces, item);
	return frame;
}

void symbols_note_missing(const struct symbols *symbols)
{
	if (symbols->has_used_file)
		symbols->recording->ops->note_names(symbols->recording, false);
	spaces_note_missing(symbols->spaces);
	endings_note_truncated(&symbols->endings);
	endings_note_early(&symbols->endings);
}

void symbols_note_files(const struct symbols *symbols)
{
	if (symbols->has_used_file)
		symbols->recording->ops->note_names(symbols->recording, true);
	spaces_note_files(symbols->spaces);
}

void symbols_note_truncated(const struct symbols *symbols)
{
	endings_note_truncated(&symbols->endings);
}

void symbols_close(struct symbols *symbols)
{
	spaces_close(symbols->spaces);
	buf_free(&symbols->frames);
	endings_free(&symbols->endings);
	free(symbols);
}
