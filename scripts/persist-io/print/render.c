// SPDX-License-Identifier: GPL-2.0
/* What the text and JSON forms of a record share. */
#include <stdlib.h>

#include "base/escape.h"
#include "print/render.h"

void renderer_tell_events(struct renderer *renderer, const struct recording *events, size_t count)
{
	for (size_t i = 0; count > 1 && i < count; i++)
		if (renderer->event_width < (int)strlen(events[i].info.name))
			renderer->event_width = strlen(events[i].info.name);
}

void renderer_init(struct renderer *renderer, const struct recording *recording, bool json,
		   bool wall_clock)
{
	*renderer = (struct renderer){
		.recording = recording,
		.json = json,
		.wall_clock = wall_clock,
	};
	renderer_tell_events(renderer, recording->parts, recording->nr_parts);
	comms_init(&renderer->comms, recording);
	timebase_init(&renderer->time, recording);
}

void renderer_free(struct renderer *renderer)
{
	for (u32 i = 0; i < renderer->nr_sources; i++) {
		template_free(renderer->sources[i].template);
		tracepoint_free(renderer->sources[i].tracepoint);
		buf_free(&renderer->sources[i].name);
	}
	free(renderer->sources);
	comms_free(&renderer->comms);
}

const struct rendered_source *renderer_source(struct renderer *renderer,
					      const struct source *source)
{
	struct rendered_source *rendered;
	const char *name;

	if (source->kind->index >= renderer->nr_sources)
		renderer->sources = xextend(renderer->sources, &renderer->nr_sources,
					    source->recording->nr_kinds, sizeof(*rendered));
	rendered = &renderer->sources[source->kind->index];
	if (rendered->name.length)
		return rendered;
	if (source_is_tracepoint(source))
		rendered->tracepoint = tracepoint_load(source);
	if (rendered->tracepoint && !renderer->json)
		rendered->template = template_new(rendered->tracepoint);
	name = rendered->tracepoint ? rendered->tracepoint->name : source->name;
	if (renderer->json)
		json_quote(&rendered->name, name);
	else
		text_string(&rendered->name, name);
	return rendered;
}
