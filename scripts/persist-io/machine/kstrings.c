// SPDX-License-Identifier: GPL-2.0
/* The kernel's table of the strings that tracepoints point to. */
#include <stdlib.h>

#include "machine/kstrings.h"

static int compare_addresses(const void *left, const void *right)
{
	const struct kstring *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* 0xADDRESS : "TEXT" */
static bool parse_line(char *line, struct kstring *string)
{
	char *first = strchr(line, '"'), *last = strrchr(line, '"');

	if (first == last)
		return false;
	*last = '\0';
	string->address = strtoull(line, NULL, 16);
	string->text = first + 1;
	return string->address;
}

void kstrings_parse(struct kstrings *strings, char *text)
{
	size_t lines = 1;
	char *line;

	for (const char *c = text; c && *c; c++)
		lines += *c == '\n';
	*strings = (struct kstrings){ .each = xcalloc(lines, sizeof(*strings->each)) };
	while ((line = next_line(&text)))
		strings->count += parse_line(line, &strings->each[strings->count]);
	qsort(strings->each, strings->count, sizeof(*strings->each), compare_addresses);
}

const char *kstrings_find(const struct kstrings *strings, u64 address)
{
	const struct kstring key = { .address = address };
	const struct kstring *found =
		bsearch(&key, strings->each, strings->count, sizeof(key), compare_addresses);

	return found ? found->text : NULL;
}
