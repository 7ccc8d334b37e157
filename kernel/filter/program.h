/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A filter is a row of steps, one for each comparison. Each names the step to
 * take next if it fails and if it holds, always a later one. That is all that
 * is left of "!", "&&", "||" and brackets.
 */
#ifndef _PERSISTENT_FILTER_PROGRAM_H
#define _PERSISTENT_FILTER_PROGRAM_H

#include "filter/host.h"
#include "filter/filter.h"

/* In place of a next step. */
#define PERSISTENT_STEP_REJECT	0xfffe
#define PERSISTENT_STEP_ACCEPT	0xffff

/* Where a step finds its value. */
enum persistent_operand {
	PERSISTENT_OPERAND_NUMBER,
	PERSISTENT_OPERAND_CPU,
	PERSISTENT_OPERAND_PID,
	PERSISTENT_OPERAND_CPUMASK,
	/* The rest are strings. */
	PERSISTENT_OPERAND_COMM,
	PERSISTENT_OPERAND_ARRAY,
	PERSISTENT_OPERAND_DATA_LOC,
	PERSISTENT_OPERAND_REL_LOC,
	PERSISTENT_OPERAND_KERNEL_POINTER,
	PERSISTENT_OPERAND_USER_POINTER,
};

/* What it asks of the value. */
enum persistent_test {
	/* A range of a number in the record: the usual step, so it has a path of its own. */
	PERSISTENT_TEST_FIELD_RANGE,
	PERSISTENT_TEST_RANGE,
	PERSISTENT_TEST_NEVER,
	PERSISTENT_TEST_AMONG_CPUS,
	PERSISTENT_TEST_SAME_CPUS,
	PERSISTENT_TEST_SHARES_CPUS,
	PERSISTENT_TEST_WHOLE,
	PERSISTENT_TEST_PREFIX,
	PERSISTENT_TEST_SUFFIX,
	PERSISTENT_TEST_INFIX,
	PERSISTENT_TEST_GLOB,
};

/**
 * struct persistent_step - one comparison
 * @test: an enum persistent_test
 * @operand: an enum persistent_operand
 * @next: by the outcome
 * @offset: of the field in the record
 * @size: of the field. An array of size 0 goes on to the record's end.
 * @range: holds if ((value - low) & mask) <= span. With the outcomes swapped where
 *	need be, that is any comparison or bit test, of any size and sign.
 * @pattern: text has a NUL after its length. An unreadable string fails even if negated.
 * @cpus: persistent_host_cpu_longs() of them
 */
struct persistent_step {
	u8 test;
	u8 operand;
	u16 next[2];
	u32 offset;
	u32 size;
	union {
		struct {
			u64 low, mask, span;
		} range;
		struct {
			const char *text;
			unsigned int length;
			bool negated;
		} pattern;
		const unsigned long *cpus;
	};
};

/**
 * struct persistent_filter - a program
 * @bytes: of all this, with the patterns and sets of CPUs that follow the steps
 * @min_size: of a record that has every field that the steps read
 * @follows_pointers: some step calls persistent_host_get_string()
 * @steps: it starts at the first
 */
struct persistent_filter {
	size_t bytes;
	unsigned int min_size;
	bool follows_pointers;
	struct persistent_step steps[];
};

/* The zeroed bytes that persistent_filter_parse() needs at @filter. */
size_t persistent_filter_room(const char *text);
/* Returns 0 or an errno. It takes no notice of @fields->call. */
int persistent_filter_parse(struct persistent_filter *filter, const char *text,
			    const struct persistent_fields *fields,
			    struct persistent_filter_fault *fault);

#endif /* _PERSISTENT_FILTER_PROGRAM_H */
