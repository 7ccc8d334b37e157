// SPDX-License-Identifier: GPL-2.0
/*
 * Turns one comparison into a step. Where tracefs gives a surprising result we
 * give the same, so that a filter can move between the two.
 */
#include "filter/parser.h"

#define PATTERN_MAX	255

enum relation { EQUAL, UNEQUAL, AT_MOST, BELOW, AT_LEAST, ABOVE, HAS_BITS, LIKE, NR_RELATIONS };

/* "<=" has to be tried before "<". */
static const char * const relation_tokens[NR_RELATIONS] = {
	"==", "!=", "<=", "<", ">=", ">", "&", "~"
};

struct comparison {
	struct persistent_parser *parser;
	struct persistent_variable variable;
	enum relation relation;
	const char *relation_at;
	struct persistent_step *step;
	bool opposite;
};

static bool is_string(const struct persistent_variable *variable)
{
	return variable->operand >= PERSISTENT_OPERAND_COMM;
}

static bool is_scalar(const struct persistent_variable *variable)
{
	return variable->size == 1 || variable->size == 2 || variable->size == 4 ||
	       variable->size == 8;
}

static bool is_equality(const struct comparison *cmp)
{
	return cmp->relation == EQUAL || cmp->relation == UNEQUAL;
}

static int refuse_relation(struct comparison *cmp, const char *what, const char *allowed)
{
	return persistent_scan_refuse(cmp->parser, cmp->relation_at, "%s takes only %s", what,
				      allowed);
}

static int refuse_unquoted(struct comparison *cmp, const char *at)
{
	return persistent_scan_refuse(cmp->parser, at, "%s is a string, so its value needs quotes",
				      cmp->variable.name);
}

static int refuse_nomem(struct comparison *cmp, const char *at)
{
	persistent_scan_refuse(cmp->parser, at, "out of memory");
	return -ENOMEM;
}

/* persistent_filter_room() has allowed for it. */
static void *take_from_pool(struct persistent_parser *parser, size_t bytes)
{
	void *taken = parser->pool;

	parser->pool += ALIGN(bytes, sizeof(long));
	return taken;
}

static void set_range(struct persistent_step *step, u64 low, u64 mask, u64 span)
{
	if (step->operand == PERSISTENT_OPERAND_CPU || step->operand == PERSISTENT_OPERAND_PID)
		step->test = PERSISTENT_TEST_RANGE;
	else
		step->test = PERSISTENT_TEST_FIELD_RANGE;
	step->range.low = low;
	step->range.mask = mask;
	step->range.span = span & mask;
}

/* @value is cut to the size of the field. */
static void compare_with(struct comparison *cmp, u64 value)
{
	const struct persistent_variable *variable = &cmp->variable;
	enum relation relation = cmp->relation;
	u64 mask, least;

	/* tracefs accepts these, and then passes nothing. */
	if (!is_scalar(variable) ||
	    (variable->operand == PERSISTENT_OPERAND_CPU && relation == HAS_BITS)) {
		cmp->step->test = PERSISTENT_TEST_NEVER;
		return;
	}

	mask = ~0ULL >> (64 - 8 * variable->size);
	least = variable->is_signed ? mask / 2 + 1 : 0;
	if (is_equality(cmp))
		set_range(cmp->step, value, mask, 0);
	else if (relation == AT_MOST || relation == ABOVE)
		set_range(cmp->step, least, mask, value - least);
	else if (relation == AT_LEAST || relation == BELOW)
		set_range(cmp->step, value, mask, least - 1 - value);
	else
		set_range(cmp->step, 0, value & mask, 0);
	cmp->opposite = relation != EQUAL && relation != AT_MOST && relation != AT_LEAST;
}

static int parse_number(struct comparison *cmp)
{
	struct persistent_parser *parser = cmp->parser;
	u64 value;
	int err;

	if (is_string(&cmp->variable))
		return refuse_unquoted(cmp, parser->at);
	if (cmp->relation == LIKE)
		return refuse_relation(cmp, "a number", "==, !=, <, <=, >, >= and &");
	if (!isdigit(*parser->at) && *parser->at != '-')
		return persistent_scan_refuse(parser, parser->at, "expected a number");
	err = persistent_scan_number(parser, cmp->variable.is_signed, &value);
	if (!err)
		compare_with(cmp, value);
	return err;
}

/* Stars only at the ends make a cheaper test than a glob. This takes them off. */
static enum persistent_test simplify_glob(const char **text, size_t *length)
{
	const char *start = *text, *end = start + *length, *at;
	bool any_start, any_end;

	/* tracefs takes it for an index, and compares it as it is. */
	if (start == end || isdigit(*start))
		return PERSISTENT_TEST_WHOLE;

	any_start = *start == '*';
	start += any_start;
	any_end = start < end && end[-1] == '*';
	end -= any_end;
	for (at = start; at < end; at++) {
		if (strchr("*?[\\", *at))
			return PERSISTENT_TEST_GLOB;
	}

	*text = start;
	*length = end - start;
	if (any_start)
		return any_end ? PERSISTENT_TEST_INFIX : PERSISTENT_TEST_SUFFIX;
	return any_end ? PERSISTENT_TEST_PREFIX : PERSISTENT_TEST_WHOLE;
}

static int parse_string(struct comparison *cmp)
{
	struct persistent_parser *parser = cmp->parser;
	const char *quote = parser->at, *text = quote + 1, *end = strchr(text, *quote);
	struct persistent_step *step = cmp->step;
	size_t length;

	if (!is_string(&cmp->variable))
		return persistent_scan_refuse(parser, quote, "%s is a number, not a string",
					      cmp->variable.name);
	if (!is_equality(cmp) && cmp->relation != LIKE)
		return refuse_relation(cmp, "a string", "==, != and ~");
	if (!end)
		return persistent_scan_refuse(parser, quote, "this quote is not closed");
	length = end - text;
	if (length > PATTERN_MAX)
		return persistent_scan_refuse(parser, text + PATTERN_MAX,
					      "a string may have at most %d bytes", PATTERN_MAX);
	parser->at = end + 1;

	step->test = PERSISTENT_TEST_WHOLE;
	step->pattern.negated = cmp->relation == UNEQUAL;
	if (cmp->relation == LIKE) {
		if (*text == '!') {
			step->pattern.negated = true;
			text++;
			length--;
		}
		step->test = simplify_glob(&text, &length);
	}
	step->pattern.text = memcpy(take_from_pool(parser, length + 1), text, length);
	step->pattern.length = length;
	if (step->operand >= PERSISTENT_OPERAND_KERNEL_POINTER)
		parser->filter->follows_pointers = true;
	return 0;
}

static bool is_one_cpu(const unsigned long *cpus, u64 *cpu)
{
	unsigned int i, found = 0;

	for (i = 0; i < persistent_host_cpu_longs() * BITS_PER_LONG && found < 2; i++) {
		if (cpus[i / BITS_PER_LONG] >> (i % BITS_PER_LONG) & 1) {
			*cpu = i;
			found++;
		}
	}
	return found == 1;
}

static void compare_with_cpus(struct comparison *cmp, const unsigned long *cpus)
{
	struct persistent_step *step = cmp->step;
	bool shares = cmp->relation == HAS_BITS;
	u64 cpu = 0;

	step->cpus = cpus;
	if (step->operand == PERSISTENT_OPERAND_CPUMASK) {
		step->test = shares ? PERSISTENT_TEST_SHARES_CPUS : PERSISTENT_TEST_SAME_CPUS;
		cmp->opposite = cmp->relation == UNEQUAL;
	} else if (!is_scalar(&cmp->variable)) {
		step->test = PERSISTENT_TEST_NEVER;
	} else if (is_one_cpu(cpus, &cpu)) {
		if (shares)
			cmp->relation = EQUAL;
		compare_with(cmp, cpu);
	} else {
		/* One CPU is never the same as several. */
		step->test = shares ? PERSISTENT_TEST_AMONG_CPUS : PERSISTENT_TEST_NEVER;
		cmp->opposite = cmp->relation == UNEQUAL;
	}
}

/* After "CPUS". */
static int parse_cpus(struct comparison *cmp)
{
	struct persistent_parser *parser = cmp->parser;
	const char *brace = parser->at, *list = brace + 1, *end = strchr(brace, '}');
	unsigned long *cpus;
	int err;

	if (!is_equality(cmp) && cmp->relation != HAS_BITS)
		return refuse_relation(cmp, "CPUS{}", "==, != and &");
	if (*brace != '{')
		return persistent_scan_refuse(parser, brace, "expected {");
	if (!end)
		return persistent_scan_refuse(parser, brace, "this brace is not closed");

	cpus = take_from_pool(parser, persistent_host_cpu_longs() * sizeof(long));
	err = end == list ? -EINVAL : persistent_host_parse_cpus(list, end - list, cpus);
	if (err == -ENOMEM)
		return refuse_nomem(cmp, list);
	if (err == -ERANGE)
		return persistent_scan_refuse(parser, list, "the list goes past the last CPU");
	if (err)
		return persistent_scan_refuse(parser, list, "expected CPUs, such as 0,2-3");
	parser->at = end + 1;
	compare_with_cpus(cmp, cpus);
	return 0;
}

static int parse_function(struct comparison *cmp)
{
	struct persistent_parser *parser = cmp->parser;
	const char *name = parser->at;
	u64 address, start = 0, size = 0;
	int err;

	if (!is_equality(cmp))
		return refuse_relation(cmp, ".function", "== and !=");

	if (isdigit(*name)) {
		err = persistent_scan_number(parser, false, &address);
		if (err)
			return err;
	} else {
		/* The compiler makes such names as kfree.part.0. */
		while (persistent_scan_name(parser) || persistent_scan_token(parser, "."))
			;
		if (parser->at == name)
			return persistent_scan_refuse(parser, name,
						      "expected a function's name or address, without quotes");
		err = persistent_host_find_function(name, parser->at - name, &address);
	}
	if (!err)
		err = persistent_host_function_at(address, &start, &size);

	if (err == -ENOMEM)
		return refuse_nomem(cmp, name);
	if (err == -ENOENT)
		return persistent_scan_refuse(parser, name, "the kernel has no such function");
	if (err)
		return persistent_scan_refuse(parser, name,
					      "kprobes cannot look the name up (error %d); give the function's address",
					      -err);
	set_range(cmp->step, start, ~0ULL, size - 1);
	cmp->opposite = cmp->relation == UNEQUAL;
	return 0;
}

static int parse_relation(struct comparison *cmp)
{
	struct persistent_parser *parser = cmp->parser;

	persistent_scan_blanks(parser);
	cmp->relation_at = parser->at;
	/* The likely slip in "a && b" is that a is compared with nothing. */
	if (!persistent_scan_token(parser, "&&")) {
		for (cmp->relation = 0; cmp->relation < NR_RELATIONS; cmp->relation++) {
			if (persistent_scan_token(parser, relation_tokens[cmp->relation]))
				return 0;
		}
	}
	return persistent_scan_refuse(parser, cmp->relation_at,
				      "expected ==, !=, <, <=, >, >=, & or ~");
}

int persistent_parse_comparison(struct persistent_parser *parser, struct persistent_step *step,
				bool *negated)
{
	struct comparison cmp = { .parser = parser, .step = step };
	struct persistent_variable *variable = &cmp.variable;
	const char *suffix;
	bool function;
	int err;

	err = persistent_parse_field(parser, variable);
	if (err)
		return err;
	if (persistent_scan_token(parser, ".ustring") &&
	    variable->operand == PERSISTENT_OPERAND_KERNEL_POINTER)
		variable->operand = PERSISTENT_OPERAND_USER_POINTER;
	suffix = parser->at;
	function = persistent_scan_token(parser, ".function");
	if (function && variable->size != sizeof(long))
		return persistent_scan_refuse(parser, suffix,
					      "%s does not have the size of an address",
					      variable->name);
	if (*parser->at == '.')
		return persistent_scan_refuse(parser, parser->at, "expected .ustring or .function");
	step->operand = variable->operand;
	step->offset = variable->offset;
	step->size = variable->size;

	err = parse_relation(&cmp);
	if (err)
		return err;
	persistent_scan_blanks(parser);
	if (function)
		err = parse_function(&cmp);
	else if (*parser->at == '"' || *parser->at == '\'')
		err = parse_string(&cmp);
	else if (!is_string(variable) && persistent_scan_token(parser, "CPUS"))
		err = parse_cpus(&cmp);
	else
		err = parse_number(&cmp);
	*negated ^= cmp.opposite;
	return err;
}
