// SPDX-License-Identifier: GPL-2.0
/* Parses tracepoint formats and follows their print formats, with libtraceevent. */
#include <event-parse.h>
#include <stdlib.h>

#include "base/escape.h"
#include "decode/tracepoint.h"

#define PRINT_FORMAT "\nprint fmt: "

/* One for each machine, as tracepoints' numbers and kernel addresses hold for one boot only. */
struct library {
	struct library *next;
	struct machine *machine;
	struct tep_handle *tep;
	bool has_strings;
};

/* Keeps glibc's loader out of the static program; see the Makefile. */
void *__wrap_dlopen(const char *file, int mode);

void *__wrap_dlopen(const char *file, int mode)
{
	(void)file;
	(void)mode;
	return NULL;
}

static char *resolve_symbol(void *machine, unsigned long long *address, char **module)
{
	const struct ksym *symbol = machine_ksym(machine, *address);

	if (!symbol)
		return NULL;
	*address = symbol->address;
	*module = symbol->module;
	return symbol->name;
}

static struct library *library_of(struct machine *machine)
{
	static struct library *libraries;
	struct library *library;
	struct tep_handle *tep;

	for (library = libraries; library; library = library->next)
		if (library->machine == machine)
			return library;
	tep = tep_alloc();
	if (!tep || tep_set_function_resolver(tep, resolve_symbol, machine))
		die("out of memory");
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tep, sizeof(long));
	tep_set_file_bigendian(tep, tep_is_bigendian());
	tep_set_local_bigendian(tep, tep_is_bigendian());

	library = xcalloc(1, sizeof(*library));
	*library = (struct library){ .next = libraries, .machine = machine, .tep = tep };
	libraries = library;
	return library;
}

static void register_strings(struct library *library)
{
	const struct kstrings *strings;

	if (library->has_strings)
		return;
	library->has_strings = true;
	strings = machine_kstrings(library->machine);
	for (size_t i = 0; i < strings->count; i++)
		if (tep_register_print_string(library->tep, strings->each[i].text,
					      strings->each[i].address))
			die("out of memory");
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

/* Whether an expression has a value that no record can change, other than zero. */
static bool is_safe_divisor(const struct tep_print_arg *arg)
{
	if (arg->type == TEP_PRINT_TYPE)
		return is_safe_divisor(arg->typecast.item);
	if (arg->type == TEP_PRINT_OP && (!strcmp(arg->op.op, "<<") || !strcmp(arg->op.op, "*")))
		return is_safe_divisor(arg->op.left) && is_safe_divisor(arg->op.right);
	return arg->type == TEP_PRINT_ATOM && strtoull(arg->atom.atom, NULL, 0);
}

/*
 * The library takes a name that only the kernel knows, such as vmemmap_base, for
 * zero and prints a wrong value; and it divides without looking at the divisor.
 */
static bool can_evaluate(const struct tep_print_arg *arg, bool in_arithmetic)
{
	if (!arg)
		return true;
	switch (arg->type) {
	case TEP_PRINT_ATOM:
		return !in_arithmetic || strchr("-0123456789", arg->atom.atom[0]);
	case TEP_PRINT_TYPE:
		return can_evaluate(arg->typecast.item, in_arithmetic);
	case TEP_PRINT_FLAGS:
		return can_evaluate(arg->flags.field, true);
	case TEP_PRINT_SYMBOL:
		return can_evaluate(arg->symbol.field, true);
	case TEP_PRINT_OP:
		if (strchr("/%", arg->op.op[0]) && !is_safe_divisor(arg->op.right))
			return false;
		/* The branches of a conditional may be strings, which are atoms too. */
		in_arithmetic = !strchr("?:", arg->op.op[0]);
		return can_evaluate(arg->op.left, in_arithmetic) &&
		       can_evaluate(arg->op.right, in_arithmetic);
	default:
		return true;
	}
}

/* The library accepts %c, but prints ">c<" for it and takes the wrong arguments after. */
static bool is_understood(const struct tep_event *format)
{
	return !(format->flags & TEP_EVENT_FL_FAILED) && !strstr(format->print_fmt.format, "%c");
}

static bool is_printable(const struct tep_event *format)
{
	if (!is_understood(format))
		return false;
	for (const struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next)
		if (!can_evaluate(arg, false))
			return false;
	return true;
}

/* The library keeps the result. A bad print format only marks it as failed. */
static struct tep_event *parse(const struct trace_format *format, struct machine *machine)
{
	struct tep_event *parsed = NULL;

	if (tep_parse_format(library_of(machine)->tep, &parsed, format->text, strlen(format->text),
			     format->system))
		return NULL;
	return parsed;
}

/* perf 6.1 has an older library built in, which lacks __get_cpumask() and its _rel twin. */
static void cpumasks_to_bitmasks(char *text)
{
	while (text && (text = strstr(text, "_cpumask(")))
		memcpy(text, "_bitmask(", strlen("_bitmask("));
}

void tracepoint_mend_format(struct trace_format *format, struct machine *machine)
{
	const struct tep_event *parsed = parse(format, machine);
	char *old = strstr(format->text, PRINT_FORMAT);
	struct buf text = {};
	struct fields fields;

	cpumasks_to_bitmasks(old);
	if (!parsed || !old || is_understood(parsed))
		return;
	buf_add(&text, format->text, old - format->text + strlen(PRINT_FORMAT));
	fields_init(&fields, parsed, machine);
	fields_print_format(&text, &fields);
	fields_free(&fields);
	buf_char(&text, '\n');
	free(format->text);
	format->text = xstrdup(buf_string(&text));
	buf_free(&text);
}

struct tracepoint *tracepoint_load(const struct source *source)
{
	struct machine *machine = source->recording->machine;
	struct tracepoint *tracepoint = NULL;
	struct trace_format format;
	struct tep_event *parsed;

	if (!trace_format_load(&format, source))
		return NULL;
	if (trace_format_has_string_pointer(&format))
		register_strings(library_of(machine));
	symbolize_probe(format.text);
	drop_page_address(format.text);

	parsed = parse(&format, machine);
	if (parsed) {
		tracepoint = xcalloc(1, sizeof(*tracepoint));
		tracepoint->name = trace_format_source_name(&format, source);
		tracepoint->format = parsed;
		tracepoint->printable = is_printable(parsed);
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
	free(tracepoint->name);
	free(tracepoint);
}

static void add_fields(struct buf *out, const struct tracepoint *tracepoint,
		       const struct sample *sample)
{
	static struct trace_seq text;
	struct tep_record record = {
		.data = (void *)sample->raw,
		.size = sample->raw_size,
		.cpu = sample->cpu,
	};

	/* The library trusts the record, and an adopted ring's opener can forge one. */
	if (tracepoint->printable && fields_fit(&tracepoint->fields, sample->raw, sample->raw_size)) {
		if (!text.buffer)
			trace_seq_init(&text);
		trace_seq_reset(&text);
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
