// SPDX-License-Identifier: GPL-2.0
/*
 * What every kind of source needs to read its word, and to refuse it.
 */
#include "source/lookup.h"

int persistent_lookup_refuse(const struct persistent_lookup *lookup, int err, const char *fmt, ...)
{
	struct va_format cause = { .fmt = fmt };
	va_list args;

	va_start(args, fmt);
	cause.va = &args;
	persistent_refuse(lookup->why, err, lookup->blame, "%pV", &cause);
	va_end(args);
	return err;
}

int persistent_lookup_nomem(const struct persistent_lookup *lookup)
{
	return persistent_refuse_nomem(lookup->why, lookup->blame);
}

/* Point the refusal at the byte @at of the source's word. */
void persistent_lookup_point_at(const struct persistent_lookup *lookup, size_t at)
{
	size_t whole = strlen(lookup->blame), own = strlen(lookup->source->word);

	if (whole >= own)
		lookup->why->place = whole - own + at + 1;
}

int persistent_lookup_check_name(const struct persistent_lookup *lookup)
{
	if (strlen(lookup->name) >= PERSISTENT_SOURCE_NAME_SIZE)
		return persistent_lookup_refuse(lookup, -EINVAL, "the source's name is too long");
	return 0;
}

/* Decimal, or hexadecimal after 0x. */
int persistent_lookup_number(const char *text, u64 *value)
{
	return kstrtou64(text, strncasecmp(text, "0x", 2) ? 10 : 16, value);
}
