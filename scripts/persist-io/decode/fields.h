/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DECODE_FIELDS_H
#define PERSIST_IO_DECODE_FIELDS_H

#include "base/json.h"
#include "machine/machine.h"

struct tep_event;
struct field;

/* How to take a tracepoint's record apart. */
struct fields {
	struct field *field;
	size_t count;
};

/* The names stay @format's, which must outlive @fields. */
void fields_init(struct fields *fields, const struct tep_event *format, struct machine *machine);
void fields_free(struct fields *fields);

/* Whether every field lies inside the record, and every string that it points to ends there. */
bool fields_fit(const struct fields *fields, const u8 *raw, size_t size);

/* As name=value with blanks between, and as the members of a JSON object. */
void fields_text(struct buf *out, const struct fields *fields, const u8 *raw, size_t size);
void fields_json(struct json *json, const struct fields *fields, const u8 *raw, size_t size);

/* One field by name. These fail if the record has no such field, or it is of another type. */
bool fields_number(const struct fields *fields, const char *name, const u8 *raw, size_t size,
		   u64 *value);
bool fields_string(const struct fields *fields, const char *name, const u8 *raw, size_t size,
		   struct buf *out);
const u8 *fields_array(const struct fields *fields, const char *name, const u8 *raw, size_t size,
		       size_t *length);

/* A print format, with its arguments, that gives each field as name=value. */
void fields_print_format(struct buf *out, const struct fields *fields);

#endif
