// SPDX-License-Identifier: GPL-2.0
/* Gathers what an item's line needs, and gives it to the text or the JSON form. */
#include "print/item.h"

static void prepare_wall_time(struct renderer *renderer, u64 time)
{
	renderer->wall_time_is_sure = timebase_real(&renderer->time, time, &renderer->wall_time);
	if (renderer->wall_time_is_sure || renderer->told_of_suspend)
		return;
	renderer->told_of_suspend = true;
	if (renderer->recording->is_undated)
		note("'%s' has no time of day, so records get only the latest time that they can have",
		     recording_name(renderer->recording));
	else
		note("the clock of '%s' stood still during a suspend, so some records get only the latest time that they can have",
		     recording_name(renderer->recording));
}

/* Looks up all that the forms need. Returns @item, or its copy in @named with the task's name. */
static const struct item *prepare(struct renderer *renderer, const struct item *item,
				  struct item *named)
{
	if (item->kind != ITEM_SAMPLE) {
		comms_learn(&renderer->comms, item);
		return item;
	}
	if (renderer->symbols && shows_ip(&item->sample)) {
		renderer->ip = symbols_ip(renderer->symbols, item);
	} else if (shows_ip(&item->sample)) {
		const struct chain at = chain_at_ip(&item->sample);

		renderer->ip = kernel_frame(&at);
	}
	renderer->is_truncated = false;
	if (renderer->symbols && item->sample.chain_length) {
		const size_t depth = symbols_stack(renderer->symbols, item, &renderer->stack);

		renderer->is_truncated = depth && renderer->stack[depth - 1].flags & FRAME_TRUNCATED;
	}
	renderer_source(renderer, item->sample.source);
	if (renderer->wall_clock && item->sample.source->attr.sample_type & PERF_SAMPLE_TIME)
		prepare_wall_time(renderer, item->sample.time);
	if (item->comm)
		return item;
	*named = *item;
	named->comm = comms_find(&renderer->comms, item);
	return named;
}

void render_members(struct json *json, struct renderer *renderer, const struct item *item)
{
	struct item named;

	render_json(json, renderer, prepare(renderer, item, &named));
}

void render_item(struct buf *out, struct renderer *renderer, const struct item *item)
{
	struct json json = { .out = out };
	struct item named;

	item = prepare(renderer, item, &named);
	if (item->kind == ITEM_SIDEBAND)
		return;
	if (renderer->json) {
		json_object(&json, NULL);
		render_json(&json, renderer, item);
		json_end_object(&json);
	} else {
		render_text(out, renderer, item);
	}
	buf_char(out, '\n');
}
