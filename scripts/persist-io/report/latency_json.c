// SPDX-License-Identifier: GPL-2.0
/* The report of latencies as an object; see docs/api/latency.md. */
#include "decode/names.h"
#include "report/forms.h"
#include "report/latency.h"

#define DEFAULT_TOP 10

static void add_name(struct json *json, const char *key, const char *name)
{
	json_string(json, key, *name ? name : NULL);
}

static void add_signed(struct json *json, const char *key, s64 value)
{
	json_begin_value(json, key);
	buf_signed(json->out, value);
}

static void add_waker(struct json *json, const struct waker *waker)
{
	static const char *const kinds[] = {
		[WAKER_THREAD] = "thread", [WAKER_IRQ] = "irq", [WAKER_SOFTIRQ] = "softirq",
	};

	if (!kinds[waker->kind]) {
		json_null(json, "waker");
		return;
	}
	json_object(json, "waker");
	json_string(json, "kind", kinds[waker->kind]);
	json_known(json, "tid", waker->tid, waker->kind == WAKER_THREAD);
	add_name(json, "name", waker->name);
	json_number(json, "cpu", waker->cpu);
	json_end_object(json);
}

static void add_share(struct json *json, const struct share *share)
{
	static const char *const kinds[] = {
		[HOLDER_IDLE] = "idle", [HOLDER_THREAD] = "thread", [HOLDER_IRQ] = "irq",
		[HOLDER_SOFTIRQ] = "softirq",
	};
	const struct cpu_holder *holder = &share->holder;

	json_object(json, NULL);
	json_string(json, "kind", kinds[holder->kind]);
	json_known(json, "tid", holder->id, holder->kind == HOLDER_THREAD);
	add_name(json, "name", holder->kind == HOLDER_IDLE ? "" : holder->name);
	json_number(json, "cpu", share->cpu);
	json_number(json, "duration", share->time);
	json_end_object(json);
}

static void add_queue(struct json *json, const struct incident *incident)
{
	static const char *const verdicts[NR_VERDICTS] = {
		[VERDICT_UNKNOWN] = "unknown", [VERDICT_THREAD] = "thread",
		[VERDICT_SHARED] = "shared", [VERDICT_IRQ] = "irq", [VERDICT_SOFTIRQ] = "softirq",
		[VERDICT_IDLE] = "idle", [VERDICT_THROTTLED] = "throttled",
	};
	const struct waker *waker = &incident->wait.waker;
	const struct blame *blame = &incident->blame;

	json_string(json, "cause", verdicts[blame->verdict]);
	json_array(json, "holders");
	for (u32 i = 0; i < blame->nr_shares; i++)
		add_share(json, &blame->shares[i]);
	json_end_array(json);
	json_number(json, "others", blame->others);
	json_number(json, "unknown", blame->unknown);
	json_bool(json, "may_have_moved", blame->may_have_moved);
	json_object(json, "previous");
	json_known(json, "tid", blame->previous, blame->previous >= 0);
	add_name(json, "comm", blame->previous_comm);
	json_end_object(json);
	json_bool(json, "preempted", waker->kind == WAKER_PREEMPTED);
	add_waker(json, waker);
}

static void add_call(struct json *json, struct machine *machine, const struct interval *wait)
{
	const struct meanwhile *meanwhile = &wait->call.meanwhile;

	add_signed(json, "id", wait->call.id);
	json_string(json, "name", wait->call.name);
	add_signed(json, "ret", wait->call.ret);
	json_string(json, "error", wait->call.ret < 0 ? errno_name(machine, wait->call.ret) : NULL);
	add_waker(json, &wait->waker);
	if (!wait->call.has_meanwhile) {
		json_null(json, "meanwhile");
		return;
	}
	json_object(json, "meanwhile");
	json_number(json, "running", meanwhile->running);
	json_number(json, "runnable", meanwhile->runnable);
	json_number(json, "sleeping", meanwhile->sleeping);
	json_number(json, "blocked", meanwhile->blocked);
	json_end_object(json);
}

static void add_request(struct json *json, struct machine *machine, const struct interval *wait)
{
	json_number(json, "dev", wait->io.dev);
	json_number(json, "major", dev_major(wait->io.dev));
	json_number(json, "minor", dev_minor(wait->io.dev));
	json_number(json, "sector", wait->io.sector);
	json_known(json, "bytes", (u64)wait->io.sectors * SECTOR_SIZE, *wait->io.rwbs);
	add_name(json, "rwbs", wait->io.rwbs);
	json_string(json, "error", errno_name(machine, wait->io.error));
}

static void add_stack(struct json *json, const struct incident *incident)
{
	struct buf name = {};

	if (!incident->depth) {
		json_null(json, "stack");
		return;
	}
	json_array(json, "stack");
	for (size_t i = 0; i < incident->depth; i++) {
		name.length = 0;
		report_add_frame(&name, &incident->frames[i]);
		json_string(json, NULL, buf_string(&name));
	}
	json_end_array(json);
	buf_free(&name);
}

static void add_incident(struct json *json, const char *key, const struct latency *latency,
			 const struct incident *incident)
{
	struct machine *machine = latency->report->recording->machine;
	const struct interval *wait = &incident->wait;

	json_object(json, key);
	json_number(json, "time", wait->from);
	json_number(json, "duration", incident_length(incident));
	json_known(json, "tid", wait->tid, wait->tid > 0);
	add_name(json, "comm", wait->comm);
	json_known(json, "pid", wait->pid, wait->pid > 0);
	json_number(json, "cpu", wait->cpu);
	json_bool(json, "only_slow", wait->is_lone);
	if (wait->kind == INTERVAL_RUNNABLE)
		add_queue(json, incident);
	else if (wait->kind == INTERVAL_SYSCALL)
		add_call(json, machine, wait);
	else
		add_request(json, machine, wait);
	if (wait->kind != INTERVAL_IO)
		add_stack(json, incident);
	json_end_object(json);
}

static void add_histogram(struct json *json, const struct section *section)
{
	u32 row, end;

	json_array(json, "histogram");
	for (histogram_span(&section->histogram, &row, &end); row < end; row++) {
		const bool is_last = row + 1 == HISTOGRAM_ROWS;

		json_object(json, NULL);
		json_number(json, "from", histogram_row_start(row));
		json_known(json, "to", is_last ? 0 : histogram_row_start(row + 1), !is_last);
		json_number(json, "count", section->histogram.rows[row]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_percentile(struct json *json, const char *key, const struct section *section,
			   u32 percent)
{
	if (section->histogram.count)
		json_number(json, key, histogram_percentile(&section->histogram, percent,
							    section->max_measured));
	else
		json_null(json, key);
}

static void add_section(struct json *json, const char *key, const struct latency *latency,
			const struct section *section)
{
	const u64 count = section->histogram.count + section->only_slow;

	if (!section->is_told) {
		json_null(json, key);
		return;
	}
	json_object(json, key);
	json_number(json, "count", count);
	json_number(json, "only_slow", section->only_slow);
	add_percentile(json, "p50", section, 50);
	add_percentile(json, "p90", section, 90);
	add_percentile(json, "p99", section, 99);
	json_known(json, "max", section->max, count);
	if (section->is_measured)
		add_histogram(json, section);
	else
		json_null(json, "histogram");
	json_array(json, "worst");
	for (u32 i = 0; i < section->nr_worst; i++) {
		add_incident(json, NULL, latency, section->worst[i]);
		report_flush_if_full(latency->report);
	}
	json_end_array(json);
	json_end_object(json);
}

static void add_trigger(struct json *json, const struct latency *latency)
{
	if (!latency->frozen) {
		json_null(json, "trigger");
		return;
	}
	json_object(json, "trigger");
	json_string(json, "source", latency->trigger.source);
	json_number(json, "time", latency->trigger.time);
	json_known(json, "cpu", latency->trigger.cpu, latency->trigger.cpu >= 0);
	if (latency->incident)
		add_incident(json, "wait", latency, latency->incident);
	else
		json_null(json, "wait");
	json_end_object(json);
}

static void add_notes(struct json *json, const char *key, const struct buf *notes)
{
	json_array(json, key);
	for (size_t at = 0; at < notes->length; at += strlen(notes->data + at) + 1)
		json_string(json, NULL, notes->data + at);
	json_end_array(json);
}

void report_latency_json(struct report *report)
{
	static const char *const keys[NR_SECTIONS] = {
		[TOPIC_SCHED] = "runq", [TOPIC_IO] = "io", [TOPIC_SYSCALL] = "syscall",
	};
	struct latency *latency = latency_read(report, DEFAULT_TOP);
	struct json json = { .out = &report->out };
	const u64 lost = report->total.gap.lost;

	json_object(&json, NULL);
	add_trigger(&json, latency);
	for (u32 i = 0; i < NR_SECTIONS; i++)
		add_section(&json, keys[i], latency, &latency->sections[i]);
	json_known(&json, "lost", lost, lost != PERSISTENT_UNKNOWN);
	json_number(&json, "pauses", latency->pauses);
	json_bool(&json, "has_interrupts", latency->has_interrupts);
	json_object(&json, "notes");
	for (u32 i = 0; i < NR_SECTIONS; i++)
		add_notes(&json, keys[i], &latency->sections[i].notes);
	json_end_object(&json);
	json_end_object(&json);
	buf_char(&report->out, '\n');
	latency_free(latency);
}
