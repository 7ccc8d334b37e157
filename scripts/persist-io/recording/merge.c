// SPDX-License-Identifier: GPL-2.0
/* Several events as one recording. The stream then merges their rings as it does one event's. */
#include <stdlib.h>
#include <time.h>

#include "recording/merge.h"
#include "recording/sample.h"
#include "recording/timebase.h"

/* Each definition numbers its sources from 1, and perf's own ids never get this high. */
#define PART_ID_SHIFT 48

struct merge {
	/* Where each source of the whole is. New ones go last, whichever part has them. */
	struct slot {
		u32 part;
		u32 index;
	} *slots;
	u32 nr_slots;
	u32 *nr_placed;		/* by part */
	int clockid;
	char *name;
};

static bool is_converted(const struct recording *whole, const struct recording *part)
{
	return part->info.clockid != whole->merge->clockid;
}

/* An adopted record may hold ids in many places. Those are perf's, and so can stay. */
static u64 id_in_whole(const struct recording *part, u64 id)
{
	return recording_is_adopted(part) ? id : id | (u64)(part->part_index + 1) << PART_ID_SHIFT;
}

static void add_info(const struct recording *whole, const struct recording *part,
		     const struct persistent_info *own, struct persistent_info *info)
{
	struct merge *merge = whole->merge;
	u32 *placed = &merge->nr_placed[part->part_index];

	for (; *placed < own->nr_sources; ++*placed) {
		merge->slots = xreallocarray(merge->slots, merge->nr_slots + 1, sizeof(struct slot));
		merge->slots[merge->nr_slots++] = (struct slot){ part->part_index, *placed };
	}
	info->nr_sources = merge->nr_slots;
	info->nr_rings += own->nr_rings;
	info->clockid = merge->clockid;
	if (!part->part_index || own->created < info->created)
		info->created = own->created;
	if (own->suspended > info->suspended)
		info->suspended = own->suspended;

	/* The latest reading of the clocks, by a part that has the whole's if there is one. */
	if (info->now && is_converted(whole, part))
		return;
	info->now = own->now + part->time_shift;
	info->now_real = own->now_real;
	info->now_boot = own->now_boot;
}

static void read_info(const struct recording *whole, struct persistent_info *info)
{
	struct persistent_info sum = { .size = sizeof(sum) }, own;

	for (u32 i = 0; i < whole->nr_parts; i++) {
		recording_read_info(&whole->parts[i], &own);
		add_info(whole, &whole->parts[i], &own, &sum);
	}
	*info = sum;
}

static void look_up_source(const struct recording *whole, u32 index, struct source *source)
{
	const struct slot *slot = &whole->merge->slots[index];
	const struct recording *part = &whole->parts[slot->part];

	part->ops->source(part, slot->index, source);
	source->id = id_in_whole(part, source->id);
	if (source->ring >= 0)
		source->ring += part->first_ring;
	if (is_converted(whole, part)) {
		source->attr.use_clockid = 1;
		source->attr.clockid = whole->merge->clockid;
	}
}

static bool look_up_ring(const struct recording *whole, u32 index, u32 flags,
			 struct persistent_ring_info *info)
{
	const struct recording *part = recording_ring_event(whole, index);

	if (!recording_ring(part, index - part->first_ring, flags, info))
		return false;
	info->index = index;
	if (info->last_time) {
		info->first_time += part->time_shift;
		info->last_time += part->time_shift;
	}
	return true;
}

static void shift_times(const struct recording *part, u32 ring, struct perf_event_header *record)
{
	const struct source *usual = recording_ring_sources(part, ring) ?: part->sources[0];
	u64 *words = (u64 *)record;
	struct sample sample;
	size_t own = 0;

	if (!sample_parse(&sample, record, part, usual))
		return;
	if (sample.time)
		words[sample.time_word - words] += part->time_shift;

	/* These have a time of their own, besides that in their sample_id. */
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		own = 3;
	else if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE)
		own = 1;
	if (own && own < record->size / sizeof(*words))
		words[own] += part->time_shift;
}

/* What is damaged stays as it is, for the stream to find. */
static void recast_frame(const struct recording *part, u32 ring, struct persistent_frame *frame)
{
	struct perf_event_header *record;

	frame->ring += part->first_ring;
	if (recording_is_adopted(part) && !part->time_shift)
		return;
	for (u32 at = frame->header_size; at < frame->size; at += record->size) {
		record = (void *)((u8 *)frame + at);
		if (!record->size || record->size % 8 || record->size > frame->size - at)
			return;
		if (recording_is_adopted(part)) {
			shift_times(part, ring, record);
		} else if (record->type == PERF_RECORD_SAMPLE && record->size > sizeof(*record)) {
			u64 *id = (u64 *)(record + 1);

			*id = id_in_whole(part, *id);
		}
	}
}

static u32 read_ring(const struct recording *whole, u32 ring, u32 flags, void *buffer, u32 room,
		     bool *more)
{
	const struct recording *part = recording_ring_event(whole, ring);
	const u32 own_ring = ring - part->first_ring;
	const u32 length = part->ops->read(part, own_ring, flags, buffer, room, more);
	struct persistent_frame *frame;

	for (u32 at = 0; length - at >= sizeof(*frame); at += frame->size) {
		frame = (void *)((u8 *)buffer + at);
		if (frame->size < sizeof(*frame) || frame->size > length - at ||
		    (frame->size | frame->header_size) % 8)
			break;
		recast_frame(part, own_ring, frame);
	}
	return length;
}

static bool is_enabled(const struct recording *whole)
{
	for (u32 i = 0; i < whole->nr_parts; i++)
		if (whole->parts[i].ops->is_enabled(&whole->parts[i]))
			return true;
	return false;
}

static void close_parts(struct recording *whole)
{
	for (u32 i = 0; i < whole->nr_parts; i++)
		recording_close(&whole->parts[i]);
	free(whole->parts);
	free(whole->merge->slots);
	free(whole->merge->nr_placed);
	free(whole->merge->name);
	free(whole->merge);
}

static const struct recording_ops merge_ops = {
	.info = read_info,
	.source = look_up_source,
	.ring = look_up_ring,
	.read = read_ring,
	.is_enabled = is_enabled,
	.close = close_parts,
};

/* A definition's sources always pass, and are loaded only once the rings have been read. */
static void check_adopted(struct recording *parts, u32 index)
{
	struct recording *part = &parts[index];

	recording_load_sources(part);
	for (u32 i = 0; i < part->nr_sources; i++) {
		const struct source *source = part->sources[i];

		if (source->takes_samples && !(source->attr.sample_type & PERF_SAMPLE_TIME))
			die("cannot merge '%s' by time: its samples have none; open the events with PERF_SAMPLE_TIME",
			    part->info.name);
		for (u32 other = 0; other < index; other++)
			if (recording_find_source(&parts[other], source->id))
				die("cannot merge '%s' and '%s': they were adopted from the same perf events; name only one",
				    parts[other].info.name, part->info.name);
	}
}

static bool may_predate_suspend(const struct recording *part)
{
	struct persistent_ring_info ring;
	struct timebase base;

	timebase_init(&base, part);
	for (u32 i = 0; base.sure_from && i < part->info.nr_rings; i++)
		if (recording_ring(part, i, PERSISTENT_RING_STATS, &ring) && ring.records &&
		    ring.first_time < base.sure_from)
			return true;
	return false;
}

/* Only the present distance between two clocks is known, so it must have held for every record. */
static void convert_to_boottime(struct recording *part)
{
	const struct persistent_info *info = &part->info;
	const char *cause = NULL;

	if (info->clockid == CLOCK_REALTIME || info->clockid == CLOCK_TAI)
		cause = "may have been set since its records were made";
	else if (may_predate_suspend(part))
		cause = "stood still during a suspend";
	if (cause)
		die("cannot merge '%s' with events on another clock: its own, %s, %s; read it alone, or record with '-k boottime'",
		    info->name, timebase_clock_name(info), cause);
	if (info->clockid != CLOCK_MONOTONIC)
		note("the times of '%s' are converted from its clock, %s, and may be off by 0.5 ms for each second of their age; '-k boottime' avoids that",
		     info->name, timebase_clock_name(info));
	part->time_shift = info->now_boot - info->now;
}

void recording_merge(struct recording *whole, struct recording *parts, u32 count)
{
	struct merge *merge = xcalloc(1, sizeof(*merge));
	struct buf name = {};

	merge->nr_placed = xcalloc(count, sizeof(*merge->nr_placed));
	merge->clockid = parts[0].info.clockid;
	for (u32 i = 0; i < count; i++) {
		buf_printf(&name, "%s%s", i ? "+" : "", parts[i].info.name);
		if (parts[i].info.clockid != parts[0].info.clockid)
			merge->clockid = CLOCK_BOOTTIME;
		if (recording_is_adopted(&parts[i]))
			check_adopted(parts, i);
	}
	merge->name = xstrdup(buf_string(&name));
	buf_free(&name);

	*whole = (struct recording){
		.ops = &merge_ops,
		.machine = parts[0].machine,
		.fd = -1,
		.info.size = sizeof(whole->info),
		.merge = merge,
		.name = merge->name,
		.parts = parts,
		.nr_parts = count,
	};
	for (u32 i = 0; i < count; i++) {
		parts[i].part_index = i;
		parts[i].first_ring = whole->info.nr_rings;
		if (is_converted(whole, &parts[i]))
			convert_to_boottime(&parts[i]);
		add_info(whole, &parts[i], &parts[i].info, &whole->info);
	}
}
