// SPDX-License-Identifier: GPL-2.0
/* A record as a JSON object. Scripts rely on these keys: add, but never rename. */
#include "print/render.h"
#include "recording/cgroup.h"

static void add_address(struct json *json, const struct frame *frame)
{
	json_hex(json, "ip", frame->address);
	json_bool(json, "kernel", frame->kernel);
	json_string(json, "symbol", frame->symbol);
	if (frame->symbol)
		json_number(json, "offset", frame->offset);
	if (frame->object)
		json_string(json, frame->kernel ? "module" : "object", frame->object);
}

static void add_chain(struct json *json, const struct renderer *renderer,
		      const struct sample *sample)
{
	struct chain chain = { .sample = sample };

	json_array(json, "callchain");
	while (chain_next_entry(&chain)) {
		const struct frame frame = named_frame(renderer, &chain);

		json_object(json, NULL);
		add_address(json, &frame);
		json_end_object(json);
	}
	json_end_array(json);
	if (renderer->is_truncated)
		json_bool(json, "truncated", true);
}

void render_json_fields(struct json *json, const struct tracepoint *tracepoint,
			const struct sample *sample)
{
	bool has_fields = sample->raw && source_is_tracepoint(sample->source);

	if (has_fields && !tracepoint) {
		json_null(json, "fields");
		json_hex_bytes(json, "raw", sample->raw, sample->raw_size);
		return;
	}
	json_object(json, "fields");
	if (has_fields)
		fields_json(json, &tracepoint->fields, sample->raw, sample->raw_size);
	json_end_object(json);
	if (has_fields)
		meanings_json(json, &tracepoint->meanings, sample);
}

static void add_pauses(struct json *json, const struct pause_list *pauses)
{
	json_array(json, "pauses");
	for (u32 i = 0; i < pauses->count; i++) {
		const struct persistent_pause *pause = &pauses->each[i];

		json_object(json, NULL);
		json_number(json, "from", pause->from);
		json_number(json, "to", pause->to);
		json_bool(json, "frozen", pause->flags & PERSISTENT_PAUSE_FROZEN);
		if (pause->flags & PERSISTENT_PAUSE_SEVERAL)
			json_bool(json, "several", true);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_sample(struct json *json, const struct renderer *renderer, const struct item *item)
{
	const struct sample *sample = &item->sample;
	const struct rendered_source *source = &renderer->sources[sample->source->kind->index];
	bool has_time = sample->source->attr.sample_type & PERF_SAMPLE_TIME;
	const char *cgroup = renderer->tells_cgroup ? item_cgroup(item) : NULL;

	json_known(json, "time", sample->time, has_time);
	if (renderer->wall_clock) {
		json_known(json, "wall_time", renderer->wall_time,
			   has_time && renderer->wall_time_is_sure);
		if (has_time && !renderer->wall_time_is_sure)
			json_number(json, "latest_wall_time", renderer->wall_time);
	}
	json_known(json, "cpu", item->cpu, item->cpu >= 0);
	json_known(json, "pid", sample->pid, sample->pid >= 0);
	json_known(json, "tid", sample->tid, sample->tid >= 0);
	json_string(json, "comm", item->comm);
	json_quoted(json, "source", &source->name);
	render_json_fields(json, source->tracepoint, sample);
	if (shows_period(sample))
		json_number(json, "period", sample->period);
	if (shows_ip(sample))
		add_address(json, &renderer->ip);
	if (sample->chain)
		add_chain(json, renderer, sample);
	if (cgroup)
		json_string(json, "cgroup", cgroup);
	if (item->paused.count)
		add_pauses(json, &item->paused);
}

void render_json_gap_flags(struct json *json, const struct gap *gap)
{
	if (gap->flags & PERSISTENT_FRAME_CLEARED)
		json_bool(json, "cleared", true);
	if (gap->flags & PERSISTENT_FRAME_CPU_LOST)
		json_bool(json, "cpu_lost", true);
	if (gap->flags & GAP_DAMAGED)
		json_bool(json, "damaged", true);
	if (gap->flags & GAP_RESTARTED)
		json_bool(json, "restarted", true);
	if (gap->flags & GAP_NO_FILE)
		json_bool(json, "file_missing", true);
	if (gap->flags & GAP_DATE_SET)
		json_bool(json, "date_set", true);
	if (gap->flags & GAP_BAD_MEMORY)
		json_bool(json, "bad_memory", true);
	if (gap->flags & GAP_UNFINISHED)
		json_bool(json, "unfinished", true);
}

void render_json_gap(struct json *json, const struct gap *gap, int cpu)
{
	json_known(json, "lost", gap->lost, gap->lost != PERSISTENT_UNKNOWN);
	json_known(json, "cpu", cpu, cpu >= 0);
	render_json_gap_flags(json, gap);
}

void render_json(struct json *json, const struct renderer *renderer, const struct item *item)
{
	if (item->kind == ITEM_GAP)
		render_json_gap(json, &item->gap, item->cpu);
	else
		add_sample(json, renderer, item);
	if (renderer->event_width)
		json_string(json, "event", item->event->info.name);
}
