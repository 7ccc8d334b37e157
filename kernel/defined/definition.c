// SPDX-License-Identifier: GPL-2.0
/*
 * The text of a definition, "NAME WORD...", and of a change, "WORD...".
 */
#include <linux/ctype.h>
#include <linux/overflow.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/threads.h>

#include "defined/definition.h"
#include "lib/error.h"
#include "lib/names.h"
#include "lib/text.h"

#define DEFAULT_SIZE	SZ_512K
#define MAX_SIZE	SZ_1G
/* perf's own ceiling, unless it has been raised. */
#define MAX_FREQ	100000
#define MAX_PATH	1024
#define MAX_SNAPSHOTS	64

const char *const persistent_mode_names[] = {
	[PERSISTENT_MODE_OVERWRITE]	= "overwrite",
	[PERSISTENT_MODE_KEEP]		= "keep",
	[PERSISTENT_MODE_COUNT]		= "count",
};

const char *const persistent_use_prefixes[] = {
	[PERSISTENT_RECORDS]	= "",
	[PERSISTENT_FREEZES]	= "freeze_on=",
	[PERSISTENT_SNAPS]	= "snapshot_on=",
};

enum option { OPT_SIZE, OPT_MODE, OPT_PERIOD, OPT_FREQ, OPT_CPUS, OPT_CGROUP, OPT_PID,
	      OPT_AFTER, OPT_SNAPSHOTS, OPT_CALLCHAIN, OPT_SURVIVE, OPT_DISABLED, NR_OPTIONS };

static const char *const option_names[NR_OPTIONS] = {
	[OPT_SIZE]	= "size=",
	[OPT_MODE]	= "mode=",
	[OPT_PERIOD]	= "period=",
	[OPT_FREQ]	= "freq=",
	[OPT_CPUS]	= "cpus=",
	[OPT_CGROUP]	= "cgroup=",
	[OPT_PID]	= "pid=",
	[OPT_AFTER]	= "after=",
	[OPT_SNAPSHOTS]	= "snapshots=",
	[OPT_CALLCHAIN]	= "callchain",
	[OPT_SURVIVE]	= "survive",
	[OPT_DISABLED]	= "disabled",
};

struct parser {
	struct persistent_definition *def;
	struct persistent_refusal *why;
	bool is_change;
	/* The word that set each option. */
	const char *seen[NR_OPTIONS];
	/* The last word that named a trigger. */
	const char *trigger;
	/* The last word was part of a CPU list. */
	bool in_cpus;
	/* Where the next filter belongs, or NULL after a removal. */
	struct persistent_clause **filters;
	unsigned int nr_clauses;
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

/* The path comes out as "/a/b", or as "/" for the root. */
static int parse_cgroup(struct parser *p, const char *word, const char *value)
{
	const char *end = value + strlen(value);
	char *to;

	if (*value == '"' && end > value + 1 && end[-1] == '"') {
		value++;
		end--;
	}
	if (value == end || end - value > MAX_PATH || memchr(value, '"', end - value))
		return persistent_refuse(p->why, -EINVAL, word,
					 "cgroup must be a path of 1 to %d bytes, with no '\"' inside",
					 MAX_PATH);
	kfree(p->def->cgroup);
	to = kzalloc(end - value + 2, GFP_KERNEL);
	p->def->cgroup = to;
	if (!to)
		return persistent_refuse_nomem(p->why, word);

	*to = '/';
	while (value < end) {
		size_t len = min_t(size_t, strcspn(value, "/"), end - value);

		if (len && len <= 2 && !strncmp(value, "..", len))
			return persistent_refuse(p->why, -EINVAL, word,
						 "a cgroup's path cannot have . or .. in it");
		if (len)
			to += sprintf(to, "/%.*s", (int)len, value);
		value += len + 1;
	}
	return 0;
}

static int parse_scope(struct parser *p, enum option which, const char *word, const char *value)
{
	unsigned int pid;

	if (p->seen[OPT_CGROUP] && p->seen[OPT_PID])
		return persistent_refuse(p->why, -EINVAL, word,
					 "cgroup and pid exclude each other");
	p->def->scope_word = word;
	if (which == OPT_CGROUP)
		return parse_cgroup(p, word, value);
	if (kstrtouint(value, 10, &pid) || !pid || pid > PID_MAX_LIMIT)
		return persistent_refuse(p->why, -EINVAL, word,
					 "pid must be a number from 1 to %lu",
					 (unsigned long)PID_MAX_LIMIT);
	p->def->pid = pid;
	return 0;
}

static int parse_option(struct parser *p, enum option which, const char *word)
{
	const char *value = word + strlen(option_names[which]);
	struct persistent_definition *def = p->def;
	int mode;

	if (p->is_change && which != OPT_SIZE)
		return persistent_refuse(p->why, -EINVAL, word,
					 "only size=, sources, triggers and their filters can be changed");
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
	case OPT_CGROUP:
	case OPT_PID:
		return parse_scope(p, which, word, value);
	case OPT_AFTER:
		if (persistent_parse_duration(value, &def->after))
			return persistent_refuse(p->why, -EINVAL, word,
						 "after must be a number with ns, us, ms, s, m or h, up to 1h");
		return 0;
	case OPT_SNAPSHOTS:
		if (kstrtouint(value, 10, &def->snapshots) || !def->snapshots ||
		    def->snapshots > MAX_SNAPSHOTS)
			return persistent_refuse(p->why, -EINVAL, word,
						 "snapshots must be a number from 1 to %d",
						 MAX_SNAPSHOTS);
		return 0;
	default:
		return 0;
	}
}

static int parse_filter(struct parser *p, const char *word)
{
	const char *value = word + strlen(PERSISTENT_FILTER_WORD);
	struct persistent_clause **link;
	size_t total = strlen(value);

	if (*value != '(' || total <= 2 || persistent_text_past_brackets(value) != value + total)
		return persistent_refuse(p->why, -EINVAL, word,
					 "a filter is filter=(EXPRESSION), with one pair of brackets around it all");
	if (!p->filters)
		return persistent_refuse(p->why, -EINVAL, word, "a removal takes no filter");

	for (link = p->filters; *link; link = &(*link)->next) {
		if (!strcmp((*link)->word, word))
			return 0;
		total += strlen((*link)->word) - strlen(PERSISTENT_FILTER_WORD);
	}
	/* The compiler would say so too, but this bounds the search above. */
	if (total - 2 > PERSISTENT_FILTER_MAX)
		return persistent_refuse(p->why, -E2BIG, word,
					 "a source's filters may be at most %d bytes long",
					 PERSISTENT_FILTER_MAX);
	*link = &p->def->clauses[p->nr_clauses++];
	(*link)->word = word;
	(*link)->place = word - p->def->words;
	return 0;
}

/* Takes over @source. Overlapping globs name one twice; it must not be recorded twice. */
static struct persistent_mention *mention(struct parser *p, const char *word,
					  struct persistent_source *source)
{
	struct persistent_definition *def = p->def;
	struct persistent_mention *found, *end = def->mentions + def->nr_mentions;
	int err = 0;

	if (IS_ERR(source)) {
		/* So far it counts from the start of the word. */
		if (p->why->place)
			p->why->place += word - def->words;
		return ERR_CAST(source);
	}
	for (found = def->mentions; found < end; found++)
		if (persistent_source_same(found->source, source))
			break;

	if (found == end && def->nr_mentions < PERSISTENT_MAX_SOURCES) {
		found->source = source;
		found->word = word;
		def->nr_mentions++;
		return found;
	}
	if (found == end)
		err = persistent_refuse(p->why, -E2BIG, word, "an event has at most %d sources",
					PERSISTENT_MAX_SOURCES);
	else if (persistent_source_covers(found->source, source))
		err = 0;
	else if (persistent_source_covers(source, found->source))
		swap(found->source, source);
	else
		err = persistent_refuse(p->why, -EINVAL, word,
					"the probe was already given other arguments or another offset");
	persistent_source_put(source);
	return err ? ERR_PTR(err) : found;
}

/* As persistent_source_get(), for what follows a trigger's prefix. */
struct persistent_source *persistent_trigger_get(const char *word, const char *blame,
						 struct persistent_refusal *why)
{
	if (!strcmp(word, "warn"))
		word = "error_report:error_report_end";
	if (strchr(word, ':')) {
		struct persistent_source *source = persistent_source_get(word, blame, why);

		if (IS_ERR(source) || source->attr.type == PERF_TYPE_TRACEPOINT)
			return source;
		persistent_source_put(source);
	}
	persistent_refuse(why, -EINVAL, blame,
			  "a trigger must be a tracepoint, as system:event, a probe, warn, or a wait such as slow-runq:50ms");
	return ERR_PTR(-EINVAL);
}

static int parse_source(struct parser *p, const char *word, enum persistent_use use)
{
	const char *name = word + strlen(persistent_use_prefixes[use]);
	struct persistent_mention *said;

	if (use == PERSISTENT_RECORDS) {
		said = mention(p, word, persistent_source_get(name, word, p->why));
	} else {
		said = mention(p, word, persistent_trigger_get(name, word, p->why));
		p->trigger = word;
	}
	if (IS_ERR(said))
		return PTR_ERR(said);
	said->given[use] = said->given[use] ?: word;
	p->filters = &said->filters[use];
	return 0;
}

/* What it names is for the change to find among the event's sources. */
static int parse_removal(struct parser *p, const char *word)
{
	if (p->def->nr_removals == 2 * PERSISTENT_MAX_SOURCES)
		return persistent_refuse(p->why, -E2BIG, word, "an event has at most %d sources",
					 PERSISTENT_MAX_SOURCES);
	p->def->removals[p->def->nr_removals++] = word;
	p->filters = NULL;
	return 0;
}

static int parse_word(struct parser *p, char *word)
{
	enum persistent_use use;
	enum option which;

	if (p->in_cpus && isdigit(*word) && !strchr(word, ':'))
		return parse_cpus(p, word, word);
	p->in_cpus = false;

	for (which = 0; which < NR_OPTIONS; which++) {
		const char *name = option_names[which];

		if (strchr(name, '=') ? str_has_prefix(word, name) : !strcmp(word, name))
			return parse_option(p, which, word);
	}
	if (p->is_change && *word == '!')
		return parse_removal(p, word);
	if (str_has_prefix(word, PERSISTENT_FILTER_WORD))
		return parse_filter(p, word);
	use = persistent_use_of(word);
	if (use == PERSISTENT_RECORDS && word[strcspn(word, "=/(\"")] == '=')
		return persistent_refuse(p->why, -EINVAL, word,
					 "unknown option: use size=, mode=, period=, freq=, cpus=, filter=, cgroup=, pid=, freeze_on=, snapshot_on=, snapshots= or after=");
	return parse_source(p, word, use);
}

/* Returns the one line's text in *@line. */
static int take_line(struct parser *p, char **line)
{
	char *more, *word;

	*line = p->def->words + strspn(p->def->words, PERSISTENT_SEPARATORS);
	more = strchr(*line, '\n');
	word = more ? persistent_text_word(&more) : NULL;
	if (word)
		return persistent_refuse(p->why, -EINVAL, word, "a write holds one %s, on one line",
					 p->is_change ? "change" : "definition");
	return 0;
}

static int parse_words(struct parser *p, char *rest)
{
	const char *unclosed;
	char *word;
	int err = 0;

	p->filters = &p->def->filters;
	while (!err && (word = persistent_text_held_word(&rest, &unclosed))) {
		if (unclosed) {
			persistent_refuse(p->why, -EINVAL, word, "this %c is never closed",
					  *unclosed);
			p->why->place = unclosed - p->def->words + 1;
			return -EINVAL;
		}
		err = parse_word(p, word);
		cond_resched();
	}
	p->def->size_word = p->seen[OPT_SIZE] ?: p->def->name;
	return err;
}

/* A filter that nothing obeys would be a trap. */
static int check_leading_filters(struct parser *p)
{
	const struct persistent_definition *def = p->def;
	unsigned int i;

	for (i = 0; i < def->nr_mentions; i++)
		if (def->mentions[i].given[PERSISTENT_RECORDS])
			return 0;
	if (!def->filters)
		return 0;
	return persistent_refuse(p->why, -EINVAL, def->filters->word,
				 "the filter has no source; put it after the source or trigger that it is for");
}

static int parse(struct parser *p)
{
	struct persistent_definition *def = p->def;
	char *rest;
	int err = take_line(p, &rest);

	if (err)
		return err;
	def->name = persistent_text_word(&rest);
	if (!def->name)
		return persistent_refuse(p->why, -EINVAL, NULL,
					 "the definition is empty: write NAME SOURCE...");
	def->size = DEFAULT_SIZE;
	err = persistent_check_name(def->name, p->why) ?: parse_words(p, rest);
	if (err)
		return err;
	if (!def->nr_mentions)
		return persistent_refuse(p->why, -EINVAL, def->name, "the event has no source");

	def->callchain = p->seen[OPT_CALLCHAIN];
	def->survive = p->seen[OPT_SURVIVE];
	def->disabled = p->seen[OPT_DISABLED];
	if (def->mode == PERSISTENT_MODE_COUNT) {
		const char *clash = p->seen[OPT_CALLCHAIN] ?: p->seen[OPT_PERIOD] ?:
				    p->seen[OPT_FREQ] ?: p->seen[OPT_AFTER] ?:
				    p->seen[OPT_SNAPSHOTS] ?: p->seen[OPT_SURVIVE] ?: p->trigger;

		if (clash)
			return persistent_refuse(p->why, -EINVAL, clash,
						 "mode=count takes no samples");
		def->size = 0;
	}
	return check_leading_filters(p);
}

static int parse_change(struct parser *p)
{
	const struct persistent_definition *def = p->def;
	char *rest;
	int err = take_line(p, &rest) ?: parse_words(p, rest) ?: check_leading_filters(p);

	if (!err && !def->size && !def->nr_mentions && !def->nr_removals)
		return persistent_refuse(p->why, -EINVAL, NULL,
					 "the change is empty: write size=SIZE, SOURCE or !SOURCE");
	return err;
}

/* What to count is the caller's business, and how to record it is ours. */
static int take_attr(struct parser *p, const struct perf_event_attr *attr)
{
	struct perf_event_attr *own = &p->def->mentions[0].source->attr;

	if (!attr)
		return 0;
	p->def->has_attr = true;
	own->size = attr->size;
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

/* With room for whatever @text may turn out to hold. */
static struct persistent_definition *alloc_definition(const char *text)
{
	size_t len = strlen(text) + 1, words = 0, filters = 0, removals = 0;
	struct persistent_definition *def;
	const char *at;

	for (at = text; *at; words++) {
		filters += !!str_has_prefix(at, PERSISTENT_FILTER_WORD);
		removals += *at == '!';
		at += strcspn(at, PERSISTENT_SEPARATORS);
		at += strspn(at, PERSISTENT_SEPARATORS);
	}
	words = min_t(size_t, words, PERSISTENT_MAX_SOURCES);

	def = kvzalloc(struct_size(def, mentions, words) + filters * sizeof(*def->clauses) +
		       removals * sizeof(*def->removals) + len, GFP_KERNEL);
	if (!def || !zalloc_cpumask_var(&def->cpus, GFP_KERNEL)) {
		kvfree(def);
		return NULL;
	}
	def->clauses = (void *)(def->mentions + words);
	def->removals = (void *)(def->clauses + filters);
	def->words = memcpy(def->removals + removals, text, len);
	return def;
}

static struct persistent_definition *outcome(struct persistent_definition *def, int err)
{
	if (!err)
		return def;
	persistent_definition_free(def);
	return ERR_PTR(err);
}

/* @attr, unless NULL, tells more of the first source than text can. */
struct persistent_definition *persistent_definition_parse(const char *text,
							  const struct perf_event_attr *attr,
							  struct persistent_refusal *why)
{
	struct parser p = { .def = alloc_definition(text), .why = why };

	if (!p.def)
		return ERR_PTR(persistent_refuse_nomem(why, NULL));
	return outcome(p.def, parse(&p) ?: take_attr(&p, attr));
}

/* @name is the event's, and must outlast the result. */
struct persistent_definition *persistent_definition_parse_change(const char *text, const char *name,
								 struct persistent_refusal *why)
{
	struct parser p = { .def = alloc_definition(text), .why = why, .is_change = true };

	if (!p.def)
		return ERR_PTR(persistent_refuse_nomem(why, NULL));
	p.def->name = name;
	return outcome(p.def, parse_change(&p));
}

void persistent_definition_free(struct persistent_definition *def)
{
	unsigned int i;

	if (!def)
		return;
	for (i = 0; i < def->nr_mentions; i++)
		if (def->mentions[i].source)
			persistent_source_put(def->mentions[i].source);
	kfree(def->cgroup);
	free_cpumask_var(def->cpus);
	kvfree(def);
}
