// SPDX-License-Identifier: GPL-2.0
/*
 * The text of a definition, "NAME WORD...", for every command that reads or
 * writes one. It must agree with the module's parser.
 *
 * A new word is a row of keywords[]. That makes it an option of create and a
 * word of the config, and apply compares it and save prints it.
 */
#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/refusal.h"
#include "definition/definition.h"
#include "definition/duration.h"
#include "definition/names.h"
#include "definition/probe.h"
#include "definition/words.h"
#include "machine/host.h"

#define DIGITS "0123456789"

/* As in the module. */
#define MAX_SIZE (1 << 30)
#define MAX_FREQ 100000
#define MAX_PID 4194304
#define MAX_PATH 1024
#define MAX_RANGE_LENGTH 23
#define MAX_SNAPSHOTS 64
#define MAX_NAME_WITH_SNAPSHOTS 51

#define MAX_CONFIG_WORD 4096
#define TRIGGER_RULE \
	"a trigger must be a tracepoint, as system:event, a probe, warn, or a wait such as slow-runq:50ms"
#define TRIGGER_NEEDS \
	"'warn', a probe, a wait such as slow-runq:50ms, or a tracepoint's full name, such as oom:mark_victim"

static const char *const modes[] = {
	[PERSISTENT_MODE_OVERWRITE] = "overwrite",
	[PERSISTENT_MODE_KEEP] = "keep",
	[PERSISTENT_MODE_COUNT] = "count",
};

/* As the kernel reads one. Returns the rest, or NULL. A number too large becomes the largest. */
static const char *take_decimal(const char *text, u64 *value)
{
	char *end;

	text += *text == '+';
	if (!isdigit((u8)*text))
		return NULL;
	*value = strtoull(text, &end, 10);
	return end;
}

int size_shift(const char *size)
{
	static const char *const units[] = { "", "B", "K", "KB", "KiB", "M", "MB", "MiB", "G", "GB",
					     "GiB" };

	for (size_t i = 0; isdigit((u8)*size) && i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(size + strspn(size, DIGITS), units[i]))
			return (i + 1) / 3 * 10;
	return -1;
}

static bool is_size(const char *value)
{
	return size_shift(value) >= 0;
}

static bool settle_size(struct definition *def, const char *value)
{
	const u64 number = strtoull(value, NULL, 10);
	const int shift = size_shift(value);

	if (shift < 0 || !number || number > (u64)MAX_SIZE >> shift)
		return false;
	def->size = sysconf(_SC_PAGESIZE);
	while (def->size < number << shift)
		def->size *= 2;
	return true;
}

static char *spell_size(const struct definition *def)
{
	if (def->size >> 20)
		return xasprintf("%lluM", def->size >> 20);
	return def->size ? xasprintf("%lluK", def->size >> 10) : NULL;
}

static bool settle_mode(struct definition *def, const char *value)
{
	for (size_t mode = 0; mode < ARRAY_SIZE(modes); mode++) {
		if (!strcmp(value, modes[mode])) {
			def->mode = mode;
			return true;
		}
	}
	return false;
}

static bool is_mode(const char *value)
{
	return settle_mode(&(struct definition){}, value);
}

static char *spell_mode(const struct definition *def)
{
	return xstrdup(modes[def->mode]);
}

static bool is_whole_number(const char *value)
{
	u64 number;
	const char *rest = take_decimal(value, &number);

	return rest && !*rest;
}

static bool settle_rate(u64 *rate, const char *value, u64 max)
{
	const char *rest = take_decimal(value, rate);

	return rest && !*rest && *rate && *rate <= max;
}

static bool settle_period(struct definition *def, const char *value)
{
	return settle_rate(&def->period, value, INT64_MAX);
}

static bool settle_freq(struct definition *def, const char *value)
{
	return settle_rate(&def->freq, value, MAX_FREQ);
}

static char *spell_period(const struct definition *def)
{
	return def->period ? xasprintf("%llu", def->period) : NULL;
}

static char *spell_freq(const struct definition *def)
{
	return def->freq ? xasprintf("%llu", def->freq) : NULL;
}

static bool settle_snapshots(struct definition *def, const char *value)
{
	return settle_rate(&def->snapshots, value, MAX_SNAPSHOTS);
}

static char *spell_snapshots(const struct definition *def)
{
	return def->snapshots ? xasprintf("%llu", def->snapshots) : NULL;
}

static bool settle_after(struct definition *def, const char *value)
{
	return duration_of_word(value, &def->after);
}

static char *spell_after(const struct definition *def)
{
	return def->after ? duration_spell(def->after) : NULL;
}

static bool is_cpu_list(const char *value)
{
	for (;; value++) {
		if (!isdigit((u8)*value))
			return false;
		value += strspn(value, DIGITS);
		if (*value != ',' && *value != '-')
			return !*value;
	}
}

static char *spell_cpu_list(const struct cpulist *cpus)
{
	struct buf out = {};

	cpulist_print(&out, cpus);
	buf_string(&out);
	return out.data;
}

/* @list is the whole of @word, or its end. */
static void add_cpus(struct definition *def, const char *word, const char *list)
{
	struct cpulist *possible = host_cpus("possible");

	for (const char *rest;; list = rest + 1) {
		u64 first = 0, last;

		rest = take_decimal(list, &first);
		last = first;
		if (rest && *rest == '-')
			rest = take_decimal(rest + 1, &last);
		if (!rest || (*rest && *rest != ',') || rest - list > MAX_RANGE_LENGTH ||
		    first > last)
			refuse(EINVAL, word,
			       "cpus must be a list of numbers and ranges, such as 0-3,8");
		for (u64 cpu = first; cpu <= last; cpu++) {
			if (cpu >= CPULIST_MAX || !possible->has[cpu])
				refuse(EINVAL, word, "no such CPU: this machine can have %s",
				       spell_cpu_list(possible));
			def->cpus->has[cpu] = true;
		}
		if (!*rest)
			break;
	}
	free(possible);
}

static bool settle_cpus(struct definition *def, const char *value)
{
	char *word = xasprintf("cpus=%s%s", value, buf_string(&def->more_cpus));

	free(def->cpus);
	def->cpus = xcalloc(1, sizeof(*def->cpus));
	add_cpus(def, word, word_value(word));
	free(word);
	return true;
}

static char *spell_cpus(const struct definition *def)
{
	return def->cpus ? spell_cpu_list(def->cpus) : NULL;
}

/* An '=' may also stand in a PMU's terms, and in a probe's path and arguments. */
bool is_option(const char *word)
{
	return word[strcspn(word, "=/(\"")] == '=';
}

bool may_be_source(const char *word)
{
	for (const char *c = word; *c; c++)
		if (is_probe(word) ? iscntrl((u8)*c) : !isgraph((u8)*c) || *c == '\\')
			return false;
	return is_one_word(word) && !is_option(word) && key_of(word) == NR_KEYS;
}

static bool is_trigger(const char *value)
{
	return *value && may_be_source(value) && !is_set(value) && !is_glob(value) &&
	       !is_breakpoint(value) && !is_pmu_event(value);
}

static void add_trigger(struct definition *def, const char *word)
{
	const char *name = word_value(word);

	definition_add(def, (struct mention){
		.name = strcmp(name, "warn") ? name : "error_report:error_report_end",
		.trigger = word,
	});
}

static bool is_expression(const char *value)
{
	return value[strspn(value, " \t\v\f\r")] && !strchr(value, '\n');
}

static void add_filter(struct definition *def, const char *word)
{
	const char *value = word_value(word), *expression;
	const size_t length = strlen(value);

	if (length < 2 || *value != '(' || value[length - 1] != ')')
		refuse(EINVAL, word, "a filter goes in brackets, as in filter=(prev_pid == 1)");
	expression = xasprintf("%.*s", (int)length - 2, value + 1);
	if (!is_expression(expression))
		refuse(EINVAL, word, "the filter is empty");
	if (!def->nr_mentions)
		def->leading = filters_add(def->leading, expression);
	for (size_t i = def->group; i < def->nr_mentions; i++)
		def->mentions[i].filters = filters_add(def->mentions[i].filters, expression);
}

static bool is_pid(const char *value)
{
	return *value && *value != '0' && !value[strspn(value, DIGITS)] && strlen(value) < 10;
}

static bool settle_pid(struct definition *def, const char *value)
{
	u64 pid;

	if (!settle_rate(&pid, value, MAX_PID))
		return false;
	def->pid = pid;
	return true;
}

static char *spell_pid(const struct definition *def)
{
	return def->pid ? xasprintf("%d", def->pid) : NULL;
}

static char *clean_cgroup(const char *value)
{
	char *copy = unquote(xstrdup(value)), *rest = copy;
	struct buf path = {};
	const bool quoted = *value == '"' && value[strlen(value) - 1] == '"';
	bool bad = !*copy || strlen(copy) > MAX_PATH || strlen(value) != strlen(copy) + 2 * quoted;
	const char *part;

	while ((part = strsep(&rest, "/"))) {
		bad |= !strcmp(part, ".") || !strcmp(part, "..");
		if (*part)
			buf_printf(&path, "/%s", part);
	}
	free(copy);
	copy = bad ? NULL : xstrdup(path.length ? buf_string(&path) : "/");
	buf_free(&path);
	return copy;
}

char *cgroup_of_word(const char *word)
{
	return clean_cgroup(word_value(word));
}

static bool settle_cgroup(struct definition *def, const char *value)
{
	free(def->cgroup);
	def->cgroup = clean_cgroup(value);
	return def->cgroup;
}

static char *spell_cgroup(const struct definition *def)
{
	struct buf out = {};

	if (!def->cgroup)
		return NULL;
	add_path(&out, def->cgroup);
	buf_string(&out);
	return out.data;
}

static bool is_not_empty(const char *value)
{
	return *value;
}

const struct keyword keywords[NR_KEYS] = {
	[KEY_SIZE] = {
		.word = "size=", .option = "size", .flags = IN_SETS | LIVE,
		.needs = "a size such as 512K or 4M, up to 1G",
		.rule = "size must be a whole number of bytes, K, M or G, from 1 to 1G",
		.has_form = is_size, .settle = settle_size, .spell = spell_size,
	},
	[KEY_MODE] = {
		.word = "mode=", .option = "mode", .flags = IN_SETS,
		.needs = "overwrite, keep or count",
		.rule = "mode must be overwrite, keep or count",
		.has_form = is_mode, .settle = settle_mode, .spell = spell_mode,
	},
	[KEY_PERIOD] = {
		.word = "period=", .option = "period", .letter = 'c', .flags = IN_SETS | SAMPLING,
		.needs = "a whole number",
		.rule = "the value must be a number from 1 to 9223372036854775807",
		.has_form = is_whole_number, .settle = settle_period, .spell = spell_period,
	},
	[KEY_FREQ] = {
		.word = "freq=", .option = "freq", .letter = 'F', .flags = IN_SETS | SAMPLING,
		.needs = "a whole number",
		.rule = "the value must be a number from 1 to 100000",
		.has_form = is_whole_number, .settle = settle_freq, .spell = spell_freq,
	},
	[KEY_CPUS] = {
		.word = "cpus=", .option = "cpus", .letter = 'C',
		.needs = "a list of CPUs such as 0-3,8",
		.has_form = is_cpu_list, .settle = settle_cpus, .spell = spell_cpus,
	},
	[KEY_CGROUP] = {
		.word = "cgroup=", .option = "cgroup", .letter = 'G',
		.needs = "a cgroup, such as system.slice",
		.rule = "cgroup must be a path of 1 to 1024 bytes, with no '.', '..' or '\"' in it",
		.has_form = is_not_empty, .settle = settle_cgroup, .spell = spell_cgroup,
	},
	[KEY_PID] = {
		.word = "pid=", .option = "pid", .letter = 'p',
		.needs = "a process id",
		.rule = "pid must be a number from 1 to 4194304",
		.has_form = is_pid, .settle = settle_pid, .spell = spell_pid,
	},
	[KEY_SNAPSHOTS] = {
		.word = "snapshots=", .option = "snapshots", .flags = SAMPLING,
		.needs = "a whole number",
		.rule = "snapshots must be a number from 1 to 64",
		.has_form = is_whole_number, .settle = settle_snapshots, .spell = spell_snapshots,
	},
	[KEY_AFTER] = {
		.word = "after=", .option = "after", .flags = SAMPLING,
		.needs = "a duration such as 200ms or 1m30s, up to 1h",
		.rule = "after must be " DURATION_RULE ", up to 1h",
		.respell = duration_respell, .settle = settle_after, .spell = spell_after,
	},
	[KEY_CALLCHAIN] = {
		.word = "callchain", .option = "callchain", .letter = 'g',
		.flags = IN_SETS | NEGATABLE | SAMPLING,
	},
	[KEY_SURVIVE] = {
		.word = "survive", .option = "survive", .flags = SAMPLING | OPTIONAL,
	},
	[KEY_DISABLED] = {
		.word = "disabled", .option = "disabled", .flags = STATE,
	},
	[KEY_FREEZE_ON] = {
		.word = "freeze_on=", .option = "freeze-on",
		.flags = SAMPLING | LISTED | LIVE | TRIGGER, .needs = TRIGGER_NEEDS,
		.has_form = is_trigger, .respell = wait_respell, .add = add_trigger,
	},
	[KEY_SNAPSHOT_ON] = {
		.word = "snapshot_on=", .option = "snapshot-on",
		.flags = SAMPLING | LISTED | LIVE | TRIGGER, .needs = TRIGGER_NEEDS,
		.has_form = is_trigger, .respell = wait_respell, .add = add_trigger,
	},
	[KEY_FILTER] = {
		.word = "filter=", .option = "filter", .flags = IN_SETS | LIVE,
		.needs = "an expression on one line, such as 'prev_pid == 1'",
		.has_form = is_expression, .add = add_filter,
	},
};

enum key key_of(const char *word)
{
	enum key key;

	for (key = 0; key < NR_KEYS; key++) {
		const char *known = keywords[key].word;
		/* Where no value follows, the word must end too. */
		const size_t length = strlen(known) + !strchr(known, '=');

		if (!strncmp(word, known, length))
			break;
	}
	return key;
}

enum key negated_key_of(const char *word)
{
	const enum key key = *word == '!' ? key_of(word + 1) : NR_KEYS;

	return key != NR_KEYS && keywords[key].flags & NEGATABLE ? key : NR_KEYS;
}

static enum key optional_key_of(const char *word)
{
	const enum key key = *word == '?' ? key_of(word + 1) : NR_KEYS;

	return key != NR_KEYS && keywords[key].flags & OPTIONAL ? key : NR_KEYS;
}

enum use use_of(const char *word)
{
	if (value_of(word, keywords[KEY_FREEZE_ON].word))
		return USE_FREEZE;
	return value_of(word, keywords[KEY_SNAPSHOT_ON].word) ? USE_SNAPSHOT : USE_RECORD;
}

/* A module lists no words, but all say "unknown option" or "unknown source or option". */
bool module_is_older(const char *word, const char *cause)
{
	return key_of(word) != NR_KEYS && !strncmp(cause, "unknown ", strlen("unknown "));
}

void mention_rename(struct mention *mention, const char *name)
{
	mention->name = name;
	if (mention->trigger)
		mention->trigger = xasprintf("%s%s", keywords[key_of(mention->trigger)].word, name);
}

void definition_add(struct definition *def, struct mention mention)
{
	if (!mention.trigger)
		mention.filters = filters_merge(def->leading, mention.filters);
	def->mentions = xreallocarray(def->mentions, def->nr_mentions + 1, sizeof(mention));
	def->mentions[def->nr_mentions++] = mention;
}

void definition_give(struct definition *def, enum key key, const char *word)
{
	def->given[key] = word;
	if (keywords[key].add)
		keywords[key].add(def, word);
}

void definition_negate(struct definition *def, enum key key)
{
	def->given[key] = NULL;
	def->negated[key] = true;
}

void definition_drop(struct definition *def,
		     bool (*unwanted)(const struct mention *source, const void *context),
		     const void *context)
{
	size_t kept = 0;

	for (size_t i = 0; i < def->nr_mentions; i++)
		if (def->mentions[i].trigger || !unwanted(&def->mentions[i], context))
			def->mentions[kept++] = def->mentions[i];
	def->nr_mentions = kept;
}

static void __noreturn refuse_unknown_option(const char *word)
{
	struct buf known = {};

	for (enum key key = 0; key < NR_KEYS; key++)
		if (strchr(keywords[key].word, '='))
			buf_printf(&known, "%s%s", known.length ? ", " : "", keywords[key].word);
	refuse(EINVAL, word, "unknown option: use one of %s", buf_string(&known));
}

static void parse_source(struct definition *def, const char *word, enum dialect dialect)
{
	const bool optional = dialect == AS_CONFIG && *word == '?';
	const char *name = word + optional;

	if (optional && (!*name || is_option(name) || key_of(name) != NR_KEYS))
		refuse(EINVAL, word, "'?' goes directly before a source");
	def->group = def->nr_mentions;
	definition_add(def, (struct mention){ .name = name, .optional = optional });
}

/* @previous is the key of the word before. Returns that of this one. */
static enum key parse_word(struct definition *def, const char *word, enum key previous,
			   enum dialect dialect)
{
	const enum key key = key_of(word);

	if (dialect != AS_SHOWN)
		check_closed(word);
	if (previous == KEY_CPUS && isdigit((u8)*word) && !strchr(word, ':')) {
		buf_printf(&def->more_cpus, ",%s", word);
		return KEY_CPUS;
	}
	if (key != NR_KEYS) {
		if (dialect != AS_SHOWN && !keywords[key].add && def->given[key] &&
		    strcmp(def->given[key], word))
			refuse(EINVAL, word, "the option was already given another value");
		if (keywords[key].flags & TRIGGER)
			def->group = def->nr_mentions;
		definition_give(def, key, word);
		def->optional[key] = false;
	} else if (dialect == AS_CONFIG && optional_key_of(word) != NR_KEYS) {
		const enum key wished = optional_key_of(word);

		def->optional[wished] |= !def->given[wished];
		definition_give(def, wished, word + 1);
	} else if (dialect == AS_CONFIG && negated_key_of(word) != NR_KEYS) {
		def->negated[negated_key_of(word)] = true;
	} else if (!is_option(word) || (dialect == AS_CONFIG && *word == '?')) {
		parse_source(def, word, dialect);
	} else if (dialect == AS_SHOWN) {
		buf_printf(&def->unknown, " %s", word);
	} else {
		refuse_unknown_option(word);
	}
	return key;
}

static const char *uncommented(const char *word, enum dialect dialect)
{
	return word && dialect == AS_CONFIG && *word == '#' ? NULL : word;
}

/* The name is set even if a later word is refused. It is NULL if there is no word. */
void definition_parse(struct definition *def, const char *text, enum dialect dialect)
{
	const char *after_line = strchrnul(text + strspn(text, SEPARATORS), '\n');
	enum key previous = NR_KEYS;
	size_t length = 0;
	const char *word;
	char *rest;

	*def = (struct definition){ .text = xstrdup(text) };
	/* Nothing holds a name together. */
	rest = def->text + strspn(text, SEPARATORS);
	def->name = *rest ? uncommented(strsep(&rest, SEPARATORS), dialect) : NULL;
	if (dialect == AS_WRITTEN && after_line[strspn(after_line, SEPARATORS)])
		refuse(EINVAL, "", "a definition is one line");
	while (def->name && (word = uncommented(next_word(&rest), dialect))) {
		length += strlen(word) + 1;
		if (dialect == AS_CONFIG && strlen(word) > MAX_CONFIG_WORD &&
		    key_of(word) != KEY_FILTER)
			refuse(EINVAL, "", "a word of %zu bytes is too long for a source or a setting",
			       strlen(word));
		if (dialect != AS_SHOWN && length > MAX_TEXT)
			refuse(EINVAL, "", "the definition is longer than %d bytes", MAX_TEXT);
		previous = parse_word(def, word, previous, dialect);
	}
	if (dialect != AS_SHOWN && def->name && !def->nr_mentions)
		refuse(EINVAL, "", "the event has no source");
	if (dialect != AS_SHOWN && def->leading && !definition_count_sources(def))
		refuse(EINVAL, "", "the filter has no source; put it after the trigger that it is for");
}

static void check_mention(const struct mention *mention)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT };
	const char *name = mention->name, *word = mention_word(mention);
	bool known;

	check_closed(name);
	filters_check(mention->filters, word);
	if (is_probe(name))
		return;
	if (strlen(name) >= PERSISTENT_SOURCE_NAME_SIZE)
		refuse(EINVAL, word, "the source's name is too long");
	if (is_wait(name)) {
		check_wait(name, word);
		return;
	}
	if (is_breakpoint(name) || is_pmu_event(name)) {
		/* A system of tracepoints may be called "mem". */
		if (mention->trigger && (is_pmu_event(name) || isdigit((u8)name[strlen("mem:")])))
			refuse(EINVAL, word, TRIGGER_RULE);
		return;
	}
	known = source_numbers(name, &attr) || strchr(name, ':');
	if (mention->trigger && (!known || attr.type != PERF_TYPE_TRACEPOINT))
		refuse(EINVAL, word, TRIGGER_RULE);
	if (!known)
		refuse(ENOENT, word, "unknown source or option");
}

void definition_check_mentions(const struct definition *def)
{
	for (size_t i = 0; i < def->nr_mentions; i++)
		check_mention(&def->mentions[i]);
}

void definition_settle(struct definition *def)
{
	def->mode = PERSISTENT_MODE_OVERWRITE;
	def->size = DEFAULT_SIZE;
	check_event_name(def->name);
	definition_check_mentions(def);
	for (enum key key = 0; key < NR_KEYS; key++) {
		const char *word = def->given[key];

		if (word && keywords[key].settle && !keywords[key].settle(def, word_value(word)))
			refuse(EINVAL, word, "%s", keywords[key].rule);
	}

	if (def->period && def->freq)
		refuse(EINVAL, def->given[KEY_FREQ], "period and freq exclude each other");
	if (def->cgroup && def->pid)
		refuse(EINVAL, def->given[KEY_PID], "pid and cgroup exclude each other");
	if (strlen(def->name) > MAX_NAME_WITH_SNAPSHOTS &&
	    (def->snapshots || def->given[KEY_SNAPSHOT_ON]))
		refuse(EINVAL, def->name,
		       "the event's name leaves no room for --snapN; it may have %d characters",
		       MAX_NAME_WITH_SNAPSHOTS);
	if (def->mode != PERSISTENT_MODE_COUNT)
		return;
	for (enum key key = 0; key < NR_KEYS; key++)
		if (def->given[key] && keywords[key].flags & SAMPLING)
			refuse(EINVAL, def->given[key], "mode=count takes no samples");
	def->size = 0;
}

void definition_free(struct definition *def)
{
	free(def->text);
	free(def->mentions);
	free(def->cpus);
	free(def->cgroup);
	buf_free(&def->more_cpus);
	buf_free(&def->unknown);
	*def = (struct definition){};
}

size_t definition_count_sources(const struct definition *def)
{
	size_t count = 0;

	for (size_t i = 0; i < def->nr_mentions; i++)
		count += !def->mentions[i].trigger;
	return count;
}

/* A mention by name comes before one from a glob or a set. */
const struct mention *definition_find_source(const struct definition *def, const char *name)
{
	const struct mention *found = NULL;

	for (size_t i = 0; i < def->nr_mentions; i++) {
		const struct mention *source = &def->mentions[i];

		if (source->trigger || strcmp(source->name, name))
			continue;
		if (!source->set && !source->matched)
			return source;
		if (!found || source->set)
			found = source;
	}
	return found;
}

bool definition_asks_to_count(const struct definition *def)
{
	return def->given[KEY_MODE] &&
	       !strcmp(word_value(def->given[KEY_MODE]), modes[PERSISTENT_MODE_COUNT]);
}

bool definition_has_filter(const struct definition *def)
{
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (def->mentions[i].filters)
			return true;
	return false;
}

bool shown_has_trigger(const char *text)
{
	struct definition def;
	bool found;

	definition_parse(&def, text, AS_SHOWN);
	found = definition_count_sources(&def) < def.nr_mentions;
	definition_free(&def);
	return found;
}

bool shown_survives(const char *text)
{
	struct definition def;
	bool found;

	definition_parse(&def, text, AS_SHOWN);
	found = def.given[KEY_SURVIVE];
	definition_free(&def);
	return found;
}
