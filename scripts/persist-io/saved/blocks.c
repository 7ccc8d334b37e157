// SPDX-License-Identifier: GPL-2.0
/* Finds a dump's blocks, checks them and unpacks them. */
#include <zstd.h>

#include "perfdata/blocks.h"
#include "saved/blocks.h"

#define SEARCH_SIZE (64 * 1024)
#define UNPACK_STEP (64 * 1024)

/* Each false start costs a checksum, so a file full of them would take for ever. */
#define MAX_FALSE_STARTS 64

ZSTD_DCtx *unpacker_new(int max_window_log)
{
	ZSTD_DCtx *unpacker = ZSTD_createDCtx();

	if (!unpacker)
		die("out of memory");
	ZSTD_DCtx_setParameter(unpacker, ZSTD_d_windowLogMax, max_window_log);
	return unpacker;
}

bool unpack_more(ZSTD_DCtx *unpacker, struct buf *out, const void *bytes, size_t length, size_t limit)
{
	ZSTD_inBuffer in = { bytes, length, 0 };
	ZSTD_outBuffer piece;

	do {
		size_t result;

		piece = (ZSTD_outBuffer){ buf_extend(out, UNPACK_STEP), UNPACK_STEP, 0 };
		result = ZSTD_decompressStream(unpacker, &piece, &in);
		out->length -= piece.size - piece.pos;
		if (ZSTD_isError(result) || out->length > limit)
			return false;
	} while (in.pos < in.size || piece.pos == piece.size);
	return true;
}

/* Gives what it can of a record that is cut short. */
static bool unpack_block(struct block_reader *reader, const u8 *stored, size_t length)
{
	struct perf_event_header record;

	if (!reader->unpacker)
		reader->unpacker = unpacker_new(MAX_WINDOW_LOG);
	if (reader->is_fresh)
		ZSTD_DCtx_reset(reader->unpacker, ZSTD_reset_session_only);
	for (size_t at = 0; at + sizeof(record) <= length; at += record.size) {
		memcpy(&record, stored + at, sizeof(record));
		if (record.size > length - at)
			record.size = length - at;
		if (record.size < sizeof(record))
			return false;
		if (record.type == RECORD_COMPRESSED &&
		    !unpack_more(reader->unpacker, &reader->records, stored + at + sizeof(record),
				 record.size - sizeof(record), MAX_BLOCK_SIZE))
			return false;
	}
	return true;
}

static void note_damage(struct block_reader *reader)
{
	if (!reader->follows_damage)
		reader->damage_at = reader->at;
	reader->follows_damage = true;
	reader->can_unpack = false;
}

/* The last block of a file that is cut short cannot be checked, but its records are as they were. */
static const u8 *take_block(struct block_reader *reader, struct block_note *block)
{
	const u64 room = reader->end - reader->at;
	const u8 *stored;
	bool is_cut;

	if (room < sizeof(*block) || !container_copy(reader->file, reader->at, block, sizeof(*block)) ||
	    !note_of(&block->note.header) || block->note.kind != NOTE_BLOCK ||
	    block->length > MAX_BLOCK_SIZE)
		return NULL;
	is_cut = block->length > room - sizeof(*block);
	if (is_cut && (reader->has_tail || reader->follows_damage || block->number != reader->number))
		return NULL;
	if (is_cut)
		block->length = room - sizeof(*block);
	stored = container_bytes(reader->file, reader->at + sizeof(*block), block->length);
	return stored && (is_cut || block_crc(block, stored) == block->crc) ? stored : NULL;
}

static void find_next_start(struct block_reader *reader)
{
	const struct note start = {
		{ RECORD_NOTE, 0, sizeof(struct block_note) }, NOTE_MAGIC, NOTE_BLOCK, 0
	};

	for (reader->at++; reader->at + sizeof(start) <= reader->end;) {
		const u64 left = reader->end - reader->at;
		const size_t length = left < SEARCH_SIZE ? left : SEARCH_SIZE;
		const u8 *bytes = container_bytes(reader->file, reader->at, length), *found;

		if (!bytes)
			break;
		found = memmem(bytes, length, &start, sizeof(start));
		if (found) {
			reader->at += found - bytes;
			return;
		}
		reader->at += length - sizeof(start) + 1;
	}
	reader->at = reader->end;
}

/* In a pipe's form, perf's last features lie between the blocks and the tail. */
static bool skip_feature(struct block_reader *reader)
{
	struct perf_event_header record;

	if (!reader->file->is_pipe ||
	    !container_copy(reader->file, reader->at, &record, sizeof(record)) ||
	    record.type != RECORD_HEADER_FEATURE || record.size < sizeof(record))
		return false;
	reader->at += record.size;
	return true;
}

bool block_reader_next(struct block_reader *reader)
{
	reader->follows_damage = false;
	for (int failures = 0; reader->at < reader->end && failures < MAX_FALSE_STARTS;) {
		struct block_note block;
		const u8 *stored;

		if (skip_feature(reader))
			continue;
		stored = take_block(reader, &block);
		if (!stored || block.number != reader->number)
			note_damage(reader);
		if (!stored) {
			failures++;
			find_next_start(reader);
			continue;
		}
		reader->number = block.number + 1;
		reader->is_fresh = block.flags & BLOCK_FRESH;
		reader->can_unpack |= reader->is_fresh;
		reader->records.length = 0;
		if (!(block.flags & BLOCK_COMPRESSED)) {
			buf_add(&reader->records, stored, block.length);
		} else if (!reader->can_unpack || !unpack_block(reader, stored, block.length)) {
			note_damage(reader);
			reader->records.length = 0;
		}
		reader->at += sizeof(block) + block.length;
		if (reader->records.length)
			return true;
	}
	reader->records.length = 0;
	reader->at = reader->end;
	return false;
}

void block_reader_free(struct block_reader *reader)
{
	ZSTD_freeDCtx(reader->unpacker);
	buf_free(&reader->records);
}
