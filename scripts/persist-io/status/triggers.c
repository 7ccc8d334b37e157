// SPDX-License-Identifier: GPL-2.0
/* An event's triggers, freezes and snapshots, as text for people. */
#include "base/escape.h"
#include "status/triggers.h"
#include "status/units.h"

static bool has_triggers(const struct definition *def, enum use use)
{
	for (size_t i = 0; i < def->nr_mentions; i++)
		if (mention_use(&def->mentions[i]) == use)
			return true;
	return false;
}

static void add_triggers(struct buf *out, const struct instance *instance,
			 const struct definition *def, enum use use)
{
	const char *separator = instance->enabled ? "armed on " : "once started, on ";

	for (size_t i = 0; i < def->nr_mentions; i++) {
		if (mention_use(&def->mentions[i]) != use)
			continue;
		buf_str(out, separator);
		text_string(out, word_value(def->mentions[i].trigger));
		separator = ", ";
	}
}

static void add_age(struct buf *out, const struct instance *instance, const struct freeze *cause)
{
	const u64 now = instance->created + instance->age;

	add_duration(out, now > cause->time ? now - cause->time : 0);
	buf_str(out, " ago");
}

void add_freeze_cell(struct buf *out, const struct instance *instance)
{
	const struct freeze *freeze = &instance->freeze;
	struct definition def;

	if (freeze->frozen) {
		add_age(out, instance, freeze);
		buf_str(out, ", by ");
		text_string(out, freeze_is_by_hand(freeze) ? "hand" : freeze->source);
		return;
	}
	definition_parse(&def, instance->definition, AS_SHOWN);
	add_triggers(out, instance, &def, USE_FREEZE);
	definition_free(&def);
}

static bool has_had_snapshots(const struct instance *instance)
{
	return instance->snapshots_taken || instance->snapshots_missed;
}

void add_snapshots_cell(struct buf *out, const struct instance *instance)
{
	struct definition def;

	definition_parse(&def, instance->definition, AS_SHOWN);
	if (has_had_snapshots(instance))
		buf_printf(out, "%llu taken, %llu missed%s", instance->snapshots_taken,
			   instance->snapshots_missed, has_triggers(&def, USE_SNAPSHOT) ? "; " : "");
	add_triggers(out, instance, &def, USE_SNAPSHOT);
	definition_free(&def);
}

static void add_cause(struct buf *out, const struct instance *instance, const struct freeze *cause)
{
	add_age(out, instance, cause);
	buf_str(out, ", ");
	freeze_describe(out, cause, instance_boot_real(instance));
}

static void add_snapshots(struct buf *out, const struct instance *instance)
{
	add_label(out, "snapshots:");
	buf_printf(out, "%llu taken, %llu missed, %zu kept", instance->snapshots_taken,
		   instance->snapshots_missed, instance->snapshots.count);
	for (size_t i = 0; i < instance->snapshots.count; i++) {
		add_label(out, "");
		buf_printf(out, "%s: ", instance->snapshots.each[i].name);
		add_cause(out, instance, &instance->snapshots.each[i].cause);
	}
}

void add_trigger_lines(struct buf *out, const struct instance *instance)
{
	const struct freeze *freeze = &instance->freeze;
	struct definition def;

	definition_parse(&def, instance->definition, AS_SHOWN);
	if (has_triggers(&def, USE_FREEZE) && !freeze->frozen) {
		add_label(out, "freeze:");
		add_triggers(out, instance, &def, USE_FREEZE);
	}
	if (has_triggers(&def, USE_SNAPSHOT)) {
		add_label(out, "snapshot:");
		add_triggers(out, instance, &def, USE_SNAPSHOT);
	}
	if (def.given[KEY_AFTER]) {
		add_label(out, "after:");
		text_string(out, word_value(def.given[KEY_AFTER]));
		buf_str(out, " more is recorded after a trigger");
	}
	if (freeze->count) {
		add_label(out, instance->snapshot_of ? "triggered:" :
			       freeze->frozen ? "froze:" : "last froze:");
		add_cause(out, instance, freeze);
	}
	if (freeze->count > 1)
		buf_printf(out, "; %llu times in all", freeze->count);
	if (has_had_snapshots(instance) || has_triggers(&def, USE_SNAPSHOT))
		add_snapshots(out, instance);
	if (instance->untracked_waits) {
		add_label(out, "untracked:");
		buf_printf(out, "%llu wait%s that a slow- source had no room to time",
			   instance->untracked_waits, plural(instance->untracked_waits));
	}
	definition_free(&def);
}
