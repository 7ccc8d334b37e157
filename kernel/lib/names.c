// SPDX-License-Identifier: GPL-2.0
/*
 * The names that perf gives to its generic events, and the rules for ours.
 */
#include <linux/ctype.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "lib/error.h"
#include "lib/names.h"

#define HW(name, id)	{ name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id }
#define SW(name, id)	{ name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id }

/* An event's usual name comes before its aliases. */
static const struct {
	const char *name;
	u32 type;
	u32 config;
} generic_events[] = {
	HW("branches", BRANCH_INSTRUCTIONS),
	HW("branch-instructions", BRANCH_INSTRUCTIONS),
	HW("branch-misses", BRANCH_MISSES),
	HW("bus-cycles", BUS_CYCLES),
	HW("cache-misses", CACHE_MISSES),
	HW("cache-references", CACHE_REFERENCES),
	HW("cycles", CPU_CYCLES),
	HW("cpu-cycles", CPU_CYCLES),
	HW("instructions", INSTRUCTIONS),
	HW("ref-cycles", REF_CPU_CYCLES),
	HW("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HW("idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HW("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HW("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	SW("alignment-faults", ALIGNMENT_FAULTS),
	SW("bpf-output", BPF_OUTPUT),
	SW("cgroup-switches", CGROUP_SWITCHES),
	SW("context-switches", CONTEXT_SWITCHES),
	SW("cs", CONTEXT_SWITCHES),
	SW("cpu-clock", CPU_CLOCK),
	SW("cpu-migrations", CPU_MIGRATIONS),
	SW("migrations", CPU_MIGRATIONS),
	SW("dummy", DUMMY),
	SW("emulation-faults", EMULATION_FAULTS),
	SW("major-faults", PAGE_FAULTS_MAJ),
	SW("minor-faults", PAGE_FAULTS_MIN),
	SW("page-faults", PAGE_FAULTS),
	SW("faults", PAGE_FAULTS),
	SW("task-clock", TASK_CLOCK),
};

static const char *const caches[PERF_COUNT_HW_CACHE_MAX] = {
	[PERF_COUNT_HW_CACHE_L1D]	= "L1-dcache",
	[PERF_COUNT_HW_CACHE_L1I]	= "L1-icache",
	[PERF_COUNT_HW_CACHE_LL]	= "LLC",
	[PERF_COUNT_HW_CACHE_DTLB]	= "dTLB",
	[PERF_COUNT_HW_CACHE_ITLB]	= "iTLB",
	[PERF_COUNT_HW_CACHE_BPU]	= "branch",
	[PERF_COUNT_HW_CACHE_NODE]	= "node",
};

/* Each row is an access, then a miss. */
static const char *const cache_ops[PERF_COUNT_HW_CACHE_OP_MAX][PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	[PERF_COUNT_HW_CACHE_OP_READ]		= { "-loads", "-load-misses" },
	[PERF_COUNT_HW_CACHE_OP_WRITE]		= { "-stores", "-store-misses" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH]	= { "-prefetches", "-prefetch-misses" },
};

/* What perf reads as a term inside PMU/.../, and the events that it computes itself. */
static const char *const perf_words[] = {
	"aux-action", "aux-output", "aux-sample-size", "branch_type", "call-graph", "config",
	"config1", "config2", "config3", "config4", "cpu", "driver-config", "duration_time",
	"event", "freq", "inherit", "legacy-cache-config", "legacy-hardware-config", "max-stack",
	"metric-id", "name", "no-inherit", "no-overwrite", "nr", "overwrite", "percore", "period",
	"ratio-to-prev", "stack-size", "system_time", "time", "user_time",
};

static bool cache_event(const char *name, u64 *config)
{
	unsigned int cache, op, result;

	for (cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t len = strlen(caches[cache]);

		if (strncasecmp(name, caches[cache], len))
			continue;
		for (op = 0; op < ARRAY_SIZE(cache_ops); op++) {
			for (result = 0; result < ARRAY_SIZE(cache_ops[op]); result++) {
				if (strcasecmp(name + len, cache_ops[op][result]))
					continue;
				*config = cache | op << 8 | result << 16;
				return true;
			}
		}
	}
	return false;
}

bool persistent_generic_event(const char *name, u32 *type, u64 *config)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(generic_events); i++) {
		if (!strcasecmp(name, generic_events[i].name)) {
			*type = generic_events[i].type;
			*config = generic_events[i].config;
			return true;
		}
	}
	if (!cache_event(name, config))
		return false;
	*type = PERF_TYPE_HW_CACHE;
	return true;
}

/* The usual name of a hardware or software event, or NULL. */
const char *persistent_generic_name(u32 type, u64 config)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(generic_events); i++)
		if (generic_events[i].type == type && generic_events[i].config == config)
			return generic_events[i].name;
	return NULL;
}

/*
 * Newer perf tries a bare name against every PMU, so an event of ours called
 * "cs" would join everybody's "perf stat -e cs".
 */
static bool perf_uses(const char *name)
{
	unsigned int i;
	u64 config;
	u32 type;

	for (i = 0; i < ARRAY_SIZE(perf_words); i++)
		if (!strcasecmp(name, perf_words[i]))
			return true;
	return persistent_generic_event(name, &type, &config);
}

int persistent_check_name(const char *name, struct persistent_refusal *why)
{
	const char *c;

	/* The kernel's ctype is Latin-1. */
	if (!isascii(*name) || !isalpha(*name))
		return persistent_refuse(why, -EINVAL, name, "a name must start with a letter");
	for (c = name; *c; c++)
		if (!isascii(*c) || !(isalnum(*c) || *c == '_' || *c == '-'))
			return persistent_refuse(why, -EINVAL, name,
						 "a name may hold only letters, digits, '_' and '-'");
	if (c - name >= PERSISTENT_NAME_SIZE)
		return persistent_refuse(why, -EINVAL, name,
					 "a name may be at most %d characters long",
					 PERSISTENT_NAME_SIZE - 1);
	if (perf_uses(name))
		return persistent_refuse(why, -EINVAL, name,
					 "the name is reserved: perf has an event or term called so");
	return 0;
}
