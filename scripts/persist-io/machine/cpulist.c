// SPDX-License-Identifier: GPL-2.0
/* Sets of CPUs, in the kernel's list format. */
#include <ctype.h>
#include <stdlib.h>

#include "machine/cpulist.h"

static bool take_cpu(const char **text, unsigned long *cpu)
{
	char *end;

	if (!isdigit((u8)**text))
		return false;
	*cpu = strtoul(*text, &end, 10);
	*text = end;
	return *cpu < CPULIST_MAX;
}

static bool take_range(const char **text, struct cpulist *list)
{
	unsigned long first, last;

	if (!take_cpu(text, &first))
		return false;
	last = first;
	if (**text == '-') {
		++*text;
		if (!take_cpu(text, &last) || last < first)
			return false;
	}
	while (first <= last)
		list->has[first++] = true;
	return true;
}

struct cpulist *cpulist_parse(const char *text)
{
	struct cpulist *list = xcalloc(1, sizeof(*list));

	while (*text && *text != '\n') {
		if (!take_range(&text, list)) {
			free(list);
			return NULL;
		}
		text += *text == ',';
	}
	return list;
}

struct cpulist *cpulist_read(int dir, const char *path)
{
	char *text = read_file(dir, path, NULL);
	struct cpulist *list = text ? cpulist_parse(text) : NULL;

	free(text);
	return list;
}

void cpulist_print(struct buf *out, const struct cpulist *list)
{
	const char *separator = "";

	for (int cpu = 0; cpu < CPULIST_MAX; cpu++) {
		const int first = cpu;

		if (!list->has[cpu])
			continue;
		while (cpu + 1 < CPULIST_MAX && list->has[cpu + 1])
			cpu++;
		buf_printf(out, "%s%d", separator, first);
		if (cpu > first)
			buf_printf(out, "-%d", cpu);
		separator = ",";
	}
}
