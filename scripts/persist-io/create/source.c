// SPDX-License-Identifier: GPL-2.0
/* Turns a source's name into perf's numbers. It takes every name that a definition does. */
#include <ctype.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdint.h>
#include <stdlib.h>

#include "create/source.h"
#include "machine/tracefs.h"
#include "module/request.h"

/* PERF_COUNT_SW_CGROUP_SWITCHES, which older headers lack. */
#define CGROUP_SWITCHES 11

#define HW(id, name, alias) { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, name, alias }
#define SW(id, name, alias) { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, name, alias }

static const struct generic {
	u32 type;
	u32 config;
	const char *name;
	const char *alias;
} generics[] = {
	HW(CPU_CYCLES, "cycles", "cpu-cycles"),
	HW(INSTRUCTIONS, "instructions", NULL),
	HW(CACHE_REFERENCES, "cache-references", NULL),
	HW(CACHE_MISSES, "cache-misses", NULL),
	HW(BRANCH_INSTRUCTIONS, "branches", "branch-instructions"),
	HW(BRANCH_MISSES, "branch-misses", NULL),
	HW(BUS_CYCLES, "bus-cycles", NULL),
	HW(STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend", "idle-cycles-frontend"),
	HW(STALLED_CYCLES_BACKEND, "stalled-cycles-backend", "idle-cycles-backend"),
	HW(REF_CPU_CYCLES, "ref-cycles", NULL),
	SW(CPU_CLOCK, "cpu-clock", NULL),
	SW(TASK_CLOCK, "task-clock", NULL),
	SW(PAGE_FAULTS, "page-faults", "faults"),
	SW(CONTEXT_SWITCHES, "context-switches", "cs"),
	SW(CPU_MIGRATIONS, "cpu-migrations", "migrations"),
	SW(PAGE_FAULTS_MIN, "minor-faults", NULL),
	SW(PAGE_FAULTS_MAJ, "major-faults", NULL),
	SW(ALIGNMENT_FAULTS, "alignment-faults", NULL),
	SW(EMULATION_FAULTS, "emulation-faults", NULL),
	SW(DUMMY, "dummy", NULL),
	SW(BPF_OUTPUT, "bpf-output", NULL),
	{ PERF_TYPE_SOFTWARE, CGROUP_SWITCHES, "cgroup-switches", NULL },
};

const char *take_number(const char *text, u64 *value)
{
	char *end;

	if (!isdigit((u8)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno ? NULL : end;
}

static bool parse_generic(struct selector *selector)
{
	for (const struct generic *g = generics; g < generics + ARRAY_SIZE(generics); g++) {
		if (!strcasecmp(selector->name, g->name) ||
		    (g->alias && !strcasecmp(selector->name, g->alias))) {
			selector->attr.type = g->type;
			selector->attr.config = g->config;
			return true;
		}
	}
	return false;
}

static bool parse_cache(struct selector *selector)
{
	/* In the order of perf's numbers: for each operation an access, then a miss. */
	static const char *const caches[] = {
		"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
	};
	static const char *const endings[] = {
		"-loads", "-load-misses", "-stores", "-store-misses", "-prefetches",
		"-prefetch-misses",
	};

	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		const size_t length = strlen(caches[cache]);

		if (strncasecmp(selector->name, caches[cache], length))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
			if (strcasecmp(selector->name + length, endings[i]))
				continue;
			selector->attr.type = PERF_TYPE_HW_CACHE;
			selector->attr.config = cache | (i / 2) << 8 | (i % 2) << 16;
			return true;
		}
	}
	return false;
}

/* A tracepoint's system may start with a digit too: 9p. */
static bool parse_numbered(struct selector *selector)
{
	u64 type;
	const char *rest = take_number(selector->name, &type);

	if (!rest || *rest != ':')
		return false;
	rest = take_number(rest + 1, &selector->attr.config);
	if (!rest || *rest || type > UINT32_MAX)
		refuse(EXPLAINED, selector->name, "TYPE:CONFIG must be a 32-bit and a 64-bit number");
	selector->attr.type = type;
	return true;
}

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

	if (!strncmp(name, "mem:", strlen("mem:")))
		parse_breakpoint(selector);
	else if (strchr(name, '/'))
		selector_parse_pmu(selector);
	else if (parse_generic(selector) || parse_cache(selector) || parse_numbered(selector))
		return;
	else if (strchr(name, ':'))
		parse_tracepoint(selector);
	else
		refuse(ENOENT, name, "unknown source");
}

void selector_identify(struct selector *selector, const char *name)
{
	*selector = (struct selector){ .name = name };
	if (parse_generic(selector) || parse_cache(selector) || parse_numbered(selector))
		return;
	selector->attr.type = PERF_TYPE_TRACEPOINT;
	selector->by_name = true;
}

/* 0, which no tracepoint has, if it cannot be found. */
static u64 config_of(struct selector *selector)
{
	if (selector->by_name && !selector->attr.config && strchr(selector->name, ':')) {
		char *id = selector_read_tracefs(selector, "id");

		selector->attr.config = id ? strtoull(id, NULL, 10) : 0;
		free(id);
	}
	return selector->attr.config;
}

bool selector_same(struct selector *a, struct selector *b)
{
	if (a->by_name && b->by_name)
		return !strcmp(a->name, b->name);
	return a->attr.type == b->attr.type && config_of(a) == config_of(b);
}

bool is_discrete(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && attr->config != PERF_COUNT_SW_CPU_CLOCK &&
		attr->config != PERF_COUNT_SW_TASK_CLOCK);
}
