// SPDX-License-Identifier: GPL-2.0
/* Tells of the records that a change of size discards. */
#include <stdlib.h>

#include "create/shrink.h"
#include "definition/print.h"
#include "module/instance.h"

struct shrink {
	char *sizes;	/* "from 512K to 4K a CPU" */
	u64 records;
	bool is_recording;
};

static bool count_records(struct instance *instance, const char *event, u64 *records)
{
	bool known;

	if (!instance_load(instance, event, false))
		return false;
	known = instance->activity;
	if (known)
		*records = instance->activity->records;
	else
		instance_free(instance);
	return known;
}

/* Returns false unless @todo would shrink rings that overwrite. Any others refuse to lose records. */
static bool shrinks(struct shrink *shrink, const struct amendment *todo)
{
	struct definition old = {}, new = {};
	struct instance instance;

	*shrink = (struct shrink){};
	if (!todo->size || !keywords[KEY_SIZE].settle(&new, word_value(todo->size)) ||
	    !count_records(&instance, todo->event, &shrink->records))
		return false;
	old.size = instance.buffer_size;
	shrink->is_recording = instance.enabled;
	if (new.size < old.size && !strcmp(instance.mode, "overwrite")) {
		char *from = definition_spell(&old, KEY_SIZE), *to = definition_spell(&new, KEY_SIZE);

		shrink->sizes = xasprintf("from %s to %s a CPU", word_value(from), word_value(to));
		free(from);
		free(to);
	}
	instance_free(&instance);
	return shrink->sizes;
}

void amend_and_note_loss(struct amendment *todo, const char *prefix)
{
	struct instance after;
	struct shrink shrink;
	const bool smaller = shrinks(&shrink, todo);
	u64 left;

	amend_event(todo, false);
	/* Not by "lost", which also grows with all that a busy ring overwrites meanwhile. */
	if (smaller && count_records(&after, todo->event, &left)) {
		if (left < shrink.records)
			note("%sshrinking '%s' %s discarded %s%llu of its %llu records", prefix,
			     todo->event, shrink.sizes, shrink.is_recording ? "about " : "",
			     shrink.records - left, shrink.records);
		instance_free(&after);
	}
	free(shrink.sizes);
}

void foretell_loss(const struct amendment *todo, const char *prefix)
{
	struct shrink shrink;

	if (!shrinks(&shrink, todo))
		return;
	note("%sshrinking '%s' %s would discard the oldest records, if they do not all fit; it has %llu",
	     prefix, todo->event, shrink.sizes, shrink.records);
	free(shrink.sizes);
}
