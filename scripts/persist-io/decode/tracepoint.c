// SPDX-License-Identifier: GPL-2.0
/* Parses tracepoint formats and follows their print formats, with libtraceevent. */
#include <event-parse.h>
#include <stdlib.h>

#include "base/escape.h"
#include "decode/print_format.h"
#include "decode/tracepoint.h"
#include "decode/vet.h"

#define PRINT_FORMAT "\nprint fmt: "

/* Keeps glibc's loader out of the static program; see the Makefile. */
void *__wrap_dlopen(const char *file, int mode);

void *__wrap_dlopen(const char *file, int mode)
{
	(void)file;
	(void)mode;
	return NULL;
}

/* The library does not tell its resolver which record it is printing. */
static const struct sample *in_hand;

static char *resolve_symbol(void *unused, unsigned long long *address, char **module)
{
	const struct ksym *symbol = sample_ksym(in_hand, *address);

	(void)unused;
	if (!symbol)
		return NULL;
	*address = symbol->address;
	*module = symbol->module;
	return symbol->name;
}

/*
 * Each format has a handle of its own, as the library picks among those of a handle by
 * their numbers, which the kernel reuses. A bad print format only marks it as failed.
 */
static struct tep_event *parse(const char *text, const char *system)
{
	struct tep_handle *tep = tep_alloc();
	struct tep_event *parsed = NULL;

	if (!tep)
		die("out of memory");
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tep, sizeof(long));
	tep_set_file_bigendian(tep, tep_is_bigendian());
	tep_set_local_bigendian(tep, tep_is_bigendian());
	if (!tep_parse_format(tep, &parsed, text, strlen(text), system))
		return parsed;
	tep_free(tep);
	return NULL;
}

static void free_parsed(struct tep_event *parsed)
{
	if (parsed)
		tep_free(parsed->tep);
}

/* The library cuts quotes and a \n off the ends, and looks for them even before a short text. */
static void tell_string(struct tep_handle *tep, const char *text, u64 address)
{
	char *quoted = xasprintf(strlen(text) < 4 ? "\"%s\\n\"" : "%s", text);

	if (tep_register_print_string(tep, quoted, address))
		die("out of memory");
	free(quoted);
}

static void tell_addresses(struct tep_handle *tep, struct machine *machine, bool with_strings)
{
	const struct kstrings *strings = with_strings ? machine_kstrings(machine) : NULL;

	if (tep_set_function_resolver(tep, resolve_symbol, NULL))
		die("out of memory");
	for (size_t i = 0; strings && i < strings->count; i++)
		tell_string(tep, strings->each[i].text, strings->each[i].address);
}

/* ftrace prints a probe's place as a symbol, though its format asks for "(%lx <- %lx)". */
static void symbolize_probe(char *text)
{
	char *at = strstr(text, PRINT_FORMAT "\"(%lx");
	const char *end;

	if (!at || !strstr(at, "REC->__probe_"))
		return;
	end = strchrnul(at, ')');
	while ((at = strstr(at, "%lx")) && at < end)
		memcpy(at, "%pS", strlen("%pS"));
}

/*
 * The page allocator's formats start with an address that only the kernel can
 * work out. The pfn says as much, and without it their flags can have names.
 */
static void drop_page_address(char *text)
{
	static const char head[] = PRINT_FORMAT "\"page=%p ";
	char *start = strstr(text, head);
	char *argument = start ? strstr(start, "\", ") : NULL;
	char *next = argument ? strchr(argument + 2, ',') : NULL;

	if (!next || (!memmem(argument, next - argument, "vmemmap", strlen("vmemmap")) &&
		      !memmem(argument, next - argument, "memstart_addr", strlen("memstart_addr"))))
		return;
	memmove(argument + 1, next, strlen(next) + 1);
	memmove(start + strlen(PRINT_FORMAT "\""), start + strlen(head),
		strlen(start + strlen(head)) + 1);
}

/* The library accepts %c, but prints ">c<" for it and takes the wrong arguments after. */
static bool is_understood(const struct tep_event *format)
{
	return !(format->flags & TEP_EVENT_FL_FAILED) && !strstr(format->print_fmt.format, "%c");
}

/* perf 6.1 has an older library built in, which lacks __get_cpumask() and its _rel twin. */
static void cpumasks_to_bitmasks(char *text)
{
	while (text && (text = strstr(text, "_cpumask(")))
		memcpy(text, "_bitmask(", strlen("_bitmask("));
}

/* The kernel's print format stays as it is, unless the library cannot parse it. */
static void mend_own_format(struct trace_format *format, struct machine *machine)
{
	struct tep_event *parsed = parse(format->text, format->system);
	char *old = strstr(format->text, PRINT_FORMAT);
	struct buf text = {};
	struct fields fields;

	cpumasks_to_bitmasks(old);
	if (!parsed || !old || is_understood(parsed)) {
		free_parsed(parsed);
		return;
	}
	buf_add(&text, format->text, old - format->text + strlen(PRINT_FORMAT));
	fields_init(&fields, parsed, machine);
	fields_print_format(&text, &fields);
	fields_free(&fields);
	free_parsed(parsed);
	buf_char(&text, '\n');
	free(format->text);
	format->text = xstrdup(buf_string(&text));
	buf_free(&text);
}

/* The library gets the fields alone, and then again with a print format that it can follow. */
static struct tep_event *parse_restated(const struct trace_format *format, bool *printable,
					struct buf *restated)
{
	const char *print = strstr(format->text, PRINT_FORMAT);
	struct tep_event *fields, *whole = NULL;
	struct buf text = {};
	size_t head;

	if (format->is_from_file && !vet_fields(format->text))
		return NULL;
	buf_add(&text, format->text, print ? (size_t)(print - format->text) : strlen(format->text));
	buf_str(&text, PRINT_FORMAT);
	head = text.length;
	buf_str(&text, "\"\"\n");
	fields = parse(buf_string(&text), format->system);

	text.length = head;
	if (fields && print && print_format_restate(&text, print + strlen(PRINT_FORMAT), fields))
		whole = parse(buf_string(&text), format->system);
	*printable = whole && !(whole->flags & TEP_EVENT_FL_FAILED);
	if (restated)
		buf_add(restated, text.data, *printable ? text.length : head);
	buf_free(&text);
	free_parsed(*printable ? fields : whole);
	return *printable ? whole : fields;
}

bool tracepoint_mend_format(struct trace_format *format, struct machine *machine)
{
	struct tep_event *parsed;
	struct buf text = {};
	struct fields fields;
	bool printable;

	if (!format->is_from_file) {
		mend_own_format(format, machine);
		return true;
	}
	/* Neither the library here nor perf's may see this one as it is. */
	parsed = parse_restated(format, &printable, &text);
	if (parsed && !printable) {
		fields_init(&fields, parsed, machine);
		fields_print_format(&text, &fields);
		fields_free(&fields);
		buf_char(&text, '\n');
	}
	if (parsed) {
		free(format->text);
		format->text = xstrdup(buf_string(&text));
	}
	free_parsed(parsed);
	buf_free(&text);
	return parsed;
}

struct tracepoint *tracepoint_load(const struct source *source)
{
	struct machine *machine = source->machine;
	struct tracepoint *tracepoint = NULL;
	struct trace_format format;
	struct tep_event *parsed;
	bool printable;

	if (!trace_format_load(&format, source))
		return NULL;
	symbolize_probe(format.text);
	drop_page_address(format.text);

	parsed = parse_restated(&format, &printable, NULL);
	if (parsed) {
		tracepoint = xcalloc(1, sizeof(*tracepoint));
		tracepoint->name = trace_format_source_name(&format, source);
		tracepoint->format = parsed;
		tracepoint->printable = printable;
		if (printable)
			tell_addresses(parsed->tep, machine,
				       trace_format_has_string_pointer(&format));
		fields_init(&tracepoint->fields, parsed, machine);
		meanings_init(&tracepoint->meanings, parsed, machine);
	} else {
		note("cannot parse the format of %s, so its fields are not decoded", source->name);
	}
	trace_format_free(&format);
	return tracepoint;
}

void tracepoint_free(struct tracepoint *tracepoint)
{
	if (!tracepoint)
		return;
	fields_free(&tracepoint->fields);
	free_parsed(tracepoint->format);
	free(tracepoint->name);
	free(tracepoint);
}

static void add_fields(struct buf *out, const struct tracepoint *tracepoint,
		       const struct sample *sample)
{
	static struct trace_seq text;
	struct tep_record record = {
		.size = sample->raw_size,
		.cpu = sample->cpu,
	};

	/* The library trusts the record, and an adopted ring's opener can forge one. */
	if (tracepoint->printable &&
	    fields_fit(&tracepoint->fields, sample->raw, sample->raw_size)) {
		if (!text.buffer)
			trace_seq_init(&text);
		trace_seq_reset(&text);
		in_hand = sample;
		record.data = vet_record(sample->raw, sample->raw_size);
		tep_print_event(tracepoint->format->tep, &text, &record, "%s", TEP_PRINT_INFO);

		/* Some faults of a format show only when it is used. */
		if (text.state == TRACE_SEQ__GOOD &&
		    !(tracepoint->format->flags & TEP_EVENT_FL_FAILED)) {
			while (text.len && text.buffer[text.len - 1] == '\n')
				text.len--;
			escape_text(out, text.buffer, text.len);
			return;
		}
	}
	fields_text(out, &tracepoint->fields, sample->raw, sample->raw_size);
}

void tracepoint_text(struct buf *out, const struct tracepoint *tracepoint,
		     const struct sample *sample)
{
	add_fields(out, tracepoint, sample);
	meanings_text(out, &tracepoint->meanings, sample);
}
