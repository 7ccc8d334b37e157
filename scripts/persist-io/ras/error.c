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

static void add_key(struct ras_error *error, const char *key)
{
	if (error->json) {
		buf_printf(&error->facts, ",\"%s\":", key);
		return;
	}
	buf_str(&error->facts, ", ");
	for (; *key; key++)
		buf_char(&error->facts, *key == '_' ? ' ' : *key);
	buf_char(&error->facts, ' ');
}

void ras_add_number(struct ras_error *error, const char *key, u64 value)
{
	add_key(error, key);
	buf_unsigned(&error->facts, value);
}

/* A string in JSON, since many of its readers would round a register. */
void ras_add_hex(struct ras_error *error, const char *key, u64 value)
{
	add_key(error, key);
	buf_printf(&error->facts, error->json ? "\"0x%llx\"" : "0x%llx", value);
}

static void add_string(struct ras_error *error, const char *text)
{
	if (error->json)
		json_string(&error->facts, text);
	else
		text_string(&error->facts, text);
}

void ras_add_text(struct ras_error *error, const char *key, const char *text)
{
	add_key(error, key);
	add_string(error, text);
}

void ras_add_list(struct ras_error *error, const char *key, const char *const *words, size_t count)
{
	add_key(error, key);
	buf_char(&error->facts, '[');
	for (size_t i = 0; i < count; i++) {
		if (i)
			buf_str(&error->facts, error->json ? "," : ", ");
		add_string(error, words[i]);
	}
	buf_char(&error->facts, ']');
}
