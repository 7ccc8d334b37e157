// SPDX-License-Identifier: GPL-2.0
/*
 * libtraceevent trusts its formats and its records, and a file may hold anything. So it gets
 * only fields of the kernel's own grammar, a print format that print_format.c has restated,
 * and a record that it cannot read past.
 */
#include <stdint.h>
#include <stdlib.h>

#include "decode/vet.h"

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

/* A probe has at most 128 arguments. */
#define MAX_FIELDS 512
#define MAX_DECLARATION 512
#define MAX_PLACE UINT16_MAX

struct vetted_field {
	const char *name;
	size_t name_length;
	bool is_dynamic;
	u32 offset;
	u32 size;
};

static bool take(const char **at, const char *text)
{
	const char *rest = value_of(*at, text);

	*at = rest ?: *at;
	return rest;
}

static size_t take_any(const char **at, const char *letters)
{
	const size_t length = strspn(*at, letters);

	*at += length;
	return length;
}

/* The library would take a leading 0 for octal. */
static bool take_number(const char **at, u32 limit, u32 *number)
{
	const char *start = *at;
	const size_t length = take_any(at, DIGITS);

	*number = strtoul(start, NULL, 10);
	return length && length <= 9 && *number <= limit && (length == 1 || *start != '0');
}

/* Words and stars, as in "const char * const * argv" or "__data_loc char[] name". */
static bool take_type_and_name(const char **at, struct vetted_field *field)
{
	int words = 0;

	field->is_dynamic = value_of(*at, "__data_loc ") || value_of(*at, "__rel_loc ");
	for (;; words++) {
		const char *word = *at;
		const size_t length = take_any(at, WORD);

		if (!length || strchr(DIGITS, *word))
			return false;
		if (length == strlen("__attribute__") && value_of(word, "__attribute__") &&
		    !(take(at, "((") && take_any(at, WORD) &&
		      (!take(at, "(\"") || (take_any(at, WORD) && take(at, "\")"))) && take(at, "))")))
			return false;
		if (!take_any(at, " *") && !(field->is_dynamic && words && take(at, "[] "))) {
			field->name = word;
			field->name_length = length;
			return words > field->is_dynamic;
		}
		if (field->is_dynamic && words)
			take(at, "[] ");
	}
}

/* The length of an array may be any constant, such as "sizeof(struct in6_addr) + 2". */
static bool take_declaration(const char **at, struct vetted_field *field)
{
	const char *start = *at;

	if (!take_type_and_name(at, field))
		return false;
	if (take(at, "[")) {
		take_any(at, WORD " ()+-*/<>");
		if (!take(at, "]"))
			return false;
	}
	return *at - start <= MAX_DECLARATION;
}

static bool take_field(const char **at, struct vetted_field *field)
{
	u32 is_signed;

	return take_declaration(at, field) &&
	       take(at, ";\toffset:") && take_number(at, MAX_PLACE, &field->offset) &&
	       take(at, ";\tsize:") && take_number(at, MAX_PLACE, &field->size) &&
	       take(at, ";\tsigned:") && take_number(at, 1, &is_signed) && take(at, ";\n") &&
	       (!field->is_dynamic || field->size == sizeof(u32));
}

/* The library finds a record's format by this field, which it reads at any size. */
static bool is_record_type(const struct vetted_field *field)
{
	return field->name_length == strlen("common_type") && value_of(field->name, "common_type") &&
	       !field->offset && field->size == sizeof(u16);
}

bool vet_fields(const char *text)
{
	const char *at = text;
	struct vetted_field field;
	u32 id, count = 0;

	/* ftrace's bprint has a print format in each record. */
	if (!take(&at, "name: ") || value_of(at, "bprint\n") || !take_any(&at, WORD) ||
	    !take(&at, "\nID: ") || !take_number(&at, INT32_MAX, &id) || !take(&at, "\nformat:\n"))
		return false;
	/* The common fields, and then the event's own. */
	for (int part = 0; part < 2; part++) {
		while (take(&at, "\tfield:"))
			if (!take_field(&at, &field) || (!count++ && (part || !is_record_type(&field))))
				return false;
		if (!take(&at, "\n") && !part)
			return false;
	}
	return count && count <= MAX_FIELDS && (!*at || value_of(at, "print fmt: "));
}

static bool take_width(const char **at)
{
	return take(at, "*") || take_any(at, DIGITS) <= 3;
}

bool vet_conversion(const char *from, const char *letter)
{
	static const char *const sizes[] = { "hh", "h", "ll", "l", "L", "z" };
	const char *at = from;

	if (take_any(&at, "#-0") > 3 || !take_width(&at) || (take(&at, ".") && !take_width(&at)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(sizes) && !take(&at, sizes[i]); i++)
		continue;
	return at == letter;
}

void *vet_record(const void *raw, size_t size)
{
	/* A field's offset, a relative offset and a length; and room for the largest address. */
	static u8 copy[3 * (MAX_PLACE + 1) + 256] __attribute__((__aligned__(sizeof(u64))));
	static size_t used;

	if (size > MAX_PLACE)
		size = MAX_PLACE;
	if (size)
		memcpy(copy, raw, size);
	if (used > size)
		memset(copy + size, 0, used - size);
	used = size;
	return copy;
}
