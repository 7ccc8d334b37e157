// SPDX-License-Identifier: GPL-2.0
/* Works out for perf's own file what one of our dumps states in its head and its tail. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "machine/cpulist.h"
#include "perfdata/notes.h"
#include "recording/sideband.h"
#include "saved/foreign.h"
#include "saved/perf_records.h"
#include "saved/survey.h"

#define KERNEL "[kernel.kallsyms]"
#define DUMP_COMMAND "persist-ctl dump "
#define MAX_MODULES 4096

static struct file_ring *get_ring(struct saved_file *file, u32 ring)
{
	file->rings = xextend(file->rings, &file->nr_rings, ring + 1, sizeof(*file->rings));
	file->rings[ring].exists = true;
	return &file->rings[ring];
}

/* "/lib/modules/.../a-b.ko.xz" and "[a_b]" are both the module a_b. */
static void add_module(struct local_machine *local, const char *path, u64 start, struct build_id id)
{
	struct kernel_module module = { .start = start, .build_id = id };
	const char *name = basename(path) + (*path == '[');

	for (size_t i = 0; i < sizeof(module.name) - 1 && !strchr(".]", name[i]); i++)
		module.name[i] = name[i] == '-' ? '_' : name[i];
	if (local->modules.length < MAX_MODULES * sizeof(module))
		buf_add(&local->modules, &module, sizeof(module));
}

static void note_kernel_map(struct foreign *foreign, const struct perf_event_header *record)
{
	const bool is_second = record->type == PERF_RECORD_MMAP2;
	const size_t fixed = sizeof(*record) +
			     (is_second ? sizeof(struct mapping) : offsetof(struct mapping, major));
	const struct mapping *mapping = (const void *)(record + 1);
	const char *path = (const char *)record + fixed;
	struct local_machine *local = &foreign->local;
	struct build_id id = {};

	if ((!is_second && record->type != PERF_RECORD_MMAP) || record->size <= fixed ||
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
		return;
	if (is_second && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID &&
	    mapping->build_id_size <= sizeof(id.bytes)) {
		id.size = mapping->build_id_size;
		memcpy(id.bytes, mapping->build_id, id.size);
	}
	if (!value_of(path, KERNEL)) {
		add_module(local, path, mapping->start, id);
	} else if (!local->kernel_start) {
		local->kernel_start = mapping->offset;
		local->kernel_id = id;
	}
}

static void scan(struct saved_file *file, struct perf_records *records)
{
	struct foreign *foreign = file->foreign;
	const struct perf_event_header *record;
	const char *path = file->container.path;
	u64 bad_samples = 0;
	struct item item;

	while ((record = perf_records_next(records))) {
		if (record->type >= RECORD_HEADER_ATTR) {
			perf_header_take(&foreign->header, file, record, records->extra_at);
		} else if (!perf_header_settle(&foreign->header, file)) {
			return;
		} else if (file_is_sum(file, record)) {
			continue;
		} else if (!foreign_item(file, record, &item)) {
			bad_samples += record->type == PERF_RECORD_SAMPLE;
		} else if (item.kind == ITEM_SIDEBAND) {
			note_kernel_map(foreign, record);
			file->rings = xextend(file->rings, &file->nr_rings, item.ring + 1,
					      sizeof(*file->rings));
			file->rings[item.ring].account.throttled += record->type == PERF_RECORD_THROTTLE;
		} else {
			ring_account_add(&get_ring(file, item.ring)->account, &item);
			foreign->has_lost |= item.kind == ITEM_GAP;
		}
	}
	if (records->is_damaged)
		saved_complain(path, "is damaged at byte %llu; the records after that cannot be read",
			       records->at);
	else if (records->is_cut || file->container.is_cut)
		saved_complain(path, "is cut short, or was never finished; its last records may be missing");
	if (bad_samples)
		saved_complain(path, "has %llu damaged sample%s, counted as lost", bad_samples,
			       plural(bad_samples));
}

/* "CPU 1: 20 records lost; the event was cleared", as gap_describe() had it. */
static void take_loss(struct saved_file *file, const char *words)
{
	struct item item = { .kind = ITEM_GAP, .cpu = -1, .gap.lost = PERSISTENT_UNKNOWN };
	const char *cpu = strstr(words, "CPU ");
	char *rest = (char *)words;

	if (!strstr(words, " lost"))
		return;
	if (cpu) {
		const unsigned long number = strtoul(cpu + strlen("CPU "), &rest, 10);

		item.cpu = number < CPULIST_MAX ? (int)number : -1;
	}
	rest += strspn(rest, ": ");
	if (isdigit((u8)*rest))
		item.gap.lost = strtoull(rest, NULL, 10);
	item.gap.flags = (strstr(words, "was cleared") ? PERSISTENT_FRAME_CLEARED : 0) |
			 (strstr(words, "could not resume") ? PERSISTENT_FRAME_CPU_LOST : 0);
	item.ring = item.cpu + 1;
	/* It does not say when, and as a rule that was before the oldest record. */
	item.gap_to = get_ring(file, item.ring)->account.first_time ?: UINT64_MAX;
	ring_account_add(&file->rings[item.ring].account, &item);
	if (!gap_is_empty(&item.gap))
		buf_add(&file->foreign->losses, &item, sizeof(item));
}

/* Such a dump has its event's name and its losses in the command line. */
static void take_dump_command(struct saved_file *file, const char *command)
{
	struct persistent_info *info = &file->events->info;
	const struct perf_event_attr *attr = &file->kinds->attr;
	char *copy = xstrdup(command), *rest = strchr(copy, '#');
	const size_t length = strspn(copy, "-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");

	if (length)
		snprintf(info->name, sizeof(info->name), "%.*s", (int)length, copy);
	info->mode = PERSISTENT_MODE_OVERWRITE;
	if (file->nr_sources == file->nr_kinds && attr->use_clockid && attr->clockid == CLOCK_BOOTTIME &&
	    file->sources->source.id <= UINT16_MAX && attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		info->origin = PERSISTENT_ORIGIN_KERNEL;
	while (rest)
		take_loss(file, strsep(&rest, ","));
	free(copy);
}

static void name_after_file(struct persistent_info *info, const char *path)
{
	size_t length = 0;

	for (const char *c = basename(path); *c && length < sizeof(info->name) - 1; c++)
		info->name[length++] = *c > ' ' && *c <= '~' ? *c : '_';
}

static void describe_event(struct saved_file *file)
{
	const char *command = file->foreign->header.command ?: "";
	struct persistent_info *info = &file->events->info;

	info->origin = PERSISTENT_ORIGIN_PROCESS;
	info->mode = PERSISTENT_MODE_KEEP;
	name_after_file(info, file->container.path);
	if (value_of(command, DUMP_COMMAND))
		take_dump_command(file, value_of(command, DUMP_COMMAND));
	file->rings = xextend(file->rings, &file->nr_rings, 1, sizeof(*file->rings));
	info->nr_rings = file->nr_rings;
	for (u32 i = 0; i < file->nr_rings; i++) {
		file->rings[i].cpu = (int)i - 1;
		file->rings[i].format = PERSISTENT_FORMAT_PERF;
	}
	for (u32 i = 0; i < file->nr_kinds; i++)
		if (strstr(command, " --filter") || strstr(command, " --exclude-perf") ||
		    strstr(command, " -G") || strstr(command, " --cgroup"))
			file->kinds[i].narrowed = NARROWED_FILTER;
}

/* Without perf record's -k, all that is known is that the records are older than the file. */
static void set_clocks(struct saved_file *file)
{
	const struct perf_event_attr *attr = &file->kinds->attr;
	struct persistent_info *clocks = &file->clocks;
	u64 last = 0;

	for (u32 i = 0; i < file->nr_rings; i++)
		if (file->rings[i].account.last_time > last)
			last = file->rings[i].account.last_time;
	file->is_undated = !file->foreign->header.has_clock;
	if (file->is_undated) {
		clocks->clockid = attr->use_clockid && (u32)attr->clockid < 64 ? attr->clockid : -1;
		clocks->now = last + 1;
		clocks->now_real = file->container.modified % MAX_TIME;
	} else if (last > clocks->now) {
		clocks->now_real = (clocks->now_real + (last - clocks->now)) % MAX_TIME;
		clocks->now = last;
	}
	clocks->now_boot = clocks->now;
}

bool survey_foreign(struct saved_file *file)
{
	struct perf_records *records = xcalloc(1, sizeof(*records));
	struct foreign *foreign = xcalloc(1, sizeof(*foreign));
	const struct build_id *kernel_id;

	file->ops = &foreign_ops;
	file->foreign = foreign;
	foreign->file = file;
	file->boots = xextend(NULL, &file->nr_boots, 1, sizeof(*file->boots));
	file->events = xextend(NULL, &file->nr_events, 1, sizeof(*file->events));
	*file->boots = (struct file_boot){
		.facts = { .hostname = "", .release = "", .arch = "" },
		.id = "",
	};
	perf_header_read(&foreign->header, file);
	records->file = &file->container;
	records->at = file->container.start;
	scan(file, records);
	perf_records_free(records);
	free(records);

	if (!perf_header_settle(&foreign->header, file) || foreign->header.is_folder) {
		saved_complain(file->container.path, "%s", foreign->header.is_folder ?
			       "is from 'perf record --threads', which these tools cannot read" :
			       "is cut short or damaged: it describes no event");
		return false;
	}
	perf_header_finish(&foreign->header, file);
	describe_event(file);
	set_clocks(file);
	local_machine_init(&foreign->local, &file->boots->facts);
	kernel_id = perf_header_build_id(&foreign->header, KERNEL);
	if (kernel_id && !foreign->local.kernel_id.size)
		foreign->local.kernel_id = *kernel_id;
	return true;
}
