// SPDX-License-Identifier: GPL-2.0
/* The values of a tracepoint's fields, where libtraceevent says that they are. */
#include <event-parse.h>
#include <stdlib.h>

#include "base/escape.h"
#include "decode/fields.h"

enum field_kind {
	FIELD_NUMBER,
	FIELD_POINTER,
	FIELD_STRING_POINTER,
	FIELD_STRING,
	FIELD_ARRAY,
};

enum field_place {
	PLACE_FIXED,
	PLACE_REST,		/* from its offset to the end of the record */
	PLACE_DATA_LOC,		/* the field holds a length and an offset in the record */
	PLACE_REL_LOC,		/* the same, with the offset counted from the field's end */
};

struct field {
	const char *name;
	struct buf json_key;
	enum field_kind kind;
	enum field_place place;
	size_t offset;
	size_t size;
	size_t number_size;
	bool is_signed;
	struct machine *machine;	/* has the strings that it may point to */
};

static bool is_number_size(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Whether a C type, such as "__data_loc unsigned long[]", has this word in it. */
static bool has_word(const char *type, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = type; (at = strstr(at, word)); at++)
		if ((at == type || strchr(" _", at[-1])) && strchr(" [", at[length]))
			return true;
	return false;
}

/* The format of a dynamic array gives its elements' type, but not their size. */
static size_t element_size(const struct tep_format_field *format)
{
	static const struct {
		const char *word;
		size_t size;
	} types[] = {
		{ "u64", 8 }, { "s64", 8 }, { "uint64_t", 8 }, { "int64_t", 8 }, { "long long", 8 },
		{ "long", sizeof(long) }, { "size_t", sizeof(long) }, { "cpumask_t", sizeof(long) },
		{ "u16", 2 }, { "s16", 2 }, { "uint16_t", 2 }, { "int16_t", 2 }, { "short", 2 },
		{ "u32", 4 }, { "s32", 4 }, { "uint32_t", 4 }, { "int32_t", 4 }, { "int", 4 },
	};

	if (!(format->flags & TEP_FIELD_IS_DYNAMIC) && format->arraylen &&
	    format->size % format->arraylen == 0 && is_number_size(format->size / format->arraylen))
		return format->size / format->arraylen;
	if (strchr(format->type, '*'))
		return sizeof(long);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (has_word(format->type, types[i].word))
			return types[i].size;
	return 1;
}

static enum field_place place_of(const struct tep_format_field *format)
{
	if (format->size == sizeof(u32) && format->flags & TEP_FIELD_IS_RELATIVE)
		return PLACE_REL_LOC;
	if (format->size == sizeof(u32) && format->flags & TEP_FIELD_IS_DYNAMIC)
		return PLACE_DATA_LOC;
	return format->size ? PLACE_FIXED : PLACE_REST;
}

/* The library calls arrays of u8 strings too, but those hold addresses and the like. */
static enum field_kind kind_of(const struct tep_format_field *format, enum field_place place)
{
	bool is_char = has_word(format->type, "char") && !has_word(format->type, "unsigned");
	bool is_pointer = strchr(format->type, '*');

	if (format->flags & TEP_FIELD_IS_ARRAY || place != PLACE_FIXED)
		return is_char && !is_pointer ? FIELD_STRING : FIELD_ARRAY;
	if (!is_number_size(format->size))
		return FIELD_ARRAY;
	if (is_pointer)
		return is_char ? FIELD_STRING_POINTER : FIELD_POINTER;
	return FIELD_NUMBER;
}

void fields_init(struct fields *fields, const struct tep_event *format, struct machine *machine)
{
	*fields = (struct fields){};
	for (const struct tep_format_field *from = format->format.fields; from; from = from->next) {
		struct field field = {
			.name = from->name,
			.place = place_of(from),
			.offset = from->offset,
			.size = from->size,
			.is_signed = from->flags & TEP_FIELD_IS_SIGNED,
			.machine = machine,
		};

		field.kind = kind_of(from, field.place);
		field.number_size = field.kind == FIELD_ARRAY ? element_size(from) : field.size;
		json_quote(&field.json_key, field.name);

		fields->field = xreallocarray(fields->field, fields->count + 1, sizeof(field));
		fields->field[fields->count++] = field;
	}
}

void fields_free(struct fields *fields)
{
	for (size_t i = 0; i < fields->count; i++)
		buf_free(&fields->field[i].json_key);
	free(fields->field);
}

/* The field's bytes, or NULL if they are not all inside the record. */
static const u8 *locate(const struct field *field, const u8 *raw, size_t size, size_t *length)
{
	size_t offset = field->offset;

	if (offset + field->size > size)
		return NULL;
	*length = field->place == PLACE_REST ? size - offset : field->size;
	if (field->place == PLACE_DATA_LOC || field->place == PLACE_REL_LOC) {
		u32 location = load_u32(raw + offset);

		offset = field->place == PLACE_REL_LOC ? offset + sizeof(location) : 0;
		offset += location & 0xffff;
		*length = location >> 16;
	}
	return offset + *length <= size ? raw + offset : NULL;
}

bool fields_fit(const struct fields *fields, const u8 *raw, size_t size)
{
	for (size_t i = 0; i < fields->count; i++) {
		const struct field *field = &fields->field[i];
		size_t length;
		const u8 *data = locate(field, raw, size, &length);

		if (!data || (field->kind == FIELD_STRING && field->place != PLACE_FIXED &&
			      length && !memchr(data, 0, raw + size - data)))
			return false;
	}
	return true;
}

static u64 load_number(const u8 *data, size_t size)
{
	u16 half;

	switch (size) {
	case 1:
		return *data;
	case 2:
		memcpy(&half, data, sizeof(half));
		return half;
	case 4:
		return load_u32(data);
	default:
		return load_u64(data);
	}
}

static s64 load_signed(const u8 *data, size_t size)
{
	u64 sign = 1ULL << (8 * size - 1);

	return (load_number(data, size) ^ sign) - sign;
}

/* What a pointer points to, if it is to one of the kernel's constant strings. */
static const char *string_behind(const struct field *field, u64 address)
{
	if (field->kind != FIELD_STRING_POINTER)
		return NULL;
	return kstrings_find(machine_kstrings(field->machine), address);
}

static void add_number(struct buf *out, const struct field *field, const u8 *data)
{
	if (field->is_signed)
		buf_signed(out, load_signed(data, field->number_size));
	else
		buf_unsigned(out, load_number(data, field->number_size));
}

static void add_value(struct buf *out, const struct field *field, const u8 *data, size_t length)
{
	if (field->kind == FIELD_NUMBER) {
		add_number(out, field, data);
	} else if (field->kind == FIELD_STRING) {
		escape_text(out, (const char *)data, strnlen((const char *)data, length));
	} else if (field->kind == FIELD_ARRAY) {
		buf_char(out, '[');
		for (size_t at = 0; at + field->number_size <= length; at += field->number_size) {
			if (at)
				buf_char(out, ',');
			add_number(out, field, data + at);
		}
		buf_char(out, ']');
	} else {
		u64 address = load_number(data, field->size);
		const char *text = string_behind(field, address);

		if (text)
			text_string(out, text);
		else
			buf_hex(out, address);
	}
}

void fields_text(struct buf *out, const struct fields *fields, const u8 *raw, size_t size)
{
	for (size_t i = 0; i < fields->count; i++) {
		const struct field *field = &fields->field[i];
		size_t length;
		const u8 *data = locate(field, raw, size, &length);

		if (i)
			buf_char(out, ' ');
		buf_str(out, field->name);
		buf_char(out, '=');
		if (data)
			add_value(out, field, data, length);
		else
			buf_char(out, '?');
	}
}

static void add_json_number(struct json *json, const struct field *field, const u8 *data)
{
	json_begin_value(json, NULL);
	add_number(json->out, field, data);
}

static void add_json_value(struct json *json, const struct field *field, const u8 *data,
			   size_t length)
{
	if (field->kind == FIELD_NUMBER) {
		add_json_number(json, field, data);
	} else if (field->kind == FIELD_STRING) {
		json_text(json, NULL, (const char *)data, strnlen((const char *)data, length));
	} else if (field->kind == FIELD_ARRAY) {
		json_array(json, NULL);
		for (size_t at = 0; at + field->number_size <= length; at += field->number_size)
			add_json_number(json, field, data + at);
		json_end_array(json);
	} else {
		u64 address = load_number(data, field->size);
		const char *text = string_behind(field, address);

		if (text)
			json_string(json, NULL, text);
		else
			json_number(json, NULL, address);
	}
}

void fields_json(struct json *json, const struct fields *fields, const u8 *raw, size_t size)
{
	for (size_t i = 0; i < fields->count; i++) {
		const struct field *field = &fields->field[i];
		size_t length;
		const u8 *data = locate(field, raw, size, &length);

		json_quoted_key(json, &field->json_key);
		if (data)
			add_json_value(json, field, data, length);
		else
			json_null(json, NULL);
	}
}

static const u8 *find(const struct fields *fields, const char *name, enum field_kind kind,
		      const u8 *raw, size_t size, size_t *length)
{
	for (size_t i = 0; i < fields->count; i++)
		if (fields->field[i].kind == kind && !strcmp(fields->field[i].name, name))
			return locate(&fields->field[i], raw, size, length);
	return NULL;
}

bool fields_number(const struct fields *fields, const char *name, const u8 *raw, size_t size,
		   u64 *value)
{
	size_t length;
	const u8 *data = find(fields, name, FIELD_NUMBER, raw, size, &length);

	if (data)
		*value = load_number(data, length);
	return data;
}

const u8 *fields_array(const struct fields *fields, const char *name, const u8 *raw, size_t size,
		       size_t *length)
{
	return find(fields, name, FIELD_ARRAY, raw, size, length);
}

bool fields_string(const struct fields *fields, const char *name, const u8 *raw, size_t size,
		   struct buf *out)
{
	size_t length;
	const u8 *data = find(fields, name, FIELD_STRING, raw, size, &length);

	if (data)
		buf_add(out, data, strnlen((const char *)data, length));
	return data;
}

static const char *conversion_of(const struct field *field)
{
	if (field->kind == FIELD_POINTER)
		return "%p";
	if (field->kind != FIELD_NUMBER)
		return "%s";
	if (!field->is_signed)
		return "%llu";
	return field->size == 1 ? "%hhd" : field->size == 2 ? "%hd" :
	       field->size == 4 ? "%d" : "%lld";
}

static void add_argument(struct buf *out, const struct field *field)
{
	bool is_dynamic = field->place == PLACE_DATA_LOC || field->place == PLACE_REL_LOC;
	const char *get = field->place == PLACE_REL_LOC ? "__get_rel" : "__get";
	const char *name = field->name;

	if (field->kind == FIELD_ARRAY && is_dynamic)
		buf_printf(out, ", __print_hex(%s_dynamic_array(%s), %s_dynamic_array_len(%s))",
			   get, name, get, name);
	else if (field->kind == FIELD_ARRAY)
		buf_printf(out, ", __print_hex(REC->%s, %zu)", name, field->size);
	else if (is_dynamic)
		buf_printf(out, ", %s_str(%s)", get, name);
	else
		buf_printf(out, ", REC->%s", name);
}

void fields_print_format(struct buf *out, const struct fields *fields)
{
	buf_char(out, '"');
	for (size_t i = 0; i < fields->count; i++)
		buf_printf(out, "%s%s=%s", i ? " " : "", fields->field[i].name,
			   conversion_of(&fields->field[i]));
	buf_char(out, '"');
	for (size_t i = 0; i < fields->count; i++)
		add_argument(out, &fields->field[i]);
}
