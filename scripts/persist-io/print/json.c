// SPDX-License-Identifier: GPL-2.0
/* A record as a JSON object. Scripts rely on these keys: add, but never rename. */
#include "base/escape.h"
#include "print/render.h"

/* Addresses are strings, since many readers of JSON would round them. */
static void add_address(struct buf *out, const struct renderer *renderer, u64 address,
			bool in_kernel, const struct frame *user)
{
	const struct ksym *symbol =
		in_kernel ? machine_ksym(renderer->recording->machine, address) : NULL;

	buf_str(out, "\"ip\":\"");
	buf_hex(out, address);
	buf_str(out, in_kernel ? "\",\"kernel\":true" : "\",\"kernel\":false");
	buf_str(out, ",\"symbol\":");
	if (!in_kernel && user && user->object) {
		json_string(out, user->symbol);
		if (user->symbol)
			json_number(out, ",\"offset\":", user->offset, true);
		buf_str(out, ",\"object\":");
		json_string(out, user->object);
		return;
	}
	json_string(out, symbol ? symbol->name : NULL);
	if (!symbol)
		return;
	buf_str(out, ",\"offset\":");
	buf_unsigned(out, address - symbol->address);
	if (symbol->module) {
		buf_str(out, ",\"module\":");
		json_string(out, symbol->module);
	}
}

static void add_chain(struct buf *out, const struct renderer *renderer, const struct sample *sample)
{
	struct chain chain = { .sample = sample };

	buf_str(out, ",\"callchain\":[");
	for (const char *opening = "{"; chain_next_entry(&chain); opening = ",{") {
		buf_str(out, opening);
		add_address(out, renderer, chain.address, chain.cpumode == PERF_RECORD_MISC_KERNEL,
			    named_frame(renderer, &chain));
		buf_char(out, '}');
	}
	buf_char(out, ']');
}

void render_json_fields(struct buf *out, const struct tracepoint *tracepoint,
			const struct sample *sample)
{
	if (!sample->raw || !source_is_tracepoint(sample->source)) {
		buf_str(out, ",\"fields\":{}");
	} else if (tracepoint) {
		buf_str(out, ",\"fields\":{");
		fields_json(out, &tracepoint->fields, sample->raw, sample->raw_size);
		buf_char(out, '}');
	} else {
		buf_str(out, ",\"fields\":null,\"raw\":\"");
		buf_hex_bytes(out, sample->raw, sample->raw_size);
		buf_char(out, '"');
	}
}

static void add_sample(struct buf *out, const struct renderer *renderer, const struct item *item)
{
	const struct sample *sample = &item->sample;
	const struct rendered_source *source = &renderer->sources[sample->source->kind->index];
	bool has_time = sample->source->attr.sample_type & PERF_SAMPLE_TIME;

	json_number(out, "\"time\":", sample->time, has_time);
	if (renderer->wall_clock) {
		json_number(out, ",\"wall_time\":", renderer->wall_time,
			    has_time && renderer->wall_time_is_sure);
		if (has_time && !renderer->wall_time_is_sure)
			json_number(out, ",\"latest_wall_time\":", renderer->wall_time, true);
	}
	json_number(out, ",\"cpu\":", item->cpu, item->cpu >= 0);
	json_number(out, ",\"pid\":", sample->pid, sample->pid >= 0);
	json_number(out, ",\"tid\":", sample->tid, sample->tid >= 0);
	buf_str(out, ",\"comm\":");
	json_string(out, item->comm);
	buf_str(out, ",\"source\":");
	buf_add(out, source->name.data, source->name.length);
	render_json_fields(out, source->tracepoint, sample);
	if (shows_period(sample))
		json_number(out, ",\"period\":", sample->period, true);
	if (shows_ip(sample)) {
		buf_char(out, ',');
		add_address(out, renderer, sample->ip, sample->cpumode == PERF_RECORD_MISC_KERNEL,
			    &renderer->ip);
	}
	if (sample->chain)
		add_chain(out, renderer, sample);
}

void render_json_gap(struct buf *out, const struct gap *gap, int cpu)
{
	json_number(out, "\"lost\":", gap->lost, gap->lost != PERSISTENT_UNKNOWN);
	json_number(out, ",\"cpu\":", cpu, cpu >= 0);
	if (gap->flags & PERSISTENT_FRAME_CLEARED)
		buf_str(out, ",\"cleared\":true");
	if (gap->flags & PERSISTENT_FRAME_CPU_LOST)
		buf_str(out, ",\"cpu_lost\":true");
}

void render_json(struct buf *out, const struct renderer *renderer, const struct item *item)
{
	buf_char(out, '{');
	if (item->kind == ITEM_GAP)
		render_json_gap(out, &item->gap, item->cpu);
	else
		add_sample(out, renderer, item);
	buf_char(out, '}');
}
