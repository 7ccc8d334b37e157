// SPDX-License-Identifier: GPL-2.0
/* Merges the stacks that have the same source, labels and functions, for report/pprof.c. */
#include <stdlib.h>

#include "report/profile.h"
#include "report/weigh.h"

#define NO_FILE ""
#define KERNEL_FILE "[kernel]"

struct builder {
	struct profile *profile;
	struct report *report;
	struct counts measures;	/* the index is the place in the profile's array */
	struct counts threads;	/* by measure, pid and name */
	struct counts labels;	/* by thread and cgroup; the same goes for the index */
	struct buf name;
};

static bool is_clock(const struct source *source)
{
	return source->attr.type == PERF_TYPE_SOFTWARE &&
	       (source->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		source->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

/* By the names, since the files of an archive each have their own sources. */
static u32 find_measure(struct builder *builder, const struct recording *event,
			const struct source *source, const char *name)
{
	struct profile *profile = builder->profile;
	const u32 of_event = profile_string(profile, event->info.name);
	const struct count *key = counts_get(&builder->measures, of_event, 0, name);

	if (key->index == profile->nr_measures) {
		const u32 of_source = profile_string(profile, name);

		profile->measures = xextend(profile->measures, &profile->nr_measures, key->index + 1,
					    sizeof(*profile->measures));
		profile->measures[key->index] = (struct measure){
			.event = profile->strings.all[of_event]->name,
			.source = profile->strings.all[of_source]->name,
			.is_clock = source && is_clock(source),
		};
	}
	return key->index;
}

static struct count *enter_labels(struct builder *builder, u32 measure, const struct weighed *stack)
{
	const struct count *thread = counts_get(&builder->threads, measure, stack->pid, stack->comm);
	struct count *key = counts_get(&builder->labels, thread->index, 0, stack->cgroup ?: "");
	struct profile *profile = builder->profile;

	if (key->index >= profile->nr_labels)
		profile->labels = xextend(profile->labels, &profile->nr_labels, 2 * key->index + 1,
					  sizeof(*profile->labels));
	if (!key->value++) {
		struct labels *labels = &profile->labels[key->index];

		labels->measure = measure;
		labels->pid = stack->pid;
		labels->comm = profile_string(profile, stack->comm);
		labels->cgroup = profile_string(profile, key->name);
		labels->service =
			profile_string(profile, service_of(&builder->report->services, stack->cgroup));
	}
	return counts_get(&profile->nodes, 0, key->index, "");
}

static u32 find_function(struct profile *profile, const char *file, const char *name)
{
	return counts_get(&profile->functions, counts_get(&profile->mappings, 0, 0, file)->index, 0,
			  name)->index;
}

static struct count *enter(struct profile *profile, const struct count *caller, u32 function)
{
	return counts_get(&profile->nodes, caller->index + 1, function, "");
}

static struct count *enter_frames(struct builder *builder, struct count *at,
				  const struct weighed *stack)
{
	struct profile *profile = builder->profile;

	for (size_t i = stack->depth; i--;) {
		const struct frame *frame = &stack->frames[i];
		const char *file = frame->object ?: frame->kernel ? KERNEL_FILE : NO_FILE;
		const u32 function = find_function(profile, file, frame_name(frame, &builder->name));

		/* As in the folded form, a run of frames without a symbol is one. */
		if (frame->symbol || i + 1 == stack->depth || at->id != (int)function)
			at = enter(profile, at, function);
	}
	return at;
}

static void add_stack(void *context, const struct weighed *stack)
{
	struct builder *builder = context;
	struct profile *profile = builder->profile;
	struct report *report = builder->report;
	const u32 measure =
		stack->source ? find_measure(builder, stack->event, stack->source, stack->source_name) : 0;
	struct count *at = enter_labels(builder, measure, stack);

	if (report->by_service) {
		const char *service = or_unknown(service_of(&report->services, stack->cgroup));

		at = enter(profile, at, find_function(profile, NO_FILE, service));
	}
	at = enter_frames(builder, at, stack);
	/* Viewers would show nothing of a sample that has no location. */
	if (stack->state || !stack->depth)
		at = enter(profile, at, find_function(profile, NO_FILE, stack->state ?: "[unknown]"));

	if (at->index >= profile->nr_weights)
		profile->weights = xextend(profile->weights, &profile->nr_weights, 2 * at->index + 1,
					   sizeof(*profile->weights));
	at->value++;
	profile->weights[at->index] += stack->weight;
	profile->measures[measure].stacks++;
	profile->measures[measure].weight += stack->weight;
}

/* A quiet minute's profile must have the types of the others, or pprof will not merge them. */
static void add_idle_measure(struct builder *builder)
{
	const struct recording *recording = builder->report->recording;

	for (u32 i = 0; i < recording->nr_kinds; i++) {
		const struct source *source = recording->kinds[i]->first;

		if (recording->kinds[i]->hidden)
			continue;
		find_measure(builder, source->event, source,
			     report_source_name(builder->report, source));
		return;
	}
	find_measure(builder, recording, NULL, "events");
}

void profile_read(struct profile *profile, struct report *report)
{
	struct builder builder = { .profile = profile, .report = report };

	*profile = (struct profile){};
	profile_string(profile, "");
	/* pprof takes the first for the main program, and a machine has none. */
	counts_get(&profile->mappings, 0, 0, NO_FILE);
	if (report->off_cpu)
		find_measure(&builder, report->recording, NULL, "off_cpu");
	weigh_stacks(report, add_stack, &builder);
	if (!profile->nr_measures)
		add_idle_measure(&builder);

	counts_free(&builder.measures);
	counts_free(&builder.threads);
	counts_free(&builder.labels);
	buf_free(&builder.name);
}

void profile_free(struct profile *profile)
{
	counts_free(&profile->strings);
	counts_free(&profile->mappings);
	counts_free(&profile->functions);
	counts_free(&profile->nodes);
	free(profile->weights);
	free(profile->labels);
	free(profile->measures);
}
