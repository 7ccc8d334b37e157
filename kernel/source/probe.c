// SPDX-License-Identifier: GPL-2.0
/*
 * What the words of all probes have in common: "KIND:PLACE(ARG,...)".
 */
#include <linux/atomic.h>
#include <linux/ctype.h>
#include <linux/slab.h>

#include "source/lookup.h"
#include "source/probe.h"

#define ARG_SEPARATORS	" \t\r,"
/* With the name of its event, it fits in a command to tracefs. */
#define MAX_WORD	1900

/* The first of @stops that is outside double quotes, or the end. */
static char *find_unquoted(char *text, const char *stops)
{
	bool quoted = false;

	for (; *text && (quoted || !strchr(stops, *text)); text++)
		quoted ^= *text == '"';
	return text;
}

/* tracefs would cut an argument at any kind of blank, and read the rest as another. */
static bool is_plain(const char *arg)
{
	for (; *arg; arg++)
		if (!isascii(*arg) || !isgraph(*arg))
			return false;
	return true;
}

int persistent_probe_refuse_arg(const struct persistent_lookup *lookup,
				const struct persistent_probe_word *word, unsigned int index,
				const char *cause)
{
	int err = persistent_lookup_refuse(lookup, -EINVAL, "argument %u: %s", index + 1, cause);

	persistent_lookup_point_at(lookup, word->args[index] - word->text);
	return err;
}

static int split_args(const struct persistent_lookup *lookup, struct persistent_probe_word *word,
		      char *rest)
{
	char *end = rest + strlen(rest);

	if (end == rest || end[-1] != ')')
		return persistent_lookup_refuse(lookup, -EINVAL,
						"a probe's arguments are in round brackets, with nothing after them");
	end[-1] = '\0';

	for (rest += strspn(rest, ARG_SEPARATORS); *rest; rest += strspn(rest, ARG_SEPARATORS)) {
		if (word->nr_args == PERSISTENT_PROBE_MAX_ARGS)
			return persistent_lookup_refuse(lookup, -E2BIG,
							"a probe has at most %d arguments",
							PERSISTENT_PROBE_MAX_ARGS);
		word->args[word->nr_args] = rest;
		rest = find_unquoted(rest, ARG_SEPARATORS);
		if (*rest)
			*rest++ = '\0';
		if (!is_plain(word->args[word->nr_args]))
			return persistent_probe_refuse_arg(lookup, word, word->nr_args,
							   "it may hold only printable ASCII, and no blank");
		word->nr_args++;
	}
	return 0;
}

/* Returns an ERR_PTR(), or something to kfree(). Cuts the arguments off the source's name. */
struct persistent_probe_word *persistent_probe_split(const struct persistent_lookup *lookup)
{
	size_t size = strlen(lookup->source->word) + 1;
	struct persistent_probe_word *word;
	char *bracket;
	int err = 0;

	if (size - 1 > MAX_WORD)
		return ERR_PTR(persistent_lookup_refuse(lookup, -E2BIG,
							"a probe with its arguments has at most %d bytes",
							MAX_WORD));
	word = kzalloc(struct_size(word, text, size), GFP_KERNEL);
	if (!word)
		return ERR_PTR(persistent_lookup_nomem(lookup));
	memcpy(word->text, lookup->source->word, size);

	word->place = strchr(word->text, ':') + 1;
	bracket = find_unquoted(word->place, "(");
	if (*bracket) {
		*bracket = '\0';
		lookup->name[bracket - word->text] = '\0';
		err = split_args(lookup, word, bracket + 1);
	}
	if (err) {
		kfree(word);
		return ERR_PTR(err);
	}
	lookup->source->is_probe = true;
	return word;
}

/* A name that no other probe of ours has, and that shows @label as far as tracefs allows. */
void persistent_probe_name_event(char event[PERSISTENT_PROBE_EVENT_SIZE], const char *label)
{
	static atomic_t serial;

	snprintf(event, PERSISTENT_PROBE_EVENT_SIZE, "persistent_%.24s_%u", label,
		 (unsigned int)atomic_inc_return(&serial));
	for (; *event; event++)
		if (!isascii(*event) || !isalnum(*event))
			*event = '_';
}
