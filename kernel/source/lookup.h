/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_LOOKUP_H
#define _PERSISTENT_SOURCE_LOOKUP_H

#include "lib/error.h"
#include "source/source.h"

/**
 * struct persistent_lookup - a word on its way to being a source
 * @source: what each kind fills in. Once it has ops, a failure releases it.
 * @name: @source->name, which starts as a copy of the word, for a probe to shorten
 * @blame: the word of the command, which ends with the source's
 * @why: for a refusal
 */
struct persistent_lookup {
	struct persistent_source *source;
	char *name;
	const char *blame;
	struct persistent_refusal *why;
};

__printf(3, 4)
int persistent_lookup_refuse(const struct persistent_lookup *lookup, int err, const char *fmt, ...);
int persistent_lookup_nomem(const struct persistent_lookup *lookup);
void persistent_lookup_point_at(const struct persistent_lookup *lookup, size_t at);
int persistent_lookup_check_name(const struct persistent_lookup *lookup);
int persistent_lookup_number(const char *text, u64 *value);

#endif /* _PERSISTENT_SOURCE_LOOKUP_H */
