// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-filter ROUNDS
 *
 * The module's parser and evaluator, compiled for user space. A random filter
 * must pass the hits that plain C and fnmatch() say. Mutated, it must be refused
 * with a cause and a place, or get through damaged records. The text, the program
 * and the record each end at a page that faults, and undefined behaviour traps.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fnmatch.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>

#include "fuzz-filter/host.h"
#include "filter/program.h"
#include "lib/expression.h"

#define HITS	16
#define ROOM	(1 << 20)

struct record {
	u64 common, number, pointer;
	u32 dynamic, relative, mask;
	char fixed[4], text[16];
};

#define FIELD(name, type, member, size, is_signed) \
	{ name, type, offsetof(struct record, member), size, is_signed }

#define NR_NUMBERS 8
static const struct persistent_field own[] = {
	FIELD("s8", "s8", number, 1, true), FIELD("u8", "u8", number, 1, false),
	FIELD("s16", "s16", number, 2, true), FIELD("u16", "u16", number, 2, false),
	FIELD("s32", "s32", number, 4, true), FIELD("u32", "u32", number, 4, false),
	FIELD("s64", "s64", number, 8, true), FIELD("u64", "u64", number, 8, false),
	FIELD("odd", "u8[3]", number, 3, false),
	FIELD("pointer", "const char *", pointer, 8, false),
	FIELD("dynamic", "__data_loc char[]", dynamic, 4, false),
	FIELD("relative", "__rel_loc char[]", relative, 4, false),
	FIELD("mask", "__data_loc cpumask_t", mask, 4, false),
	FIELD("fixed", "char[4]", fixed, 4, false),
	FIELD("rest", "char[]", text, 0, false),
	FIELD("a_name_so_long_that_the_list_of_fields_has_no_room", "int", number, 4, true),
};

static const char * const words[] = {
	"(", ")", "!", "&&", "||", "((((((((((((((((", "))))))))))))))))", "==", "~", "&", "'", "\"",
	".ustring", ".function", "CPUS{", "}", "0x", "-", "[", "\\", "|| mask & CPUS{1,70}",
	"&& mask != CPUS{3}", "|| cpu & CPUS{0,127}", "|| u64 & CPUS{1,2}", "&& odd == 1",
	"|| u64.function == f.part.0", "&& pointer.function != 0x100", "|| common_pid > 1",
	"&& common_flags & 1", "|| pointer.ustring ~ '*[!a-'", "|| rest ~ '*a'", "|| CPU < 1", NULL
};

static struct record records[HITS];
static char *text_end, *program_end, *record_end;

/* As the field's own type would have it. */
static __int128 widen(u64 number, const struct persistent_field *field)
{
	__int128 range = (__int128)1 << 8 * field->size, value = number % range;

	return field->is_signed && value >= range / 2 ? value - range : value;
}

static uint64_t compare_number(struct text *text)
{
	static const char * const relations[] = { "==", "!=", "<", "<=", ">", ">=", "&" };
	const struct persistent_field *field = &own[below(NR_NUMBERS)];
	unsigned int relation = below(COUNT_OF(relations));
	uint64_t number = some_number(), pass = 0;

	add_left_side(text, field->name, relations[relation]);
	add_number(text, number, field->is_signed);
	for (int i = 0; i < HITS; i++) {
		__int128 a = widen(records[i].number, field), b = widen(number, field);
		bool results[] = { a == b, a != b, a < b, a <= b, a > b, a >= b, (a & b) != 0 };

		pass |= results[relation] << i;
	}
	return pass;
}

static uint64_t compare_string(struct text *text)
{
	static const char * const fields[] = {
		"pointer", "fixed", "dynamic", "relative", "rest", "comm"
	};
	static const char * const relations[] = { "==", "!=", "~", "~" };
	static const char * const pieces[] = {
		"a", "a", "b", "b", "*", "*", "*", "?", "[ab]", "[!a]", "[1-a]", "[]a]", "[b-]", "\\*"
	};
	const char *field = PICK(fields), *relation = PICK(relations);
	static struct text pattern;
	uint64_t pass = 0;

	text_set(&pattern, *relation == '~' ? "" : PICK(records).text);
	for (int n = *relation == '~' ? below(5) : 0; n; n--)
		text_add(&pattern, PICK(pieces));
	add_left_side(text, field, relation);
	add_quoted(text, pattern.bytes);

	for (int i = 0; i < HITS; i++) {
		char value[sizeof(records->text)];
		bool differs;

		memcpy(value, records[i].text, sizeof(value));
		if (!strcmp(field, "fixed"))
			value[sizeof(records->fixed)] = '\0';
		differs = *relation == '~' ? fnmatch(pattern.bytes, value, 0) :
					     strcmp(pattern.bytes, value);
		if (strcmp(field, "pointer") || records[i].pointer % 2)
			pass |= (differs == (*relation == '!')) << i;
	}
	return pass;
}

static uint64_t add_comparison(struct text *text)
{
	return one_in(2) ? compare_number(text) : compare_string(text);
}

static void choose_records(void)
{
	for (struct record *record = records; record < records + HITS; record++) {
		*record = (struct record){ .number = some_number(), .pointer = !one_in(8) };
		some_string(record->text, sizeof(record->text));
		memcpy(record->fixed, record->text, sizeof(record->fixed));
		record->dynamic = (strlen(record->text) + 1) << 16 | offsetof(struct record, text);
		record->relative = record->dynamic - offsetof(struct record, mask);
	}
}

/* NULL if it is refused. */
static const struct persistent_filter *compile(const struct text *text, bool has_record)
{
	struct persistent_fields fields = { NULL, own, COUNT_OF(own), has_record };
	size_t length = strlen(text->bytes), room;
	const char *copy = memcpy(text_end - length - 1, text->bytes, length + 1);
	struct persistent_filter_fault fault = { .at = ~0U };
	struct persistent_filter *filter;
	int error;

	room = persistent_filter_room(copy);
	check(room < ROOM, "it wants %zu bytes", room);
	/* The few bytes that alignment leaves before the guard must stay as they are. */
	filter = memset(program_end - ALIGN(room, 8), 0xa5, ALIGN(room, 8));
	error = persistent_filter_parse(memset(filter, 0, room), copy, &fields, &fault);
	for (const char *spare = (char *)filter + room; spare < program_end; spare++)
		check(*spare == (char)0xa5, "it wrote past its room");
	/* The program may keep no pointer into its text. */
	memset(text_end - length - 1, '?', length + 1);
	if (!error)
		return filter;

	check(error == -EINVAL && *fault.cause && fault.at <= length, "error %d at %u: %s", error,
	      fault.at, fault.cause);
	check(strlen(fault.cause) < sizeof(fault.cause) - 1 || strstr(fault.cause, "common_*"),
	      "the cause is cut: %s", fault.cause);
	for (const char *c = fault.cause; *c; c++)
		check(*c >= ' ' && *c <= '~', "the cause is not plain text: %s", fault.cause);
	return NULL;
}

static bool matches(const struct persistent_filter *filter, const struct record *record,
		    unsigned int size)
{
	bool result;

	machine.string = record->text;
	memcpy(machine.comm, record->text, sizeof(machine.comm));
	result = persistent_filter_matches(filter, size ? memcpy(record_end - size, record, size) :
						  NULL, size);
	check(!machine.strings_held, "a string was not put back");
	return result;
}

static void run_on_damage(const struct persistent_filter *filter, bool has_record)
{
	for (struct record *record = records; record < records + HITS; record++) {
		u32 *places[] = { &record->dynamic, &record->relative, &record->mask };

		*PICK(places) = one_in(4) ? odd_number() : below(40) << 16 | below(70);
		if (one_in(2)) {
			memset(record->text, 'a', sizeof(record->text));
			record->pointer = 0;
		}
		machine.cpu = below(130);
		matches(filter, record, has_record ? sizeof(*record) - below(one_in(2) ? 1 : 50) : 0);
	}
}

static char *end_of_guarded_room(void)
{
	char *room = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(room != MAP_FAILED && !mprotect(room, ROOM, PROT_READ | PROT_WRITE), "mmap: %m");
	return room + ROOM;
}

static void crashed(int number)
{
	fail("%s", strsignal(number));
}

int main(int argc, char **argv)
{
	static struct text text;

	if (argc != 2)
		errx(2, "usage: fuzz-filter ROUNDS");
	text_end = end_of_guarded_room();
	program_end = end_of_guarded_room();
	record_end = end_of_guarded_room();
	signal(SIGSEGV, crashed);
	signal(SIGILL, crashed);
	signal(SIGTRAP, crashed);

	fuzz.input = &text;
	while (next_round(atol(argv[1]), "mutants run", "refused")) {
		bool has_record = !one_in(16);
		const struct persistent_filter *filter;
		uint64_t pass;

		choose_records();
		text_set(&text, "");
		pass = add_expression(&text, add_comparison);
		filter = compile(&text, true);
		check(filter, "a good filter was refused");
		for (int i = 0; i < HITS; i++)
			check(matches(filter, &records[i], sizeof(*records)) == (pass >> i & 1),
			      "wrong for number %#llx and text '%s'",
			      (unsigned long long)records[i].number, records[i].text);

		if (!has_record)
			text_set(&text, "comm ~ 'a*' || common_pid == 1");
		do {
			/* In the middle, most words only make a refusal. */
			if (one_in(2))
				text_add(&text, words[below(COUNT_OF(words) - 1)]);
			else
				mutate(&text, words);
		} while (one_in(3));
		filter = compile(&text, has_record);
		if (filter)
			run_on_damage(filter, has_record);
		++*(filter ? &fuzz.accepted : &fuzz.refused);
	}
	return 0;
}
