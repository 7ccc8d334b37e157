/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_REPORT_FORMS_H
#define PERSIST_IO_REPORT_FORMS_H

#include "report/report.h"

enum form_output {
	FORM_SUMMARY,	/* to stdout; it tells of losses itself, and takes --top */
	FORM_LINES,	/* to stdout */
	FORM_FILE,	/* to the file that is its option's value */
};

/*
 * A row for each form of report: its option, its output and its function, which
 * reads all the items and adds to the report's @out. The first is the default.
 */
#define REPORT_FORMS(FORM)					\
	FORM(NULL, FORM_SUMMARY, report_summary_text)		\
	FORM("json", FORM_SUMMARY, report_summary_json)		\
	FORM("folded", FORM_LINES, report_folded)		\
	FORM("flamegraph", FORM_FILE, report_flamegraph)	\
	FORM("pprof", FORM_FILE, report_pprof)			\
	FORM("trace", FORM_FILE, report_timeline)

#define DECLARE_FORM(option, output, function) void function(struct report *report);
REPORT_FORMS(DECLARE_FORM)

/* With --latency, these take the places of the two summaries. */
void report_latency_text(struct report *report);
void report_latency_json(struct report *report);

/* And these with --diff. */
void report_diff_text(struct report *report);
void report_diff_json(struct report *report);

#endif
