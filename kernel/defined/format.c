// SPDX-License-Identifier: GPL-2.0
/*
 * An event's definition as it now is, in words that parse to the same.
 */
#include <linux/slab.h>

#include "defined/definition.h"
#include "defined/format.h"
#include "defined/role.h"
#include "defined/state.h"
#include "lib/text.h"

/**
 * struct line - the text, which is made twice: first only to learn its length
 * @event: its subject
 * @text: NULL that first time
 * @size: the room there
 * @len: what has been put so far
 * @model: the first source's role, if there is a second
 * @shared: bit N is set if every source has @model's filter N, which then leads
 */
struct line {
	const struct persistent_event *event;
	char *text;
	size_t size;
	size_t len;
	const struct persistent_role *model;
	u64 shared;
};

static __printf(2, 3) void put(struct line *line, const char *fmt, ...)
{
	size_t room = line->size - min(line->size, line->len);
	va_list args;

	va_start(args, fmt);
	line->len += vsnprintf(room ? line->text + line->len : NULL, room, fmt, args);
	va_end(args);
}

/* The bit for @wanted among the first filters of @role, or 0. */
static u64 bit_of(const struct persistent_role *role, const char *wanted)
{
	const char *word;
	u64 bit = 1;

	for_each_filter_word(word, role) {
		if (!bit || !strcmp(word, wanted))
			return bit;
		bit <<= 1;
	}
	return 0;
}

/* Or a filter for 'syscalls:*' would come out hundreds of times. */
static void find_shared(struct line *line)
{
	const struct persistent_role *first = NULL;
	unsigned int i;

	line->shared = U64_MAX;
	for (i = 0; i < line->event->nr_sources; i++) {
		const struct persistent_role *role = tap_listed(defined_of(line->event)->taps[i]);
		const char *word;
		u64 has = 0;

		if (!role)
			continue;
		line->model = first;
		first = first ?: role;
		for_each_filter_word(word, role)
			has |= bit_of(first, word);
		line->shared &= has;
		cond_resched();
	}
}

static bool leads(const struct line *line, const char *word)
{
	return line->model && line->shared & bit_of(line->model, word);
}

static void put_sources(struct line *line)
{
	const char *word;
	unsigned int i;

	if (line->model)
		for_each_filter_word(word, line->model)
			if (leads(line, word))
				put(line, " %s", word);
	for (i = 0; i < line->event->nr_sources; i++) {
		const struct persistent_tap *tap = defined_of(line->event)->taps[i];

		if (!tap_listed(tap))
			continue;
		put(line, " %s", tap->source->word);
		for_each_filter_word(word, tap_listed(tap))
			if (!leads(line, word))
				put(line, " %s", word);
		cond_resched();
	}
}

static void put_options(struct line *line)
{
	const struct persistent_event *event = line->event;
	const struct persistent_defined *defined = defined_of(event);
	u64 after = event->freeze.fuse.delay;
	const char *unit = persistent_duration_unit(&after);

	if (event->buffer_size >= SZ_1M)
		put(line, " size=%lluM", event->buffer_size / SZ_1M);
	else if (event->buffer_size)
		put(line, " size=%lluK", event->buffer_size / SZ_1K);
	put(line, " mode=%s", persistent_mode_names[event->mode]);
	if (defined->period)
		put(line, " period=%llu", defined->period);
	if (defined->freq)
		put(line, " freq=%llu", defined->freq);
	if (defined->has_cpus)
		put(line, " cpus=%*pbl", cpumask_pr_args(&event->cpus));
	if (event->cgroup && strpbrk(event->cgroup, PERSISTENT_SEPARATORS "()#"))
		put(line, " cgroup=\"%s\"", event->cgroup);
	else if (event->cgroup)
		put(line, " cgroup=%s", event->cgroup);
	if (event->pid)
		put(line, " pid=%d", event->pid);
	if (defined->snapshots)
		put(line, " snapshots=%u", defined->snapshots);
	if (after)
		put(line, " after=%llu%s", after, unit);
	put(line, "%s%s%s", defined->callchain ? " callchain" : "",
	    event->logbook.survives ? " survive" : "", defined->disabled ? " disabled" : "");
}

static void put_triggers(struct line *line, enum persistent_use use)
{
	const char *word;
	unsigned int i;

	for (i = 0; i < line->event->nr_sources; i++) {
		const struct persistent_tap *tap = defined_of(line->event)->taps[i];
		const struct persistent_role *role = tap_role(tap, use);

		if (!role)
			continue;
		/* The word itself may have left the arguments to a source that has since gone. */
		if (tap->source->is_probe)
			put(line, " %s%s", persistent_use_prefixes[use], tap->source->word);
		else
			put(line, " %s", role->word);
		for_each_filter_word(word, role)
			put(line, " %s", word);
	}
}

static void put_all(struct line *line)
{
	line->len = 0;
	put(line, "%s", line->event->name);
	put_sources(line);
	put_options(line);
	put_triggers(line, PERSISTENT_FREEZES);
	put_triggers(line, PERSISTENT_SNAPS);
	put(line, "\n");
}

/* Returns a string to kvfree(), or NULL. */
char *persistent_definition_format(const struct persistent_event *event)
{
	struct line line = { .event = event };

	lockdep_assert_held(&event->lock);
	/* No text would bring such an attribute back. */
	if (defined_of(event)->has_attr)
		return kzalloc(1, GFP_KERNEL);

	find_shared(&line);
	put_all(&line);
	line.size = line.len + 1;
	line.text = kvmalloc(line.size, GFP_KERNEL);
	if (line.text)
		put_all(&line);
	return line.text;
}
