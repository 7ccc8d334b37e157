/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_DEFINITION_H
#define _PERSISTENT_DEFINED_DEFINITION_H

#include <linux/cpumask.h>

#include "uapi/perf_persistent.h"

#define PERSISTENT_MAX_SOURCES	4096

struct perf_event_attr;
struct trace_event_file;

/**
 * struct persistent_source - one thing to record
 * @name: as it was written
 * @trace: for a tracepoint given by name, a hold that keeps its id from being
 *	given to another while no CPU has a counter for it
 * @type: perf_event_attr's type
 * @config: perf_event_attr's config
 * @trigger: the word that made it freeze the event, or NULL
 * @listed: it was given as a source, and not only as a trigger
 */
struct persistent_source {
	const char *name;
	struct trace_event_file *trace;
	u32 type;
	u64 config;
	const char *trigger;
	bool listed;
};

/**
 * struct persistent_definition - a definition, checked; constant once parsed
 * @words: the text, cut up. The strings here point into it, or are constant.
 * @bytes: the memory that all this takes
 * @name: the event's name
 * @size_word: the word to blame if the rings do not fit
 * @size: bytes in each ring: a power of two, or 0 in count mode
 * @period: as in perf, or 0 if not given
 * @freq: as in perf, or 0 if not given
 * @mode: what a full ring does
 * @callchain: record call chains
 * @disabled: do not start at once
 * @cpus: where to record; empty for all CPUs
 * @attr: NULL, or what kernel code has told of the first source beyond its number
 * @nr_sources: at least 1
 * @sources: no two are the same
 */
struct persistent_definition {
	char *words;
	size_t bytes;
	const char *name;
	const char *size_word;
	u64 size;
	u64 period;
	u64 freq;
	enum persistent_mode mode;
	bool callchain;
	bool disabled;
	cpumask_var_t cpus;
	struct perf_event_attr *attr;
	unsigned int nr_sources;
	struct persistent_source sources[];
};

extern const char *const persistent_mode_names[PERSISTENT_MODE_COUNT + 1];

struct persistent_definition *persistent_definition_parse(const char *text,
							  const struct perf_event_attr *attr,
							  struct persistent_refusal *why);
char *persistent_definition_format(const struct persistent_definition *def);
void persistent_definition_free(struct persistent_definition *def);

#endif /* _PERSISTENT_DEFINED_DEFINITION_H */
