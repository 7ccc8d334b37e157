// SPDX-License-Identifier: GPL-2.0
/*
 * libtraceevent spends a printf() on each piece of a print format, which would be most of show's
 * time. Most pieces are a number or a string as it stands, and those are printed here. What lies
 * between the first other piece and the last, such as a task's state, is the middle. It is cut
 * out of the library's text, and kept for later records with the same values.
 */
#include <event-parse.h>
#include <stdlib.h>

#include "print/template.h"

#define KEY_SIZE 16
#define MIDDLES_BITS 6
#define MAX_WIDTH 64

/* Once the library has had so many records, and most of all, the middles are too many to keep. */
#define PATIENCE 1000

enum piece_kind { PIECE_TEXT, PIECE_SIGNED, PIECE_UNSIGNED, PIECE_HEX, PIECE_STRING, PIECE_OTHER };

struct piece {
	enum piece_kind kind;
	const char *text;	/* or a string's field's name */
	size_t length;		/* of the text, or of a number in the record */
	size_t offset;		/* of a number */
	size_t width;
	char pad;
	const struct tep_print_arg *argument;
};

struct middle {
	bool is_known;
	u8 key[KEY_SIZE];
	struct buf text;
};

struct template {
	const struct tracepoint *tracepoint;
	struct piece *pieces;
	u32 nr_pieces;
	u32 head_end;		/* the middle's first piece, */
	u32 tail_start;		/* and the one after its last */

	/* The bytes of a record on which the middle depends. */
	u32 key_offsets[KEY_SIZE];
	u32 key_size;
	struct middle middles[1 << MIDDLES_BITS];

	u64 hits;
	u64 misses;
	bool is_given_up;
	struct buf ends;
};

static bool is_plain(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] < ' ' || text[i] > '~' || text[i] == '\\')
			return false;
	return true;
}

/* NULL unless the argument is a field that has all of its value in one place. */
static const struct tep_format_field *fixed_field(const struct template *template,
						  const struct tep_print_arg *argument)
{
	const struct tep_format_field *field;

	if (!argument || argument->type != TEP_PRINT_FIELD)
		return NULL;
	field = tep_find_field(template->tracepoint->format, argument->field.name);
	if (!field || field->offset < 0 || field->size <= 0 || field->flags & TEP_FIELD_IS_DYNAMIC)
		return NULL;
	return field;
}

/* A field, or an element of one, that is just as large as the conversion takes. */
static bool place_number(const struct template *template, struct piece *piece)
{
	const struct tep_print_arg *argument = piece->argument;
	const struct tep_format_field *field = fixed_field(template, argument);
	unsigned long index;

	if (field) {
		piece->offset = field->offset;
		return !(field->flags & TEP_FIELD_IS_ARRAY) && (size_t)field->size == piece->length;
	}
	if (argument->type != TEP_PRINT_OP || strcmp(argument->op.op, "[") ||
	    !argument->op.right || argument->op.right->type != TEP_PRINT_ATOM)
		return false;
	field = fixed_field(template, argument->op.left);
	index = strtoul(argument->op.right->atom.atom, NULL, 0);
	if (!field || field->elementsize != piece->length || index >= field->size / piece->length)
		return false;
	piece->offset = field->offset + index * piece->length;
	return true;
}

static enum piece_kind kind_of(const struct template *template, struct piece *piece,
			       const char *conversion)
{
	const struct tep_format_field *field = fixed_field(template, piece->argument);
	char *size, *letter;

	if (*conversion == 's' && piece->argument->type == TEP_PRINT_STRING)
		piece->text = piece->argument->string.string;
	else if (*conversion == 's' && field && field->flags & TEP_FIELD_IS_STRING)
		piece->text = field->name;
	if (piece->text)
		return PIECE_STRING;

	if (*conversion == '-')
		return PIECE_OTHER;
	piece->pad = *conversion == '0' ? '0' : ' ';
	piece->width = strtoul(conversion, &size, 10);
	letter = size + strspn(size, "l");
	piece->length = letter == size ? sizeof(u32) : sizeof(u64);
	if (piece->width > MAX_WIDTH || !strchr("diux", *letter) || !place_number(template, piece))
		return PIECE_OTHER;
	return *letter == 'x' ? PIECE_HEX : *letter == 'u' ? PIECE_UNSIGNED : PIECE_SIGNED;
}

static struct piece *add_piece(struct template *template)
{
	template->pieces = xextend(template->pieces, &template->nr_pieces, template->nr_pieces + 1,
				   sizeof(*template->pieces));
	return &template->pieces[template->nr_pieces - 1];
}

static bool split(struct template *template)
{
	const struct tep_print_fmt *print = &template->tracepoint->format->print_fmt;
	const struct tep_print_arg *argument = print->args;
	const char *at = print->format;

	if (!at || !is_plain(at, strlen(at)))
		return false;
	while (*at) {
		struct piece *piece = add_piece(template);
		const char *letter;

		if (*at != '%') {
			piece->text = at;
			piece->length = strcspn(at, "%");
			at += piece->length;
			continue;
		}
		/* Not %p: the name of an address may change from one record to the next. */
		letter = at + 1 + strspn(at + 1, "#-.0123456789hlLz");
		if (!argument || !*letter || !strchr("diuxXos", *letter))
			return false;
		piece->argument = argument;
		piece->kind = kind_of(template, piece, at + 1);
		argument = argument->next;
		at = letter + 1;
	}
	return true;
}

static bool add_byte_to_key(struct template *template, u32 offset)
{
	for (u32 i = 0; i < template->key_size; i++)
		if (template->key_offsets[i] == offset)
			return true;
	if (template->key_size == KEY_SIZE)
		return false;
	template->key_offsets[template->key_size++] = offset;
	return true;
}

/* Returns false if the argument depends on more than a key can hold. */
static bool add_to_key(struct template *template, const struct tep_print_arg *argument)
{
	const struct tep_format_field *field = fixed_field(template, argument);

	switch (argument ? argument->type : TEP_PRINT_NULL) {
	case TEP_PRINT_NULL:
	case TEP_PRINT_ATOM:
		return true;
	case TEP_PRINT_FIELD:
		for (int i = 0; field && i < field->size; i++)
			if (!add_byte_to_key(template, (u32)field->offset + i))
				return false;
		return field;
	case TEP_PRINT_FLAGS:
		return add_to_key(template, argument->flags.field);
	case TEP_PRINT_SYMBOL:
		return add_to_key(template, argument->symbol.field);
	case TEP_PRINT_TYPE:
		return add_to_key(template, argument->typecast.item);
	case TEP_PRINT_OP:
		return add_to_key(template, argument->op.left) &&
		       add_to_key(template, argument->op.right);
	default:
		return false;
	}
}

static bool find_middle(struct template *template)
{
	template->head_end = template->nr_pieces;
	template->tail_start = template->nr_pieces;
	for (u32 i = 0; i < template->nr_pieces; i++) {
		if (template->pieces[i].kind != PIECE_OTHER)
			continue;
		if (template->head_end > i)
			template->head_end = i;
		template->tail_start = i + 1;
	}
	for (u32 i = template->head_end; i < template->tail_start; i++)
		if (!add_to_key(template, template->pieces[i].argument))
			return false;
	return true;
}

struct template *template_new(const struct tracepoint *tracepoint)
{
	struct template *template = xcalloc(1, sizeof(*template));

	template->tracepoint = tracepoint;
	if (tracepoint->printable && split(template) && find_middle(template))
		return template;
	template_free(template);
	return NULL;
}

void template_free(struct template *template)
{
	if (!template)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(template->middles); i++)
		buf_free(&template->middles[i].text);
	buf_free(&template->ends);
	free(template->pieces);
	free(template);
}

static void add_number(struct buf *out, const struct piece *piece, const u8 *raw)
{
	const bool is_long = piece->length == sizeof(u64);
	u64 value = is_long ? load_u64(raw + piece->offset) : load_u32(raw + piece->offset);
	const s64 with_sign = is_long ? (s64)value : (int)value;
	char digits[16];
	size_t count = 0;

	if (piece->kind == PIECE_SIGNED && with_sign < 0) {
		buf_printf(out, piece->pad == '0' ? "%0*lld" : "%*lld", (int)piece->width, with_sign);
	} else if (piece->kind != PIECE_HEX) {
		buf_padded(out, value, piece->width, piece->pad);
	} else {
		do {
			digits[sizeof(digits) - ++count] = "0123456789abcdef"[value % 16];
			value /= 16;
		} while (value);
		buf_fill(out, piece->pad, piece->width > count ? piece->width - count : 0);
		buf_add(out, digits + sizeof(digits) - count, count);
	}
}

/* Returns false for a string that needs escaping, which is left to the library's way. */
static bool add_pieces(struct buf *out, const struct template *template, u32 from, u32 to,
		       const struct sample *sample)
{
	for (u32 i = from; i < to; i++) {
		const struct piece *piece = &template->pieces[i];
		const size_t start = out->length;

		if (piece->kind == PIECE_TEXT)
			buf_add(out, piece->text, piece->length);
		else if (piece->kind != PIECE_STRING)
			add_number(out, piece, sample->raw);
		else if (!fields_string(&template->tracepoint->fields, piece->text, sample->raw,
					sample->raw_size, out) ||
			 !is_plain(out->data + start, out->length - start))
			return false;
	}
	return true;
}

static bool add_head(struct buf *out, const struct template *template, const struct sample *sample)
{
	return add_pieces(out, template, 0, template->head_end, sample);
}

static bool add_tail(struct buf *out, const struct template *template, const struct sample *sample)
{
	if (!add_pieces(out, template, template->tail_start, template->nr_pieces, sample))
		return false;
	meanings_text(out, &template->tracepoint->meanings, sample);
	return true;
}

/* The place for the sample's middle, which is known only if it has had the same key. */
static struct middle *look_up(struct template *template, const u8 *raw)
{
	u8 key[KEY_SIZE] = {};
	struct middle *middle;
	u32 hash = 0;

	for (u32 i = 0; i < template->key_size; i++) {
		key[i] = raw[template->key_offsets[i]];
		hash = (hash + key[i]) * 2654435761U;
	}
	middle = &template->middles[hash >> (32 - MIDDLES_BITS)];
	if (memcmp(middle->key, key, KEY_SIZE)) {
		memcpy(middle->key, key, KEY_SIZE);
		middle->is_known = false;
	}
	return middle;
}

/* @text is the library's. If its ends are not what we make of them, it gets all later records. */
static void learn(struct template *template, struct middle *middle, const char *text, size_t length,
		  const struct sample *sample)
{
	struct buf *ends = &template->ends;
	size_t head, tail;

	ends->length = 0;
	if (!add_head(ends, template, sample))
		return;
	head = ends->length;
	if (!add_tail(ends, template, sample))
		return;
	tail = ends->length - head;
	if (ends->length > length || memcmp(text, buf_string(ends), head) ||
	    memcmp(text + length - tail, ends->data + head, tail) ||
	    (template->head_end == template->tail_start && ends->length != length) ||
	    (++template->misses > PATIENCE && template->misses > template->hits)) {
		template->is_given_up = true;
		return;
	}
	middle->text.length = 0;
	buf_add(&middle->text, text + head, length - ends->length);
	middle->is_known = true;
}

void template_text(struct buf *out, struct template *template, const struct sample *sample)
{
	const struct tracepoint *tracepoint = template->tracepoint;
	const size_t start = out->length;
	struct middle *middle = NULL;

	if (!template->is_given_up && fields_fit(&tracepoint->fields, sample->raw, sample->raw_size))
		middle = look_up(template, sample->raw);
	if (middle && middle->is_known && add_head(out, template, sample)) {
		template->hits++;
		buf_add(out, middle->text.data, middle->text.length);
		if (add_tail(out, template, sample))
			return;
	}
	out->length = start;
	tracepoint_text(out, tracepoint, sample);
	if (middle && !middle->is_known)
		learn(template, middle, buf_string(out) + start, out->length - start, sample);
}
