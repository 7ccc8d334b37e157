// SPDX-License-Identifier: GPL-2.0
/*
 * persist-io fuzz-crash ROUNDS IMAGE
 *
 * Each round harms a copy of reserved memory, recovers it, and reads the dumps. The harm is that
 * of hardware, and then the records of the event "numbered" are held against the true ones; or
 * it is that of a liar, who mends the checksums. The mutant is left in "memory".
 */
#include <glob.h>
#include <perf_persistent_crash.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "fuzz-saved.h"

#define PAGE 4096

static struct {
	u8 *bytes;
	size_t size;
	struct buf pages;	/* of u64: the offsets of those that hold something */
	struct buf entries;	/* likewise, of all entries */
	struct buf rare;	/* and of those that are neither symbols nor messages */
	char *shown;
	u64 written;		/* records, with those that were overwritten */
} seed;

static u8 *memory;

static u64 pick(const struct buf *offsets)
{
	return load_u64(offsets->data + sizeof(u64) * below(offsets->length / sizeof(u64)));
}

static void survey_sheet(size_t page)
{
	for (size_t at = page + sizeof(struct persistent_sheet); at < page + PAGE;) {
		const struct persistent_entry *entry = (const void *)(seed.bytes + at);

		if (!entry->kind)
			return;
		buf_u64(&seed.entries, at);
		if (entry->kind != PERSISTENT_ENTRY_SYMBOLS && entry->kind != PERSISTENT_ENTRY_MESSAGE)
			buf_u64(&seed.rare, at);
		at += sizeof(*entry) + (entry->length + 7) / 8 * 8;
	}
}

/* The kernel's symbols are most of it, and would get most of the harm. */
static void survey(void)
{
	static const u8 zeros[PAGE];

	for (size_t at = 0; at < seed.size; at += PAGE) {
		const struct persistent_sheet *sheet = (const void *)(seed.bytes + at);
		const bool is_sheet = sheet->magic == PERSISTENT_SHEET_MAGIC;

		if (is_sheet)
			survey_sheet(at);
		if (is_sheet && !sheet->event ? one_in(32) : !!memcmp(sheet, zeros, PAGE))
			buf_u64(&seed.pages, at);
	}
}

static void empty_folder(void)
{
	glob_t files;

	if (glob("boots/*", 0, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++)
		unlink(files.gl_pathv[i]);
	globfree(&files);
}

/* Returns what it said, to be freed. */
static char *run_on_mutant(void)
{
	empty_folder();
	check(!put_file("memory", (char *)memory, seed.size), "memory: %m");
	try_command("recover --image memory -d boots", OUTPUT_TEXT);
	++*(strstr(said.err, "damaged") ? &fuzz.refused : &fuzz.accepted);
	check(!strstr(said.err, "killed by signal"), "%s", said.err);
	return xstrdup(said.err);
}

/* Leaves the lines in @said. */
static void show_numbered(void)
{
	glob_t files;
	char *command;

	if (glob("boots/*.numbered.data", 0, NULL, &files)) {
		*said.out = '\0';
		return;
	}
	command = xasprintf("show --json -i %s", files.gl_pathv[0]);
	check(!try_command(command, OUTPUT_JSON_LINES), "a recovered dump is refused: %s", said.err);
	free(command);
	globfree(&files);
}

/* What @said accounts for, with its gaps; or 0 if one of those has no count. */
static u64 count_written(void)
{
	u64 count = 0;

	for (const char *line = said.out; *line; line = strchr(line, '\n') + 1) {
		const char *lost = value_of(line, "{\"lost\":");

		if (lost && *lost == 'n')
			return 0;
		count += lost ? strtoull(lost, NULL, 10) : 1;
	}
	return count;
}

/* How many records have fields that the truth has not. With @whole, their times and tasks count too. */
static unsigned int count_strangers(bool whole)
{
	const char *from = seed.shown;
	char *rest = said.out, *line;
	unsigned int count = 0;

	while ((line = next_line(&rest))) {
		const char *part = whole ? line : strstr(line, "\"fields\":"), *found;

		if (value_of(line, "{\"lost\":") || !strstr(line, "\"offset\":"))
			continue;
		/* From the last one on: so none is out of order, or there twice. */
		found = strstr(from, part);
		if (found && whole)
			from = found + 1;
		count += !found;
	}
	return count;
}

static void harm_as_hardware(void)
{
	const unsigned int nr = 1 + below(one_in(4) ? 200 : 8), way = below(3);
	char *told;

	for (unsigned int i = 0; i < nr; i++) {
		u8 *page = memory + pick(&seed.pages);

		if (!way)
			page[below(one_in(8) ? PERSISTENT_STATE_OFFSET + 64 : PAGE)] ^= 1 << below(8);
		for (size_t at = 0; way && at < PAGE; at++)
			page[at] = way == 1 ? 0 : below(256);
	}
	told = run_on_mutant();
	show_numbered();
	check(count_written() == seed.written || strstr(told, "damaged") || strstr(told, "cannot be") ||
	      strstr(told, "wiped") || (!way && count_written()), "records are missing, with no word of it:\n%s", told);
	/* A flipped bit may alter the record that it is in. A whole page must not get past. */
	check(count_strangers(way) <= (way ? 0 : nr), "records were invented:\n%s", told);
	free(told);
}

static void lie_in_entry(u64 at)
{
	const struct persistent_sheet *sheet = (const void *)(memory + at / PAGE * PAGE);
	struct persistent_entry *entry = (void *)(memory + at);
	const size_t length = ((const struct persistent_entry *)(seed.bytes + at))->length;
	u8 *data = (u8 *)(entry + 1);
	const u64 number = odd_number();

	if (one_in(32))
		entry->kind = 1 + below(PERSISTENT_ENTRY_PIECE + 1);
	else if (one_in(32))
		entry->length = below(length);
	else if (one_in(4))
		plant_text(data, length);
	else if (one_in(2))
		mutate_bytes(data, length);
	else
		memcpy(data + 4 * below((length < 96 ? length : 96) / 4 - 1), &number, one_in(2) ? 4 : 8);
	entry->crc = crc32(sheet->crc, (const u8 *)&entry->kind, 4 + entry->length);
}

static void harm_as_liar(void)
{
	static const struct {
		enum output form;
		const char *words;
	} readers[] = {
		{ OUTPUT_JSON_LINES, "show --json -T -i boots" },
		{ OUTPUT_TEXT, "show -i boots" },
		{ OUTPUT_TEXT, "status -i boots" },
		{ OUTPUT_TEXT, "report --folded --by-service -i boots" },
		{ OUTPUT_TEXT, "report --latency -i boots" },
	};

	for (int left = 1 + below(one_in(4) ? 100 : 10); left--;) {
		u8 *page = memory + pick(&seed.pages);

		if (one_in(4) && load_u64(page) != PERSISTENT_SHEET_MAGIC)
			mutate_bytes(page, PAGE);
		else
			lie_in_entry(pick(one_in(4) ? &seed.entries : &seed.rare));
	}
	free(run_on_mutant());
	for (size_t i = 0, first = below(COUNT_OF(readers)); *said.out && i < 2; i++)
		try_command(readers[(first + i) % COUNT_OF(readers)].words, readers[(first + i) % COUNT_OF(readers)].form);
}

int fuzz_crash(unsigned long rounds, const char *image)
{
	char *told;

	seed.bytes = (u8 *)slurp(image, &seed.size);
	memory = xcopy(seed.bytes, seed.size);
	survey();
	told = run_on_mutant();
	show_numbered();
	seed.shown = xstrdup(said.out);
	seed.written = count_written();
	check(seed.written && !strstr(told, "damaged"), "%s does not give its records: %s", image, told);
	free(told);

	while (next_round(rounds, "recovered", "found damaged")) {
		memcpy(memory, seed.bytes, seed.size);
		if (one_in(2))
			harm_as_hardware();
		else
			harm_as_liar();
	}
	return EXIT_SUCCESS;
}
