// SPDX-License-Identifier: GPL-2.0
/*
 * The text of a definition: "NAME WORD...".
 */
#include <linux/ctype.h>
#include <linux/overflow.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "defined/definition.h"
#include "lib/error.h"
#include "lib/names.h"
#include "lib/text.h"

#define DEFAULT_SIZE	SZ_512K
#define MAX_SIZE	SZ_1G
/* perf's own ceiling, unless it has been raised. */
#define MAX_FREQ	100000
#define FREEZE_ON	"freeze_on="

const char *const persistent_mode_names[] = {
	[PERSISTENT_MODE_OVERWRITE]	= "overwrite",
	[PERSISTENT_MODE_KEEP]		= "keep",
	[PERSISTENT_MODE_COUNT]		= "count",
};

enum option { OPT_SIZE, OPT_MODE, OPT_PERIOD, OPT_FREQ, OPT_CPUS, OPT_CALLCHAIN, OPT_DISABLED,
	      NR_OPTIONS };

static const char *const option_names[NR_OPTIONS] = {
	[OPT_SIZE]	= "size=",
	[OPT_MODE]	= "mode=",
	[OPT_PERIOD]	= "period=",
	[OPT_FREQ]	= "freq=",
	[OPT_CPUS]	= "cpus=",
	[OPT_CALLCHAIN]	= "callchain",
	[OPT_DISABLED]	= "disabled",
};

struct parser {
	struct persistent_definition *def;
	struct persistent_refusal *why;
	/* The word that set each option. */
	const char *seen[NR_OPTIONS];
	/* The last word that named a trigger. */
	const char *trigger;
	/* The last word was part of a CPU list. */
	bool in_cpus;
};

static int parse_cpus(struct parser *p, const char *word, const char *range)
{
	unsigned int first, last, cpu;
	char text[24], *dash;

	if (strscpy(text, range, sizeof(text)) < 0)
		text[0] = '\0';
	dash = strchr(text, '-');
	if (dash)
		*dash = '\0';
	if (kstrtouint(text, 10, &first) || kstrtouint(dash ? dash + 1 : text, 10, &last) ||
	    first > last)
		return persistent_refuse(p->why, -EINVAL, word,
					 "cpus must be a list of numbers and ranges, such as 0-3,8");

	for (cpu = first; cpu <= last; cpu++) {
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
			return persistent_refuse(p->why, -EINVAL, word,
						 "no such CPU: this machine can have %*pbl",
						 cpumask_pr_args(cpu_possible_mask));
		cpumask_set_cpu(cpu, p->def->cpus);
	}
	p->in_cpus = true;
	return 0;
}

static int parse_rate(struct parser *p, const char *word, const char *value, u64 max, u64 *rate)
{
	if (kstrtou64(value, 10, rate) || !*rate || *rate > max)
		return persistent_refuse(p->why, -EINVAL, word,
					 "the value must be a number from 1 to %llu", max);
	if (p->def->period && p->def->freq)
		return persistent_refuse(p->why, -EINVAL, word,
					 "period and freq exclude each other");
	return 0;
}

static int parse_option(struct parser *p, enum option which, const char *word)
{
	const char *value = word + strlen(option_names[which]);
	struct persistent_definition *def = p->def;
	int mode;

	if (p->seen[which] && strcmp(p->seen[which], word))
		return persistent_refuse(p->why, -EINVAL, word,
					 "the option was already given another value");
	p->seen[which] = word;

	switch (which) {
	case OPT_SIZE:
		if (persistent_parse_size(value, &def->size) || !def->size || def->size > MAX_SIZE)
			return persistent_refuse(p->why, -EINVAL, word,
						 "size must be a whole number of bytes, K, M or G, from 1 to 1G");
		def->size = roundup_pow_of_two(max_t(u64, def->size, PAGE_SIZE));
		return 0;
	case OPT_MODE:
		mode = match_string(persistent_mode_names, ARRAY_SIZE(persistent_mode_names),
				    value);
		if (mode < 0)
			return persistent_refuse(p->why, -EINVAL, word,
						 "mode must be overwrite, keep or count");
		def->mode = mode;
		return 0;
	case OPT_PERIOD:
		return parse_rate(p, word, value, S64_MAX, &def->period);
	case OPT_FREQ:
		return parse_rate(p, word, value, MAX_FREQ, &def->freq);
	case OPT_CPUS:
		return parse_cpus(p, word, value);
	default:
		return 0;
	}
}

/* Decimal, or hexadecimal after 0x. */
static int parse_number(const char *text, u64 *value)
{
	return kstrtou64(text, strncasecmp(text, "0x", 2) ? 10 : 16, value);
}

/* "system:event" or "TYPE:CONFIG". A system's name can start with a digit: 9p. */
static int resolve_pair(struct persistent_source *source, const char *left, const char *right)
{
	struct trace_event_file *trace;
	u64 type;

	if (!parse_number(left, &type)) {
		source->type = type;
		return type > U32_MAX || parse_number(right, &source->config) ? -ERANGE : 0;
	}

	trace = trace_get_event_file(NULL, left, right);
	if (IS_ERR(trace))
		return -ENOENT;
	source->trace = trace;
	source->type = PERF_TYPE_TRACEPOINT;
	source->config = trace->event_call->event.type;
	return 0;
}

static void put_source(const struct persistent_source *source)
{
	if (source->trace)
		trace_put_event_file(source->trace);
}

/* @source's name is the end of @word, which is restored. */
static int resolve_source(struct parser *p, char *word, struct persistent_source *source)
{
	char *colon = strchr(word, ':');
	int err;

	if (strlen(source->name) >= PERSISTENT_SOURCE_NAME_SIZE)
		return persistent_refuse(p->why, -EINVAL, word, "the source's name is too long");
	if (!colon) {
		if (persistent_generic_event(source->name, &source->type, &source->config))
			return 0;
		return persistent_refuse(p->why, -ENOENT, word, "unknown source or option");
	}

	*colon = '\0';
	err = resolve_pair(source, source->name, colon + 1);
	*colon = ':';
	if (err == -ENOENT)
		return persistent_refuse(p->why, err, word, "no such tracepoint");
	if (err)
		return persistent_refuse(p->why, -EINVAL, word,
					 "TYPE:CONFIG must be a 32-bit and a 64-bit number");
	return 0;
}

static int add_source(struct parser *p, const char *word, const struct persistent_source *source)
{
	struct persistent_definition *def = p->def;
	struct persistent_source *same;

	/* Overlapping globs name a source twice; it must not be recorded twice. */
	for (same = def->sources; same < def->sources + def->nr_sources; same++) {
		if (same->type == source->type && same->config == source->config) {
			same->trigger = same->trigger ?: source->trigger;
			same->listed |= source->listed;
			put_source(source);
			return 0;
		}
	}
	if (def->nr_sources == PERSISTENT_MAX_SOURCES) {
		put_source(source);
		return persistent_refuse(p->why, -E2BIG, word, "an event has at most %d sources",
					 PERSISTENT_MAX_SOURCES);
	}
	def->sources[def->nr_sources++] = *source;
	return 0;
}

static int parse_source(struct parser *p, char *word)
{
	struct persistent_source source = { .name = word, .listed = true };

	return resolve_source(p, word, &source) ?: add_source(p, word, &source);
}

static int parse_trigger(struct parser *p, char *word)
{
	struct persistent_source source = { .name = word + strlen(FREEZE_ON), .trigger = word };
	int err = 0;

	if (!strcmp(source.name, "warn")) {
		source.name = "error_report:error_report_end";
		if (resolve_pair(&source, "error_report", "error_report_end"))
			return persistent_refuse(p->why, -ENOENT, word, "no such tracepoint");
	} else if (strchr(source.name, ':')) {
		err = resolve_source(p, word, &source);
	}
	if (err)
		return err;
	if (source.type != PERF_TYPE_TRACEPOINT)
		return persistent_refuse(p->why, -EINVAL, word,
					 "a trigger must be a tracepoint, as system:event, or warn");
	p->trigger = word;
	return add_source(p, word, &source);
}

static int parse_word(struct parser *p, char *word)
{
	enum option which;

	if (p->in_cpus && isdigit(*word) && !strchr(word, ':'))
		return parse_cpus(p, word, word);
	p->in_cpus = false;

	for (which = 0; which < NR_OPTIONS; which++) {
		const char *name = option_names[which];

		if (strchr(name, '=') ? str_has_prefix(word, name) : !strcmp(word, name))
			return parse_option(p, which, word);
	}
	if (str_has_prefix(word, FREEZE_ON))
		return parse_trigger(p, word);
	if (strchr(word, '='))
		return persistent_refuse(p->why, -EINVAL, word,
					 "unknown option: use size=, mode=, period=, freq=, cpus= or freeze_on=");
	return parse_source(p, word);
}

static int parse(struct parser *p)
{
	struct persistent_definition *def = p->def;
	char *rest = def->words, *more, *word;
	int err;

	rest += strspn(rest, PERSISTENT_SEPARATORS);
	more = strchr(rest, '\n');
	word = more ? persistent_text_word(&more) : NULL;
	if (word)
		return persistent_refuse(p->why, -EINVAL, word,
					 "a write holds one definition, on one line");

	def->name = persistent_text_word(&rest);
	if (!def->name)
		return persistent_refuse(p->why, -EINVAL, NULL,
					 "the definition is empty: write NAME SOURCE...");
	err = persistent_check_name(def->name, p->why);
	while (!err && (word = persistent_text_word(&rest))) {
		err = parse_word(p, word);
		cond_resched();
	}
	if (err)
		return err;
	if (!def->nr_sources)
		return persistent_refuse(p->why, -EINVAL, def->name, "the event has no source");

	def->callchain = p->seen[OPT_CALLCHAIN];
	def->disabled = p->seen[OPT_DISABLED];
	def->size_word = p->seen[OPT_SIZE] ?: def->name;
	if (def->mode == PERSISTENT_MODE_COUNT) {
		const char *clash = p->seen[OPT_CALLCHAIN] ?: p->seen[OPT_PERIOD] ?:
				    p->seen[OPT_FREQ] ?: p->trigger;

		if (clash)
			return persistent_refuse(p->why, -EINVAL, clash,
						 "mode=count takes no samples");
		def->size = 0;
	}
	return 0;
}

/* What to count is the caller's business, and how to record it is ours. */
static int take_attr(struct parser *p, const struct perf_event_attr *attr)
{
	struct perf_event_attr *own;

	if (!attr)
		return 0;
	own = kzalloc(sizeof(*own), GFP_KERNEL);
	if (!own)
		return persistent_refuse_nomem(p->why, NULL);
	p->def->attr = own;

	own->size = attr->size;
	own->type = attr->type;
	own->config = attr->config;
	own->config1 = attr->config1;
	own->config2 = attr->config2;
	own->bp_type = attr->bp_type;
	own->precise_ip = attr->precise_ip;
	own->pinned = attr->pinned;
	own->exclusive = attr->exclusive;
	own->exclude_user = attr->exclude_user;
	own->exclude_kernel = attr->exclude_kernel;
	own->exclude_hv = attr->exclude_hv;
	own->exclude_idle = attr->exclude_idle;
	own->exclude_host = attr->exclude_host;
	own->exclude_guest = attr->exclude_guest;
	if (memcmp(own, attr, sizeof(*own)))
		return persistent_refuse(p->why, -EINVAL, p->def->name,
					 "the attribute may only say what to count; give the rest as options");
	return 0;
}

static unsigned int count_words(const char *text)
{
	unsigned int n;

	for (n = 0; *text; n++) {
		text += strcspn(text, PERSISTENT_SEPARATORS);
		text += strspn(text, PERSISTENT_SEPARATORS);
	}
	return n;
}

struct persistent_definition *persistent_definition_parse(const char *text,
							  const struct perf_event_attr *attr,
							  struct persistent_refusal *why)
{
	unsigned int room = min_t(unsigned int, count_words(text), PERSISTENT_MAX_SOURCES);
	struct persistent_definition *def;
	size_t head = struct_size(def, sources, room), len = strlen(text) + 1;
	struct parser p = { .why = why };
	int err;

	def = kvzalloc(head + len, GFP_KERNEL);
	if (!def || !zalloc_cpumask_var(&def->cpus, GFP_KERNEL)) {
		kvfree(def);
		return ERR_PTR(persistent_refuse_nomem(why, NULL));
	}
	def->bytes = head + len;
	def->words = memcpy((char *)def + head, text, len);
	def->size = DEFAULT_SIZE;

	p.def = def;
	err = parse(&p) ?: take_attr(&p, attr);
	if (err) {
		persistent_definition_free(def);
		return ERR_PTR(err);
	}
	return def;
}

/* A line that parses to the same definition. Returns a string to kvfree(), or NULL. */
char *persistent_definition_format(const struct persistent_definition *def)
{
	/* The sources fit in what held them; a CPU list can come out longer. */
	size_t size = def->bytes + 8 * nr_cpu_ids + 128, len;
	unsigned int i;
	char *text;

	/* A trigger that is listed too may come out twice in the longer of its spellings. */
	for (i = 0; i < def->nr_sources; i++)
		if (def->sources[i].trigger)
			size += strlen(def->sources[i].name);
	text = kvmalloc(size, GFP_KERNEL);
	if (!text)
		return NULL;

	len = scnprintf(text, size, "%s", def->name);
	for (i = 0; i < def->nr_sources; i++)
		if (def->sources[i].listed)
			len += scnprintf(text + len, size - len, " %s", def->sources[i].name);
	if (def->size >= SZ_1M)
		len += scnprintf(text + len, size - len, " size=%lluM", def->size / SZ_1M);
	else if (def->size)
		len += scnprintf(text + len, size - len, " size=%lluK", def->size / SZ_1K);
	len += scnprintf(text + len, size - len, " mode=%s", persistent_mode_names[def->mode]);
	if (def->period)
		len += scnprintf(text + len, size - len, " period=%llu", def->period);
	if (def->freq)
		len += scnprintf(text + len, size - len, " freq=%llu", def->freq);
	if (!cpumask_empty(def->cpus))
		len += scnprintf(text + len, size - len, " cpus=%*pbl", cpumask_pr_args(def->cpus));
	len += scnprintf(text + len, size - len, "%s%s", def->callchain ? " callchain" : "",
			 def->disabled ? " disabled" : "");
	for (i = 0; i < def->nr_sources; i++)
		if (def->sources[i].trigger)
			len += scnprintf(text + len, size - len, " %s", def->sources[i].trigger);
	scnprintf(text + len, size - len, "\n");
	return text;
}

void persistent_definition_free(struct persistent_definition *def)
{
	unsigned int i;

	for (i = 0; i < def->nr_sources; i++)
		put_source(&def->sources[i]);
	kfree(def->attr);
	free_cpumask_var(def->cpus);
	kvfree(def);
}
