// SPDX-License-Identifier: GPL-2.0
/* Counts the waits of each topic, and keeps the longest and the one that was a trigger. */
#include <stdlib.h>

#include "report/latency.h"
#include "select/filter.h"

struct undecided {
	int tid;
	struct incident *incident;
};

static struct incident *incident_new(struct latency *latency, const struct interval *wait)
{
	struct incident *incident = xcalloc(1, sizeof(*incident));
	const struct frame *frames;

	incident->wait = *wait;
	incident->wait.end = NULL;
	incident->wait.stack = NULL;
	incident->wait.corrects = NULL;
	if (wait->kind == INTERVAL_RUNNABLE)
		blame_find(&incident->blame, latency->waits, wait);
	if (wait->stack)
		incident->depth = symbols_stack(latency->report->symbols, wait->stack, &frames);
	if (incident->depth)
		incident->frames = memcpy(xcalloc(incident->depth, sizeof(*frames)), frames,
					  incident->depth * sizeof(*frames));
	return incident;
}

static void incident_free(struct incident *incident)
{
	if (incident)
		free(incident->frames);
	free(incident);
}

static void push(struct section *section, struct incident *incident)
{
	u32 place = section->nr_worst++;

	if (place == section->room)
		section->worst = xextend(section->worst, &section->room, 2 * place + 1,
					 sizeof(*section->worst));
	for (; place; place = (place - 1) / 2) {
		struct incident *parent = section->worst[(place - 1) / 2];

		if (incident_length(parent) <= incident_length(incident))
			break;
		section->worst[place] = parent;
	}
	section->worst[place] = incident;
}

static void replace_shortest(struct section *section, struct incident *incident)
{
	struct incident **heap = section->worst;
	u32 place = 0;

	incident_free(heap[0]);
	for (u32 child = 1; child < section->nr_worst; child = 2 * place + 1) {
		if (child + 1 < section->nr_worst &&
		    incident_length(heap[child + 1]) < incident_length(heap[child]))
			child++;
		if (incident_length(heap[child]) >= incident_length(incident))
			break;
		heap[place] = heap[child];
		place = child;
	}
	heap[place] = incident;
}

static struct section *section_of(struct latency *latency, const struct interval *wait)
{
	return &latency->sections[interval_topic(wait->kind)];
}

/* Takes over @made, which may be NULL: explaining a wait costs too much to do it for all. */
static void count(struct latency *latency, const struct interval *wait, struct incident *made)
{
	struct section *section = section_of(latency, wait);
	const u64 length = wait->to - wait->from;

	if (wait->is_lone) {
		section->only_slow++;
	} else {
		histogram_add(&section->histogram, length, 1);
		if (length > section->max_measured)
			section->max_measured = length;
	}
	if (section->nr_worst < latency->top)
		push(section, made ?: incident_new(latency, wait));
	else if (length > incident_length(section->worst[0]))
		replace_shortest(section, made ?: incident_new(latency, wait));
	else
		incident_free(made);
}

static struct undecided *undecided_of(struct latency *latency, int tid)
{
	return tidmap_get(&latency->undecided, tid, sizeof(struct undecided));
}

static void settle(struct latency *latency, struct undecided *undecided)
{
	struct incident *incident = undecided->incident;

	undecided->incident = NULL;
	if (incident && waits_selected(latency->waits, &incident->wait))
		count(latency, &incident->wait, incident);
	else
		incident_free(incident);
}

/* A thread's process and cgroup show only in its own records, and the user may be asking for those. */
static void decide(struct latency *latency, const struct interval *running)
{
	struct undecided *undecided = undecided_of(latency, running->tid);

	if (!undecided->incident)
		return;
	undecided->incident->wait.pid = running->pid;
	undecided->incident->wait.cgroup = running->cgroup;
	settle(latency, undecided);
}

static void put_off(struct latency *latency, const struct interval *wait)
{
	struct undecided *undecided = undecided_of(latency, wait->tid);

	settle(latency, undecided);
	undecided->incident = incident_new(latency, wait);
}

static void settle_all(struct latency *latency)
{
	struct undecided *undecided = (void *)latency->undecided.slots;

	for (size_t i = 0; i < latency->undecided.nr_slots; i++)
		settle(latency, &undecided[i]);
}

static bool is_trigger(const struct latency *latency, const struct interval *wait)
{
	const struct cause *trigger = &latency->trigger;
	const struct item *end = wait->end;

	return latency->trigger_is_wait && end->event == latency->frozen &&
	       end->cpu == trigger->cpu && end->sample.time == trigger->time &&
	       !strcmp(end->sample.source->name, trigger->source);
}

static bool is_same(const struct interval *wait, const struct interval *like)
{
	return wait->from == like->from && wait->to == like->to && wait->cpu == like->cpu;
}

/* Returns how many of the worst cases it has taken out. */
static u32 weed(struct section *section, const struct interval *like)
{
	const u32 before = section->nr_worst;

	section->nr_worst = 0;
	for (u32 i = 0; i < before; i++) {
		struct incident *incident = section->worst[i];

		if (incident->wait.is_lone || !is_same(&incident->wait, like)) {
			push(section, incident);
			continue;
		}
		histogram_add(&section->histogram, incident_length(incident), -1);
		incident_free(incident);
	}
	return before - section->nr_worst;
}

static void take_back(struct latency *latency, const struct interval *wait)
{
	struct section *section = section_of(latency, wait);

	if (waits_selected(latency->waits, wait) && !weed(section, wait))
		histogram_add(&section->histogram, wait->to - wait->from, -1);
}

static void take(void *context, const struct interval *interval)
{
	struct latency *latency = context;

	if (interval->kind == INTERVAL_RUNNING && interval->tid && latency->undecided.count)
		decide(latency, interval);
	if (interval->kind != INTERVAL_RUNNABLE && interval->kind != INTERVAL_SYSCALL &&
	    interval->kind != INTERVAL_IO)
		return;
	if (is_trigger(latency, interval)) {
		incident_free(latency->incident);
		latency->incident = incident_new(latency, interval);
	}
	if (interval->corrects && !interval->corrects->is_lone)
		take_back(latency, interval->corrects);
	else if (interval->is_repeat)
		return;
	if ((!interval_is_of_stranger(interval) ||
	     stream_selects_cgroup(latency->report->stream, interval->cgroup)) &&
	    waits_selected(latency->waits, interval))
		count(latency, interval, NULL);
	else if (interval_is_of_stranger(interval))
		put_off(latency, interval);
}

static int longest_first(const void *first, const void *second)
{
	const struct incident *a = *(struct incident *const *)first;
	const struct incident *b = *(struct incident *const *)second;

	if (incident_length(a) != incident_length(b))
		return incident_length(a) > incident_length(b) ? -1 : 1;
	return (a->wait.from > b->wait.from) - (a->wait.from < b->wait.from);
}

static void find_trigger(struct latency *latency)
{
	const struct recording *recording = latency->report->recording;

	for (u32 i = 0; !latency->frozen && i < recording_nr_events(recording); i++)
		if (recording_cause(recording_event(recording, i), &latency->trigger))
			latency->frozen = recording_event(recording, i);
	latency->trigger_is_wait =
		latency->frozen && value_of(latency->trigger.source, "persistent:slow_");
}

static void finish(struct section *section)
{
	if (section->nr_worst) {
		qsort(section->worst, section->nr_worst, sizeof(*section->worst), longest_first);
		section->max = incident_length(section->worst[0]);
	}
	/* After weed(), the longest may be gone, or one that had made way may now be it. */
	if (section->histogram.count)
		section->max_measured =
			histogram_percentile(&section->histogram, 100, section->max_measured);
	if (section->histogram.count && section->max_measured > section->max + section->max / 100)
		section->max = section->max_measured;
	if (section->max_measured > section->max)
		section->max_measured = section->max;
}

struct latency *latency_read(struct report *report, u64 default_top)
{
	struct latency *latency = xcalloc(1, sizeof(*latency));
	const struct waits_client client = {
		.take = take,
		.context = latency,
		.wants_repeats = true,
		.wants_holders = true,
	};

	latency->report = report;
	latency->top = report->top ?: default_top;
	find_trigger(latency);
	latency->waits = waits_open(report, &client);
	while (report_next(report))
		;
	waits_end(latency->waits);
	settle_all(latency);
	latency_judge(latency);
	waits_close(latency->waits);
	latency->waits = NULL;
	for (u32 i = 0; i < NR_SECTIONS; i++)
		finish(&latency->sections[i]);
	return latency;
}

void latency_free(struct latency *latency)
{
	for (u32 i = 0; i < NR_SECTIONS; i++) {
		struct section *section = &latency->sections[i];

		for (u32 j = 0; j < section->nr_worst; j++)
			incident_free(section->worst[j]);
		free(section->worst);
		buf_free(&section->notes);
	}
	tidmap_free(&latency->undecided);
	incident_free(latency->incident);
	free(latency);
}
