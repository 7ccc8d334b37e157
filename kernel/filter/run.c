// SPDX-License-Identifier: GPL-2.0
/* Runs a filter on a hit. */
#include "filter/pattern.h"

static __always_inline u64 read_number(const struct persistent_step *step, const void *record)
{
	const void *field = record + step->offset;

	if (step->size == sizeof(u64))
		return get_unaligned((const u64 *)field);
	if (step->size == sizeof(u32))
		return get_unaligned((const u32 *)field);
	if (step->size == sizeof(u16))
		return get_unaligned((const u16 *)field);
	return *(const u8 *)field;
}

static u64 read_scalar(const struct persistent_step *step, const void *record)
{
	if (step->operand == PERSISTENT_OPERAND_CPU)
		return persistent_host_cpu();
	if (step->operand == PERSISTENT_OPERAND_PID)
		return persistent_host_pid();
	return read_number(step, record);
}

static __always_inline bool test_range(const struct persistent_step *step, u64 value)
{
	return ((value - step->range.low) & step->range.mask) <= step->range.span;
}

/* The data of a __data_loc or __rel_loc field, as far as it lies within the record. */
static const void *locate(const struct persistent_step *step, const void *record,
			  unsigned int size, unsigned int *length)
{
	u32 place = get_unaligned((const u32 *)(record + step->offset));
	unsigned int start = place & 0xffff;

	if (step->operand == PERSISTENT_OPERAND_REL_LOC)
		start += step->offset + sizeof(place);
	start = min(start, size);
	*length = min(place >> 16, size - start);
	return record + start;
}

static bool among_cpus(const struct persistent_step *step, unsigned int cpu)
{
	return cpu / BITS_PER_LONG < persistent_host_cpu_longs() &&
	       step->cpus[cpu / BITS_PER_LONG] >> (cpu % BITS_PER_LONG) & 1;
}

static bool test_cpumask(const struct persistent_step *step, const void *record, unsigned int size)
{
	unsigned long shared = 0, different = 0;
	unsigned int length, i;
	const unsigned long *cpus = locate(step, record, size, &length);

	for (i = 0; i < persistent_host_cpu_longs(); i++) {
		unsigned long word = i < length / sizeof(long) ? get_unaligned(cpus + i) : 0;

		shared |= word & step->cpus[i];
		different |= word ^ step->cpus[i];
	}
	return step->test == PERSISTENT_TEST_SAME_CPUS ? !different : !!shared;
}

static bool test_pointer(const struct persistent_step *step, const void *record)
{
	bool user = step->operand == PERSISTENT_OPERAND_USER_POINTER, holds;
	unsigned int length;
	const char *string;

	string = persistent_host_get_string(read_number(step, record), user, &length);
	if (!string)
		return false;
	holds = persistent_pattern_matches(step, string, length + 1);
	persistent_host_put_string();
	return holds;
}

/* Out of line, to keep the loop short for a filter of numbers. */
static noinline bool test_other(const struct persistent_step *step, const void *record,
				unsigned int size)
{
	unsigned int length;
	const char *string;

	switch (step->test) {
	case PERSISTENT_TEST_RANGE:
		return test_range(step, read_scalar(step, record));
	case PERSISTENT_TEST_NEVER:
		return false;
	case PERSISTENT_TEST_AMONG_CPUS:
		return among_cpus(step, read_scalar(step, record));
	case PERSISTENT_TEST_SAME_CPUS:
	case PERSISTENT_TEST_SHARES_CPUS:
		return test_cpumask(step, record, size);
	}

	switch (step->operand) {
	case PERSISTENT_OPERAND_COMM:
		return persistent_pattern_matches(step, persistent_host_comm(), TASK_COMM_LEN);
	case PERSISTENT_OPERAND_ARRAY:
		return persistent_pattern_matches(step, record + step->offset,
						  step->size ?: size - step->offset);
	case PERSISTENT_OPERAND_DATA_LOC:
	case PERSISTENT_OPERAND_REL_LOC:
		string = locate(step, record, size, &length);
		return persistent_pattern_matches(step, string, length);
	default:
		return test_pointer(step, record);
	}
}

bool persistent_filter_matches(const struct persistent_filter *filter, const void *record,
			       unsigned int size)
{
	unsigned int next = 0;

	if (unlikely(size < filter->min_size))
		return false;

	do {
		const struct persistent_step *step = &filter->steps[next];

		if (likely(step->test == PERSISTENT_TEST_FIELD_RANGE))
			next = step->next[test_range(step, read_number(step, record))];
		else
			next = step->next[test_other(step, record, size)];
	} while (next < PERSISTENT_STEP_REJECT);
	return next == PERSISTENT_STEP_ACCEPT;
}
