/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_DEFINITION_H
#define PERSIST_IO_DEFINITION_DEFINITION_H

#include <perf_persistent.h>
#include <sys/types.h>

#include "definition/filters.h"
#include "machine/cpulist.h"

/* As in the module. */
#define DEFAULT_SIZE (512 << 10)
#define DEFAULT_FREQ 997
#define DEFAULT_SNAPSHOTS 2
#define MAX_TEXT (256 << 10)

/* The words that are not sources, in the order in which the module prints them. */
enum key {
	KEY_SIZE,
	KEY_MODE,
	KEY_PERIOD,
	KEY_FREQ,
	KEY_CPUS,
	KEY_CGROUP,
	KEY_PID,
	KEY_SNAPSHOTS,
	KEY_AFTER,
	KEY_CALLCHAIN,
	KEY_SURVIVE,
	KEY_DISABLED,
	KEY_FREEZE_ON,
	KEY_SNAPSHOT_ON,
	KEY_FILTER,
	NR_KEYS
};

/* What a mention is for. A source may have all three, each with filters of its own. */
enum use { USE_RECORD, USE_FREEZE, USE_SNAPSHOT, NR_USES };

/* One mention of a source or a trigger. Until they are expanded, it may be a glob or a set. */
struct mention {
	const char *name;
	const char *trigger;	/* the whole word, if this is one */
	const struct filters *filters;
	const char *set;	/* that it came from, with the '@' */
	bool matched;		/* it came from a glob, outside any set */
	bool optional;
	unsigned int position;	/* of its option, where their order matters */
};

/* A zeroed one is empty. Its strings point into @text, or to what it was given. */
struct definition {
	char *text;
	const char *name;
	struct mention *mentions;
	size_t nr_mentions;
	size_t group;		/* a filter belongs to the mentions from this one on */
	const struct filters *leading;	/* came before any mention, and belong to every source */
	const char *cgroup_folder;	/* as -G gave it; it may be one that no word can name */

	const char *given[NR_KEYS];	/* each key's word; the last, if it may repeat */
	bool negated[NR_KEYS];		/* a set must not give it */
	bool from_set[NR_KEYS];
	bool optional[NR_KEYS];		/* it was given only as ?WORD */
	u64 roomy;			/* its sets' default_size=, if nothing gives a size; or 0 */
	struct buf more_cpus;		/* ",2,4-5": the words that continued cpus= */
	struct buf unknown;		/* " WORD WORD": options of a newer module */

	/* What definition_settle() makes of the words. */
	enum persistent_mode mode;
	u64 size;		/* 0 in count mode */
	u64 period;
	u64 freq;
	struct cpulist *cpus;	/* NULL for all */
	char *cgroup;		/* "/A/B"; NULL for all */
	pid_t pid;		/* 0 for all */
	u64 snapshots;		/* 0 if it is left open */
	u64 after;		/* in nanoseconds */
};

enum keyword_flag {
	IN_SETS = 1 << 0,	/* a set may give it */
	NEGATABLE = 1 << 1,	/* !WORD or --no-OPTION keeps a set from giving it */
	SAMPLING = 1 << 2,	/* it makes no sense with mode=count */
	STATE = 1 << 3,		/* it only says how the event starts out */
	LISTED = 1 << 4,	/* its option takes several values, between commas */
	LIVE = 1 << 5,		/* an event that exists can change it */
	TRIGGER = 1 << 6,	/* its value names a source */
	OPTIONAL = 1 << 7,	/* ?WORD in a config asks for it only where it can be had */
};

struct keyword {
	const char *word;	/* ends in '=' if a value follows */
	const char *option;	/* of create, without its "--" */
	char letter;		/* the short option, if any */
	unsigned int flags;
	const char *needs;	/* completes "--OPTION needs" */
	const char *rule;	/* the cause of a refused value */

	/* Each may be NULL. A value that lacks the form is wrong usage, if an option gave it. */
	bool (*has_form)(const char *value);
	/* An option's value as the word has it, if people may type it otherwise. */
	char *(*respell)(const char *typed);
	/* For a word that may repeat: takes it where it stands. */
	void (*add)(struct definition *def, const char *word);
	/* For any other: takes the value that holds in the end. False if it breaks @rule. */
	bool (*settle)(struct definition *def, const char *value);
	/* The settled value in one spelling, to be freed; NULL if the module would print none. */
	char *(*spell)(const struct definition *def);
};

extern const struct keyword keywords[NR_KEYS];

enum dialect {
	AS_WRITTEN,	/* to the module */
	AS_CONFIG,	/* also comments, '?' and '!' */
	AS_SHOWN,	/* by the module, which may be newer; never refused */
};

/*
 * A definition is made in two steps, so that sets can have their say between
 * them. First it gets its words; these functions refuse one that is out of place.
 */
void definition_parse(struct definition *def, const char *text, enum dialect dialect);
/* Gives a source or a trigger another word, which is not copied. */
void mention_rename(struct mention *mention, const char *name);
void definition_add(struct definition *def, struct mention mention);
/* A later word for the same key replaces this one, as on a command line. */
void definition_give(struct definition *def, enum key key, const char *word);
void definition_negate(struct definition *def, enum key key);
/* Takes out each source for which @unwanted is true. */
void definition_drop(struct definition *def,
		     bool (*unwanted)(const struct mention *source, const void *context),
		     const void *context);

/* Then this works out the values, and refuses all that the module would, short of looking. */
void definition_settle(struct definition *def);
/* The part of that which concerns sources, triggers and filters. */
void definition_check_mentions(const struct definition *def);
void definition_free(struct definition *def);

/* The power of two that a size's unit stands for, or -1 if @size is none. */
int size_shift(const char *size);

/* NR_KEYS if @word is not one of a key. */
enum key key_of(const char *word);
/* The same for "!WORD". */
enum key negated_key_of(const char *word);

/* Whether @word has the form of one with a value, known or not. */
bool is_option(const char *word);
/* Whether it would be one source in a definition, and could add no other word. */
bool may_be_source(const char *word);

static inline const char *word_value(const char *word)
{
	return strchrnul(word, '=') + !!strchr(word, '=');
}

/* That of a source's or a trigger's word. */
enum use use_of(const char *word);

static inline const char *mention_word(const struct mention *mention)
{
	return mention->trigger ?: mention->name;
}

static inline enum use mention_use(const struct mention *mention)
{
	return mention->trigger ? use_of(mention->trigger) : USE_RECORD;
}

/* The source that a trigger's word names. Any other word is returned whole. */
static inline const char *source_of_word(const char *word)
{
	return use_of(word) == USE_RECORD ? word : word_value(word);
}

/* Triggers do not count as sources for these two. */
size_t definition_count_sources(const struct definition *def);
const struct mention *definition_find_source(const struct definition *def, const char *name);

/* Whether it says mode=count. It need not be settled. */
bool definition_asks_to_count(const struct definition *def);

/* Whether a source or a trigger has one. */
bool definition_has_filter(const struct definition *def);

/* The path in a "cgroup=" word, in the form of /proc/PID/cgroup, to be freed; NULL if it is bad. */
char *cgroup_of_word(const char *word);

/* Whether the text of an event's "definition" file has a trigger. */
bool shown_has_trigger(const char *text);

/* The same for the word "survive". */
bool shown_survives(const char *text);

/* Whether the module has refused, as unknown, a word that we know. */
bool module_is_older(const char *word, const char *cause);

#endif
