/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PRINT_RENDER_H
#define PERSIST_IO_PRINT_RENDER_H

#include "decode/comms.h"
#include "decode/tracepoint.h"
#include "print/template.h"
#include "recording/chain.h"
#include "symbols/kernel.h"
#include "symbols/symbols.h"

/* Turns the items of a stream into lines. */
struct renderer {
	const struct recording *recording;
	bool json;
	bool wall_clock;
	bool tells_cgroup;	/* the caller may set it */
	int event_width;	/* of the longest name, if lines tell their event; or 0 */
	struct rendered_source *sources;	/* by kind */
	u32 nr_sources;
	struct comms comms;
	struct timebase time;
	bool told_of_suspend;
	struct symbols *symbols;	/* the caller may lend one, for user-space names */

	/* Of the sample in hand, for its line. */
	struct frame ip;
	const struct frame *stack;	/* only with @symbols */
	bool is_truncated;		/* likewise; the kernel cut @stack */

	/* Of the sample in hand, with @wall_clock. */
	u64 wall_time;
	bool wall_time_is_sure;		/* or else it is the latest possible */
};

/* A source's format is loaded when its first sample comes, as most may never fire. */
struct rendered_source {
	struct tracepoint *tracepoint;	/* NULL if there is nothing to decode with */
	struct template *template;	/* for lines of text; or NULL */
	struct buf name;		/* escaped for the output */
};

/* The event's sources must be loaded. */
void renderer_init(struct renderer *renderer, const struct recording *recording, bool json,
		   bool wall_clock);
void renderer_free(struct renderer *renderer);

/* Has each line tell its event, since its neighbours may be from any of these. */
void renderer_tell_events(struct renderer *renderer, const struct recording *events, size_t count);

/* Valid until the next call. */
const struct rendered_source *renderer_source(struct renderer *renderer,
					      const struct source *source);

/* The two forms, for item.c. */
void render_text(struct buf *out, const struct renderer *renderer, const struct item *item);
void render_json(struct json *json, const struct renderer *renderer, const struct item *item);

/* Members of a JSON object: a sample's fields; all of a gap; what a gap has beyond its loss. */
void render_json_fields(struct json *json, const struct tracepoint *tracepoint,
			const struct sample *sample);
void render_json_gap(struct json *json, const struct gap *gap, int cpu);
void render_json_gap_flags(struct json *json, const struct gap *gap);

/* A tracepoint's ip is always in the code that records it, and says nothing. */
static inline bool shows_ip(const struct sample *sample)
{
	return sample->source->attr.sample_type & PERF_SAMPLE_IP &&
	       !source_is_tracepoint(sample->source);
}

static inline bool shows_period(const struct sample *sample)
{
	return sample->period != 1 || !source_is_tracepoint(sample->source);
}

static inline struct frame named_frame(const struct renderer *renderer, const struct chain *chain)
{
	return renderer->symbols ? renderer->stack[chain->count - 1] : kernel_frame(chain);
}

#endif
