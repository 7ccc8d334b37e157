// SPDX-License-Identifier: GPL-2.0
/* Walks the data of a file that has no blocks of ours. */
#include <zstd.h>

#include "perfdata/blocks.h"
#include "saved/blocks.h"
#include "saved/perf_records.h"

/* That of 'perf record -z22'. */
#define PERF_WINDOW_LOG 27
#define MAX_UNPACKED (256 << 20)

static struct perf_event_header *hold(struct perf_records *records, const void *bytes, u16 size)
{
	memcpy(records->record, bytes, size);
	memset((u8 *)records->record + size, 0, sizeof(u64));
	return (void *)records->record;
}

/* A record may go on in the next compressed one. */
static struct perf_event_header *next_unpacked(struct perf_records *records)
{
	const size_t left = records->unpacked.length - records->used;
	struct perf_event_header header;

	if (left < sizeof(header))
		return NULL;
	memcpy(&header, records->unpacked.data + records->used, sizeof(header));
	records->is_damaged = header.size < sizeof(header);
	if (records->is_damaged || header.size > left)
		return NULL;
	records->used += header.size;
	return hold(records, records->unpacked.data + records->used - header.size, header.size);
}

static bool unpack(struct perf_records *records, const struct perf_event_header *record)
{
	struct buf *unpacked = &records->unpacked;
	const u8 *bytes = (const void *)(record + 1);
	u64 length = record->size - sizeof(*record);

	if (record->type == RECORD_COMPRESSED2) {
		if (length < sizeof(u64) || load_u64(bytes) > length - sizeof(u64))
			return false;
		length = load_u64(bytes);
		bytes += sizeof(u64);
	}
	if (!records->unpacker)
		records->unpacker = unpacker_new(PERF_WINDOW_LOG);
	unpacked->length -= records->used;
	if (unpacked->length)
		memmove(unpacked->data, unpacked->data + records->used, unpacked->length);
	records->used = 0;
	return unpack_more(records->unpacker, unpacked, bytes, length, MAX_UNPACKED);
}

static u64 extra_size(const struct perf_event_header *record)
{
	if (record->type == RECORD_HEADER_TRACING_DATA)
		return load_u32(record + 1);
	return record->type == RECORD_AUXTRACE ? load_u64(record + 1) : 0;
}

static struct perf_event_header *next_stored(struct perf_records *records)
{
	const u64 left = records->file->end - records->at;
	struct perf_event_header header, *record;
	const u8 *bytes;

	if (!left)
		return NULL;
	records->is_cut = left < sizeof(header) ||
			  !container_copy(records->file, records->at, &header, sizeof(header));
	if (records->is_cut)
		return NULL;
	records->is_damaged = header.size < sizeof(header) || !header.type || header.type > 255;
	if (records->is_damaged)
		return NULL;
	bytes = container_bytes(records->file, records->at, header.size);
	record = bytes ? hold(records, bytes, header.size) : NULL;
	records->is_cut = !record || header.size > left || extra_size(record) > left - header.size;
	if (records->is_cut)
		return NULL;
	records->extra_at = records->at + header.size;
	records->at = records->extra_at + extra_size(record);
	return record;
}

struct perf_event_header *perf_records_next(struct perf_records *records)
{
	while (!records->is_damaged && !records->is_cut) {
		struct perf_event_header *record = next_unpacked(records);

		if (record || records->is_damaged)
			return record;
		record = next_stored(records);
		if (!record || (record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED2))
			return record;
		records->is_damaged = !unpack(records, record);
	}
	return NULL;
}

void perf_records_free(struct perf_records *records)
{
	ZSTD_freeDCtx(records->unpacker);
	buf_free(&records->unpacked);
}
