// SPDX-License-Identifier: GPL-2.0
/* The report of latencies for people: the trigger's wait, then each kind of wait. */
#include "base/clock.h"
#include "base/escape.h"
#include "report/forms.h"
#include "report/latency_words.h"

#define DEFAULT_TOP 5
#define BAR_WIDTH 40

static void add_heading(struct buf *out, const struct latency *latency)
{
	struct report *report = latency->report;
	const struct coverage *total = &report->total;

	buf_printf(out, "%s: %llu record%s", recording_name(report->recording), total->records,
		   plural(total->records));
	if (total->has_times) {
		buf_str(out, " in ");
		report_add_span(out, report);
	}
	buf_char(out, '\n');
	gap_describe(out, &total->gap, -1);
	if (latency->pauses)
		buf_printf(out, "; %llu pause%s, across which nothing is measured", latency->pauses,
			   plural(latency->pauses));
	buf_char(out, '\n');
}

static void add_trigger(struct buf *out, const struct latency *latency)
{
	const struct cause *trigger = &latency->trigger;
	u64 real;

	buf_str(out, "Trigger: ");
	text_string(out, trigger->source);
	buf_str(out, " at ");
	add_seconds(out, trigger->time, 0);
	buf_str(out, timebase_real(&latency->report->renderer.time, trigger->time, &real) ? " (" :
											    " (<=");
	add_wall_time(out, real, false);
	buf_str(out, ")\n");
	if (latency->incident)
		describe_incident(out, latency, latency->incident);
	else if (latency->trigger_is_wait)
		buf_str(out, "  Its record is lost; a larger --size or a shorter --after would keep it.\n");
	buf_char(out, '\n');
}

static void add_round(struct buf *out, u64 time)
{
	static const char *const units[] = { "us", "ms", "s" };
	size_t unit = 0;

	for (time /= 1000; time >= 1000 && unit + 1 < ARRAY_SIZE(units); time /= 1000)
		unit++;
	buf_printf(out, "%7llu %-2s", time, units[unit]);
}

static void add_histogram(struct buf *out, const struct histogram *histogram)
{
	u64 most = 0;
	u32 first, end;

	histogram_span(histogram, &first, &end);
	for (u32 row = first; row < end; row++)
		if (histogram->rows[row] > most)
			most = histogram->rows[row];
	buf_printf(out, "%10s %10s\n", "FROM", "COUNT");
	for (u32 row = first; row < end; row++) {
		const u64 count = histogram->rows[row];

		add_round(out, histogram_row_start(row));
		buf_printf(out, " %10llu%s", count, count ? "  " : "");
		/* Rounded up, since the rare waits are the ones that matter. */
		buf_fill(out, '#', (count * BAR_WIDTH + most - 1) / most);
		buf_char(out, '\n');
	}
}

static void add_figures(struct buf *out, const struct section *section, const char *noun)
{
	static const u32 percents[] = { 50, 90, 99 };
	const u64 count = section->histogram.count + section->only_slow;

	if (!section->is_told) {
		buf_str(out, "the records cannot tell");
		return;
	}
	buf_printf(out, "%llu %s%s%s", count, section->is_measured ? "" : "slow ", noun,
		   plural(count));
	for (size_t i = 0; section->histogram.count && i < ARRAY_SIZE(percents); i++) {
		buf_printf(out, ", p%u ", percents[i]);
		describe_duration(out, histogram_percentile(&section->histogram, percents[i],
							    section->max_measured));
	}
	if (count) {
		buf_str(out, ", max ");
		describe_duration(out, section->max);
	}
	if (!section->is_measured)
		buf_str(out, "; the others are not known");
}

static void add_section(struct buf *out, const struct latency *latency, enum topic topic)
{
	static const char *const titles[NR_SECTIONS][2] = {
		[TOPIC_SCHED] = { "Run queue", "wait" },
		[TOPIC_IO] = { "Block I/O", "request" },
		[TOPIC_SYSCALL] = { "System calls", "call" },
	};
	const struct section *section = &latency->sections[topic];
	const struct buf *notes = &section->notes;

	buf_printf(out, "\n%s: ", titles[topic][0]);
	add_figures(out, section, titles[topic][1]);
	buf_char(out, '\n');
	for (size_t at = 0; at < notes->length; at += strlen(notes->data + at) + 1)
		buf_printf(out, "  %s\n", notes->data + at);
	if (section->histogram.count) {
		buf_char(out, '\n');
		add_histogram(out, &section->histogram);
	}
	for (u32 i = 0; i < section->nr_worst; i++) {
		buf_char(out, '\n');
		describe_incident(out, latency, section->worst[i]);
		report_flush_if_full(latency->report);
	}
}

void report_latency_text(struct report *report)
{
	struct latency *latency = latency_read(report, DEFAULT_TOP);

	if (latency->frozen)
		add_trigger(&report->out, latency);
	add_heading(&report->out, latency);
	for (enum topic topic = 0; topic < NR_SECTIONS; topic++)
		add_section(&report->out, latency, topic);
	latency_free(latency);
}
