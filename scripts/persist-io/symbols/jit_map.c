// SPDX-License-Identifier: GPL-2.0
/* Reads a JIT compiler's list of functions. It reuses memory, so the last line for a place counts. */
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"
#include "symbols/demangle.h"
#include "symbols/jit_map.h"

struct jit_map {
	char *text;		/* owns the names */
	struct jit_code *code;	/* by address, with no overlaps; a gap has no name */
	size_t count;
};

/* As perf does, this takes any one character for the separator. */
static bool take_number(char **at, u64 *number)
{
	char *end;

	*number = strtoull(*at, &end, 16);
	if (end == *at || !*end)
		return false;
	*at = end + 1;
	return true;
}

static void add_line(struct buf *lines, char *line)
{
	struct jit_code code = {};
	size_t length;
	u64 size;

	if (!take_number(&line, &code.start) || !take_number(&line, &size))
		return;
	line += strspn(line, " \t");
	length = strnlen(line, MAX_NAME);
	length -= length && line[length - 1] == '\r';
	line[length] = '\0';
	code.end = code.start + (size ?: 1);
	code.function = code.start;
	code.name = line;
	if (length && code.end > code.start)
		buf_add(lines, &code, sizeof(code));
}

static int compare_starts(const void *left, const void *right)
{
	const struct jit_code *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* How many pieces start at or before @address. */
static size_t count_up_to(const struct jit_map *map, u64 address)
{
	size_t low = 0, high = map->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (map->code[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Cuts memory at both ends of every line. The last piece is empty. */
static void cut(struct jit_map *map, const struct jit_code *lines, size_t count)
{
	struct jit_code *code = xcalloc(2 * count + 1, sizeof(*code));

	for (size_t i = 0; i < count; i++) {
		code[2 * i].start = lines[i].start;
		code[2 * i + 1].start = lines[i].end;
	}
	qsort(code, 2 * count, sizeof(*code), compare_starts);
	for (size_t i = 0; i < 2 * count; i++) {
		if (map->count && code[map->count - 1].start == code[i].start)
			continue;
		if (map->count)
			code[map->count - 1].end = code[i].start;
		code[map->count++].start = code[i].start;
	}
	map->code = xreallocarray(code, map->count + 1, sizeof(*code));
}

/* @skip leads past the pieces that have a name, and gets shorter with each use. */
static size_t next_nameless(size_t *skip, size_t index)
{
	while (skip[index]) {
		skip[index] += skip[index + skip[index]];
		index += skip[index];
	}
	return index;
}

/* From the last line back, so that each piece is named once however the lines overlap. */
static void name_pieces(struct jit_map *map, const struct jit_code *lines, size_t count)
{
	size_t *skip = xcalloc(map->count + 1, sizeof(*skip));

	while (count--) {
		const struct jit_code *line = &lines[count];
		size_t at = count_up_to(map, line->start) - 1;

		while (map->code[at = next_nameless(skip, at)].start < line->end) {
			map->code[at].function = line->function;
			map->code[at].name = line->name;
			skip[at] = 1;
		}
	}
	free(skip);
}

struct jit_map *jit_map_read(int fd, size_t size)
{
	struct jit_map *map = xcalloc(1, sizeof(*map));
	struct buf lines = {};
	size_t length = 0, count;
	ssize_t got;

	map->text = xcalloc(size + 1, 1);
	while ((got = read(fd, map->text + length, size - length)) > 0)
		length += got;
	for (char *line = map->text, *end; line < map->text + length; line = end + 1) {
		end = memchr(line, '\n', map->text + length - line) ?: map->text + length;
		*end = '\0';
		add_line(&lines, line);
	}
	count = lines.length / sizeof(struct jit_code);
	cut(map, (const void *)lines.data, count);
	name_pieces(map, (const void *)lines.data, count);
	buf_free(&lines);
	return map;
}

const struct jit_code *jit_map_find(const struct jit_map *map, u64 address)
{
	const size_t count = count_up_to(map, address);

	return count && map->code[count - 1].name ? &map->code[count - 1] : NULL;
}

void jit_map_free(struct jit_map *map)
{
	if (!map)
		return;
	free(map->code);
	free(map->text);
	free(map);
}
