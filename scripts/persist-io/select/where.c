// SPDX-License-Identifier: GPL-2.0
/* --where: the module's own filters, from kernel/filter/, run on records that it has made. */
#include <event-parse.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/refusal.h"
#include "decode/tracepoint.h"
#include "select/sources.h"
#include "select/where.h"
#include "select/where_host.h"

#include <filter/program.h>

/* How the parser's cause starts. */
#define NO_SUCH_FIELD "no such field"

/* What an expression may name in the records of one kind. */
struct scope {
	const struct kind *kind;	/* NULL for the marks, which may be yet to come */
	struct machine *machine;
	struct tracepoint *tracepoint;
	struct persistent_field *list;
	struct persistent_fields fields;
};

static void scope_init(struct scope *scope, const struct kind *kind)
{
	const struct source *source = kind->first;
	unsigned int count = 0;

	*scope = (struct scope){ .kind = kind, .machine = source->machine };
	if (source_is_tracepoint(source) && source->attr.sample_type & PERF_SAMPLE_RAW)
		scope->tracepoint = tracepoint_load(source);
	if (!scope->tracepoint)
		return;
	for (struct tep_format_field *field = scope->tracepoint->format->format.fields; field;
	     field = field->next) {
		scope->list = xreallocarray(scope->list, count + 1, sizeof(*scope->list));
		scope->list[count++] = (struct persistent_field){
			.name = field->name,
			.type = field->type,
			.offset = field->offset,
			.size = field->size,
			.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
		};
	}
	scope->fields.own = scope->list;
	scope->fields.nr_own = count;
	scope->fields.has_record = true;
}

static void scope_free(struct scope *scope)
{
	tracepoint_free(scope->tracepoint);
	free(scope->list);
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	return length;
}

/* Where a valid @text first has a field of this name. */
static size_t find_name(const char *text, const char *name)
{
	for (const char *at = text; *at; at += name_length(at) ?: 1) {
		/* The parser has seen that it is closed. */
		if (*at == '"' || *at == '\'')
			at = strchr(at + 1, *at);
		else if (name_length(at) == strlen(name) && value_of(at, name))
			return at - text;
	}
	return 0;
}

/* The first step that reads this, or NULL. The steps are as many as their jumps reach. */
static const struct persistent_step *find_step(const struct persistent_filter *program,
					       enum persistent_operand operand)
{
	for (u32 i = 0, last = 0; i <= last; i++) {
		const struct persistent_step *step = &program->steps[i];

		if (step->operand == operand)
			return step;
		for (int way = 0; way < 2; way++)
			if (step->next[way] < PERSISTENT_STEP_REJECT && step->next[way] > last)
				last = step->next[way];
	}
	return NULL;
}

static bool follows_pointer(const struct persistent_filter *program, const char *text,
			    const struct scope *scope, struct persistent_filter_fault *fault)
{
	const struct persistent_step *user = find_step(program, PERSISTENT_OPERAND_USER_POINTER);
	const struct persistent_step *step =
		user ?: find_step(program, PERSISTENT_OPERAND_KERNEL_POINTER);

	if (!step)
		return false;
	for (u32 i = 0; i < scope->fields.nr_own; i++)
		if (scope->fields.own[i].offset == step->offset)
			fault->at = find_name(text, scope->fields.own[i].name);
	snprintf(fault->cause, sizeof(fault->cause),
		 "the record has only the address of this string, in the %s's memory; test it while recording, with --filter",
		 user ? "process" : "kernel");
	return true;
}

/* An adopted event's samples hold only what its process asked for. */
static bool asks_too_much(const struct persistent_filter *program, const struct scope *scope,
			  struct persistent_filter_fault *fault)
{
	const struct source *source = scope->kind ? scope->kind->first : NULL;
	const char *lacks = NULL;

	for (; source && !lacks; source = source->next_of_kind) {
		const u64 has = source->attr.sample_type;

		if (!(has & PERF_SAMPLE_TID) && (find_step(program, PERSISTENT_OPERAND_COMM) ||
						 find_step(program, PERSISTENT_OPERAND_PID)))
			lacks = "process";
		else if (source->cpu < 0 && !(has & PERF_SAMPLE_CPU) &&
			 find_step(program, PERSISTENT_OPERAND_CPU))
			lacks = "CPU";
	}
	if (lacks)
		snprintf(fault->cause, sizeof(fault->cause), "the samples do not tell their %s",
			 lacks);
	return lacks;
}

/* To be freed; or NULL, with @fault filled in. */
static struct persistent_filter *compile(const char *text, const struct scope *scope,
					 struct persistent_filter_fault *fault)
{
	struct persistent_filter *program = xcalloc(1, persistent_filter_room(text));

	*fault = (struct persistent_filter_fault){};
	where_host.machine = scope->machine;
	if (!persistent_filter_parse(program, text, &scope->fields, fault) &&
	    !follows_pointer(program, text, scope, fault) && !asks_too_much(program, scope, fault))
		return program;
	free(program);
	return NULL;
}

static bool suits(const char *text, const struct scope *scope,
		  struct persistent_filter_fault *fault)
{
	struct persistent_filter *program = compile(text, scope, fault);
	const bool compiled = program;

	free(program);
	return compiled;
}

static char *blame(const struct kind *kind)
{
	struct buf text = {};

	buf_str(&text, "--where, for ");
	text_string(&text, kind->name);
	buf_string(&text);
	return text.data;
}

static bool has_field(const struct scope *scopes, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		for (u32 field = 0; field < scopes[i].fields.nr_own; field++)
			if (strlen(scopes[i].fields.own[field].name) == name_length(name) &&
			    value_of(name, scopes[i].fields.own[field].name))
				return true;
	return false;
}

/* A follower may wait for the first mark, with which the marks' source comes. */
static bool suits_marks(const char *text, const struct recording *recordings, size_t count,
			struct persistent_filter_fault *fault)
{
	static const struct persistent_field own = { "text", "__data_loc char[]", 8, 4, false };
	const struct scope scope = {
		.machine = recordings->machine,
		.fields = { .own = &own, .nr_own = 1, .has_record = true },
	};

	for (size_t i = 0; i < count; i++)
		for (u32 part = 0; part < recording_nr_events(&recordings[i]); part++)
			if (!recording_is_adopted(recording_event(&recordings[i], part)))
				return suits(text, &scope, fault);
	return false;
}

/* Any other fault than a missing field would leave out records that were meant. */
static void check(const char *text, const struct scope *scopes, size_t count, bool is_met)
{
	struct persistent_filter_fault fault, furthest = {};

	for (size_t i = 0; i < count; i++) {
		if (suits(text, &scopes[i], &fault))
			is_met = true;
		else if (!value_of(fault.cause, NO_SUCH_FIELD))
			refuse_at(EXPLAINED, blame(scopes[i].kind), text, fault.at, "%s",
				  fault.cause);
		else if (fault.at >= furthest.at)
			furthest = fault;
	}
	if (is_met)
		return;
	if (count == 1)
		refuse_at(EXPLAINED, blame(scopes->kind), text, furthest.at, "%s", furthest.cause);
	refuse_at(EXPLAINED, "--where", text, furthest.at, "%s",
		  has_field(scopes, count, text + furthest.at) ?
		  "no source has both this field and those before it" :
		  "no source has this field; 'show --json' gives the fields of each record");
}

static bool takes_samples(const struct kind *kind)
{
	for (const struct source *source = kind->first; source; source = source->next_of_kind)
		if (source->takes_samples)
			return true;
	return false;
}

void where_check(const struct selection *selection, const struct recording *recordings,
		 size_t count)
{
	struct scope *scopes = NULL;
	size_t nr_scopes = 0;

	for (size_t i = 0; i < count && selection->wheres.count; i++) {
		for (u32 index = 0; index < recordings[i].nr_kinds; index++) {
			const struct kind *kind = recordings[i].kinds[index];

			if (!takes_samples(kind) || !sources_want(selection, kind))
				continue;
			scopes = xreallocarray(scopes, nr_scopes + 1, sizeof(*scopes));
			scope_init(&scopes[nr_scopes++], kind);
		}
	}
	for (size_t i = 0; i < selection->wheres.count; i++) {
		const char *text = selection->wheres.each[i];
		struct persistent_filter_fault fault = { .cause = "no source has records" };
		const bool is_met = suits_marks(text, recordings, count, &fault);

		if (!is_met && !nr_scopes)
			refuse_at(EXPLAINED, "--where", text, fault.at, "%s", fault.cause);
		check(text, scopes, nr_scopes, is_met);
	}
	while (nr_scopes)
		scope_free(&scopes[--nr_scopes]);
	free(scopes);
}

void where_init(struct where *where, const struct selection *selection, const struct kind *kind)
{
	struct persistent_filter_fault fault;
	struct scope scope;

	*where = (struct where){};
	if (!takes_samples(kind))
		return;
	where->programs = xcalloc(selection->wheres.count, sizeof(*where->programs));
	scope_init(&scope, kind);
	while (where->count < selection->wheres.count) {
		struct persistent_filter *program =
			compile(selection->wheres.each[where->count], &scope, &fault);

		if (!program)
			break;
		where->programs[where->count++] = program;
		where->needs_comm |= !!find_step(program, PERSISTENT_OPERAND_COMM);
	}
	scope_free(&scope);
	if (where->count == selection->wheres.count)
		return;

	where_free(where);
	/* Only a source that came after where_check(). It is no reason to end a follower. */
	if (!value_of(fault.cause, NO_SUCH_FIELD)) {
		char *whose = blame(kind);

		note("%s: %s; its records are left out", whose, fault.cause);
		free(whose);
	}
}

void where_free(struct where *where)
{
	while (where->count)
		free(where->programs[--where->count]);
	free(where->programs);
	*where = (struct where){};
}

bool where_takes(const struct where *where, const struct item *item, const char *comm)
{
	where_host.cpu = item->cpu;
	where_host.tid = item->sample.tid;
	where_host.comm = comm;
	for (size_t i = 0; i < where->count; i++)
		if (!persistent_filter_matches(where->programs[i], item->sample.raw,
					       item->sample.raw_size))
			return false;
	return where->programs;
}
