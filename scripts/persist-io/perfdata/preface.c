// SPDX-License-Identifier: GPL-2.0
/* Writes a dump's head. It comes first, so that a file that is cut short still has it. */
#include <stdlib.h>

#include "base/pack.h"
#include "perfdata/blocks.h"
#include "perfdata/preface.h"
#include "recording/format.h"
#include "recording/pauses.h"

struct boot {
	struct machine *machine;
	bool needs_strings;
};

/* As a rule there is one; a dump of an archive may have one for each boot. */
struct boots {
	struct boot *each;
	u32 count;
};

static u32 find_boot(struct boots *boots, struct machine *machine)
{
	u32 index = 0;

	while (index < boots->count && boots->each[index].machine != machine)
		index++;
	boots->each = xextend(boots->each, &boots->count, index + 1, sizeof(*boots->each));
	boots->each[index].machine = machine;
	return index;
}

static void pack_boot(struct buf *out, const struct boot *boot)
{
	struct machine *machine = boot->machine;
	const struct machine_facts *facts = machine->ops->facts(machine);
	char *strings = boot->needs_strings ? machine->ops->printk_formats(machine, NULL) : NULL;

	pack_text(out, facts->hostname);
	pack_text(out, facts->release);
	pack_text(out, facts->arch);
	pack_text(out, facts->cpu_description);
	pack_text(out, facts->cpu_id);
	pack_number(out, facts->nr_cpus);
	pack_number(out, facts->nr_online_cpus);
	pack_number(out, facts->page_size);
	pack_text(out, machine->ops->boot_id(machine));
	pack_number(out, machine->ops->time_slept(machine));
	pack_text(out, strings);
	free(strings);
}

static void pack_clocks(struct buf *out, const struct recording *recording)
{
	const struct persistent_info *info = &recording->info;

	pack_signed(out, info->clockid);
	pack_number(out, info->now);
	pack_number(out, info->now_real);
	pack_number(out, info->now_boot);
	pack_number(out, info->suspended);
	pack_number(out, recording->is_undated);
}

static void pack_rings(struct buf *out, const struct recording *event)
{
	pack_number(out, event->info.nr_rings);
	for (u32 i = 0; i < event->info.nr_rings; i++) {
		struct persistent_ring_info ring = {};

		pack_number(out, recording_ring(event, i, 0, &ring));
		pack_signed(out, ring.cpu);
		pack_number(out, ring.format);
	}
}

static void pack_event(struct buf *out, const struct recording *event)
{
	struct pauses pauses = {};
	struct cause cause = {};

	pack_text(out, event->info.name);
	pack_number(out, event->info.id);
	pack_number(out, event->info.origin);
	pack_number(out, event->info.mode);
	pack_number(out, event->info.created);
	pack_rings(out, event);

	pack_text(out, recording_cause(event, &cause) ? cause.source : NULL);
	pack_number(out, cause.time);
	pack_signed(out, cause.cpu);

	pauses_load(&pauses, event);
	pack_number(out, pauses.count);
	for (u32 i = 0; i < pauses.count; i++) {
		pack_number(out, pauses.each[i].from);
		pack_number(out, pauses.each[i].to);
		pack_number(out, pauses.each[i].flags);
	}
}

/* perf's copy of a format may have been mended for it, so this is the kernel's own. */
static void pack_kind(struct buf *out, const struct kind *kind, struct boots *boots,
		      const struct preface *preface)
{
	const struct source *first = kind->first;
	const u32 boot = find_boot(boots, first->machine);
	struct trace_format format = {};

	if (source_is_tracepoint(first) && trace_format_load(&format, first))
		boots->each[boot].needs_strings |= trace_format_has_string_pointer(&format);
	pack_number(out, first->event->part_index);
	pack_number(out, boot);
	pack_text(out, first->name);
	pack_bytes(out, &kind->attr, sizeof(kind->attr));
	pack_number(out, first->state);
	pack_number(out, first->changed ? first->changed + first->event->time_shift : 0);
	pack_number(out, preface->narrowed(first, preface->context));
	pack_text(out, format.system);
	pack_text(out, format.name);
	pack_text(out, format.text);
	trace_format_free(&format);

	pack_number(out, kind->nr_sources);
	for (const struct source *source = first; source; source = source->next_of_kind) {
		pack_number(out, source->id);
		pack_signed(out, source->cpu);
		pack_signed(out, source->ring);
	}
}

void preface_add(struct buf *out, const struct recording *recording, const struct preface *preface)
{
	struct buf head = {}, group = {}, kinds = {};
	struct boots boots = {};
	u32 nr_kinds = 0;

	find_boot(&boots, recording->machine);
	for (u32 i = 0; i < recording->nr_kinds; i++) {
		if (!recording->kinds[i]->in_dump)
			continue;
		pack_kind(&group, recording->kinds[i], &boots, preface);
		pack_group(&kinds, &group);
		nr_kinds++;
	}

	pack_number(&head, DUMP_VERSION);
	pack_number(&head, preface->is_whole);
	pack_clocks(&head, recording);
	pack_number(&head, boots.count);
	for (u32 i = 0; i < boots.count; i++) {
		pack_boot(&group, &boots.each[i]);
		pack_group(&head, &group);
	}
	pack_number(&head, recording_nr_events(recording));
	for (u32 i = 0; i < recording_nr_events(recording); i++) {
		pack_event(&group, recording_event(recording, i));
		pack_group(&head, &group);
	}
	pack_number(&head, nr_kinds);
	buf_add(&head, kinds.data, kinds.length);
	notes_add_blob(out, NOTE_HEAD, &head);

	free(boots.each);
	buf_free(&kinds);
	buf_free(&group);
	buf_free(&head);
}
