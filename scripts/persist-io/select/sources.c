// SPDX-License-Identifier: GPL-2.0
/* Which sources -e means. */
#include <stdlib.h>

#include "base/escape.h"
#include "recording/format.h"
#include "select/sources.h"

/* How many sources a message lists. */
#define MAX_LISTED 10

struct search {
	const struct recording *recordings;
	size_t count;
	struct patterns *found;
};

/* The label of an adopted tracepoint need not be the name that show prints. */
static bool kind_matches(const struct kind *kind, const char *pattern)
{
	struct trace_format format;
	bool found;

	if (kind->hidden)
		return false;
	found = pattern_matches(pattern, kind->first->name);
	if (!found && recording_is_adopted(kind->first->event) && source_is_tracepoint(kind->first) &&
	    trace_format_load(&format, kind->first)) {
		char *name = trace_format_source_name(&format, kind->first);

		found = pattern_matches(pattern, name);
		free(name);
		trace_format_free(&format);
	}
	return found;
}

static bool has_match(const struct recording *recording, const char *pattern)
{
	for (u32 i = 0; i < recording->nr_kinds; i++) {
		const struct kind *kind = recording->kinds[i];

		/* The marks' source comes with the first mark, which a follower may wait for. */
		if (kind_matches(kind, pattern) ||
		    (!recording_is_adopted(kind->first->event) && pattern_matches(pattern, MARK_SOURCE)))
			return true;
	}
	return false;
}

static bool try_pattern(const struct search *search, const char *pattern)
{
	for (size_t i = 0; i < search->count; i++) {
		if (has_match(&search->recordings[i], pattern)) {
			patterns_add(search->found, pattern);
			return true;
		}
	}
	return false;
}

static void list_once(struct patterns *names, const struct kind *kind)
{
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(names->each[i], kind->name))
			return;
	if (!kind->hidden && names->count <= MAX_LISTED)
		patterns_add(names, kind->name);
}

static void __noreturn no_such_source(const struct search *search, const char *pattern)
{
	struct patterns names = {};
	struct buf text = {};

	for (size_t i = 0; i < search->count; i++) {
		const struct recording *recording = &search->recordings[i];

		buf_printf(&text, "%s%s", i ? "+" : "", recording_name(recording));
		for (u32 kind = 0; kind < recording->nr_kinds; kind++)
			list_once(&names, recording->kinds[kind]);
	}
	buf_str(&text, "' matches '");
	text_string(&text, pattern);
	buf_str(&text, "'; it has");
	for (size_t i = 0; i < names.count; i++) {
		buf_str(&text, i ? ", " : " ");
		text_string(&text, i < MAX_LISTED ? names.each[i] : "...");
	}
	die("no source of '%s", buf_string(&text));
}

/* The commas in PMU/TERM,TERM/ part no sources. Slashes after a colon are not a PMU's. */
static size_t first_source_length(const char *list)
{
	size_t length = strcspn(list, ",/:");
	const char *closing = list[length] == '/' ? strchr(list + length + 1, '/') : NULL;

	return closing ? closing - list + strcspn(closing, ",") : strcspn(list, ",");
}

static void resolve_list(const struct search *search, const char *list)
{
	if (try_pattern(search, list))
		return;
	do {
		size_t length = first_source_length(list);
		char *pattern = xasprintf("%.*s", (int)length, list);

		if (!try_pattern(search, pattern))
			no_such_source(search, pattern);
		free(pattern);
		list += length;
	} while (*list++);
}

void sources_resolve(struct selection *selection, const struct recording *recordings, size_t count)
{
	const struct search search = { recordings, count, &selection->sources };
	struct patterns lists = selection->sources;

	selection->sources = (struct patterns){};
	for (size_t i = 0; i < lists.count; i++)
		resolve_list(&search, lists.each[i]);
	patterns_free(&lists);
}

bool sources_want(const struct selection *selection, const struct kind *kind)
{
	for (size_t i = 0; i < selection->sources.count; i++)
		if (kind_matches(kind, selection->sources.each[i]))
			return true;
	return !selection->sources.count;
}
