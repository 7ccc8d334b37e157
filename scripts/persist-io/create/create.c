// SPDX-License-Identifier: GPL-2.0
/* The work of 'persist-ctl create': pick a producer. */
#include <unistd.h>

#include "create/cgroup.h"
#include "create/create.h"
#include "create/define.h"
#include "create/open.h"
#include "create/order.h"
#include "create/remedy.h"
#include "create/roomy.h"
#include "create/source.h"
#include "definition/duration.h"
#include "definition/names.h"
#include "definition/probe.h"
#include "module/request.h"

/* arm64 steps over a breakpoint only for perf's own handler of samples. */
#ifdef __aarch64__
#define MODULE_SAMPLES_BREAKPOINTS false
#else
#define MODULE_SAMPLES_BREAKPOINTS true
#endif

static bool is_hardware(const char *name)
{
	struct selector source;

	selector_identify(&source, name);
	selector_free(&source);
	return source.attr.type != PERF_TYPE_SOFTWARE && source.attr.type != PERF_TYPE_TRACEPOINT;
}

/* As the released module does, which has no list of features. */
static bool module_lacks_words(const struct definition *def)
{
	bool needs_pmu = false;

	for (size_t i = 0; i < def->nr_mentions; i++)
		needs_pmu |= is_breakpoint(def->mentions[i].name) || is_pmu_event(def->mentions[i].name);
	return (needs_pmu && !module_has("pmu")) ||
	       (definition_has_filter(def) && !module_has("filter")) ||
	       (def->cgroup_folder && !module_has("cgroup")) || (def->pid && !module_has("pid"));
}

/* What the module cannot make, for a message; or NULL. */
static const char *beyond_module(const struct definition *def)
{
	if (def->cgroup_folder && !def->given[KEY_CGROUP])
		return "a cgroup that has no plain path from the root of version 2";
	for (size_t i = 0; i < def->nr_mentions; i++) {
		const char *name = def->mentions[i].name;

		if (def->pid && is_hardware(name))
			return "one process's hardware event or breakpoint";
		if (!MODULE_SAMPLES_BREAKPOINTS && is_breakpoint(name) &&
		    (def->mode != PERSISTENT_MODE_COUNT || def->cgroup_folder))
			return "on arm64, a breakpoint that samples or has a cgroup";
	}
	return NULL;
}

/* @reason is NULL if the module is too old. */
static void __noreturn refuse_adopted(const char *word, const char *what, const char *reason)
{
	if (!reason)
		refuse(EXPLAINED, word, "with these options, " OLDER_MODULE);
	refuse(EXPLAINED, word, "%s makes an adopted event, which cannot have a %s", reason, what);
}

static bool is_own_probe(const char *name)
{
	struct selector source;
	bool is_tracepoint;

	if (!is_probe(name))
		return false;
	selector_identify(&source, name);
	is_tracepoint = selector_tracepoint_id(&source);
	selector_free(&source);
	return !is_tracepoint;
}

static void check_adoptable(const struct definition *def, const char *reason)
{
	for (size_t i = 0; i < def->nr_mentions; i++) {
		const struct mention *mention = &def->mentions[i];

		if (mention->trigger)
			refuse_adopted(mention->trigger, "trigger", reason);
		if (is_wait(mention->name))
			refuse_adopted(mention->name, "timed wait", reason);
		if (is_own_probe(mention->name))
			refuse_adopted(mention->name, "probe", reason);
	}
	if (def->given[KEY_SNAPSHOTS])
		refuse_adopted(def->given[KEY_SNAPSHOTS], "snapshot", reason);
	if (def->given[KEY_AFTER])
		refuse_adopted(def->given[KEY_AFTER], "trigger", reason);
	if (def->given[KEY_SURVIVE])
		refuse_adopted(def->given[KEY_SURVIVE], "ring in reserved memory", reason);
}

static void produce(void *context)
{
	struct definition *def = context;
	const char *reason = NULL;

	definition_settle(def);
	if (!module_lacks_words(def)) {
		/* Without privilege, say so, rather than name the first thing that fails for lack of it. */
		close(control_open());
		if (def->cgroup_folder)
			def->given[KEY_CGROUP] = cgroup_word(def->cgroup_folder);
		reason = beyond_module(def);
		if (!reason) {
			if (def->roomy)
				roomy_define(def);
			else
				define_event(def, def->name);
			return;
		}
	}
	check_adoptable(def, reason);
	open_event(def);
}

void create_event(struct definition *def)
{
	struct order order = { .verb = "create", .def = def };

	order_expand(&order);
	module_load();
	order_carry_out(&order, produce, def);
	if (def->after && definition_count_sources(def) == def->nr_mentions)
		note("--after has no effect until 'persist-ctl change' gives '%s' a trigger",
		     def->name);
}
