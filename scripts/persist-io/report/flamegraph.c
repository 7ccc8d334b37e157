// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks as a flame graph in SVG. The file has the picture twice: as shapes, for
 * viewers that run no script; and as a list of every frame, however narrow, from
 * which flamegraph.js draws. Names are only ever the text of an element.
 */
#include <math.h>
#include <stdlib.h>

#include "base/escape.h"
#include "report/flamegraph.h"
#include "report/forms.h"
#include "report/sides.h"
#include "report/stacks.h"

/* In pixels. The script gets them from the list's attributes. */
#define WIDTH		1200
#define MARGIN		10
#define HEADER		84
#define FOOTER		30
#define ROW		17
#define CHARACTER	7.3
#define NARROWEST	1.0

#define SHADES 4

/* Shares are shown to a ten-thousandth, even if there are few samples. */
#define DIFF_FINENESS 100000

/* With --diff: the lines for the old side, and for how the two are compared. */
#define DIFF_LINES 2

asm(".pushsection .rodata\n"
	"flamegraph_script:\n"
	".incbin \"report/flamegraph.js\"\n"
	".byte 0\n"
	".popsection");

static const struct {
	const char *legend;
	const char *fills[SHADES];
} kinds[] = {
	[NODE_SOURCE] = { "source", { "#d5d8dc", "#d5d8dc", "#d5d8dc", "#d5d8dc" } },
	[NODE_THREAD] = { "process", { "#a8d5a2", "#98cc9a", "#b7dca6", "#9fd3b0" } },
	[NODE_USER] = { "user code", { "#f9c667", "#f7b058", "#f59b62", "#fad67e" } },
	[NODE_KERNEL] = { "kernel", { "#9cc7ee", "#88b8e8", "#b0d3f2", "#a9c0f0" } },
	[NODE_STATE] = { "state", { "#d9c7ea", "#d9c7ea", "#d9c7ea", "#d9c7ea" } },
	[NODE_SERVICE] = { "service", { "#8fd3d0", "#a2dbd6", "#82c9c9", "#b0e0dd" } },
};

/* With --diff, a frame's style is the last whose factor its share has grown by. */
static const struct {
	double factor;
	const char *legend;
	const char *fill;
} changes[] = {
	{ 0, "gone", "#5b93e0" },
	{ 0, "shrank \u00f73", "#82aeea" },
	{ 1 / 3.0, "\u00f71.5", "#aac8f1" },
	{ 1 / 1.5, "\u00f71.1", "#d0e1f7" },
	{ 1 / 1.1, "same", "#e6e6e6" },
	{ 1.1, "grew \u00d71.1", "#fad4cf" },
	{ 1.5, "\u00d71.5", "#f7b0a7" },
	{ 3, "\u00d73", "#f28b7f" },
	{ INFINITY, "new", "#ec6556" },
};

struct graph {
	struct stacks stacks;
	struct report *report;
	struct buf *out;	/* the report's */
	struct buf name;	/* of the node in hand, as a terminal would get it */
	double scale;		/* pixels a sample or microsecond */
	u32 header;
	u32 height;
};

static const char *printable_name(struct graph *graph, const struct node *node)
{
	graph->name.length = 0;
	text_string(&graph->name, node->name);
	return buf_string(&graph->name);
}

/* With --diff it is that of both sides, so that a stack which has gone is as wide as a new one. */
static u64 size_of(const struct node *node)
{
	return node->total + node->old_total;
}

static u32 style_of_change(const struct node *node)
{
	const double factor = node->old_total ? (double)node->total / node->old_total : INFINITY;
	u32 style = ARRAY_SIZE(changes) - 1;

	while (factor < changes[style].factor)
		style--;
	return node->total ? style : 0;
}

/* A function has the same shade wherever it is, and most neighbours differ. */
static u32 style_of(const struct graph *graph, const struct node *node)
{
	u32 hash = 0;

	if (graph->stacks.is_diff)
		return style_of_change(node);
	for (const char *at = node->name; *at; at++)
		hash = (hash * 31 + (u8)*at) % 65521;
	return node->kind * SHADES + hash % SHADES;
}

static bool is_visible(const struct graph *graph, const struct node *node)
{
	return size_of(node) * graph->scale >= NARROWEST;
}

static void measure(struct graph *graph)
{
	const struct stacks *stacks = &graph->stacks;
	u32 rows = 1;

	if (size_of(stacks->nodes))
		graph->scale = (WIDTH - 2.0 * MARGIN) / size_of(stacks->nodes);
	for (size_t i = 0; i < stacks->length; i++)
		if (is_visible(graph, &stacks->nodes[i]) && rows <= stacks->nodes[i].depth)
			rows = stacks->nodes[i].depth + 1;
	graph->header = HEADER + (stacks->is_diff ? DIFF_LINES * ROW : 0);
	graph->height = graph->header + rows * ROW + FOOTER;
}

static bool has_kind(const struct graph *graph, enum node_kind kind)
{
	if (kind == NODE_STATE)
		return graph->stacks.is_time;
	return kind != NODE_SERVICE || graph->report->by_service;
}

static void add_amount(struct buf *out, const struct graph *graph, u64 amount)
{
	if (graph->stacks.is_time)
		buf_printf(out, "%llu.%03llu ms", amount / 1000, amount % 1000);
	else
		buf_printf(out, "%llu sample%s", amount, plural(amount));
}

static void add_style(struct graph *graph)
{
	struct buf *out = graph->out;

	buf_str(out, "<style>\n"
		"text,input,button{font:12px \"DejaVu Sans Mono\",Menlo,Consolas,monospace}\n"
		"text{fill:#1b1f23;white-space:pre}\n"
		"#heading{font-size:16px;font-weight:bold}\n"
		"foreignObject{pointer-events:none}\n"
		"input,button{pointer-events:auto}\n"
		"#frames g{cursor:pointer}\n"
		"#frames rect{stroke:#fff;stroke-width:.4}\n"
		"#frames g:hover rect{stroke:#1b1f23;stroke-width:1}\n"
		"#frames .match{fill:#ee82e6}\n"
		".caller{opacity:.55}\n");
	for (u32 i = 0; graph->stacks.is_diff && i < ARRAY_SIZE(changes); i++)
		buf_printf(out, ".s%u{fill:%s}\n", i, changes[i].fill);
	for (u32 i = 0; !graph->stacks.is_diff && i < ARRAY_SIZE(kinds) * SHADES; i++)
		if (has_kind(graph, i / SHADES))
			buf_printf(out, ".s%u{fill:%s}\n", i, kinds[i / SHADES].fills[i % SHADES]);
	buf_str(out, "</style>\n");
}

/* @words must have been escaped as for a terminal. Empties it. */
static void add_line(struct graph *graph, u32 line, struct buf *words)
{
	buf_printf(graph->out, "<text x=\"%d\" y=\"%u\">", MARGIN, 48 + line * ROW);
	xml_string(graph->out, buf_string(words));
	buf_str(graph->out, "</text>\n");
	words->length = 0;
}

static void add_span(struct graph *graph, struct buf *words)
{
	const struct coverage *total = &graph->report->total;

	add_amount(words, graph, graph->stacks.nodes[0].total);
	if (graph->stacks.is_time)
		buf_str(words, ", summed over threads,");
	if (total->has_times) {
		buf_str(words, " in ");
		report_add_span(words, graph->report);
	}
	buf_str(words, "; ");
	gap_describe(words, &total->gap, -1);
	add_line(graph, 0, words);
}

static void add_sides(struct graph *graph, struct buf *words)
{
	for (enum side side = 0; side < NR_SIDES; side++) {
		sides_describe(words, graph->report, side);
		add_line(graph, side, words);
	}
	buf_printf(words, "Shares of %s. Width is the mean of the two shares, and colour their change.",
		   sides_measure(graph->report));
	add_line(graph, NR_SIDES, words);
}

/* Returns where the next one goes. */
static double add_key(struct graph *graph, double x, u32 style, const char *legend)
{
	const u32 y = graph->header - 26;

	buf_printf(graph->out, "<rect class=\"s%u\" x=\"%.0f\" y=\"%u\" width=\"12\" height=\"12\"/>",
		   style, x, y);
	buf_printf(graph->out, "<text x=\"%.0f\" y=\"%u\">%s</text>\n", x + 17, y + 10, legend);
	return x + 34 + CHARACTER * strlen(legend);
}

static void add_header(struct graph *graph)
{
	const struct stacks *stacks = &graph->stacks;
	const char *title = stacks->is_time ? "Time off the CPU" : "Flame graph";
	struct buf words = {};
	double x = MARGIN;

	if (stacks->is_diff)
		title = stacks->is_time ? "Change in the time off the CPU" : "Change in the stacks";
	buf_printf(graph->out, "<text id=\"heading\" x=\"%d\" y=\"26\">%s of ", MARGIN, title);
	text_string(&words, recording_name(graph->report->recording));
	xml_string(graph->out, buf_string(&words));
	buf_str(graph->out, "</text>\n");
	words.length = 0;

	if (stacks->is_diff) {
		add_sides(graph, &words);
		for (u32 i = 0; i < ARRAY_SIZE(changes); i++)
			x = add_key(graph, x, i, changes[i].legend);
	} else {
		add_span(graph, &words);
		for (u32 i = 0; i < ARRAY_SIZE(kinds); i++)
			if (has_kind(graph, i))
				x = add_key(graph, x, i * SHADES, kinds[i].legend);
	}
	buf_free(&words);
}

/* Where the character after the first @count starts, or the text ends. */
static size_t skip_characters(const char *text, size_t count)
{
	size_t at = 0;

	while (text[at] && ((text[at] & 0xc0) == 0x80 || count--))
		at++;
	return at;
}

static void add_label(struct graph *graph, double x, int y, double width)
{
	struct buf *name = &graph->name;
	int room = (width - 4) / CHARACTER;

	if (room < 3)
		return;
	if (skip_characters(name->data, room) < name->length) {
		name->length = skip_characters(name->data, room - 1);
		buf_str(name, "\u2026");
	}
	buf_printf(graph->out, "<text x=\"%.1f\" y=\"%d\">", x + 3, y + ROW - 5);
	xml_string(graph->out, buf_string(name));
	buf_str(graph->out, "</text>");
}

static void add_frame(struct graph *graph, const struct node *node, u64 start)
{
	double x = MARGIN + start * graph->scale, width = size_of(node) * graph->scale;
	const u64 whole = graph->stacks.nodes[0].total;
	int y = -(int)(node->depth + 1) * ROW;
	struct buf *out = graph->out;

	buf_str(out, "<g><title>");
	xml_string(out, printable_name(graph, node));
	buf_str(out, " (");
	if (graph->stacks.is_diff) {
		buf_printf(out, "%.2f%% \u2192 ", 100.0 * node->old_total / whole);
	} else {
		add_amount(out, graph, node->total);
		buf_str(out, ", ");
	}
	buf_printf(out, "%.2f%%)</title>", 100.0 * node->total / whole);
	buf_printf(out, "<rect class=\"s%u\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>",
		   style_of(graph, node), x, y, width, ROW - 1);
	add_label(graph, x, y, width);
	buf_str(out, "</g>\n");
}

static void add_shapes(struct graph *graph)
{
	const struct stacks *stacks = &graph->stacks;
	u64 *next = xcalloc(stacks->length + 1, sizeof(*next));	/* free place, by depth */

	buf_printf(graph->out, "<g id=\"floor\" transform=\"translate(0 %u)\"><g id=\"frames\">\n",
		   graph->height - FOOTER);
	for (size_t i = 0; i < stacks->length; i++) {
		const struct node *node = &stacks->nodes[i];

		if (is_visible(graph, node))
			add_frame(graph, node, next[node->depth]);
		next[node->depth + 1] = next[node->depth];
		next[node->depth] += size_of(node);
		report_flush_if_full(graph->report);
	}
	buf_printf(graph->out, "</g><text id=\"details\" x=\"%d\" y=\"19\"/></g>\n", MARGIN);
	free(next);
}

/* A line for each frame: its depth, size, style, with --diff the old side's part, and name. */
static void add_list(struct graph *graph)
{
	struct buf *out = graph->out;

	buf_printf(out, "<metadata id=\"list\" data-margin=\"%d\" data-header=\"%u\"", MARGIN,
		   graph->header);
	if (graph->stacks.is_diff)
		buf_str(out, " data-diff=\"\"");
	if (graph->stacks.is_time)
		buf_str(out, " data-microseconds=\"\"");
	buf_printf(out, " data-footer=\"%d\" data-row=\"%d\"", FOOTER, ROW);
	buf_printf(out, " data-character=\"%g\" data-narrowest=\"%g\">\n", CHARACTER, NARROWEST);
	for (size_t i = 0; i < graph->stacks.length; i++) {
		const struct node *node = &graph->stacks.nodes[i];

		buf_printf(out, "%u %llu %u ", node->depth, size_of(node), style_of(graph, node));
		if (graph->stacks.is_diff)
			buf_printf(out, "%llu ", node->old_total);
		xml_string(out, printable_name(graph, node));
		buf_char(out, '\n');
		report_flush_if_full(graph->report);
	}
	buf_str(out, "</metadata>\n");
}

void report_flamegraph(struct report *report)
{
	struct graph graph = { .report = report, .out = &report->out };
	struct buf *out = graph.out;

	stacks_read(&graph.stacks, report, DIFF_FINENESS);
	measure(&graph);

	buf_str(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	buf_str(out, "<svg xmlns=\"http://www.w3.org/2000/svg\"");
	buf_printf(out, " width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\">\n", WIDTH, graph.height,
		   WIDTH, graph.height);
	add_style(&graph);
	buf_str(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	add_header(&graph);
	add_shapes(&graph);
	add_list(&graph);
	buf_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flamegraph_script);

	buf_free(&graph.name);
	stacks_free(&graph.stacks);
}
