// SPDX-License-Identifier: GPL-2.0
/*
 * Turns "!", "&&", "||" and brackets into the jumps between steps, in one pass.
 *
 * An exit is one of a step's two next[], numbered 2 * step + outcome. Until its
 * target is known, it holds the number of another exit that will have the same.
 */
#include "filter/parser.h"

#define NO_EXIT		0xffff

/* The lists of exits by which a part of the expression fails and holds. */
struct exits {
	u16 fails;
	u16 holds;
};

/**
 * struct group - an open bracket, or the whole expression
 * @exits: fails: of the operands since the last "||"; holds: of those before it
 * @at: the offset of the bracket
 * @negated: by the "!" before the bracket
 */
struct group {
	struct exits exits;
	u16 at;
	bool negated;
};

struct expression {
	struct persistent_parser parser;
	struct group groups[PERSISTENT_FILTER_DEPTH + 1];
	unsigned int depth;
	unsigned int nr_steps;
	struct exits operand;
};

static u16 *slot_of(struct expression *expr, u16 exit)
{
	return &expr->parser.filter->steps[exit / 2].next[exit % 2];
}

/* Moves the exits of @more to *@list. */
static void join(struct expression *expr, u16 *list, u16 more)
{
	u16 *end = &more;

	while (*end != NO_EXIT)
		end = slot_of(expr, *end);
	*end = *list;
	*list = more;
}

static void aim(struct expression *expr, u16 list, u16 target)
{
	while (list != NO_EXIT) {
		u16 *slot = slot_of(expr, list);

		list = *slot;
		*slot = target;
	}
}

static void set_operand(struct expression *expr, u16 fails, u16 holds, bool negated)
{
	expr->operand.fails = negated ? holds : fails;
	expr->operand.holds = negated ? fails : holds;
}

static void open_group(struct expression *expr, bool negated)
{
	expr->groups[expr->depth] = (struct group) {
		.exits = { NO_EXIT, NO_EXIT },
		.at = expr->parser.at - expr->parser.text,
		.negated = negated,
	};
}

/* The group becomes an operand of the one around it. */
static void close_group(struct expression *expr)
{
	struct group *group = &expr->groups[expr->depth];

	join(expr, &group->exits.fails, expr->operand.fails);
	join(expr, &group->exits.holds, expr->operand.holds);
	set_operand(expr, group->exits.fails, group->exits.holds, group->negated);
}

/* Any "!" and "(", a comparison, and any ")". */
static int parse_operand(struct expression *expr)
{
	struct persistent_parser *parser = &expr->parser;
	struct persistent_step *step = &parser->filter->steps[expr->nr_steps];
	bool negated = false;
	int err;

	for (;; parser->at++) {
		persistent_scan_blanks(parser);
		if (*parser->at == '!') {
			negated = !negated;
			continue;
		}
		if (*parser->at != '(')
			break;
		if (expr->depth == PERSISTENT_FILTER_DEPTH)
			return persistent_scan_refuse(parser, parser->at,
						      "brackets may nest at most %d deep",
						      PERSISTENT_FILTER_DEPTH);
		expr->depth++;
		open_group(expr, negated);
		negated = false;
	}

	err = persistent_parse_comparison(parser, step, &negated);
	if (err)
		return err;
	step->next[false] = NO_EXIT;
	step->next[true] = NO_EXIT;
	set_operand(expr, 2 * expr->nr_steps, 2 * expr->nr_steps + 1, negated);
	expr->nr_steps++;

	for (;; parser->at++) {
		persistent_scan_blanks(parser);
		if (*parser->at != ')')
			return 0;
		if (!expr->depth)
			return persistent_scan_refuse(parser, parser->at,
						      "this bracket was not opened");
		close_group(expr);
		expr->depth--;
	}
}

static int parse_connective(struct expression *expr)
{
	struct exits *exits = &expr->groups[expr->depth].exits;
	struct persistent_parser *parser = &expr->parser;

	join(expr, &exits->fails, expr->operand.fails);
	if (persistent_scan_token(parser, "&&")) {
		aim(expr, expr->operand.holds, expr->nr_steps);
	} else if (persistent_scan_token(parser, "||")) {
		join(expr, &exits->holds, expr->operand.holds);
		aim(expr, exits->fails, expr->nr_steps);
		exits->fails = NO_EXIT;
	} else {
		return persistent_scan_refuse(parser, parser->at, "expected && or ||");
	}
	return 0;
}

static size_t count(const char *text, const char *token)
{
	size_t found = 0;

	for (; (text = strstr(text, token)); text++)
		found++;
	return found;
}

static size_t most_steps(const char *text)
{
	return 1 + count(text, "&&") + count(text, "||");
}

size_t persistent_filter_room(const char *text)
{
	size_t length = strnlen(text, PERSISTENT_FILTER_MAX + 1);
	size_t room = sizeof(struct persistent_filter);

	if (length > PERSISTENT_FILTER_MAX)
		return room;
	/* The patterns are parts of the text, each with a NUL and padded to a long. */
	room += most_steps(text) * (sizeof(struct persistent_step) + sizeof(long)) + length;
	return room + count(text, "CPUS{") * persistent_host_cpu_longs() * sizeof(long);
}

int persistent_filter_parse(struct persistent_filter *filter, const char *text,
			    const struct persistent_fields *fields,
			    struct persistent_filter_fault *fault)
{
	struct expression expr = {
		.parser = {
			.text = text,
			.at = text,
			.fields = fields,
			.filter = filter,
			.fault = fault,
		},
	};
	struct persistent_parser *parser = &expr.parser;
	int err;

	if (strnlen(text, PERSISTENT_FILTER_MAX + 1) > PERSISTENT_FILTER_MAX)
		return persistent_scan_refuse(parser, text + PERSISTENT_FILTER_MAX,
					      "a filter may have at most %d bytes",
					      PERSISTENT_FILTER_MAX);
	parser->pool = &filter->steps[most_steps(text)];

	open_group(&expr, false);
	err = parse_operand(&expr);
	while (!err && *parser->at)
		err = parse_connective(&expr) ?: parse_operand(&expr);
	if (err)
		return err;
	if (expr.depth)
		return persistent_scan_refuse(parser, text + expr.groups[expr.depth].at,
					      "this bracket is not closed");

	close_group(&expr);
	aim(&expr, expr.operand.fails, PERSISTENT_STEP_REJECT);
	aim(&expr, expr.operand.holds, PERSISTENT_STEP_ACCEPT);
	return 0;
}
