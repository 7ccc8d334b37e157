// SPDX-License-Identifier: GPL-2.0
/* Takes a sound perf.data file apart, and puts the pieces together with new sizes and checksums. */
#include <zstd.h>

#include "fuzz-saved.h"
#include "saved/blocks.h"

#define ALL_OF_IT (1 << 30)
#define PACKED_AT_ONCE 60000

void splice_bytes(struct buf *bytes, size_t at, size_t cut, const void *with, size_t length)
{
	struct buf spliced = {};

	buf_string(bytes);
	buf_add(&spliced, bytes->data, at);
	buf_add(&spliced, with ?: "", length);
	buf_add(&spliced, bytes->data + at + cut, bytes->length - at - cut);
	buf_free(bytes);
	*bytes = spliced;
}

/* Records and notes of one kind in a row make one piece. */
static struct piece *piece_for(struct model *model, enum piece_kind kind)
{
	if (!model->count || kind == PIECE_BYTES || kind == PIECE_BLOCK ||
	    model->pieces[model->count - 1].kind != kind) {
		model->pieces = xextend(model->pieces, &model->count, model->count + 1,
					sizeof(*model->pieces));
		model->pieces[model->count - 1].kind = kind;
	}
	return &model->pieces[model->count - 1];
}

static void unpack_record(ZSTD_DCtx *unpacker, struct buf *out, const char *record)
{
	struct perf_event_header header;
	size_t start = sizeof(header), length;

	memcpy(&header, record, sizeof(header));
	length = header.size - start;
	if (header.type == RECORD_COMPRESSED2) {
		length = load_u64(record + start);
		start += sizeof(u64);
	}
	check(unpack_more(unpacker, out, record + start, length, ALL_OF_IT), "a seed does not unpack");
}

static void parse_block(struct piece *piece, ZSTD_DCtx *unpacker, const char *bytes)
{
	const char *stored = bytes + sizeof(piece->block);
	struct perf_event_header header;

	memcpy(&piece->block, bytes, sizeof(piece->block));
	for (size_t at = 0; at < piece->block.length; at += header.size) {
		memcpy(&header, stored + at, sizeof(header));
		if (header.type == RECORD_COMPRESSED)
			unpack_record(unpacker, &piece->bytes, stored + at);
		else
			buf_add(&piece->bytes, stored + at, header.size);
	}
}

/* Returns how many bytes it took. */
static size_t parse_record(struct model *model, ZSTD_DCtx *unpacker, const char *bytes)
{
	struct piece *piece;
	struct note note;
	size_t length;

	memcpy(&note.header, bytes, sizeof(note.header));
	length = note.header.size;
	if (note.header.type == RECORD_NOTE) {
		memcpy(&note, bytes, sizeof(note));
		model->is_ours = true;
		if (note.kind == NOTE_END)
			return length;
		if (note.kind == NOTE_BLOCK) {
			piece = piece_for(model, PIECE_BLOCK);
			parse_block(piece, unpacker, bytes);
			return sizeof(piece->block) + piece->block.length;
		}
		piece = piece_for(model, note.kind == NOTE_HEAD ? PIECE_HEAD : PIECE_TAIL);
		buf_add(&piece->bytes, bytes + sizeof(note), note_length(&note));
	} else if (note.header.type == RECORD_COMPRESSED || note.header.type == RECORD_COMPRESSED2) {
		unpack_record(unpacker, &piece_for(model, PIECE_COMPRESSED)->bytes, bytes);
	} else if (note.header.type == RECORD_HEADER_TRACING_DATA) {
		length += load_u32(bytes + sizeof(note.header));
		buf_add(&piece_for(model, PIECE_BYTES)->bytes, bytes, length);
	} else {
		buf_add(&piece_for(model, PIECE_RECORDS)->bytes, bytes, length);
	}
	return length;
}

static void unpack_blob(struct piece *piece, ZSTD_DCtx *unpacker)
{
	struct buf packed = piece->bytes;

	piece->bytes = (struct buf){};
	ZSTD_DCtx_reset(unpacker, ZSTD_reset_session_only);
	check(unpack_more(unpacker, &piece->bytes, packed.data, packed.length, ALL_OF_IT),
	      "a seed's notes do not unpack");
	buf_free(&packed);
}

void model_parse(struct model *model, const char *bytes, size_t length)
{
	ZSTD_DCtx *unpacker = ZSTD_createDCtx();
	struct file_header header;
	size_t at;

	check(length > sizeof(header), "a seed is too short");
	memcpy(&header, bytes, sizeof(header));
	*model = (struct model){ .is_pipe = header.size == PIPE_HEADER_SIZE };
	at = model->is_pipe ? PIPE_HEADER_SIZE : header.data.offset;
	model->data_end = model->is_pipe ? length : at + header.data.size;

	buf_add(&piece_for(model, PIECE_BYTES)->bytes, bytes, at);
	while (at < model->data_end)
		at += parse_record(model, unpacker, bytes + at);
	if (!model->is_pipe)
		buf_add(&piece_for(model, PIECE_BYTES)->bytes, bytes + at, length - at);

	for (u32 i = 0; i < model->count; i++)
		if (model->pieces[i].kind == PIECE_HEAD || model->pieces[i].kind == PIECE_TAIL)
			unpack_blob(&model->pieces[i], unpacker);
	ZSTD_freeDCtx(unpacker);
}

/* Each record is a frame of its own, which a reader of one long stream takes too. */
static void add_compressed(struct buf *out, const struct buf *records)
{
	static char packed[ZSTD_COMPRESSBOUND(PACKED_AT_ONCE)];

	for (size_t at = 0; at < records->length; at += PACKED_AT_ONCE) {
		const size_t left = records->length - at;
		const size_t length = ZSTD_compress(packed, sizeof(packed), records->data + at,
						    left < PACKED_AT_ONCE ? left : PACKED_AT_ONCE, 1);
		const struct perf_event_header header = {
			.type = RECORD_COMPRESSED,
			.size = sizeof(header) + length,
		};

		buf_add(out, &header, sizeof(header));
		buf_add(out, packed, length);
	}
}

static void add_block(struct buf *out, const struct piece *piece)
{
	struct block_note block = piece->block;
	struct buf stored = {};

	if (block.flags & BLOCK_COMPRESSED)
		add_compressed(&stored, &piece->bytes);
	else
		buf_add(&stored, piece->bytes.data, piece->bytes.length);
	block.length = stored.length;
	block.crc = block_crc(&block, buf_string(&stored));
	buf_add(out, &block, sizeof(block));
	buf_add(out, stored.data, stored.length);
	buf_free(&stored);
}

static void add_to_word(char *word, u64 more)
{
	const u64 value = load_u64(word) + more;

	memcpy(word, &value, sizeof(value));
}

/* The table of features starts the last piece, and ends where the first of them begins. */
static void move_features(const struct model *model, struct buf *out)
{
	const struct buf *last = &model->pieces[model->count - 1].bytes;
	const size_t start = out->length - last->length;
	const u64 shift = start - model->data_end;
	u32 count = 0;

	add_to_word(out->data + offsetof(struct file_header, data.size), shift);
	for (u32 i = 0; i < 4; i++)
		count += __builtin_popcountll(load_u64(out->data + offsetof(struct file_header, features) +
						       i * sizeof(u64)));
	for (u32 i = 0; i < count && (i + 1) * sizeof(struct section) <= last->length; i++)
		add_to_word(out->data + start + i * sizeof(struct section), shift);
}

void model_pack(const struct model *model, struct buf *out)
{
	for (u32 i = 0; i < model->count; i++) {
		const struct piece *piece = &model->pieces[i];

		if (!piece->bytes.length)
			continue;
		if (piece->kind == PIECE_HEAD)
			notes_add_blob(out, NOTE_HEAD, &piece->bytes);
		else if (piece->kind == PIECE_TAIL)
			notes_add_tail(out, &piece->bytes);
		else if (piece->kind == PIECE_BLOCK)
			add_block(out, piece);
		else if (piece->kind == PIECE_COMPRESSED)
			add_compressed(out, &piece->bytes);
		else
			buf_add(out, piece->bytes.data, piece->bytes.length);
	}
	if (!model->is_pipe)
		move_features(model, out);
}

void model_free(struct model *model)
{
	for (u32 i = 0; i < model->count; i++)
		buf_free(&model->pieces[i].bytes);
	free(model->pieces);
}
