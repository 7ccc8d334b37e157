// SPDX-License-Identifier: GPL-2.0
/* Changes one thing in one piece of a file, and keeps what is around it sound. */
#include "base/pack.h"
#include "fuzz-saved.h"

#define HEADER_SIZE sizeof(struct perf_event_header)

/* The numbers that a head starts with, and how many a tail has for each ring. */
#define HEAD_NUMBERS 8
#define RING_NUMBERS 8

enum sweep { SWEEP_FORMATS, SWEEP_TEXTS, SWEEP_NUMBERS, NR_SWEEPS };

static u64 some_value(u64 old)
{
	static const u64 marks[] = {
		PERF_CONTEXT_KERNEL, PERF_CONTEXT_USER, PERF_CONTEXT_GUEST, PERF_CONTEXT_HV,
		(1ULL << 62) - 1, 0xffffffff81000000, 0xffff, 0xfff8, 0x7fffffff,
	};

	switch (below(8)) {
	case 0:
		return old + below(17) - 8;
	case 1:
		return old ^ 1ULL << below(one_in(2) ? 24 : 64);
	case 2:
		return PICK(marks);
	case 3:
		return 0;
	default:
		return odd_number();
	}
}

void mutate_bytes(u8 *bytes, size_t length)
{
	const size_t size = 1 << below(4);
	u64 value = 0;
	size_t at;

	if (length < size)
		return;
	if (one_in(6)) {
		plant_text(bytes, length);
		return;
	}
	at = below(length / size) * size;
	memcpy(&value, bytes + (one_in(8) ? below(length / size) * size : at), size);
	value = some_value(value);
	memcpy(bytes + at, &value, size);
}

/* Tokens of base/pack.h */

struct token {
	size_t start;
	size_t end;
	const char *text;	/* or else it is taken for a number */
	u64 number;
};

static struct token token_at(const struct buf *bytes, size_t start)
{
	struct unpack in = unpack_of(bytes->data + start, bytes->length - start);
	struct token token = { .start = start, .number = unpack_number(&in) };

	if (token.number > 1 && token.number <= unpack_left(&in) &&
	    strnlen((const char *)in.at, token.number) == token.number - 1) {
		token.text = (const char *)in.at;
		in.at += token.number;
	}
	token.end = bytes->length - unpack_left(&in);
	return token;
}

/* Texts are few, and so count for more; formats most of all. */
static struct token some_token(const struct buf *bytes)
{
	struct token chosen = {};
	u32 total = 0;

	for (size_t at = 0; at < bytes->length;) {
		const struct token token = token_at(bytes, at);
		const u32 weight = !token.text ? 1 : value_of(token.text, "name: ") ? 150 : 8;

		total += weight;
		if (below(total) < weight)
			chosen = token;
		at = token.end;
	}
	return chosen;
}

static void mutate_tokens(struct buf *bytes)
{
	const struct token token = some_token(bytes);
	struct buf text = {}, packed = {};

	if (!bytes->length)
		return;
	if (one_in(8)) {
		mutate_bytes((u8 *)bytes->data, bytes->length);
		return;
	}
	if (token.text) {
		buf_str(&text, token.text);
		mutate_text(&text);
		pack_text(&packed, one_in(12) ? NULL : buf_string(&text));
	} else if (!one_in(16)) {
		pack_number(&packed, some_value(token.number));
	}
	splice_bytes(bytes, token.start, token.end - token.start, packed.data, packed.length);
	buf_free(&text);
	buf_free(&packed);
}

/* A head or a tail is numbers, and groups with their lengths. */
struct part {
	size_t start;
	size_t end;
	bool is_group;
};

static struct part take_part(struct buf *parts, const struct buf *blob, struct unpack *in,
			     bool is_group)
{
	struct part part = { .start = blob->length - unpack_left(in), .is_group = is_group };

	if (is_group)
		unpack_bytes(in);
	else
		unpack_number(in);
	part.end = blob->length - unpack_left(in);
	/* A group has many things in it. */
	for (int i = 0; !in->is_bad && i < (is_group ? 8 : 1); i++)
		buf_add(parts, &part, sizeof(part));
	return part;
}

static void split_head(struct buf *parts, const struct buf *blob)
{
	struct unpack in = unpack_of(blob->data, blob->length);

	for (int i = 0; i < HEAD_NUMBERS; i++)
		take_part(parts, blob, &in, false);
	while (unpack_left(&in)) {
		u64 count = token_at(blob, take_part(parts, blob, &in, false).start).number;

		while (count-- && unpack_left(&in))
			take_part(parts, blob, &in, true);
	}
}

/* Only the head has the number of rings, so try each until the rest is whole groups. */
static void split_tail(struct buf *parts, const struct buf *blob)
{
	struct unpack in = unpack_of(blob->data, blob->length);

	while (unpack_left(&in)) {
		size_t numbers;
		struct unpack rest;
		u32 groups = 0;

		for (int i = 0; i < RING_NUMBERS; i++)
			take_part(parts, blob, &in, false);
		numbers = parts->length;
		for (rest = in; unpack_left(&rest); groups++)
			take_part(parts, blob, &rest, true);
		if (!rest.is_bad && groups < 10)
			return;
		parts->length = numbers;
	}
}

static void mutate_blob(struct piece *piece)
{
	struct buf *blob = &piece->bytes, parts = {}, inside = {}, packed = {};
	struct unpack in;
	struct part part;

	(piece->kind == PIECE_HEAD ? split_head : split_tail)(&parts, blob);
	if (!parts.length)
		return;
	part = ((struct part *)parts.data)[below(parts.length / sizeof(part))];
	in = unpack_of(blob->data + part.start, part.end - part.start);
	if (part.is_group) {
		in = unpack_bytes(&in);
		buf_add(&inside, in.at, unpack_left(&in));
		mutate_tokens(&inside);
		pack_group(&packed, &inside);
	} else {
		pack_number(&packed, some_value(unpack_number(&in)));
	}
	splice_bytes(blob, part.start, part.end - part.start, packed.data, packed.length);
	buf_free(&parts);
	buf_free(&inside);
	buf_free(&packed);
}

/* Changes many of the tokens, all in one way. */
static void sweep_tokens(struct buf *bytes, enum sweep sweep, const char *planted)
{
	struct buf anew = {}, text = {};

	for (size_t at = 0; at < bytes->length;) {
		const struct token token = token_at(bytes, at);
		const bool is_format = token.text && value_of(token.text, "name: ");

		text.length = 0;
		buf_str(&text, token.text ?: "");
		if (sweep == SWEEP_FORMATS && is_format) {
			mutate_text(&text);
			pack_text(&anew, buf_string(&text));
		} else if (sweep == SWEEP_TEXTS && token.text && !is_format && one_in(4)) {
			buf_str(&text, planted);
			pack_text(&anew, buf_string(&text));
		} else if (sweep == SWEEP_NUMBERS && !token.text && token.number > 1000 && one_in(4)) {
			/* The small ones are counts and indexes, and a wrong one ends the reading. */
			pack_number(&anew, some_value(token.number) >> (one_in(8) ? 0 : 2));
		} else {
			buf_add(&anew, bytes->data + at, token.end - at);
		}
		at = token.end;
	}
	buf_free(bytes);
	*bytes = anew;
	buf_free(&text);
}

static void sweep_blob(struct piece *piece, enum sweep sweep, const char *planted)
{
	struct buf *blob = &piece->bytes, parts = {}, group = {}, anew = {};
	size_t done = 0;

	(piece->kind == PIECE_HEAD ? split_head : split_tail)(&parts, blob);
	for (size_t i = 0; i < parts.length / sizeof(struct part); i++) {
		const struct part part = ((struct part *)parts.data)[i];
		struct unpack in = unpack_of(blob->data + part.start, part.end - part.start);

		if (part.start < done)
			continue;
		done = part.end;
		if (part.is_group)
			in = unpack_bytes(&in);
		buf_add(&group, in.at, unpack_left(&in));
		/* The attributes in a head only look like numbers. */
		if (sweep != SWEEP_NUMBERS || !part.is_group || piece->kind == PIECE_TAIL)
			sweep_tokens(&group, sweep, planted);
		if (part.is_group)
			pack_number(&anew, group.length);
		buf_add(&anew, buf_string(&group), group.length);
		group.length = 0;
	}
	buf_free(blob);
	*blob = anew;
	buf_free(&parts);
	buf_free(&group);
}

/* Records */

static struct perf_event_header header_at(const struct buf *records, size_t at)
{
	struct perf_event_header header = {};

	if (at + HEADER_SIZE <= records->length)
		memcpy(&header, records->data + at, HEADER_SIZE);
	if (header.size < HEADER_SIZE || header.size > records->length - at)
		header.size = 0;
	return header;
}

/* Samples are many, so the others count for more. */
static size_t some_record(const struct buf *records)
{
	struct perf_event_header header;
	size_t chosen = 0;
	u32 total = 0;

	for (size_t at = 0; (header = header_at(records, at)).size; at += header.size) {
		const u32 weight = header.type == PERF_RECORD_SAMPLE ? 1 : 3;

		total += weight;
		if (below(total) < weight)
			chosen = at;
	}
	return chosen;
}

static void mutate_note(struct buf *record)
{
	struct buf payload = {};
	struct note note;

	memcpy(&note, record->data, sizeof(note));
	if (!note_of(&note.header))
		return;
	buf_add(&payload, record->data + sizeof(note), note_length(&note));
	mutate_tokens(&payload);
	record->length = 0;
	notes_add(record, one_in(20) ? below(8) : note.kind, &payload);
	buf_free(&payload);
}

static void resize_record(struct buf *record, struct perf_event_header header)
{
	header.size = one_in(8) ? below(UINT16_MAX - HEADER_SIZE) : below(header.size + 32);
	header.size = HEADER_SIZE + (one_in(8) ? header.size : header.size & ~7);
	if (header.size > record->length)
		buf_fill(record, one_in(2) ? 'x' : one_in(2) ? 0 : 0xff, header.size - record->length);
	record->length = header.size;
	memcpy(record->data, &header, HEADER_SIZE);
}

static void mutate_record(struct buf *records)
{
	const size_t at = some_record(records);
	struct perf_event_header header = header_at(records, at);
	struct buf record = {};
	size_t to = at, cut = header.size;

	if (!header.size)
		return;
	buf_add(&record, records->data + at, header.size);
	switch (below(12)) {
	case 0:
		record.length = 0;
		break;
	case 1:
		to = some_record(records);
		cut = 0;
		break;
	case 2:
		header.type = one_in(3) ? RECORD_HEADER_ATTR + below(22) : below(PERF_RECORD_MAX + 1);
		memcpy(record.data, &header, HEADER_SIZE);
		break;
	case 3:
		mutate_bytes((u8 *)record.data, HEADER_SIZE);
		break;
	case 4:
		resize_record(&record, header);
		break;
	default:
		if (header.type == RECORD_NOTE && header.size >= sizeof(struct note))
			mutate_note(&record);
		else
			mutate_bytes((u8 *)record.data + HEADER_SIZE, record.length - HEADER_SIZE);
	}
	splice_bytes(records, to, cut, record.data, record.length);
	buf_free(&record);
}

/* Those of perf's tracing data, which keep their length. */
static bool mutate_format(struct buf *bytes)
{
	const size_t from = below(bytes->length);
	char *at = memmem(bytes->data + from, bytes->length - from, "name: ", strlen("name: "));
	struct buf text = {};
	u64 length;

	if (!at || at - bytes->data < (int)sizeof(length))
		return false;
	length = load_u64(at - sizeof(length));
	if (length > (size_t)(bytes->data + bytes->length - at))
		return false;
	buf_add(&text, at, length);
	mutate_text(&text);
	buf_fill(&text, ' ', length);
	memcpy(at, text.data, length);
	buf_free(&text);
	return true;
}

/* First a kind, since blocks are many. */
static struct piece *some_piece(const struct model *model)
{
	static const enum piece_kind kinds[] = {
		PIECE_BYTES, PIECE_RECORDS, PIECE_COMPRESSED, PIECE_BLOCK, PIECE_BLOCK, PIECE_BLOCK,
		PIECE_HEAD, PIECE_HEAD, PIECE_HEAD, PIECE_TAIL, PIECE_TAIL,
	};

	for (;;) {
		const enum piece_kind kind = PICK(kinds);
		struct piece *chosen = NULL;
		u32 count = 0;

		for (u32 i = 0; i < model->count; i++)
			if (model->pieces[i].kind == kind && model->pieces[i].bytes.length &&
			    one_in(++count))
				chosen = &model->pieces[i];
		if (chosen)
			return chosen;
	}
}

void mutate_model(struct model *model)
{
	struct piece *piece = some_piece(model);
	struct buf *bytes = &piece->bytes;

	if (piece->kind == PIECE_BYTES) {
		/* Tables and sizes come first. */
		if (one_in(2) || !mutate_format(bytes))
			mutate_bytes((u8 *)bytes->data, one_in(2) ? bytes->length :
				     1 + below(bytes->length < 512 ? bytes->length : 512));
	} else if (one_in(40)) {
		bytes->length = one_in(2) ? 0 : below(bytes->length);
	} else if (piece->kind == PIECE_HEAD || piece->kind == PIECE_TAIL) {
		mutate_blob(piece);
	} else if (piece->kind == PIECE_BLOCK && one_in(20)) {
		piece->block.flags = below(4);
		piece->block.number += one_in(2) ? odd_number() : 0;
	} else {
		for (int left = one_in(3) ? 1 + below(20) : 1; left--;)
			mutate_record(bytes);
	}
}

static void sweep_records(struct buf *records, enum sweep sweep, const char *planted)
{
	struct buf anew = {}, payload = {};
	struct perf_event_header header;

	for (size_t at = 0; (header = header_at(records, at)).size; at += header.size) {
		u8 *bytes = (u8 *)records->data + at;
		struct note note = {};

		if (header.type == RECORD_NOTE) {
			memcpy(&note, bytes, sizeof(note));
			payload.length = 0;
			buf_add(&payload, bytes + sizeof(note), note_length(&note));
			sweep_tokens(&payload, sweep, planted);
			notes_add(&anew, note.kind, &payload);
			continue;
		}
		if (sweep == SWEEP_TEXTS && one_in(2))
			plant_text(bytes + HEADER_SIZE, header.size - HEADER_SIZE);
		else if (sweep != SWEEP_TEXTS && header.type < RECORD_HEADER_ATTR && one_in(3))
			mutate_bytes(bytes + HEADER_SIZE, header.size - HEADER_SIZE);
		buf_add(&anew, bytes, header.size);
	}
	buf_free(records);
	*records = anew;
	buf_free(&payload);
}

void sweep_model(struct model *model)
{
	const enum sweep sweep = below(NR_SWEEPS);
	const char *planted = some_harm();

	for (struct piece *piece = model->pieces; piece < model->pieces + model->count; piece++) {
		if (piece->kind == PIECE_HEAD || piece->kind == PIECE_TAIL)
			sweep_blob(piece, sweep, planted);
		else if (piece->kind != PIECE_BYTES)
			sweep_records(&piece->bytes, sweep, planted);
		for (int i = 0; piece->kind == PIECE_BYTES && sweep == SWEEP_FORMATS && i < 8; i++)
			mutate_format(&piece->bytes);
	}
}
