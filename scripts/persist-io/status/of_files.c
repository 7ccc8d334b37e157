// SPDX-License-Identifier: GPL-2.0
/* status -i: the event as it was when the newest file was made, and the records of all the files. */
#include "status/of_files.h"
#include "status/status.h"
#include "status/stored.h"

static void name_sources(struct instance *instance, const struct recording *recording,
			 const struct recording *event)
{
	struct activity *activity = instance->activity;

	activity->counts = xcalloc(recording->nr_kinds, sizeof(*activity->counts));
	for (u32 i = 0; i < recording->nr_kinds; i++)
		if (recording->kinds[i]->first->event == event && !recording->kinds[i]->hidden)
			activity->counts[activity->nr_sources++].name = xstrdup(recording->kinds[i]->name);
}

void status_of_files(struct buf *out, const struct recording *recording, u32 index, bool as_json)
{
	const struct recording *event = recording_event(recording, index);
	const struct saved_event saved = saved_describe(event);
	struct json json = { .out = out };
	struct instance instance;
	const bool is_known = status_unpack(&instance, saved.status);

	/* perf's own files, and dumps that are cut short or of version 1, have only their records. */
	if (!is_known) {
		instance_free(&instance);
		instance = (struct instance){
			.name = xstrdup(event->info.name),
			.activity = xcalloc(1, sizeof(*instance.activity)),
		};
		name_sources(&instance, recording, event);
	}
	instance.saved = &saved;
	activity_load_rings(instance.activity, event);
	if (as_json && is_known)
		instance_json(&json, &instance, true);
	else if (as_json)
		instance_brief_json(&json, &instance);
	else if (is_known)
		instance_text(out, &instance);
	else
		instance_brief_text(out, &instance);
	buf_str(out, as_json ? "\n" : "");
	instance_free(&instance);
}
