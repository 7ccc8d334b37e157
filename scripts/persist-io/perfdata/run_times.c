// SPDX-License-Identifier: GPL-2.0
/*
 * 'perf sched latency' takes run times only from sched_stat_runtime, whose records outnumber
 * all of @sched's. So a dump without that source gets one sample of it for each thread, with
 * the sum of the times between its switches. Each is marked as a guest's: 'perf script' and
 * the rows of 'perf report' pass over those, while 'perf sched' does not.
 */
#include <stdlib.h>

#include "perfdata/run_times.h"

#define SYSTEM "sched"
#define NAME "sched_stat_runtime"

/* Of prev_state: EXIT_DEAD and EXIT_ZOMBIE. */
#define STATE_ENDED 0x30

/* Whoever is switched out next has been running since the start of the run. */
#define ANYONE (-1)

#define PARTS_NEEDED (PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

/* perf wants the id in one place for all sources, and call chains in all or none. */
#define PARTS_KEPT (PARTS_NEEDED | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
		    PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
		    PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)

struct run {
	int tid;
	bool is_blind;		/* records were lost, and none has come since */
	u64 since;		/* 0 for the start of the event's samples */
};

struct thread_time {
	int tid;
	int cpu;
	u64 sum;
};

struct raw_sum {
	u16 common_type;
	u16 unused;
	int common_pid;
	int pid;
	u32 padding;
	u64 runtime;
};

const struct source *run_times_find_teller(const struct sched_records *records,
					   const struct recording *recording)
{
	const struct source *teller = NULL;
	bool has_wakeups = false;

	for (u32 i = 0; i < records->nr_kinds; i++) {
		const enum sched_role role = records->kinds[i].role;

		if (role == SCHED_ROLE_RUNTIME)
			return NULL;
		has_wakeups |= role == SCHED_ROLE_WAKEUP;
		if (role == SCHED_ROLE_SWITCH && !teller)
			teller = recording->kinds[i]->first;
	}
	/* Only the process that opened an adopted event knew of its filters. */
	if (!teller || !has_wakeups || recording_is_adopted(teller->event) ||
	    teller->state & PERSISTENT_STATE_REMOVED || teller->attr.freq ||
	    teller->attr.sample_period > 1 ||
	    (teller->attr.sample_type & PARTS_NEEDED) != PARTS_NEEDED)
		return NULL;
	return teller;
}

static bool is_tracepoint_number(const struct recording *recording, u64 number)
{
	for (u32 i = 0; i < recording->nr_kinds; i++)
		if (source_is_tracepoint(recording->kinds[i]->first) &&
		    recording->kinds[i]->attr.config == number)
			return true;
	return false;
}

const struct made_source *run_times_init(struct run_times *times,
					 const struct sched_records *records,
					 const struct source *teller)
{
	struct made_source *made = &times->made;
	struct perf_event_attr *attr = &made->kind.attr;

	*times = (struct run_times){
		.switches = &records->kinds[teller->kind->index],
		.teller = teller,
	};
	made->source = (struct source){ .id = RUN_TIMES_ID, .kind = &made->kind };
	made->kind = (struct kind){
		.first = &made->source,
		.nr_sources = 1,
		.name = xstrdup(SYSTEM ":" NAME),
		.attr = teller->kind->attr,
	};
	attr->sample_type &= PARTS_KEPT;
	while (is_tracepoint_number(teller->recording, attr->config))
		attr->config = (u16)(attr->config + 1);

	made->format.system = xstrdup(SYSTEM);
	made->format.text = xasprintf("name: " NAME "\nID: %llu\nformat:\n"
				      "\tfield:u16 common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
				      "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
				      "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n"
				      "\tfield:u64 runtime;\toffset:16;\tsize:8;\tsigned:0;\n\n"
				      "print fmt: \"pid=%%d runtime=%%llu [ns]\", REC->pid, REC->runtime\n",
				      attr->config);
	return made;
}

static void add_word_if(struct buf *out, bool is_wanted, u64 word)
{
	if (is_wanted)
		buf_u64(out, word);
}

static void add_sum(const struct run_times *times, struct buf *out, struct thread_time *thread,
		    u64 time)
{
	const struct perf_event_attr *attr = &times->made.kind.attr;
	const u64 type = attr->sample_type;
	const struct raw_sum raw = {
		.common_type = attr->config,
		.common_pid = thread->tid,
		.pid = thread->tid,
		.runtime = thread->sum,
	};
	size_t start;

	if (!thread->sum)
		return;
	start = record_begin(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_GUEST_USER);
	add_word_if(out, type & PERF_SAMPLE_IDENTIFIER, RUN_TIMES_ID);
	add_word_if(out, type & PERF_SAMPLE_IP, 0);
	if (type & PERF_SAMPLE_TID) {
		buf_u32(out, -1);	/* perf keeps the process that it knows */
		buf_u32(out, thread->tid);
	}
	buf_u64(out, time);
	add_word_if(out, type & PERF_SAMPLE_ADDR, 0);
	add_word_if(out, type & PERF_SAMPLE_ID, RUN_TIMES_ID);
	add_word_if(out, type & PERF_SAMPLE_STREAM_ID, RUN_TIMES_ID);
	buf_u32(out, thread->cpu);
	buf_u32(out, 0);
	add_word_if(out, type & PERF_SAMPLE_PERIOD, 1);
	add_word_if(out, type & PERF_SAMPLE_CALLCHAIN, 0);
	/* The size counts the padding that ends the record. */
	buf_u32(out, sizeof(raw) + sizeof(u32));
	buf_add(out, &raw, sizeof(raw));
	record_end(out, start);
	thread->sum = 0;
}

static struct run *run_on(struct run_times *times, u32 cpu)
{
	const u32 known = times->nr_cpus;

	if (cpu >= known) {
		times->cpus = xextend(times->cpus, &times->nr_cpus, cpu + 1, sizeof(*times->cpus));
		for (u32 i = known; i <= cpu; i++)
			times->cpus[i].tid = ANYONE;
	}
	return &times->cpus[cpu];
}

/* Gives @tid the time on @cpu until @end. The result is valid until the next call. */
static struct thread_time *credit(struct run_times *times, int tid, int cpu, u64 end)
{
	struct thread_time *thread = tidmap_get(&times->threads, tid, sizeof(*thread));
	const struct run *run = &times->cpus[cpu];
	const u64 since = run->since ?: times->start;

	thread->cpu = cpu;
	if ((run->tid == tid || run->tid == ANYONE) && end > since)
		thread->sum += end - since;
	return thread;
}

static void note_switch(struct run_times *times, struct buf *out, const struct sample *sample)
{
	const struct sched_kind *kind = times->switches;
	const int prev = sched_number(kind->prev_tid, sample);
	const int next = sched_number(kind->subject, sample);

	if (prev > 0) {
		struct thread_time *thread = credit(times, prev, sample->cpu, sample->time);

		/* Its id may pass to another thread. */
		if (sched_number(kind->prev_state, sample) & STATE_ENDED)
			add_sum(times, out, thread, sample->time);
	}
	times->cpus[sample->cpu] = (struct run){ .tid = next > 0 ? next : 0, .since = sample->time };
}

void run_times_note(struct run_times *times, struct buf *out, const struct item *item)
{
	const struct sample *sample = &item->sample;
	struct run *run;

	if (!times->teller || item->event != times->teller->event || item->cpu < 0)
		return;
	run = run_on(times, item->cpu);
	if (item->kind == ITEM_GAP) {
		if (!item->is_unselected)
			*run = (struct run){ .tid = ANYONE, .is_blind = true };
		return;
	}
	/* Until then the source may have been absent, or filtered. */
	if (sample->cpu != item->cpu || sample->time < times->teller->changed)
		return;
	if (!times->start)
		times->start = sample->time;
	times->end = sample->time;
	if (run->is_blind)
		*run = (struct run){ .tid = ANYONE, .since = sample->time };
	if (sample->source->kind == times->teller->kind)
		note_switch(times, out, sample);
}

void run_times_pause(struct run_times *times, const struct recording *event)
{
	if (!times->teller || event != times->teller->event)
		return;
	times->start = 0;
	for (u32 i = 0; i < times->nr_cpus; i++)
		times->cpus[i] = (struct run){ .tid = ANYONE, .is_blind = times->cpus[i].is_blind };
}

void run_times_finish(struct run_times *times, struct buf *out, u64 time)
{
	struct thread_time *threads;

	for (u32 i = 0; i < times->nr_cpus; i++)
		if (times->cpus[i].tid > 0)
			credit(times, times->cpus[i].tid, i, times->end);
	threads = (void *)times->threads.slots;
	for (size_t i = 0; i < times->threads.nr_slots; i++)
		add_sum(times, out, &threads[i], time);
}

void run_times_free(struct run_times *times)
{
	tidmap_free(&times->threads);
	free(times->cpus);
	free(times->made.kind.name);
	trace_format_free(&times->made.format);
}
