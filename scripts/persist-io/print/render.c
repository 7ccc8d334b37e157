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
		json_quote(&rendered->name, name);
	else
		text_string(&rendered->name, name);
	return rendered;
}
