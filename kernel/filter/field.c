// SPDX-License-Identifier: GPL-2.0
/* What the name on the left of a comparison stands for. */
#include "filter/parser.h"

/* Every hit has these, unless a field of its record has taken the name. */
static const struct persistent_variable of_any_hit[] = {
	{ "comm", PERSISTENT_OPERAND_COMM },
	{ "COMM", PERSISTENT_OPERAND_COMM },
	{ "cpu", PERSISTENT_OPERAND_CPU, 0, sizeof(int), true },
	{ "CPU", PERSISTENT_OPERAND_CPU, 0, sizeof(int), true },
	{ "common_cpu", PERSISTENT_OPERAND_CPU, 0, sizeof(int), true },
	{ "common_pid", PERSISTENT_OPERAND_PID, 0, sizeof(int), true },
	{ }
};

/* struct trace_entry, which every format in tracefs starts with. */
static const struct persistent_variable of_any_record[] = {
	{ "common_type", PERSISTENT_OPERAND_NUMBER, 0, 2 },
	{ "common_flags", PERSISTENT_OPERAND_NUMBER, 2, 1 },
	{ "common_preempt_count", PERSISTENT_OPERAND_NUMBER, 3, 1 },
	{ "common_pid", PERSISTENT_OPERAND_NUMBER, 4, 4, true },
	{ }
};

/* The size is checked too, because it is what keeps a step inside the record. */
static enum persistent_operand operand_of(const struct persistent_field *field)
{
	const char *type = field->type;
	bool of_chars = strstr(type, "char");

	if (field->size == sizeof(u32) && strstr(type, "__data_loc")) {
		if (of_chars)
			return PERSISTENT_OPERAND_DATA_LOC;
		if (strstr(type, "cpumask_t"))
			return PERSISTENT_OPERAND_CPUMASK;
	}
	if (field->size == sizeof(u32) && of_chars && strstr(type, "__rel_loc"))
		return PERSISTENT_OPERAND_REL_LOC;
	if (of_chars && strchr(type, '['))
		return PERSISTENT_OPERAND_ARRAY;
	if (field->size == sizeof(long) &&
	    (!strcmp(type, "char *") || !strcmp(type, "const char *")))
		return PERSISTENT_OPERAND_KERNEL_POINTER;
	return PERSISTENT_OPERAND_NUMBER;
}

static bool is_named(const char *name, const char *text, size_t length)
{
	return !strncmp(name, text, length) && !name[length];
}

static bool find_in(const struct persistent_variable *table, const char *name, size_t length,
		    struct persistent_variable *variable)
{
	for (; table->name; table++) {
		if (is_named(table->name, name, length)) {
			*variable = *table;
			return true;
		}
	}
	return false;
}

static bool find_own(const struct persistent_fields *fields, const char *name, size_t length,
		     struct persistent_variable *variable)
{
	unsigned int i;

	for (i = 0; i < fields->nr_own; i++) {
		const struct persistent_field *field = &fields->own[i];

		if (is_named(field->name, name, length)) {
			variable->name = field->name;
			variable->operand = operand_of(field);
			variable->offset = field->offset;
			variable->size = field->size;
			variable->is_signed = field->is_signed;
			return true;
		}
	}
	return false;
}

/* Lists as many whole names as fit. */
static int refuse_unknown(struct persistent_parser *parser, const char *name)
{
	static const char more[] = "..., ", last[] = "COMM, CPU and common_*";
	const struct persistent_fields *fields = parser->fields;
	char *cause = parser->fault->cause;
	size_t size = sizeof(parser->fault->cause), used;
	unsigned int i;
	int err;

	if (!fields->has_record)
		return persistent_scan_refuse(parser, name,
					      "no such field; a source with no record has only comm, cpu and common_pid");

	err = persistent_scan_refuse(parser, name, "no such field; there are ");
	used = strlen(cause);
	for (i = 0; i < fields->nr_own; i++) {
		const char *own = fields->own[i].name;

		if (used + strlen(own) + strlen(", ") + strlen(more) + sizeof(last) > size)
			break;
		used += snprintf(cause + used, size - used, "%s, ", own);
	}
	snprintf(cause + used, size - used, "%s%s", i < fields->nr_own ? more : "", last);
	return err;
}

int persistent_parse_field(struct persistent_parser *parser, struct persistent_variable *variable)
{
	const struct persistent_fields *fields = parser->fields;
	struct persistent_filter *filter = parser->filter;
	const char *name = parser->at;
	size_t length = persistent_scan_name(parser);

	if (!length)
		return persistent_scan_refuse(parser, name, "expected the name of a field");

	if (fields->has_record && (find_own(fields, name, length, variable) ||
				   find_in(of_any_record, name, length, variable))) {
		if (filter->min_size < variable->offset + variable->size)
			filter->min_size = variable->offset + variable->size;
		return 0;
	}
	return find_in(of_any_hit, name, length, variable) ? 0 : refuse_unknown(parser, name);
}
