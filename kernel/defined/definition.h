/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_DEFINITION_H
#define _PERSISTENT_DEFINED_DEFINITION_H

#include <linux/cpumask.h>

#include "defined/role.h"
#include "source/source.h"
#include "uapi/perf_persistent.h"

#define PERSISTENT_MAX_SOURCES	4096
#define PERSISTENT_FILTER_WORD	"filter="
#define PERSISTENT_SNAPSHOTS	2

/**
 * struct persistent_clause - a filter= word
 * @next: the one after it that has the same owner, or NULL
 * @word: all of it
 * @place: where it starts in the command
 */
struct persistent_clause {
	struct persistent_clause *next;
	const char *word;
	unsigned int place;
};

/**
 * struct persistent_mention - all that a command says of one source
 * @source: owned, unless it has been taken and this is NULL
 * @word: the first word that named it
 * @given: for each use, the first word that gave it that; or NULL
 * @filters: for each use, those that followed such a word; no two are the same
 */
struct persistent_mention {
	struct persistent_source *source;
	const char *word;
	const char *given[PERSISTENT_NR_USES];
	struct persistent_clause *filters[PERSISTENT_NR_USES];
};

/**
 * struct persistent_definition - a definition or a change, checked
 * @words: the text, cut up. The strings here point into it.
 * @name: the event's name
 * @size_word: the word to blame if the rings do not fit
 * @size: bytes in each ring: a power of two. 0 in count mode, or if a change has none.
 * @period: as in perf, or 0 if not given
 * @freq: as in perf, or 0 if not given
 * @after: nanoseconds from a trigger to its effect
 * @snapshots: how many to keep, or 0 if not given
 * @mode: what a full ring does
 * @callchain: record call chains
 * @survive: put the rings in reserved memory
 * @disabled: do not start at once
 * @is_trial: only see whether the event could be made
 * @has_attr: kernel code has told more of the first source than text can
 * @cpus: where to record; empty for all CPUs
 * @scope_word: the cgroup= or pid= word, or NULL
 * @cgroup: its path, tidied, or NULL
 * @pid: its process, or 0
 * @filters: those that came before any source
 * @clauses: room for every filter
 * @nr_removals: how many words of a change start with '!'
 * @removals: those words
 * @nr_mentions: at least 1 in a definition
 * @mentions: no two have the same source
 */
struct persistent_definition {
	char *words;
	const char *name;
	const char *size_word;
	u64 size;
	u64 period;
	u64 freq;
	u64 after;
	unsigned int snapshots;
	enum persistent_mode mode;
	bool callchain;
	bool survive;
	bool disabled;
	bool is_trial;
	bool has_attr;
	cpumask_var_t cpus;
	const char *scope_word;
	char *cgroup;
	pid_t pid;
	struct persistent_clause *filters;
	struct persistent_clause *clauses;
	unsigned int nr_removals;
	const char **removals;
	unsigned int nr_mentions;
	struct persistent_mention mentions[];
};

extern const char *const persistent_mode_names[PERSISTENT_MODE_COUNT + 1];
/* What comes before a source's word to give it a use. */
extern const char *const persistent_use_prefixes[PERSISTENT_NR_USES];

static inline enum persistent_use persistent_use_of(const char *word)
{
	enum persistent_use use;

	for_each_trigger_use(use)
		if (str_has_prefix(word, persistent_use_prefixes[use]))
			return use;
	return PERSISTENT_RECORDS;
}

/* A word that makes it a trigger, or NULL. */
static inline const char *persistent_mention_trigger(const struct persistent_mention *mention)
{
	return mention->given[PERSISTENT_FREEZES] ?: mention->given[PERSISTENT_SNAPS];
}

/* Of two that are the same source: does @fuller say all that @other does, and nothing else? */
static inline bool persistent_source_covers(const struct persistent_source *fuller,
					    const struct persistent_source *other)
{
	size_t len = str_has_prefix(fuller->word, other->word);

	return !other->is_probe || (len && (!fuller->word[len] || fuller->word[len] == '('));
}

struct persistent_definition *persistent_definition_parse(const char *text,
							  const struct perf_event_attr *attr,
							  struct persistent_refusal *why);
struct persistent_definition *persistent_definition_parse_change(const char *text, const char *name,
								 struct persistent_refusal *why);
struct persistent_source *persistent_trigger_get(const char *word, const char *blame,
						 struct persistent_refusal *why);
void persistent_definition_free(struct persistent_definition *def);

#endif /* _PERSISTENT_DEFINED_DEFINITION_H */
