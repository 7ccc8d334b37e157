// SPDX-License-Identifier: GPL-2.0
/* What the text and JSON forms of a record share. */
#include <stdlib.h>

#include "base/escape.h"
#include "print/render.h"

void renderer_init(struct renderer *renderer, const struct recording *recording, bool json,
		   bool wall_clock)
{
	*renderer = (struct renderer){
		.recording = recording,
		.json = json,
		.wall_clock = wall_clock,
		.sources = xcalloc(recording->nr_kinds, sizeof(*renderer->sources)),
	};
	comms_init(&renderer->comms, recording);
	timebase_init(&renderer->time, recording);
}

void renderer_free(struct renderer *renderer)
{
	for (u32 i = 0; i < renderer->recording->nr_kinds; i++) {
		tracepoint_free(renderer->sources[i].tracepoint);
		buf_free(&renderer->sources[i].name);
	}
	free(renderer->sources);
	comms_free(&renderer->comms);
}

const struct rendered_source *renderer_source(struct renderer *renderer,
					      const struct source *source)
{
	struct rendered_source *rendered = &renderer->sources[source->kind->index];
	const char *name;

	if (rendered->name.length)
		return rendered;
	if (source_is_tracepoint(source))
		rendered->tracepoint = tracepoint_load(source);
	name = rendered->tracepoint ? rendered->tracepoint->name : source->name;
	if (renderer->json)
		json_string(&rendered->name, name);
	else
		text_string(&rendered->name, name);
	return rendered;
}

static void prepare_wall_time(struct renderer *renderer, u64 time)
{
	renderer->wall_time_is_sure = timebase_real(&renderer->time, time, &renderer->wall_time);
	if (renderer->wall_time_is_sure || renderer->told_of_suspend)
		return;
	renderer->told_of_suspend = true;
	note("the clock of '%s' stood still during a suspend, so some records get only the latest time that they can have",
	     renderer->recording->info.name);
}

void render_item(struct buf *out, struct renderer *renderer, const struct item *item)
{
	struct item named;

	if (item->kind == ITEM_SAMPLE) {
		if (renderer->symbols && shows_ip(&item->sample))
			renderer->ip = symbols_ip(renderer->symbols, item);
		if (renderer->symbols && item->sample.chain_length)
			symbols_stack(renderer->symbols, item, &renderer->stack);
		renderer_source(renderer, item->sample.source);
		if (renderer->wall_clock && item->sample.source->attr.sample_type & PERF_SAMPLE_TIME)
			prepare_wall_time(renderer, item->sample.time);
		if (!item->comm) {
			named = *item;
			named.comm = comms_find(&renderer->comms, item);
			item = &named;
		}
	} else {
		comms_learn(&renderer->comms, item);
	}
	if (item->kind == ITEM_SIDEBAND)
		return;
	if (renderer->json)
		render_json(out, renderer, item);
	else
		render_text(out, renderer, item);
	buf_char(out, '\n');
}

bool frames_next(struct frames *frames)
{
	while (frames->index < frames->sample->chain_length) {
		frames->address = frames->sample->chain[frames->index++];
		if (frames->address < PERF_CONTEXT_MAX) {
			frames->count++;
			return true;
		}
		frames->context = frames->address;
	}
	return false;
}
