// SPDX-License-Identifier: GPL-2.0
/* Turns a source's name into perf's numbers. It takes every name that a definition does. */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <perf_persistent.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "create/source.h"
#include "create/source_pmu.h"
#include "create/uprobe.h"
#include "definition/duration.h"
#include "definition/names.h"
#include "definition/probe.h"
#include "machine/tracefs.h"

/* Returns 0 for anything but r, w and x, each at most once. */
static u32 parse_access(const char *letters)
{
	u32 access = 0;

	for (; *letters; letters++) {
		const u32 bit = *letters == 'r' ? HW_BREAKPOINT_R :
				*letters == 'w' ? HW_BREAKPOINT_W :
				*letters == 'x' ? HW_BREAKPOINT_X : 0;

		if (!bit || access & bit)
			return 0;
		access |= bit;
	}
	return access;
}

/* The defaults are perf's. */
static void parse_breakpoint(struct selector *selector)
{
	struct perf_event_attr *attr = &selector->attr;
	const char *rest = take_number(selector->name + strlen("mem:"), &attr->bp_addr);
	const bool has_length = rest && *rest == '/';

	attr->type = PERF_TYPE_BREAKPOINT;
	if (has_length)
		rest = take_number(rest + 1, &attr->bp_len);
	if (rest && *rest == ':')
		attr->bp_type = parse_access(rest + 1);
	else if (rest && !*rest)
		attr->bp_type = HW_BREAKPOINT_RW;
	if (!attr->bp_type)
		refuse(EXPLAINED, selector->name,
		       "a breakpoint is mem:ADDRESS[/LENGTH][:rwx], such as mem:0x601040/8:w");
	if (!has_length)
		attr->bp_len = attr->bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
}

char *selector_read_tracefs(const struct selector *selector, const char *file)
{
	char *path = xasprintf("events/%s/%s", selector->name, file);
	char *text;

	*strchr(path, ':') = '/';
	text = tracefs_read(path, NULL);
	free(path);
	return text;
}

static void parse_tracepoint(struct selector *selector)
{
	char *id = selector_read_tracefs(selector, "id");

	if (!id && (errno == ENOENT || errno == ENOTDIR))
		refuse(ENOENT, selector->name, "no such tracepoint");
	if (!id)
		refuse(EXPLAINED, selector->name, "cannot look it up: %s", tracefs_remedy(errno));
	selector->attr.type = PERF_TYPE_TRACEPOINT;
	selector->attr.config = strtoull(id, NULL, 10);
	free(id);
}

void selector_parse(struct selector *selector, const char *name)
{
	*selector = (struct selector){ .name = name };
	if (strlen(name) >= PERSISTENT_SOURCE_NAME_SIZE)
		refuse(EXPLAINED, name, "the source's name is too long");

	if (is_breakpoint(name))
		parse_breakpoint(selector);
	else if (is_pmu_event(name))
		selector->cpus = pmu_source_parse(name, &selector->attr);
	else if (source_numbers(name, &selector->attr))
		return;
	else if (strchr(name, ':'))
		parse_tracepoint(selector);
	else
		refuse(ENOENT, name, "unknown source");
}

static void parse_again(void *context)
{
	struct selector *selector = context;

	selector_parse(selector, selector->name);
}

void selector_identify(struct selector *selector, const char *name)
{
	struct refusal why;

	*selector = (struct selector){ .name = name };
	if (is_breakpoint(name) || is_pmu_event(name) ? attempt(parse_again, selector, &why) :
							source_numbers(name, &selector->attr))
		return;
	*selector = (struct selector){
		.name = name,
		.attr.type = PERF_TYPE_TRACEPOINT,
		.identity = is_wait(name) ? wait_identity(name) : source_identity(name),
	};
}

void selector_free(struct selector *selector)
{
	free(selector->cpus);
	free(selector->identity);
}

/* 0, which no tracepoint has, if it cannot be found. */
static u64 config_of(struct selector *selector)
{
	const char *name = selector->name;

	if (selector->identity && !selector->attr.config && strchr(name, ':') && !strchr(name, '/')) {
		char *id = selector_read_tracefs(selector, "id");

		selector->attr.config = id ? strtoull(id, NULL, 10) : 0;
		free(id);
	}
	return selector->attr.config;
}

u64 selector_tracepoint_id(struct selector *selector)
{
	return selector->attr.type == PERF_TYPE_TRACEPOINT ? config_of(selector) : 0;
}

bool selector_exists(struct selector *selector)
{
	return !selector->identity || is_probe(selector->name) || is_wait(selector->name) ||
	       config_of(selector);
}

/* A breakpoint's address and length are in the place of the last two configs. */
bool selector_same(struct selector *a, struct selector *b)
{
	if (a->identity && b->identity)
		return !strcmp(a->identity, b->identity);
	return a->attr.type == b->attr.type && config_of(a) == config_of(b) &&
	       a->attr.config1 == b->attr.config1 && a->attr.config2 == b->attr.config2 &&
	       a->attr.bp_type == b->attr.bp_type;
}

bool is_discrete(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && attr->config != PERF_COUNT_SW_CPU_CLOCK &&
		attr->config != PERF_COUNT_SW_TASK_CLOCK);
}
