// SPDX-License-Identifier: GPL-2.0
/* The kernel's table of the strings that tracepoints point to. */
#include <stdlib.h>

#include "machine/kstrings.h"
#include "machine/tracefs.h"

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

const struct kstring *kstrings_all(size_t *count)
{
	static struct kstring *strings;
	static size_t nr_strings;

	if (!strings) {
		char *text = tracefs_read("printk_formats", NULL);
		size_t lines = 1;
		char *line;

		for (const char *c = text; c && *c; c++)
			lines += *c == '\n';
		strings = xcalloc(lines, sizeof(*strings));
		while ((line = next_line(&text)))
			nr_strings += parse_line(line, &strings[nr_strings]);
		qsort(strings, nr_strings, sizeof(*strings), compare_addresses);
	}
	*count = nr_strings;
	return strings;
}

const char *kstring_find(u64 address)
{
	const struct kstring key = { .address = address };
	size_t count;
	const struct kstring *strings = kstrings_all(&count);
	const struct kstring *found = bsearch(&key, strings, count, sizeof(key), compare_addresses);

	return found ? found->text : NULL;
}
