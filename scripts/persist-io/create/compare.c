// SPDX-License-Identifier: GPL-2.0
/*
 * Tells 'persist-ctl apply' whether existing events mean what a definition does.
 * Judging the definition is left to the module: here a bad word just differs.
 */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "create/plan.h"
#include "machine/host.h"
#include "module/instance.h"
#include "module/request.h"

enum setting { SIZE, MODE, PERIOD, FREQ, CPUS, CALLCHAIN, NR_SETTINGS };

static const char *const keys[NR_SETTINGS] = {
	"size=", "mode=", "period=", "freq=", "cpus=", "callchain",
};

struct trigger {
	const char *word;
	struct selector source;
};

struct definition {
	/* Each setting's word in one spelling, or NULL. */
	char *settings[NR_SETTINGS];
	struct selector *sources;
	size_t nr_sources;
	struct trigger *triggers;
	size_t nr_triggers;
};

static char *spell_size(const char *word)
{
	static const char units[] = "kmg";
	const char *const value = word + strlen(keys[SIZE]);
	u64 size = sysconf(_SC_PAGESIZE);
	char *rest;
	const u64 number = strtoull(value, &rest, 10);
	const char *const unit = *rest ? strchr(units, tolower((u8)*rest)) : NULL;
	const int shift = unit ? 10 * (unit - units + 1) : 0;

	rest += !!unit;
	if (!isdigit((u8)*value) || !number || number > (u64)MAX_SIZE >> shift ||
	    (*rest && strcasecmp(rest, "B") && (!unit || strcasecmp(rest, "iB"))))
		return xstrdup(word);
	while (size < number << shift)
		size *= 2;
	return size >> 20 ? xasprintf("size=%lluM", size >> 20) : xasprintf("size=%lluK", size >> 10);
}

static char *spell_rate(const char *word, const char *key)
{
	const char *value = word + strlen(key);

	value += *value == '+';
	while (value[0] == '0' && value[1])
		value++;
	return xasprintf("%s%s", key, value);
}

/* Frees @cpus. */
static char *spell_cpus(struct cpulist *cpus)
{
	struct buf out = {};

	buf_str(&out, keys[CPUS]);
	cpulist_print(&out, cpus);
	free(cpus);
	buf_string(&out);
	return out.data;
}

static void set(struct definition *def, enum setting which, char *spelt)
{
	free(def->settings[which]);
	def->settings[which] = spelt;
}

static void settle(struct definition *def, const char *const *given)
{
	const char *const mode = given[MODE] ?: "mode=overwrite";
	struct cpulist *cpus = given[CPUS] ? cpulist_parse(given[CPUS] + strlen(keys[CPUS])) :
					     host_cpus("possible");

	set(def, MODE, xstrdup(mode));
	if (strcmp(mode, "mode=count"))
		set(def, SIZE, given[SIZE] ? spell_size(given[SIZE]) :
					     xasprintf("size=%dK", DEFAULT_SIZE >> 10));
	for (enum setting rate = PERIOD; rate <= FREQ; rate++)
		if (given[rate])
			set(def, rate, spell_rate(given[rate], keys[rate]));
	set(def, CPUS, cpus ? spell_cpus(cpus) : xstrdup(given[CPUS]));
	if (given[CALLCHAIN])
		set(def, CALLCHAIN, xstrdup(given[CALLCHAIN]));
}

static enum setting find_setting(const char *word)
{
	for (enum setting which = 0; which < CALLCHAIN; which++)
		if (!strncmp(word, keys[which], strlen(keys[which])))
			return which;
	return strcmp(word, keys[CALLCHAIN]) ? NR_SETTINGS : CALLCHAIN;
}

static void add_trigger(struct definition *def, const char *word)
{
	struct trigger *trigger = &def->triggers[def->nr_triggers++];
	const char *name = word + strlen(FREEZE_ON);

	trigger->word = word;
	selector_identify(&trigger->source,
			  strcmp(name, "warn") ? name : "error_report:error_report_end");
}

static bool is_trigger(const struct definition *def, struct selector *source)
{
	for (size_t i = 0; i < def->nr_triggers; i++)
		if (selector_same(source, &def->triggers[i].source))
			return true;
	return false;
}

/* The result points into @words. */
static void parse(struct definition *def, char *const *words, size_t count)
{
	const char *given[NR_SETTINGS] = {};
	struct buf cpus = {};

	*def = (struct definition){
		.sources = xcalloc(count + 1, sizeof(*def->sources)),
		.triggers = xcalloc(count + 1, sizeof(*def->triggers)),
	};
	for (size_t i = 0; i < count; i++) {
		const char *const word = words[i];
		const enum setting which = find_setting(word);

		if (which != NR_SETTINGS) {
			if (given[which] && strcmp(given[which], word))
				refuse(EINVAL, word, "the option was already given another value");
			given[which] = word;
		} else if (!strncmp(word, FREEZE_ON, strlen(FREEZE_ON))) {
			add_trigger(def, word);
		} else if (strchr(word, '=')) {
			refuse(EINVAL, word, "unknown option");
		} else if (cpus.length && isdigit((u8)*word) && !strchr(word, ':')) {
			buf_printf(&cpus, ",%s", word);
		} else if (strcmp(word, "disabled")) {
			selector_identify(&def->sources[def->nr_sources++], word);
		}
		if (which == CPUS && !cpus.length)
			buf_str(&cpus, word);
	}
	given[CPUS] = cpus.length ? buf_string(&cpus) : NULL;
	settle(def, given);
	buf_free(&cpus);
}

/* What the module does with one source, whether or not the definition says so. */
static const char *rate_of(const struct definition *def, const struct selector *source)
{
	static char default_freq[32];

	if (def->settings[PERIOD] || def->settings[FREQ])
		return def->settings[PERIOD] ?: def->settings[FREQ];
	snprintf(default_freq, sizeof(default_freq), "freq=%d", DEFAULT_FREQ);
	return is_discrete(&source->attr) ? "period=1" : default_freq;
}

static void need_same(const char *recording, const char *wanted, const char *present)
{
	if (wanted && !present)
		refuse(EEXIST, wanted, "'%s' was made without it", recording);
	if (!wanted && present)
		refuse(EEXIST, present, "'%s' has it, but the line does not", recording);
	if (wanted && strcmp(wanted, present))
		refuse(EEXIST, wanted, "'%s' has %s", recording, present);
}

static void need_same_triggers(const char *recording, const struct definition *wanted,
			       const struct definition *present)
{
	for (size_t i = 0; i < wanted->nr_triggers; i++)
		if (!is_trigger(present, &wanted->triggers[i].source))
			need_same(recording, wanted->triggers[i].word, NULL);
	for (size_t i = 0; i < present->nr_triggers; i++)
		if (!is_trigger(wanted, &present->triggers[i].source))
			need_same(recording, NULL, present->triggers[i].word);
}

/* Marks in @recorded the wanted sources that @recording has. */
static void compare_event(const char *recording, const struct definition *wanted, bool *recorded)
{
	char *const path = xasprintf(INSTANCES "/%s/definition", recording);
	size_t length, count = 0;
	char *const text = read_file(AT_FDCWD, path, &length);
	struct definition present;
	char **words;

	if (!text)
		refuse(errno, recording, "cannot read its definition: %m");
	if (!length)
		refuse(EEXIST, recording, "an event that was opened through perf has this name");
	words = xcalloc(length, sizeof(*words));
	for (char *rest = text; rest && *rest;)
		words[count++] = strsep(&rest, "\n ");
	parse(&present, words + 1, count - 1);

	need_same(recording, wanted->settings[MODE], present.settings[MODE]);
	need_same(recording, wanted->settings[SIZE], present.settings[SIZE]);
	need_same(recording, wanted->settings[CPUS], present.settings[CPUS]);
	need_same(recording, wanted->settings[CALLCHAIN], present.settings[CALLCHAIN]);
	need_same_triggers(recording, wanted, &present);
	if (wanted->settings[PERIOD] && wanted->settings[FREQ])
		refuse(EINVAL, wanted->settings[FREQ], "period and freq exclude each other");

	for (size_t i = 0; i < present.nr_sources; i++) {
		struct selector *const source = &present.sources[i];
		bool found = false;

		/* A trigger is recorded, at every hit, whether or not it is also listed. */
		if (is_trigger(wanted, source))
			continue;
		for (size_t j = 0; j < wanted->nr_sources; j++)
			if (selector_same(source, &wanted->sources[j]))
				found = recorded[j] = true;
		if (!found)
			need_same(recording, NULL, source->name);
		need_same(recording, rate_of(wanted, source), rate_of(&present, source));
	}

	for (enum setting which = 0; which < NR_SETTINGS; which++)
		free(present.settings[which]);
	free(present.sources);
	free(present.triggers);
	free(words);
	free(text);
	free(path);
}

/* Prints the sources that none of the events has. Any other difference is a refusal. */
int command_compare(const struct arguments *arguments)
{
	char *events = arguments->words[0];
	struct definition wanted;
	struct buf out = {};
	bool *recorded;

	parse(&wanted, arguments->words + 1, arguments->count - 1);
	recorded = xcalloc(wanted.nr_sources + 1, sizeof(*recorded));
	while (events)
		compare_event(strsep(&events, " "), &wanted, recorded);

	for (size_t i = 0; i < wanted.nr_sources; i++)
		if (!recorded[i] && !is_trigger(&wanted, &wanted.sources[i]))
			buf_printf(&out, "%s\n", wanted.sources[i].name);
	buf_print(&out);
	buf_free(&out);
	free(recorded);
	return EXIT_SUCCESS;
}
