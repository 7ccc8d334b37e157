// SPDX-License-Identifier: GPL-2.0
/* Puts the records of perf's own file in order, and names them from its side-band records. */
#include <stdio.h>
#include <stdlib.h>

#include "machine/cpulist.h"
#include "perfdata/known.h"
#include "recording/sideband.h"
#include "saved/foreign.h"
#include "saved/perf_records.h"

/* perf record ends a round after each pass over its rings, which are far smaller. */
#define MAX_QUEUED (512 << 20)

struct queued {
	u64 time;
	u64 number;
	struct perf_event_header *record;
};

struct sorter {
	struct perf_records records;
	struct buf heap;	/* of struct queued */
	size_t bytes;
	u64 number;
	u64 newest;
	u64 round_end;		/* the newest time when the last round ended */
	u64 safe;		/* no record that is still to be read is older */
	bool has_ended;
	bool wants_gap;
	bool has_told;		/* of a damaged sample */
	bool has_told_end;
	size_t losses_given;
	u64 last_time[CPULIST_MAX + 1];	/* by ring, in the file's order */

	struct perf_event_header *given;
	struct item item;
	struct buf frames;
};

bool foreign_item(const struct saved_file *file, const struct perf_event_header *record,
		  struct item *item)
{
	*item = (struct item){ .record = record };
	if (record->size % 8 || !file_parse_record(file, record, &item->sample))
		return false;
	item->cpu = item->sample.cpu;
	item->ring = item->cpu + 1;
	if (record->type == PERF_RECORD_SAMPLE)
		return true;
	item->kind = ITEM_SIDEBAND;
	if (record->type == PERF_RECORD_LOST && record->size >= sizeof(*record) + 2 * sizeof(u64)) {
		item->kind = ITEM_GAP;
		item->gap.lost = load_u64((const u64 *)(record + 1) + 1) ?: PERSISTENT_UNKNOWN;
		item->gap_to = item->sample.time ?: UINT64_MAX;
	}
	return true;
}

static bool is_earlier(const struct queued *a, const struct queued *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

static void push(struct sorter *sorter, const struct perf_event_header *record, u64 time)
{
	const struct queued entry = { time, sorter->number++, xcopy(record, record->size) };
	size_t at = sorter->heap.length / sizeof(entry);
	struct queued *heap;

	buf_extend(&sorter->heap, sizeof(entry));
	heap = (void *)sorter->heap.data;
	for (; at && is_earlier(&entry, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = entry;
	sorter->bytes += record->size + sizeof(entry);
}

static struct queued pop(struct sorter *sorter)
{
	struct queued *heap = (void *)sorter->heap.data;
	const size_t count = sorter->heap.length / sizeof(*heap) - 1;
	const struct queued first = heap[0], last = heap[count];
	size_t at = 0;

	for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
		if (!is_earlier(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	sorter->heap.length -= sizeof(*heap);
	sorter->bytes -= first.record->size + sizeof(first);
	return first;
}

/* perf record gives the ids in its header, when it has finished. */
static void add_build_id(struct foreign *foreign, struct perf_event_header *record)
{
	const char *path = record->type == PERF_RECORD_MMAP2 ? sideband_code_path(record) : NULL;
	const struct build_id *id = path ? perf_header_build_id(&foreign->header, path) : NULL;
	struct mapping *mapping = (void *)(record + 1);

	if (!id || record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		return;
	record->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	mapping->build_id_size = id->size;
	memset(mapping->reserved, 0, sizeof(mapping->reserved));
	memcpy(mapping->build_id, id->bytes, sizeof(mapping->build_id));
}

static void read_one(struct saved_file *file, struct sorter *sorter)
{
	struct perf_event_header *record = perf_records_next(&sorter->records);
	struct item item;

	if (!record) {
		sorter->has_ended = true;
	} else if (record->type == RECORD_FINISHED_ROUND) {
		sorter->safe = sorter->round_end;
		sorter->round_end = sorter->newest;
	} else if (record->type >= RECORD_HEADER_ATTR || file_is_sum(file, record)) {
		return;
	} else if (!foreign_item(file, record, &item) || item.ring >= file->nr_rings) {
		sorter->wants_gap |= record->type == PERF_RECORD_SAMPLE && !sorter->has_told;
		sorter->has_told |= sorter->wants_gap;
	} else if (item.kind == ITEM_GAP) {
		/* perf tells of a loss when it is over. */
		push(sorter, record, sorter->last_time[item.ring]);
	} else {
		add_build_id(file->foreign, record);
		push(sorter, record, item.sample.time);
		if (item.kind == ITEM_SAMPLE)
			sorter->last_time[item.ring] = item.sample.time;
		if (item.sample.time > sorter->newest)
			sorter->newest = item.sample.time;
	}
}

static bool is_ready(const struct sorter *sorter)
{
	const struct queued *first = (const void *)sorter->heap.data;

	return sorter->heap.length &&
	       (sorter->has_ended || first->time <= sorter->safe || sorter->bytes > MAX_QUEUED);
}

static void name_sample(struct foreign *foreign, struct item *item)
{
	struct buf *frames = &foreign->sorter->frames;
	struct frame ip = { .address = item->sample.ip };
	const struct frame *stack = &ip;
	char nameless[COMM_SIZE];
	size_t count = 0;

	item->comm = comms_find(&foreign->comms, item);
	if (item->comm && *item->comm == ':') {
		snprintf(nameless, sizeof(nameless), ":%d", item->sample.tid);
		item->comm = strcmp(item->comm, nameless) ? item->comm : NULL;
	}
	item->cgroup = labels_cgroup(&foreign->labels, &item->sample);
	if (has_named_ip(&item->sample))
		ip = symbols_ip(foreign->symbols, item);
	if (has_named_chain(&item->sample))
		count = symbols_stack(foreign->symbols, item, &stack);
	frames->length = 0;
	buf_add(frames, &ip, sizeof(ip));
	if (count)
		buf_add(frames, stack, count * sizeof(*stack));
	item->frames = (const void *)frames->data;
	item->nr_frames = count + 1;
}

/* As in perf, a loss ends no name: else one lost chunk would leave the rest of a file with none. */
static void name_item(struct foreign *foreign, struct item *item)
{
	const u32 ring = item->ring;

	item->sample.source = foreign->recording.sources[item->sample.source->index];
	item->event = &foreign->recording;
	item->order = item->sample.time;
	/* A gap may be kept until its ring's next record, and so must not point to this one. */
	if (item->kind == ITEM_GAP) {
		item->record = NULL;
		return;
	}
	item->ring = 0;
	symbols_note(foreign->symbols, item);
	if (item->kind == ITEM_SAMPLE) {
		name_sample(foreign, item);
	} else {
		comms_learn(&foreign->comms, item);
		labels_learn(&foreign->labels, item->record);
	}
	item->ring = ring;
}

static struct item *next(struct saved_file *file)
{
	struct foreign *foreign = file->foreign;
	struct sorter *sorter = foreign->sorter;
	struct queued first;

	free(sorter->given);
	sorter->given = NULL;
	if (sorter->losses_given < foreign->losses.length) {
		memcpy(&sorter->item, foreign->losses.data + sorter->losses_given, sizeof(sorter->item));
		sorter->losses_given += sizeof(sorter->item);
		return &sorter->item;
	}
	while (!is_ready(sorter) && !sorter->has_ended)
		read_one(file, sorter);
	if (!sorter->heap.length && (sorter->records.is_cut || sorter->records.is_damaged ||
				     file->container.is_cut) && !sorter->has_told_end) {
		sorter->has_told_end = true;
		sorter->wants_gap = true;
	}
	if (sorter->wants_gap) {
		sorter->wants_gap = false;
		sorter->item = file_damage();
		return &sorter->item;
	}
	if (!sorter->heap.length)
		return NULL;
	first = pop(sorter);
	sorter->given = first.record;
	foreign_item(file, first.record, &sorter->item);
	if (sorter->item.kind == ITEM_GAP)
		sorter->item.gap_from = first.time;
	name_item(foreign, &sorter->item);
	return &sorter->item;
}

static struct foreign *foreign_of(const struct recording *recording)
{
	return (struct foreign *)((char *)recording - offsetof(struct foreign, recording));
}

static void read_info(const struct recording *recording, struct persistent_info *info)
{
	*info = recording->info;
}

static void look_up_source(const struct recording *recording, u32 index, struct source *source)
{
	*source = foreign_of(recording)->file->sources[index].source;
	source->event = recording;
}

static bool reopen(const struct recording *recording, struct recording *second)
{
	(void)recording;
	(void)second;
	return false;
}

static const struct ksym *find_ksym(struct saved_file *file, u64 address)
{
	return labels_ksym(&file->foreign->labels, address) ?: local_ksym(&file->foreign->local, address);
}

static const struct ksym *find_ksym_of(const struct sample *sample, u64 address)
{
	return find_ksym(foreign_of(sample->source->event)->file, address);
}

static void close_recording(struct recording *recording)
{
	(void)recording;
}

static const struct recording_ops naming_ops = {
	.info = read_info,
	.source = look_up_source,
	.ksym = find_ksym_of,
	.reopen = reopen,
	.close = close_recording,
};

static void begin(struct saved_file *file, struct counts *texts)
{
	struct foreign *foreign = file->foreign;
	struct recording *recording = &foreign->recording;

	(void)texts;
	*recording = (struct recording){
		.ops = &naming_ops,
		.machine = &foreign->local.machine,
		.fd = -1,
		.info = file->clocks,
	};
	recording->info.origin = PERSISTENT_ORIGIN_PROCESS;
	recording->info.nr_sources = file->nr_sources;
	recording->info.nr_rings = 1;
	strcpy(recording->info.name, file->events->info.name);
	recording_load_sources(recording);
	comms_init(&foreign->comms, recording);
	foreign->symbols = symbols_open(recording);
	foreign->sorter = xcalloc(1, sizeof(*foreign->sorter));
	foreign->sorter->records.file = &file->container;
	foreign->sorter->records.at = file->container.start;
}

static void end(struct saved_file *file)
{
	struct sorter *sorter = file->foreign->sorter;

	while (sorter->heap.length)
		free(pop(sorter).record);
	free(sorter->given);
	perf_records_free(&sorter->records);
	buf_free(&sorter->heap);
	buf_free(&sorter->frames);
	free(sorter);
	file->foreign->sorter = NULL;
	comms_free(&file->foreign->comms);
}

static void note_names(struct saved_file *file, bool only_files)
{
	const struct foreign *foreign = file->foreign;

	if (!foreign->symbols)
		return;
	symbols_note_files(foreign->symbols);
	if (foreign->local.was_asked && !foreign->local.is_same_kernel)
		note("no kernel symbols for %s: it holds none, and is not known to be from this kernel",
		     file->container.path);
	if (foreign->has_lost && !only_files)
		note("perf lost records of %s, so a program that started meanwhile may have its parent's names",
		     file->container.path);
}

static void close_foreign(struct saved_file *file)
{
	struct foreign *foreign = file->foreign;

	if (foreign->symbols) {
		symbols_close(foreign->symbols);
		recording_close(&foreign->recording);
	}
	labels_free(&foreign->labels);
	local_machine_free(&foreign->local);
	perf_header_free(&foreign->header);
	buf_free(&foreign->losses);
	free(foreign);
}

const struct file_ops foreign_ops = {
	.begin = begin,
	.next = next,
	.end = end,
	.ksym = find_ksym,
	.note_names = note_names,
	.close = close_foreign,
};
