// SPDX-License-Identifier: GPL-2.0
/* The framing of a dump's records and notes: blocks, checksums and compression. */
#include <zlib.h>
#include <zstd.h>

#include "perfdata/blocks.h"

#define PLAIN_BLOCK_SIZE (8 * 1024)

/* Damage costs the names, or if compressed the records, up to the next fresh block. */
#define STRETCH_SIZE (16 << 20)

#define MAX_PAYLOAD 65000

static size_t checked(size_t result)
{
	if (ZSTD_isError(result))
		die("cannot compress: %s", ZSTD_getErrorName(result));
	return result;
}

static ZSTD_CCtx *new_packer(int level)
{
	ZSTD_CCtx *packer = ZSTD_createCCtx();

	if (!packer)
		die("out of memory");
	checked(ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, level));
	return packer;
}

void blocks_init(struct blocks *blocks, bool compress)
{
	*blocks = (struct blocks){ .packer = compress ? new_packer(COMPRESSION_LEVEL) : NULL };
}

void blocks_free(struct blocks *blocks)
{
	ZSTD_freeCCtx(blocks->packer);
}

static struct note make_note(enum note_kind kind, size_t length)
{
	const size_t least = MIN_NOTE_SIZE - sizeof(struct note);
	const u16 padding = length < least ? least - length : -length % 8;

	return (struct note){
		.header = { .type = RECORD_NOTE, .size = sizeof(struct note) + length + padding },
		.magic = NOTE_MAGIC,
		.kind = kind,
		.padding = padding,
	};
}

/* As perf record -z has them: one zstd stream, cut into records that are not padded. */
static void add_compressed(ZSTD_CCtx *packer, struct buf *out, ZSTD_inBuffer *in,
			   ZSTD_EndDirective how)
{
	struct perf_event_header header = { .type = RECORD_COMPRESSED };
	size_t left;

	do {
		char *at = buf_extend(out, sizeof(header) + MAX_PAYLOAD);
		ZSTD_outBuffer piece = { at + sizeof(header), MAX_PAYLOAD, 0 };

		left = checked(ZSTD_compressStream2(packer, &piece, in, how));
		header.size = sizeof(header) + piece.pos;
		memcpy(at, &header, sizeof(header));
		out->length -= MAX_PAYLOAD - piece.pos;
	} while (left);
}

/* The end of the round stays outside, as in perf's own files. */
static void compress_round(ZSTD_CCtx *packer, struct buf *out, const char *records, size_t length,
			   bool ends_frame)
{
	const size_t body = length - sizeof(struct perf_event_header);

	for (size_t at = 0; at < body; at += COMPRESSED_AT_MOST) {
		const bool is_last = body - at <= COMPRESSED_AT_MOST;
		ZSTD_inBuffer in = { records + at, is_last ? body - at : COMPRESSED_AT_MOST, 0 };

		add_compressed(packer, out, &in, is_last && ends_frame ? ZSTD_e_end : ZSTD_e_flush);
	}
	buf_add(out, records + body, length - body);
}

u32 block_crc(const struct block_note *block, const void *stored)
{
	const size_t start = offsetof(struct block_note, length);

	return crc32(crc32(0, (const u8 *)block + start, offsetof(struct block_note, crc) - start),
		     stored, block->length);
}

static size_t begin_block(struct buf *out)
{
	buf_extend(out, sizeof(struct block_note));
	return out->length;
}

static void end_block(struct blocks *blocks, struct buf *out, size_t start, u32 flags)
{
	struct block_note block = {
		.note = make_note(NOTE_BLOCK, sizeof(block) - sizeof(block.note)),
		.length = out->length - start,
		.flags = flags,
		.number = blocks->number++,
	};

	block.crc = block_crc(&block, out->data + start);
	memcpy(out->data + start - sizeof(block), &block, sizeof(block));
}

static void add_plain(struct blocks *blocks, struct buf *out, const char *records, size_t length,
		      u32 flags)
{
	for (size_t from = 0, to = 0; from < length; from = to, flags = 0) {
		const size_t start = begin_block(out);

		while (to < length && to - from < PLAIN_BLOCK_SIZE)
			to += ((const struct perf_event_header *)(records + to))->size;
		buf_add(out, records + from, to - from);
		end_block(blocks, out, start, flags);
	}
}

bool blocks_add(struct blocks *blocks, struct buf *out, const char *records, size_t length)
{
	const u32 flags = blocks->stretch ? 0 : BLOCK_FRESH;

	blocks->stretch += length;
	if (blocks->stretch >= STRETCH_SIZE)
		blocks->stretch = 0;
	if (blocks->packer) {
		const size_t start = begin_block(out);

		compress_round(blocks->packer, out, records, length, !blocks->stretch);
		end_block(blocks, out, start, flags | BLOCK_COMPRESSED);
	} else {
		add_plain(blocks, out, records, length, flags);
	}
	return !blocks->stretch;
}

void notes_add(struct buf *out, enum note_kind kind, const struct buf *payload)
{
	for (size_t at = 0; at < payload->length; at += MAX_PAYLOAD) {
		const size_t left = payload->length - at;
		const size_t length = left < MAX_PAYLOAD ? left : MAX_PAYLOAD;
		const struct note note = make_note(kind, length);

		buf_add(out, &note, sizeof(note));
		buf_add(out, payload->data + at, length);
		buf_fill(out, 0, note.padding);
	}
}

void notes_add_blob(struct buf *out, enum note_kind kind, const struct buf *payload)
{
	ZSTD_CCtx *packer = new_packer(1);
	struct buf packed = {};

	if (payload->length > MAX_BLOB_SIZE)
		die("the description of the records takes %zu bytes, more than a dump can hold; select fewer",
		    payload->length);
	checked(ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1));
	buf_extend(&packed, ZSTD_compressBound(payload->length));
	packed.length = checked(ZSTD_compress2(packer, packed.data, packed.length, payload->data,
					       payload->length));
	notes_add(out, kind, &packed);
	buf_free(&packed);
	ZSTD_freeCCtx(packer);
}

void notes_add_tail(struct buf *out, const struct buf *payload)
{
	struct end_note end = { .note = make_note(NOTE_END, sizeof(end) - sizeof(end.note)) };
	const size_t start = out->length;

	notes_add_blob(out, NOTE_TAIL, payload);
	end.tail_length = out->length - start;
	buf_add(out, &end, sizeof(end));
}
