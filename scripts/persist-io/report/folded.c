// SPDX-License-Identifier: GPL-2.0
/* Stacks in the folded form: "outer;inner COUNT", or with --diff "outer;inner OLD NEW". */
#include <stdlib.h>

#include "base/escape.h"
#include "report/forms.h"
#include "report/sides.h"
#include "report/stacks.h"

/* Readers drop blanks at either end and lines that start with '#', and know of two counts. */
static bool would_mislead(const char *name, const char *at)
{
	if (*at == ' ')
		return at == name || !at[1 + strspn(at + 1, "0123456789. ")];
	return *at == ';' || (*at == '#' && at == name);
}

static void add_name(struct buf *out, const char *name)
{
	const char *plain = name;

	for (const char *at = name; *at; at++) {
		if (!would_mislead(name, at))
			continue;
		escape_text(out, plain, at - plain);
		buf_printf(out, "\\x%02x", *at);
		plain = at + 1;
	}
	text_string(out, plain);
}

static void add_line(struct buf *out, const struct buf *stack, const struct node *node, bool is_diff)
{
	buf_add(out, stack->data, stack->length);
	buf_char(out, ' ');
	if (is_diff) {
		buf_unsigned(out, node->old_self);
		buf_char(out, ' ');
	}
	buf_unsigned(out, node->self);
	buf_char(out, '\n');
}

void report_folded(struct report *report)
{
	struct buf line = {};
	struct stacks stacks;
	size_t *ends;		/* of the frame at each depth, in @line */

	stacks_read(&stacks, report, 1);
	if (stacks.is_diff)
		note("the counts are scaled to equal totals, as shares of %s", sides_measure(report));
	ends = xcalloc(stacks.length, sizeof(*ends));
	for (size_t i = 1; i < stacks.length; i++) {
		const struct node *node = &stacks.nodes[i];

		line.length = ends[node->depth - 1];
		if (line.length)
			buf_char(&line, ';');
		add_name(&line, node->name);
		if (node->kind == NODE_KERNEL)
			buf_str(&line, "_[k]");
		ends[node->depth] = line.length;
		if (node->self || node->old_self)
			add_line(&report->out, &line, node, stacks.is_diff);
		report_flush_if_full(report);
	}

	free(ends);
	buf_free(&line);
	stacks_free(&stacks);
}
