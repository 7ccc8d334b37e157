// SPDX-License-Identifier: GPL-2.0
/* persist-ctl report: chooses one of the forms, and gives it the records. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/input.h"
#include "cmd/narrowing.h"
#include "report/forms.h"
#include "report/sides.h"

/* Those that choose no form. */
#define NR_OPTIONS 9

#define FORM_ROW(option, output, function) { option, output, function },

static const struct form {
	const char *option;
	enum form_output output;
	void (*write)(struct report *report);
} forms[] = { REPORT_FORMS(FORM_ROW) };

struct request {
	const struct form *form;
	const char *path;
	u64 top;
	bool latency;
	bool off_cpu;
	bool no_idle;
	bool by_service;
	struct input old;	/* what --diff compares with, if it has paths */
};

static void set_form(void *context, const char *option, const char *value)
{
	struct request *request = context;
	const struct form *form = forms + 1;

	while (strcmp(form->option, option))
		form++;
	if (request->form != forms && request->form != form)
		usage_error("--%s and --%s exclude each other", request->form->option, option);
	if (value && value[0] == '-' && value[1])
		usage_error("--%s needs a file name, not '%s'; for a file of that name, write ./%s",
			    option, value, value);
	request->form = form;
	request->path = value ?: "-";
}

static void set_top(void *context, const char *option, const char *value)
{
	struct request *request = context;

	if (*value < '1' || value[strspn(value, "0123456789")])
		usage_error("--%s needs a whole number above 0, not '%s'", option, value);
	request->top = strtoull(value, NULL, 10);
}

static void set_old_time(void *old, const char *option, const char *value)
{
	selection_add(&((struct input *)old)->selection, option, value);
}

static bool is_diff(const struct request *request)
{
	return request->old.paths.count;
}

static bool is_form(const struct request *request, const char *option)
{
	return request->form->option && !strcmp(request->form->option, option);
}

static bool has_stacks(const struct request *request)
{
	return is_form(request, "folded") || is_form(request, "flamegraph") || is_form(request, "pprof");
}

static void check_diff(const struct request *request)
{
	if (!is_diff(request) && request->old.selection.is_partial)
		usage_error("--diff-since and --diff-until need --diff");
	if (is_diff(request) && request->latency)
		usage_error("--diff and --latency exclude each other");
	if (is_diff(request) && (is_form(request, "pprof") || is_form(request, "trace")))
		usage_error("--diff and --%s exclude each other", request->form->option);
}

static void parse(const struct arguments *arguments, struct request *request, struct input *input)
{
	/* The default form has no option, which leaves room for the empty rule at the end. */
	struct option_rule rules[NR_OPTIONS + ARRAY_SIZE(forms)] = {
		{ "top", .takes_value = true, .take = set_top, .context = request },
		OPTION_FLAG("latency", 0, &request->latency),
		OPTION_FLAG("off-cpu", 0, &request->off_cpu),
		OPTION_FLAG("no-idle", 0, &request->no_idle),
		OPTION_FLAG("by-service", 0, &request->by_service),
		OPTION_DEBUGINFOD,
		{ "diff", 0, true, "a file or a folder", .take = add_input, .context = &request->old.paths },
		{ "diff-since", .takes_value = true, .take = set_old_time, .context = &request->old },
		{ "diff-until", .takes_value = true, .take = set_old_time, .context = &request->old },
	};

	for (size_t i = 1; i < ARRAY_SIZE(forms); i++)
		rules[NR_OPTIONS + i - 1] = (struct option_rule){
			.name = forms[i].option,
			.takes_value = forms[i].output == FORM_FILE,
			.needs = "a file name",
			.take = set_form,
			.context = request,
		};
	input_parse(input, arguments, rules);
	check_diff(request);
	if (request->top && request->form->output != FORM_SUMMARY)
		usage_error("--top is for the summary, not for --%s", request->form->option);
	if (request->off_cpu && !has_stacks(request) && !is_diff(request))
		usage_error("--off-cpu needs --folded or --flamegraph, or else --pprof or --diff");
	if (request->by_service && !has_stacks(request))
		usage_error("--by-service needs --folded, --flamegraph or --pprof; the summary has a table of services anyway");
	if (request->latency && request->form->output != FORM_SUMMARY)
		usage_error("--latency and --%s exclude each other", request->form->option);
	if (request->latency && (input->selection.sources.count || input->selection.wheres.count))
		usage_error("--latency pairs many records, so it takes no -e or --where; choose by --pid, --comm, --cgroup, --cpus or time");
	input->selection.keeps_unselected =
		request->latency || request->off_cpu || is_form(request, "trace");
}

static void begin_report(struct report *report, const struct request *request, struct input *input,
			 const struct outfile *file)
{
	input_open(input);
	report_init(report, &input->recording, input->stream, file);
	report->top = request->top;
	report->off_cpu = request->off_cpu;
	report->no_idle = request->no_idle;
	report->by_service = request->by_service;
	report->narrowing = narrowing_of_source;
}

static void end_report(struct report *report, struct input *input)
{
	stream_note_throttling(input->stream);
	symbols_note_missing(report->symbols);
	report_free(report);
	input_close(input);
}

static void write_report(struct report *report, const struct request *request)
{
	const bool is_json = is_form(request, "json");

	if (request->latency)
		(is_json ? report_latency_json : report_latency_text)(report);
	else if (is_diff(request) && request->form->output == FORM_SUMMARY)
		(is_json ? report_diff_json : report_diff_text)(report);
	else
		request->form->write(report);
}

int command_report(const struct arguments *arguments)
{
	struct request request = { .form = forms, .path = "-" };
	struct outfile file = { .fd = STDOUT_FILENO, .label = "standard output" };
	struct report report, old = {};
	struct input input;
	bool to_file;

	parse(arguments, &request, &input);
	to_file = request.form->output == FORM_FILE;
	if (is_diff(&request)) {
		selection_share(&request.old.selection, &input.selection);
		begin_report(&old, &request, &request.old, NULL);
	}
	begin_report(&report, &request, &input, &file);
	report.old = is_diff(&request) ? &old : NULL;
	if (to_file && !strcmp(request.path, "-") && isatty(STDOUT_FILENO))
		die("standard output is a terminal; name a file, or use a pipe");
	if (to_file)
		outfile_open(&file, request.path);

	write_report(&report, &request);
	buf_flush(&report.out, file.fd, file.label);
	if (to_file)
		outfile_commit(&file);

	if (request.form->output != FORM_SUMMARY && report.old)
		sides_note(&report);
	else if (request.form->output != FORM_SUMMARY)
		report_note_coverage(&report);
	if (report.old)
		end_report(&old, &request.old);
	end_report(&report, &input);
	return EXIT_SUCCESS;
}
