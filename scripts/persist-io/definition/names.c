// SPDX-License-Identifier: GPL-2.0
/* The names that perf gives to its generic events, and the rules for ours. As in the module. */
#include <ctype.h>
#include <errno.h>
#include <perf_persistent.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/refusal.h"
#include "definition/names.h"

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

/* In the order of perf's numbers: for each operation an access, then a miss. */
static const char *const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};
static const char *const endings[] = {
	"-loads", "-load-misses", "-stores", "-store-misses", "-prefetches",
	"-prefetch-misses",
};

/* What perf reads as a term inside PMU/.../, and the events that it computes itself. */
static const char *const perf_words[] = {
	"aux-action", "aux-output", "aux-sample-size", "branch_type", "call-graph", "config",
	"config1", "config2", "config3", "config4", "cpu", "driver-config", "duration_time",
	"event", "freq", "inherit", "legacy-cache-config", "legacy-hardware-config", "max-stack",
	"metric-id", "name", "no-inherit", "no-overwrite", "nr", "overwrite", "percore", "period",
	"ratio-to-prev", "stack-size", "system_time", "time", "user_time",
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

static bool parse_generic(const char *name, struct perf_event_attr *attr)
{
	for (const struct generic *g = generics; g < generics + ARRAY_SIZE(generics); g++) {
		if (!strcasecmp(name, g->name) ||
		    (g->alias && !strcasecmp(name, g->alias))) {
			attr->type = g->type;
			attr->config = g->config;
			return true;
		}
	}
	return false;
}

static bool parse_cache(const char *name, struct perf_event_attr *attr)
{
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		const size_t length = strlen(caches[cache]);

		if (strncasecmp(name, caches[cache], length))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
			if (strcasecmp(name + length, endings[i]))
				continue;
			attr->type = PERF_TYPE_HW_CACHE;
			attr->config = cache | (i / 2) << 8 | (i % 2) << 16;
			return true;
		}
	}
	return false;
}

/* The kernel takes a plus sign, but only before a decimal number. */
static const char *take_signed(const char *text, u64 *value)
{
	return take_number(text + (*text == '+' && strncasecmp(text, "+0x", 3)), value);
}

/* A tracepoint's system may start with a digit too: 9p. */
static bool parse_numbered(const char *name, struct perf_event_attr *attr)
{
	u64 type;
	const char *rest = take_signed(name, &type);

	if (!rest || *rest != ':')
		return false;
	rest = take_signed(rest + 1, &attr->config);
	if (!rest || *rest || type > UINT32_MAX)
		refuse(EINVAL, name, "TYPE:CONFIG must be a 32-bit and a 64-bit number");
	attr->type = type;
	return true;
}

bool source_numbers(const char *name, struct perf_event_attr *attr)
{
	return parse_generic(name, attr) || parse_cache(name, attr) || parse_numbered(name, attr);
}

void list_generic_names(struct buf *out)
{
	for (const struct generic *g = generics; g < generics + ARRAY_SIZE(generics); g++)
		buf_printf(out, " %s %s", g->name, g->alias ?: "");
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++)
		for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
			buf_printf(out, " %s%s", caches[cache], endings[i]);
}

bool is_name(const char *text)
{
	for (const char *c = text; *c; c++)
		if (!isalnum((u8)*c) && *c != '_' && *c != '-')
			return false;
	return isalpha((u8)*text) && strlen(text) < PERSISTENT_NAME_SIZE;
}

void check_event_name(const char *name)
{
	struct perf_event_attr attr;
	bool reserved;

	if (!is_name(name))
		refuse(EINVAL, name, "a name is " NAME_RULE);
	reserved = source_numbers(name, &attr);
	for (size_t i = 0; i < ARRAY_SIZE(perf_words); i++)
		reserved |= !strcasecmp(name, perf_words[i]);
	if (reserved)
		refuse(EINVAL, name, "the name is reserved: perf has an event or term called so");
}
