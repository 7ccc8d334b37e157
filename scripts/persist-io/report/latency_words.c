// SPDX-License-Identifier: GPL-2.0
/* One wait and its cause, in words that claim no more than the records show. */
#include "base/clock.h"
#include "base/escape.h"
#include "decode/names.h"
#include "report/latency_words.h"

#define LABEL_WIDTH 11
#define LINE_WIDTH 100

void describe_duration(struct buf *out, u64 time)
{
	if (time < 1000)
		buf_printf(out, "%llu ns", time);
	else if (time < 999950)
		buf_printf(out, "%.1f us", time / 1e3);
	else if (time < 999950000)
		buf_printf(out, "%.1f ms", time / 1e6);
	else
		buf_printf(out, "%.3f s", time / 1e9);
}

/* Ends the line before. */
static void begin_line(struct buf *out, const char *label)
{
	buf_printf(out, "\n    %-*s", LABEL_WIDTH, label);
}

static void add_line(struct buf *out, const char *label, const char *text)
{
	begin_line(out, label);
	buf_str(out, text);
}

static void add_thread(struct buf *out, int tid, const char *comm)
{
	text_string(out, *comm ? comm : "?");
	buf_printf(out, " (tid %d)", tid);
}

static void add_interrupt(struct buf *out, bool is_soft, const char *name)
{
	buf_str(out, *name ? "the " : is_soft ? "a " : "an ");
	buf_str(out, is_soft ? "soft interrupt" : "interrupt");
	if (*name)
		buf_char(out, ' ');
	text_string(out, name);
}

static void add_holder(struct buf *out, const struct cpu_holder *holder)
{
	if (holder->kind == HOLDER_IDLE)
		buf_str(out, "nobody (idle)");
	else if (holder->kind == HOLDER_THREAD)
		add_thread(out, holder->id, holder->name);
	else
		add_interrupt(out, holder->kind == HOLDER_SOFTIRQ, holder->name);
}

static const struct share *find_share(const struct blame *blame, u16 kind)
{
	for (u32 i = 0; i < blame->nr_shares; i++)
		if (blame->shares[i].holder.kind == kind)
			return &blame->shares[i];
	return NULL;
}

static void add_culprit(struct buf *out, const struct incident *incident, const struct share *share,
			const char *crowd)
{
	begin_line(out, "cause:");
	if (!share || share->time < incident_length(incident) / 2) {
		buf_printf(out, "%s had the CPU", crowd);
		return;
	}
	add_holder(out, &share->holder);
	if (share->holder.kind == HOLDER_THREAD && prio_is_realtime(share->holder.prio))
		buf_str(out, ", a real-time thread,");
	buf_printf(out, " had CPU %d for ", share->cpu);
	describe_duration(out, share->time);
}

/* For a wait that the holders of the CPU do not explain. */
static void add_suspects(struct buf *out, const struct latency *latency, const struct blame *blame)
{
	if (blame->near_throttle)
		add_line(out, "", "a cgroup used up its cpu.max at about that time, but it may be another's");
	else if (!latency->has_throttles)
		add_line(out, "", "the records cannot tell a throttle by cpu.max; add kprobe:throttle_cfs_rq");
	if (!latency->has_interrupts)
		add_line(out, "", "the records cannot tell time in interrupts; add @irq");
}

static void add_unknown(struct buf *out, const struct latency *latency, const struct blame *blame)
{
	add_line(out, "cause:", latency->has_switches ?
		 "not sure: the records of most of that time are missing" :
		 "not sure: the records do not tell who had the CPU for how long; add all of @sched");
	if (blame->previous > 0) {
		begin_line(out, "ran after:");
		add_thread(out, blame->previous, blame->previous_comm);
		buf_str(out, ", which may have had the CPU for only a moment");
	} else if (!blame->previous) {
		add_line(out, "ran after:", "nobody: the CPU was idle, as in a throttle by cpu.max");
	}
}

static void add_verdict(struct buf *out, const struct latency *latency,
			const struct incident *incident)
{
	const struct blame *blame = &incident->blame;

	switch (blame->verdict) {
	case VERDICT_THREAD:
		add_culprit(out, incident, find_share(blame, HOLDER_THREAD), "other threads");
		break;
	case VERDICT_IRQ:
		add_culprit(out, incident, find_share(blame, HOLDER_IRQ), "interrupts");
		break;
	case VERDICT_SOFTIRQ:
		add_culprit(out, incident, find_share(blame, HOLDER_SOFTIRQ), "soft interrupts");
		break;
	case VERDICT_SHARED:
		add_line(out, "cause:", "not sure: others ran, but none had real-time priority over it, so it");
		add_line(out, "", "waited its turn, or was throttled, or the kernel could not preempt them");
		add_suspects(out, latency, blame);
		break;
	case VERDICT_IDLE:
		add_line(out, "cause:", "no thread: the CPU was idle, so it was throttled, or the CPU was slow to");
		add_line(out, "", "wake, as from deep sleep or under a hypervisor");
		add_suspects(out, latency, blame);
		break;
	case VERDICT_THROTTLED:
		add_line(out, "cause:", "its cgroup had used up its cpu.max, and was throttled");
		break;
	default:
		add_unknown(out, latency, blame);
	}
}

static void add_part(struct buf *out, const char **label, u64 time)
{
	begin_line(out, *label);
	*label = "";
	describe_duration(out, time);
	buf_str(out, "  ");
}

static void add_holders(struct buf *out, const struct incident *incident)
{
	const u64 least = incident_length(incident) / 100;
	const struct blame *blame = &incident->blame;
	const char *label = "meanwhile:";
	u64 others = blame->others;

	for (u32 i = 0; i < blame->nr_shares; i++) {
		const struct share *share = &blame->shares[i];

		if (i && share->time < least) {
			others += share->time;
			continue;
		}
		add_part(out, &label, share->time);
		add_holder(out, &share->holder);
		buf_printf(out, " on CPU %d", share->cpu);
	}
	if (others > least) {
		add_part(out, &label, others);
		buf_str(out, "others");
	}
	if (blame->nr_shares && blame->unknown > least) {
		add_part(out, &label, blame->unknown);
		buf_str(out, "not known");
	}
	if (blame->nr_shares && blame->may_have_moved)
		add_line(out, "", "it may have waited on another CPU first; the records cannot tell");
}

static void add_waker(struct buf *out, const struct waker *waker)
{
	if (waker->kind == WAKER_UNKNOWN)
		return;
	if (waker->kind == WAKER_PREEMPTED) {
		begin_line(out, "began:");
		buf_printf(out, "when it was preempted on CPU %d", waker->cpu);
		return;
	}
	begin_line(out, "woken by:");
	if (waker->kind == WAKER_THREAD)
		add_thread(out, waker->tid, waker->name);
	else
		add_interrupt(out, waker->kind == WAKER_SOFTIRQ, waker->name);
	buf_printf(out, " on CPU %d", waker->cpu);
}

static void add_meanwhile(struct buf *out, const struct interval *wait)
{
	const struct meanwhile *meanwhile = &wait->call.meanwhile;
	struct {
		u64 time;
		const char *words;
	} parts[] = {
		{ meanwhile->sleeping, "asleep" },
		{ meanwhile->blocked, "blocked (state D)" },
		{ meanwhile->runnable, "waiting for a CPU" },
		{ meanwhile->running - meanwhile->interrupted, "running" },
		{ meanwhile->interrupted, "in interrupts" },
	};
	const char *label = "meanwhile:";

	for (;;) {
		size_t most = 0;

		for (size_t i = 1; i < ARRAY_SIZE(parts); i++)
			if (parts[i].time > parts[most].time)
				most = i;
		if (parts[most].time <= (wait->to - wait->from) / 100)
			return;
		add_part(out, &label, parts[most].time);
		buf_str(out, parts[most].words);
		parts[most].time = 0;
	}
}

static void add_call(struct buf *out, const struct latency *latency, const struct interval *wait)
{
	struct machine *machine = latency->report->recording->machine;
	const char *error = wait->call.ret < 0 ? errno_name(machine, wait->call.ret) : NULL;

	begin_line(out, "returned:");
	if (error)
		buf_str(out, error);
	else
		buf_signed(out, wait->call.ret);
	if (wait->call.has_meanwhile)
		add_meanwhile(out, wait);
	else if (latency->has_switches)
		add_line(out, "meanwhile:", "not known: some of its switches are lost, or were too many");
	else
		add_line(out, "meanwhile:", "the records cannot tell; add all of @sched");
	add_waker(out, &wait->waker);
}

static void add_request(struct buf *out, const struct latency *latency, const struct interval *wait)
{
	const char *error = errno_name(latency->report->recording->machine, wait->io.error);

	begin_line(out, "request:");
	if (*wait->io.rwbs) {
		buf_printf(out, "%s (", rwbs_words(wait->io.rwbs));
		text_string(out, wait->io.rwbs);
		buf_printf(out, ") of %llu bytes ", (u64)wait->io.sectors * SECTOR_SIZE);
	}
	buf_printf(out, "at sector %llu", wait->io.sector);
	if (error)
		buf_printf(out, ", which failed with %s", error);
	else if (wait->io.error)
		buf_printf(out, ", which failed with %d", wait->io.error);
}

static void add_stack(struct buf *out, const struct incident *incident)
{
	struct buf name = {}, last = {};
	size_t line = 0, first = 0;

	/* The tracepoint's own frame says nothing. */
	if (incident->depth > 1 && value_of(incident->frames[0].symbol ?: "", "__traceiter_"))
		first++;
	for (size_t i = first; i < incident->depth; i++) {
		name.length = 0;
		report_add_frame(&name, &incident->frames[i]);
		/* Without frame pointers, a chain may have a hundred frames of noise. */
		if (!incident->frames[i].symbol && !strcmp(buf_string(&name), buf_string(&last)))
			continue;
		if (i > first)
			buf_str(out, " <");
		if (i == first || out->length - line + name.length >= LINE_WIDTH) {
			line = out->length;
			begin_line(out, i == first ? "stack:" : "");
		} else {
			buf_char(out, ' ');
		}
		text_string(out, buf_string(&name));
		last.length = 0;
		buf_str(&last, buf_string(&name));
	}
	buf_free(&name);
	buf_free(&last);
}

static void add_headline(struct buf *out, const struct incident *incident)
{
	const struct interval *wait = &incident->wait;

	buf_str(out, "  ");
	if (wait->tid > 0)
		add_thread(out, wait->tid, wait->comm);
	else
		buf_str(out, "an unknown thread");
	buf_str(out, wait->kind == INTERVAL_RUNNABLE ? " waited " :
		     wait->kind == INTERVAL_SYSCALL ? " spent " : " made a request that took ");
	describe_duration(out, incident_length(incident));
	if (wait->kind == INTERVAL_RUNNABLE) {
		buf_printf(out, " for CPU %d", wait->cpu);
	} else if (wait->kind == INTERVAL_IO) {
		buf_printf(out, " on device %u:%u", dev_major(wait->io.dev), dev_minor(wait->io.dev));
	} else if (wait->call.name) {
		buf_str(out, " in ");
		text_string(out, wait->call.name);
	} else {
		buf_printf(out, " in system call %lld", wait->call.id);
	}
	buf_str(out, ", from ");
	add_seconds(out, wait->from, 0);
}

void describe_incident(struct buf *out, const struct latency *latency,
		       const struct incident *incident)
{
	const struct interval *wait = &incident->wait;

	add_headline(out, incident);
	if (wait->kind == INTERVAL_RUNNABLE) {
		add_verdict(out, latency, incident);
		add_holders(out, incident);
		add_waker(out, &wait->waker);
	} else if (wait->kind == INTERVAL_SYSCALL) {
		add_call(out, latency, wait);
	} else {
		add_request(out, latency, wait);
	}
	add_stack(out, incident);
	buf_char(out, '\n');
}
