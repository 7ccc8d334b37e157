// SPDX-License-Identifier: GPL-2.0
/* Counts records by source, process and symbol. */
#include <stdlib.h>

#include "recording/cgroup.h"
#include "report/summary.h"

static void count_symbol(struct summary *summary, struct source_summary *source,
			 const struct item *item)
{
	const struct count *object;
	const struct frame *leaf;
	struct frame ip;

	if (shows_ip(&item->sample)) {
		ip = symbols_ip(summary->report->symbols, item);
		leaf = &ip;
	} else if (!item->sample.chain || !symbols_stack(summary->report->symbols, item, &leaf)) {
		return;
	}
	object = counts_get(&summary->objects, 0, leaf->kernel, leaf->object ? leaf->object : "");
	counts_get(&source->symbols, 0, object->index, leaf->symbol ? leaf->symbol : "")->value++;
}

/* A probe that has come back with other arguments is a new kind, but the same source to users. */
static u32 find_row(struct summary *summary, const struct source *source)
{
	const char *name = report_source_name(summary->report, source);
	const u32 count = summary->nr_sources;

	for (u32 i = 0; !recording_is_adopted(source->event) && i < count; i++)
		if (summary->sources[i].event == source->event && !strcmp(summary->sources[i].name, name))
			return i;
	summary->sources = xextend(summary->sources, &summary->nr_sources, count + 1,
				   sizeof(*summary->sources));
	summary->sources[count].name = name;
	summary->sources[count].event = source->event;
	summary->sources[count].kind = source->kind->index;
	return count;
}

static struct source_summary *get_source(struct summary *summary, const struct source *source)
{
	const u32 kind = source->kind->index;

	if (kind >= summary->nr_rows)
		summary->rows = xextend(summary->rows, &summary->nr_rows, kind + 1, sizeof(u32));
	if (!summary->rows[kind])
		summary->rows[kind] = find_row(summary, source) + 1;
	return &summary->sources[summary->rows[kind] - 1];
}

static void count_sample(struct summary *summary, const struct item *item)
{
	const struct sample *sample = &item->sample;
	struct source_summary *source = get_source(summary, sample->source);
	const char *service = service_of(&summary->report->services, item_cgroup(item));

	source->records++;
	source->events += sample->period;
	counts_get(&summary->processes, 0, sample->pid, report_comm(item))->value++;
	counts_get(&summary->services, 0, 0, service)->value++;
	if (!source_is_tracepoint(sample->source))
		count_symbol(summary, source, item);
}

/* A build's thousand compilers may each be too brief to stand out as a process. */
static void count_comms(struct summary *summary)
{
	for (size_t i = 0; i < summary->processes.length; i++) {
		const struct count *process = summary->processes.all[i];

		counts_get(&summary->comms, 0, 0, process->name)->value += process->value;
		counts_get(&summary->comm_pids, 0, 0, process->name)->value += process->id >= 0;
	}
}

static int compare_sources(const void *first, const void *second)
{
	const struct source_summary *a = first, *b = second;

	if (a->records != b->records)
		return a->records > b->records ? -1 : 1;
	return strcmp(a->name, b->name) ?: (int)a->kind - (int)b->kind;
}

static void sort_all(struct summary *summary)
{
	if (summary->nr_sources)
		qsort(summary->sources, summary->nr_sources, sizeof(*summary->sources), compare_sources);
	for (u32 i = 0; i < summary->nr_sources; i++)
		counts_sort_by_value(&summary->sources[i].symbols);
	counts_sort_by_value(&summary->processes);
	counts_sort_by_value(&summary->comms);
	counts_sort_by_value(&summary->services);
}

void summary_read(struct summary *summary, struct report *report, u64 top)
{
	const struct item *item;

	*summary = (struct summary){ .report = report, .top = top };
	while ((item = report_next(report)))
		if (item->kind == ITEM_SAMPLE)
			count_sample(summary, item);
	count_comms(summary);
	sort_all(summary);
}

void summary_free(struct summary *summary)
{
	for (u32 i = 0; i < summary->nr_sources; i++)
		counts_free(&summary->sources[i].symbols);
	free(summary->sources);
	free(summary->rows);
	counts_free(&summary->processes);
	counts_free(&summary->comms);
	counts_free(&summary->comm_pids);
	counts_free(&summary->services);
	counts_free(&summary->objects);
}
