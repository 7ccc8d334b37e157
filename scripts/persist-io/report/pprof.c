// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks as a gzipped profile.proto, for pprof, Pyroscope and Parca. The last wants the ids of
 * mappings, functions and locations to count up from 1, in the order in which they are written.
 */
#include <ctype.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/escape.h"
#include "report/forms.h"
#include "report/profile.h"
#include "report/protobuf.h"

/* The fields' numbers, message by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE,
};

enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING, LABEL_NUMBER };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

/* For deflateInit2(): the largest window, with gzip's header; and zlib's usual memory. */
#define GZIP_WINDOW (MAX_WBITS + 16)
#define GZIP_MEMORY 8

struct writer {
	struct profile profile;
	struct report *report;
	z_stream gzip;
	struct buf plain;	/* fields of the profile, on their way to @gzip */
	struct buf message;	/* the one of them in hand, */
	struct buf part;	/* and a field of that */
	u32 *columns;		/* by measure: which pair of a sample's values is its own */
};

static void compress_plain(struct writer *writer, int flush)
{
	struct buf *out = &writer->report->out;
	z_stream *gzip = &writer->gzip;

	gzip->next_in = (Bytef *)writer->plain.data;
	gzip->avail_in = writer->plain.length;
	do {
		gzip->next_out = (Bytef *)buf_extend(out, BUF_FLUSH_SIZE);
		gzip->avail_out = BUF_FLUSH_SIZE;
		if (deflate(gzip, flush) == Z_STREAM_ERROR)
			die("cannot compress the profile");
		out->length -= gzip->avail_out;
		report_flush_if_full(writer->report);
	} while (!gzip->avail_out);
	writer->plain.length = 0;
}

static void end_message(struct writer *writer, u32 field)
{
	pb_move(&writer->plain, field, &writer->message);
	if (writer->plain.length >= BUF_FLUSH_SIZE)
		compress_plain(writer, Z_NO_FLUSH);
}

static void add_string(struct writer *writer, struct buf *out, u32 field, const char *text)
{
	pb_number(out, field, profile_string(&writer->profile, text));
}

static void add_type(struct writer *writer, u32 field, const char *name, const char *unit)
{
	add_string(writer, &writer->message, TYPE_NAME, name);
	add_string(writer, &writer->message, TYPE_UNIT, unit);
	end_message(writer, field);
}

/* Pyroscope and Parca join a type's words with colons, and take those apart again. */
static void add_word(struct buf *name, const char *text)
{
	for (; *text; text++)
		buf_char(name, isascii(*text) && isalnum(*text) ? *text : '_');
}

/* To be freed. Two events may have one source, and two sources one spelling. */
static char *name_type(const struct measure *measure, const char *word, const char *suffix,
		       struct counts *taken)
{
	struct buf name = {};

	add_word(&name, word);
	buf_str(&name, suffix);
	while (counts_get(taken, 0, 0, buf_string(&name))->value++) {
		buf_str(&name, "_in_");
		add_word(&name, measure->event);
	}
	return name.data;
}

static void add_measure(struct writer *writer, const struct measure *measure, bool is_first,
			struct counts *taken)
{
	const bool is_waits = writer->report->off_cpu;
	const char *unit = measure->is_clock || is_waits ? "nanoseconds" : "count";
	char *name = name_type(measure, is_first && measure->is_clock ? "cpu" : measure->source, "", taken);
	char *samples = is_first ? name_type(measure, is_waits ? "waits" : "samples", "", taken) :
				   name_type(measure, name, "_samples", taken);

	add_type(writer, PROFILE_SAMPLE_TYPE, samples, "count");
	add_type(writer, PROFILE_SAMPLE_TYPE, name, unit);
	if (is_first) {
		add_type(writer, PROFILE_PERIOD_TYPE, name, unit);
		pb_number(&writer->plain, PROFILE_PERIOD,
			  is_waits || !measure->stacks ? 1 : measure->weight / measure->stacks);
		add_string(writer, &writer->plain, PROFILE_DEFAULT_TYPE, name);
	}
	free(samples);
	free(name);
}

static int clocks_first(const void *first, const void *second)
{
	const struct measure *a = *(const struct measure *const *)first;
	const struct measure *b = *(const struct measure *const *)second;

	return b->is_clock - a->is_clock ?: strcmp(a->source, b->source) ?: strcmp(a->event, b->event);
}

static void add_types(struct writer *writer)
{
	const struct profile *profile = &writer->profile;
	const struct measure **order = xcalloc(profile->nr_measures, sizeof(*order));
	struct counts taken = {};

	for (u32 i = 0; i < profile->nr_measures; i++)
		order[i] = &profile->measures[i];
	qsort(order, profile->nr_measures, sizeof(*order), clocks_first);
	writer->columns = xcalloc(profile->nr_measures, sizeof(*writer->columns));
	for (u32 i = 0; i < profile->nr_measures; i++) {
		writer->columns[order[i] - profile->measures] = i;
		add_measure(writer, order[i], !i, &taken);
	}
	counts_free(&taken);
	free(order);
}

static void add_label(struct writer *writer, const char *key, u32 field, u64 value)
{
	if (!value)
		return;
	add_string(writer, &writer->part, LABEL_KEY, key);
	pb_number(&writer->part, field, value);
	pb_move(&writer->message, SAMPLE_LABEL, &writer->part);
}

static void add_sample(struct writer *writer, const struct count *leaf)
{
	const struct profile *profile = &writer->profile;
	const struct count *at = leaf;
	const struct labels *labels;
	u32 column;

	for (; at->group; at = profile->nodes.all[at->group - 1])
		pb_varint(&writer->part, at->id + 1);
	pb_move(&writer->message, SAMPLE_LOCATIONS, &writer->part);

	labels = &profile->labels[at->id];
	column = writer->columns[labels->measure];
	buf_fill(&writer->part, 0, 2 * column);
	pb_varint(&writer->part, leaf->value);
	pb_varint(&writer->part, profile->weights[leaf->index]);
	buf_fill(&writer->part, 0, 2 * (profile->nr_measures - column - 1));
	pb_move(&writer->message, SAMPLE_VALUES, &writer->part);

	add_label(writer, "comm", LABEL_STRING, labels->comm);
	/* As a string, each pid would be a series of its own in a server. */
	add_label(writer, "pid", LABEL_NUMBER, labels->pid > 0 ? labels->pid : 0);
	add_label(writer, "cgroup", LABEL_STRING, labels->cgroup);
	add_label(writer, "service", LABEL_STRING, labels->service);
	end_message(writer, PROFILE_SAMPLE);
}

/* Or else pprof would look for names in whatever file has that path where it runs. */
static void add_mapping(struct writer *writer, const struct count *mapping)
{
	pb_number(&writer->message, MAPPING_ID, mapping->index + 1);
	add_string(writer, &writer->message, MAPPING_FILE, mapping->name);
	pb_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
	end_message(writer, PROFILE_MAPPING);
}

static void add_function(struct writer *writer, const struct count *function)
{
	const u32 id = function->index + 1;

	pb_number(&writer->message, FUNCTION_ID, id);
	add_string(writer, &writer->message, FUNCTION_NAME, function->name);
	end_message(writer, PROFILE_FUNCTION);

	pb_number(&writer->message, LOCATION_ID, id);
	pb_number(&writer->message, LOCATION_MAPPING, function->group + 1);
	pb_number(&writer->part, LINE_FUNCTION, id);
	pb_move(&writer->message, LOCATION_LINE, &writer->part);
	end_message(writer, PROFILE_LOCATION);
}

/* The file travels without our notes, so it has to tell of any loss itself. */
static void add_span(struct writer *writer)
{
	struct report *report = writer->report;
	const struct coverage *total = &report->total;
	struct buf words = {};
	u64 start;

	if (total->has_times) {
		if (timebase_real(&report->renderer.time, total->first_time, &start))
			pb_number(&writer->plain, PROFILE_TIME, start);
		pb_number(&writer->plain, PROFILE_DURATION, total->last_time - total->first_time);
	}
	report_add_heading(&words, report);
	buf_str(&words, "; ");
	gap_describe(&words, &total->gap, -1);
	add_string(writer, &writer->plain, PROFILE_COMMENT, buf_string(&words));
	buf_free(&words);
}

void report_pprof(struct report *report)
{
	struct writer writer = { .report = report };
	struct profile *profile = &writer.profile;

	profile_read(profile, report);
	if (deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		die("out of memory");

	add_types(&writer);
	add_span(&writer);
	for (size_t i = 0; i < profile->nodes.length; i++)
		if (profile->nodes.all[i]->value)
			add_sample(&writer, profile->nodes.all[i]);
	for (size_t i = 0; i < profile->mappings.length; i++)
		add_mapping(&writer, profile->mappings.all[i]);
	for (size_t i = 0; i < profile->functions.length; i++)
		add_function(&writer, profile->functions.all[i]);
	/* Escaped, since a string that is not UTF-8 makes a server refuse the whole profile. */
	for (size_t i = 0; i < profile->strings.length; i++) {
		text_string(&writer.message, profile->strings.all[i]->name);
		end_message(&writer, PROFILE_STRING);
	}
	compress_plain(&writer, Z_FINISH);

	deflateEnd(&writer.gzip);
	buf_free(&writer.plain);
	buf_free(&writer.message);
	buf_free(&writer.part);
	free(writer.columns);
	profile_free(profile);
}
