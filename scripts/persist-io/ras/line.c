// SPDX-License-Identifier: GPL-2.0
/* An error or a loss as a line. Scripts rely on the JSON keys: add, but never rename. */
#include "base/clock.h"
#include "base/escape.h"
#include "print/item.h"
#include "ras/line.h"

/* The keys of 'show --json -T', with the object left open for ours. */
static void open_object(struct buf *out, struct ras_event *from, const struct item *item)
{
	render_item(out, &from->renderer, item);
	out->length -= strlen("}\n");
	buf_str(out, ",\"event\":");
	json_string(out, from->name);
}

static void add_json_text(struct buf *out, const char *key, struct buf *text)
{
	if (!text->length)
		return;
	buf_printf(out, ",\"%s\":", key);
	json_string(out, buf_string(text));
}

static bool has_time(const struct item *item)
{
	return item->sample.source->attr.sample_type & PERF_SAMPLE_TIME;
}

static void error_json(struct buf *out, struct ras_event *from, const struct item *item,
		       struct ras_error *error)
{
	struct item shown = *item;

	/* The CPU that ran the kernel's handler has nothing to do with the error. */
	shown.comm = item->comm ?: comms_find(&from->renderer.comms, item);
	shown.cpu = error->cpu;
	open_object(out, from, &shown);
	if (has_time(item)) {
		buf_str(out, ",\"timestamp\":\"");
		add_wall_time(out, from->renderer.wall_time, true);
		buf_char(out, '"');
	} else {
		buf_str(out, ",\"timestamp\":null");
	}
	buf_printf(out, ",\"severity\":\"%s\",\"class\":\"%s\"", severity_name(error->severity),
		   error->class);
	add_json_text(out, "description", &error->description);
	if (error->bank >= 0)
		json_number(out, ",\"bank\":", error->bank, true);
	add_json_text(out, "dimm", &error->dimm);
	add_json_text(out, "device", &error->device);
	buf_str(out, buf_string(&error->facts));
	buf_char(out, '}');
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
}

void ras_error_line(struct buf *out, struct ras_event *from, const struct item *item,
		    struct ras_error *error)
{
	if (error->json)
		error_json(out, from, item, error);
	else
		error_text(out, from, item, error);
}

void ras_gap_line(struct buf *out, struct ras_event *from, const struct item *item, bool json)
{
	if (json) {
		open_object(out, from, item);
		buf_str(out, from->is_mixed ? ",\"mixed\":true}" : "}");
		return;
	}
	buf_printf(out, "-- event %s, ring of ", from->name);
	if (item->cpu < 0)
		buf_str(out, "a task: ");
	gap_describe(out, &item->gap, item->cpu);
	buf_str(out, from->is_mixed ? "; the event has other sources too --" : " --");
}
