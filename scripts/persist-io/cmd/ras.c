// SPDX-License-Identifier: GPL-2.0
/* persist-ctl ras: the hardware errors of all events, to stdout, to syslog or into a summary. */
#include <stdlib.h>
#include <sys/prctl.h>
#include <syslog.h>
#include <unistd.h>

#include "base/logsocket.h"
#include "cmd/commands.h"
#include "cmd/options.h"
#include "ras/copies.h"
#include "ras/earlier.h"
#include "ras/line.h"
#include "ras/repeats.h"
#include "ras/summary.h"

#define NO_EVENT "no event records hardware errors"

static const int levels[NR_SEVERITIES] = {
	[SEVERITY_CORRECTED] = LOG_WARNING,
	[SEVERITY_UNCORRECTED] = LOG_ERR,
	[SEVERITY_FATAL] = LOG_CRIT,
	[SEVERITY_INFO] = LOG_INFO,
	[SEVERITY_UNKNOWN] = LOG_ERR,
};

struct request {
	bool json;
	bool once;
	bool syslog;
	bool summary;
	const char *cursor;
};

struct logger {
	struct request request;
	struct ras_events events;
	struct ras_earlier earlier;
	struct ras_copies copies;
	struct ras_repeats repeats;
	struct ras_summary summary;
	struct logsocket log;
	struct buf out;
};

static void start(void *context)
{
	struct logger *logger = context;

	if (logger->request.cursor && !logger->request.syslog)
		follower_mend_output(&logger->out);
}

static bool review(void *context, struct follower *follower)
{
	struct logger *logger = context;

	if (logger->request.cursor && ras_earlier_review(&logger->earlier, follower_cursor(follower)))
		follower_cursor_has_changed(follower);
	return ras_events_review(&logger->events, follower);
}

static void end_line(struct logger *logger, int level)
{
	if (logger->request.syslog) {
		logsocket_queue(&logger->log, level, buf_string(&logger->out));
		logger->out.length = 0;
	} else {
		buf_char(&logger->out, '\n');
	}
}

static void add_gap(struct logger *logger, struct ras_event *from, const struct item *item)
{
	if (logger->request.summary) {
		logger->summary.lost = add_lost(logger->summary.lost, item->gap.lost);
		return;
	}
	ras_gap_line(&logger->out, from, item, logger->request.json);
	/* Anything may have been among the lost. */
	end_line(logger, item->gap.lost ? LOG_ERR : LOG_WARNING);
}

static void add_sample(struct logger *logger, struct ras_event *from, const struct item *item)
{
	const struct tracepoint *tracepoint = ras_event_tracepoint(from, item);
	struct ras_error error;

	if (!tracepoint)
		return;
	ras_decode(&error, tracepoint, &item->sample, logger->request.json);
	ras_mark_repeat(&logger->repeats, &error, from, item);
	if (logger->request.summary) {
		ras_summary_add(&logger->summary, &error);
	} else {
		ras_error_line(&logger->out, from, item, &error);
		end_line(logger, levels[error.severity]);
	}
	ras_error_free(&error);
}

static void add_news(void *logger, struct ras_event *from, const struct item *item)
{
	(item->kind == ITEM_GAP ? add_gap : add_sample)(logger, from, item);
}

static bool add_item(void *context, struct recording *recording, const struct item *item)
{
	struct logger *logger = context;
	struct ras_event *from = ras_event_of(recording);

	ras_event_update(from);
	if (item->kind != ITEM_SAMPLE && item->kind != ITEM_GAP)
		comms_learn(&from->renderer.comms, item);
	else if (!ras_event_tracepoint(from, item) || !ras_is_copy(&logger->copies, recording, item))
		add_news(logger, from, item);
	return logger->out.length + logger->log.queue.length >= BUF_FLUSH_SIZE;
}

static void flush(void *context)
{
	struct logger *logger = context;

	/* A summary has one pass and asks for no flush, so this is the end. */
	if (logger->request.summary)
		ras_summary_print(&logger->out, &logger->summary, logger->request.json);
	if (logger->request.syslog)
		logsocket_flush(&logger->log);
	else
		buf_print(&logger->out);
}

static struct request parse(const struct arguments *arguments)
{
	struct request request = {};
	const struct option_rule rules[] = {
		OPTION_FLAG("json", 0, &request.json),
		OPTION_FLAG("once", 0, &request.once),
		OPTION_FLAG("syslog", 0, &request.syslog),
		OPTION_FLAG("summary", 0, &request.summary),
		OPTION_VALUE("cursor", 0, "a file name", &request.cursor),
		{}
	};
	struct names names = options_parse(arguments, rules, NULL);

	if (names.count)
		usage_error("ras takes no name; it reads every event that records hardware errors");
	if (request.syslog && request.summary)
		usage_error("--summary prints a table, and cannot go with --syslog");
	free(names.each);
	return request;
}

int command_ras(const struct arguments *arguments)
{
	const struct request request = parse(arguments);
	struct logger logger = { .request = request, .earlier = { add_news, &logger } };
	const struct following following = {
		.cursor = request.cursor,
		.once = request.once || request.summary,
		/* To stop between two events' records of one error would be to repeat it. */
		.finishes_pass = true,
		.output = request.syslog ? -1 : STDOUT_FILENO,
		.context = &logger,
		.start = start,
		.item = add_item,
		.flush = flush,
		.review = review,
	};
	bool is_incomplete;

	prctl(PR_SET_NAME, RAS_COMM);
	if (request.syslog)
		logsocket_open(&logger.log);

	/* Silence must not pass for a healthy machine. */
	ras_events_scan(&logger.events);
	if (!logger.events.nr_open && following.once && logger.events.nr_unreadable)
		die("no event with hardware errors can be read; run as root, or get read access");
	if (!logger.events.nr_open && following.once)
		die(NO_EVENT "; 'persist-ctl ras --help' tells how to start them");
	if (!logger.events.nr_open && !logger.events.nr_unreadable)
		note(NO_EVENT " yet; waiting for one");

	follower_run(&following);
	is_incomplete = following.once && logger.events.nr_unreadable;

	if (request.syslog)
		logsocket_close(&logger.log);
	ras_events_free(&logger.events);
	ras_copies_free(&logger.copies);
	ras_summary_free(&logger.summary);
	buf_free(&logger.out);
	return is_incomplete ? EXIT_FAILURE : EXIT_SUCCESS;
}
