// SPDX-License-Identifier: GPL-2.0
/* An error or a loss as a line. Scripts rely on the JSON keys: add, but never rename. */
#include "base/clock.h"
#include "base/escape.h"
#include "print/item.h"
#include "ras/line.h"

/* The keys of 'show --json -T', with the object left open for ours. */
static void open_object(struct json *json, struct ras_event *from, const struct item *item)
{
	json_object(json, NULL);
	render_members(json, &from->renderer, item);
	json_string(json, "event", from->name);
	if (from->earlier_boot)
		json_string(json, "earlier_boot", from->earlier_boot);
}

static void add_json_text(struct json *json, const char *key, struct buf *text)
{
	if (text->length)
		json_string(json, key, buf_string(text));
}

static bool has_time(const struct item *item)
{
	return item->sample.source->attr.sample_type & PERF_SAMPLE_TIME;
}

static void error_json(struct json *json, struct ras_event *from, const struct item *item,
		       struct ras_error *error)
{
	struct item shown = *item;
	struct buf timestamp = {};

	/* The CPU that ran the kernel's handler has nothing to do with the error. */
	shown.comm = item->comm ?: comms_find(&from->renderer.comms, item);
	shown.cpu = error->cpu;
	open_object(json, from, &shown);
	if (has_time(item))
		add_wall_time(&timestamp, from->renderer.wall_time, true);
	json_string(json, "timestamp", has_time(item) ? buf_string(&timestamp) : NULL);
	json_string(json, "severity", severity_name(error->severity));
	json_string(json, "class", error->class);
	add_json_text(json, "description", &error->description);
	if (error->bank >= 0)
		json_number(json, "bank", error->bank);
	add_json_text(json, "dimm", &error->dimm);
	add_json_text(json, "device", &error->device);
	json_members(json, &error->facts);
	if (error->repeats)
		json_string(json, "repeats", error->repeats);
	json_end_object(json);
	buf_free(&timestamp);
}

static void add_text(struct buf *out, const char *before, struct buf *text, const char *after)
{
	if (!text->length)
		return;
	buf_str(out, before);
	text_string(out, buf_string(text));
	buf_str(out, after);
}

static void error_text(struct buf *out, struct ras_event *from, const struct item *item,
		       struct ras_error *error)
{
	u64 time;

	if (has_time(item)) {
		buf_str(out, timebase_real(&from->renderer.time, item->sample.time, &time) ? "" : "<=");
		add_wall_time(out, time, true);
	} else {
		buf_char(out, '?');
	}
	buf_printf(out, " %s %s: %s", severity_name(error->severity), error->tracepoint->name,
		   error->class);
	add_text(out, " (", &error->description, ")");
	if (error->cpu >= 0)
		buf_printf(out, ", CPU %d", error->cpu);
	if (error->bank >= 0)
		buf_printf(out, ", bank %d", error->bank);
	add_text(out, ", DIMM ", &error->dimm, "");
	add_text(out, ", device ", &error->device, "");
	buf_str(out, buf_string(&error->facts));
	if (error->repeats)
		buf_printf(out, "; also reported by %s", error->repeats);
	if (from->earlier_boot)
		buf_printf(out, "; from the earlier boot %s", from->earlier_boot);
}

void ras_error_line(struct buf *out, struct ras_event *from, const struct item *item,
		    struct ras_error *error)
{
	if (error->json)
		error_json(&(struct json){ .out = out }, from, item, error);
	else
		error_text(out, from, item, error);
}

void ras_gap_line(struct buf *out, struct ras_event *from, const struct item *item, bool json)
{
	if (json) {
		struct json writer = { .out = out };

		open_object(&writer, from, item);
		if (from->is_mixed)
			json_bool(&writer, "mixed", true);
		json_end_object(&writer);
		return;
	}
	buf_printf(out, "-- event %s", from->name);
	if (from->earlier_boot)
		buf_printf(out, " of the earlier boot %s", from->earlier_boot);
	buf_str(out, ", ring of ");
	if (item->cpu < 0)
		buf_str(out, "a task: ");
	gap_describe(out, &item->gap, item->cpu);
	buf_str(out, from->is_mixed ? "; the event has other sources too --" : " --");
}
