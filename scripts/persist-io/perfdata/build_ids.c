// SPDX-License-Identifier: GPL-2.0
/* Lists each file that a dump maps with a build id, for 'perf buildid-list' and its cache. */
#include <limits.h>

#include "perfdata/build_ids.h"
#include "recording/sideband.h"

#define KERNEL "[kernel.kallsyms]"
#define HOST_MACHINE (-1)
#define MISC_BUILD_ID_SIZE (1 << 15)

struct entry {
	struct perf_event_header header;
	int machine;
	u8 bytes[20];
	u8 size;
	u8 reserved[3];
};

static bool is_new(struct build_ids *ids, const struct entry *entry, const char *path)
{
	struct buf key = {};
	bool was_seen;

	buf_hex_bytes(&key, entry->bytes, entry->size);
	buf_printf(&key, " %s", path);
	was_seen = counts_get(&ids->seen, 0, 0, buf_string(&key))->value++;
	buf_free(&key);
	return !was_seen;
}

static void add_mapped(struct build_ids *ids, const struct perf_event_header *record,
		       const char *bytes)
{
	const size_t fixed = sizeof(*record) + sizeof(struct mapping);
	const u16 cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct entry entry = {
		.header.misc = cpumode | MISC_BUILD_ID_SIZE,
		.machine = HOST_MACHINE,
	};
	const char *path = bytes + fixed;
	struct mapping mapping;
	size_t room;

	if (record->size <= fixed || !memchr(path, '\0', record->size - fixed))
		return;
	memcpy(&mapping, bytes + sizeof(*record), sizeof(mapping));
	/* The kernel's mapping has the name of its first symbol after its own. */
	if (cpumode == PERF_RECORD_MISC_KERNEL && value_of(path, KERNEL))
		path = KERNEL;
	/* perf reads a name with its padding into PATH_MAX bytes. */
	room = (strlen(path) + 8) / 8 * 8;
	if (!mapping.build_id_size || mapping.build_id_size > sizeof(entry.bytes) || room > PATH_MAX)
		return;
	entry.size = mapping.build_id_size;
	memcpy(entry.bytes, mapping.build_id, entry.size);
	if (!is_new(ids, &entry, path))
		return;
	entry.header.size = sizeof(entry) + room;
	buf_add(&ids->table, &entry, sizeof(entry));
	buf_str(&ids->table, path);
	buf_fill(&ids->table, 0, room - strlen(path));
}

void build_ids_gather(struct build_ids *ids, const char *records, size_t length)
{
	struct perf_event_header record;

	for (size_t at = 0; length - at >= sizeof(record); at += record.size) {
		memcpy(&record, records + at, sizeof(record));
		if (record.size < sizeof(record) || record.size > length - at)
			return;
		if (record.type == PERF_RECORD_MMAP2 && record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			add_mapped(ids, &record, records + at);
	}
}

void build_ids_free(struct build_ids *ids)
{
	buf_free(&ids->table);
	counts_free(&ids->seen);
}
