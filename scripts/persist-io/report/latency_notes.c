// SPDX-License-Identifier: GPL-2.0
/* Says what the records cannot tell about each kind of wait, and what to record instead. */
#include <stdint.h>

#include "report/latency.h"

static const struct subject {
	const char *sources;
	const char *set;
	const char *slow_word;
	enum role slow_role;
} subjects[NR_SECTIONS] = {
	[TOPIC_SCHED] = { "task switches", "@sched", "slow-runq:", ROLE_SLOW_RUNQ },
	[TOPIC_SYSCALL] = { "calls' entries and returns", "@syscalls", "slow-syscall:",
			    ROLE_SLOW_SYSCALL },
	[TOPIC_IO] = { "requests' issues and completions", "@io", "slow-io:", ROLE_SLOW_IO },
};

#define add_note(section, ...) \
	(buf_printf(&(section)->notes, __VA_ARGS__), buf_char(&(section)->notes, '\0'))

static void note_flaws(struct section *section, const struct subject *subject, u32 flaws)
{
	const char *how = flaws & FLAW_SAMPLED ? "for only some hits" :
			  flaws & FLAW_SCOPED ? "for only a process or a cgroup" :
			  flaws & FLAW_FILTERED ? "through a filter" : "on only some CPUs";

	if (flaws & FLAW_ABSENT)
		add_note(section, "The records have no %s; add %s.", subject->sources, subject->set);
	else
		add_note(section, "The %s were recorded %s, so they cannot be paired; record all of %s, or use %s.",
			 subject->sources, how, subject->set, subject->slow_word);
}

/* Returns whether the waits after a wakeup are all there. */
static bool note_wakeups(struct section *section, const struct roles *roles)
{
	if ((roles->has[ROLE_WAKING] && !roles->role_flaws[ROLE_WAKING]) ||
	    (roles->has[ROLE_WAKEUP] && !roles->role_flaws[ROLE_WAKEUP]))
		return true;
	if (roles->has[ROLE_WAKING] || roles->has[ROLE_WAKEUP])
		add_note(section, "Only some wakeups were recorded, so waits after the others are left out.");
	else
		add_note(section, "No wakeups were recorded, so only waits after a preemption count; add @sched.");
	return false;
}

static void note_calls(struct section *section, const struct roles *roles)
{
	const enum role enter = roles->has[ROLE_ENTER] && roles->has[ROLE_EXIT] ? ROLE_ENTER :
										   ROLE_NAMED_ENTER;

	if (enter == ROLE_NAMED_ENTER)
		add_note(section, "Only the calls whose syscalls:* sources were recorded count.");
	if ((roles->role_flaws[enter] | roles->role_flaws[enter + 1]) &
	    (FLAW_FILTERED | FLAW_SCOPED))
		add_note(section, "Only the calls that the event's filter, process or cgroup takes count.");
}

static void note_hidden(struct section *section, const struct recording *teller, enum topic topic,
			const struct blind_spots *spots)
{
	if (spots->unseen[topic])
		add_note(section, "For %.3f s some CPU's records are lost, so no wait in that time is measured; a larger --size keeps more.",
			 spots->unseen[topic] / 1e9);
	if (topic == TOPIC_SCHED && spots->broken_switches)
		add_note(section, "Switches are missing in %llu place%s with no loss to explain it, as from a filter; waits across those are left out.",
			 spots->broken_switches, plural(spots->broken_switches));
	else if (recording_is_adopted(teller))
		add_note(section, "The event is adopted, so any filter of it is unknown; these figures assume none.");
}

static void judge(struct latency *latency, enum topic topic)
{
	const struct blind_spots spots = waits_blind_spots(latency->waits);
	const struct roles *roles = waits_roles(latency->waits);
	const struct subject *subject = &subjects[topic];
	struct section *section = &latency->sections[topic];
	bool is_whole = !spots.unseen[topic] && !(topic == TOPIC_SCHED && spots.broken_switches);

	if (roles->flaws[topic]) {
		note_flaws(section, subject, roles->flaws[topic]);
	} else {
		if (topic == TOPIC_SCHED)
			is_whole &= note_wakeups(section, roles);
		if (topic == TOPIC_SYSCALL)
			note_calls(section, roles);
		note_hidden(section, roles->teller[topic], topic, &spots);
		if (roles->changed[topic] > latency->report->total.first_time) {
			add_note(section, "Waits that began before %.6f are left out, since a change to their sources came then.",
				 roles->changed[topic] / 1e9);
			is_whole = false;
		}
		section->is_measured = section->histogram.count || is_whole;
	}
	section->is_told = section->is_measured || roles->has[subject->slow_role];
	if (section->is_measured && section->only_slow)
		add_note(section, "Only %s tells of %llu of them, which the percentiles and the histogram leave out.",
			 subject->slow_word, section->only_slow);
}

void latency_judge(struct latency *latency)
{
	const struct roles *roles = waits_roles(latency->waits);

	latency->has_switches = !(roles->flaws[TOPIC_SCHED] & ~FLAW_SOME_CPUS);
	latency->has_interrupts = !roles->flaws[TOPIC_IRQ];
	latency->has_throttles = roles->has[ROLE_THROTTLE] && roles->throttles_since != UINT64_MAX;
	latency->pauses = waits_blind_spots(latency->waits).pauses;
	for (enum topic topic = 0; topic < NR_SECTIONS; topic++)
		judge(latency, topic);
}
