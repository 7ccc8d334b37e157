// SPDX-License-Identifier: GPL-2.0
/* What the decoders share: reading a record's fields, and stating facts as text or JSON. */
#include "base/escape.h"
#include "ras/error.h"

const char *severity_name(enum severity severity)
{
	static const char *const names[NR_SEVERITIES] = {
		"corrected", "uncorrected", "fatal", "info", "unknown",
	};

	return names[severity];
}

void ras_error_free(struct ras_error *error)
{
	buf_free(&error->description);
	buf_free(&error->dimm);
	buf_free(&error->device);
	buf_free(&error->facts);
}

bool ras_has_number(const struct ras_error *error, const char *field, u64 *value)
{
	return fields_number(&error->tracepoint->fields, field, error->sample->raw,
			     error->sample->raw_size, value);
}

bool ras_has_string(const struct ras_error *error, const char *field, struct buf *out)
{
	return fields_string(&error->tracepoint->fields, field, error->sample->raw,
			     error->sample->raw_size, out) && out->length;
}

u64 ras_number(const struct ras_error *error, const char *field)
{
	u64 value;

	return ras_has_number(error, field, &value) ? value : 0;
}

static struct buf *begin_text(struct ras_error *error, const char *key)
{
	buf_str(&error->facts, ", ");
	for (; *key; key++)
		buf_char(&error->facts, *key == '_' ? ' ' : *key);
	buf_char(&error->facts, ' ');
	return &error->facts;
}

void ras_add_number(struct ras_error *error, const char *key, u64 value)
{
	if (error->json)
		json_number(&error->members, key, value);
	else
		buf_unsigned(begin_text(error, key), value);
}

void ras_add_signed(struct ras_error *error, const char *key, s64 value)
{
	if (error->json)
		json_begin_value(&error->members, key);
	buf_signed(error->json ? &error->facts : begin_text(error, key), value);
}

void ras_add_hex(struct ras_error *error, const char *key, u64 value)
{
	if (error->json)
		json_hex(&error->members, key, value);
	else
		buf_hex(begin_text(error, key), value);
}

void ras_add_text(struct ras_error *error, const char *key, const char *text)
{
	if (error->json)
		json_string(&error->members, key, text);
	else
		text_string(begin_text(error, key), text);
}

void ras_add_list(struct ras_error *error, const char *key, const char *const *words, size_t count)
{
	if (error->json) {
		json_array(&error->members, key);
		for (size_t i = 0; i < count; i++)
			json_string(&error->members, NULL, words[i]);
		json_end_array(&error->members);
		return;
	}
	buf_char(begin_text(error, key), '[');
	for (size_t i = 0; i < count; i++) {
		buf_str(&error->facts, i ? ", " : "");
		text_string(&error->facts, words[i]);
	}
	buf_char(&error->facts, ']');
}

void ras_add_address(struct ras_error *error, u64 address)
{
	error->physical = address;
	ras_add_hex(error, "address", address);
}

void ras_add_fields(struct ras_error *error)
{
	if (error->json)
		return;
	buf_str(&error->facts, ", ");
	tracepoint_text(&error->facts, error->tracepoint, error->sample);
}

void ras_describe(struct ras_error *error, const char *words)
{
	buf_printf(&error->description, "%s%s", error->description.length ? ", " : "", words);
}

void ras_describe_code(struct ras_error *error, const char *what, u64 code,
		       const char *const *names, size_t count)
{
	const char *name = code < count ? names[code] : NULL;

	ras_describe(error, name ?: what);
	if (!name)
		buf_printf(&error->description, " %llu", code);
}

void ras_describe_bits(struct ras_error *error, u32 bits, const char *const *names, size_t count)
{
	for (int bit = 0; bit < 32; bit++)
		if (bits >> bit & 1)
			ras_describe_code(error, "bit", bit, names, count);
}
