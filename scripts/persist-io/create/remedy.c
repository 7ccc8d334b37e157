// SPDX-License-Identifier: GPL-2.0
/* What a user can do about a refusal. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/suggest.h"
#include "create/family.h"
#include "create/globs.h"
#include "create/remedy.h"
#include "definition/names.h"

#define PMUS "/sys/bus/event_source/devices"

const char *common_remedy(int error)
{
	char *lockdown;
	bool locked;

	if (error == EROFS)
		return "/sys is read-only here; run it outside the container";
	if (!is_denied(error))
		return NULL;
	lockdown = read_file(AT_FDCWD, "/sys/kernel/security/lockdown", NULL);
	locked = lockdown && strstr(lockdown, "[confidentiality]");
	free(lockdown);
	if (locked)
		return "the kernel is locked down for confidentiality; boot it with a lower lockdown= level";
	return "run it as root, with CAP_SYS_ADMIN and outside any user namespace";
}

const char *new_event_remedy(const struct refusal *why, const char *name)
{
	if (module_is_older(why->word, why->cause))
		return OLDER_MODULE;
	if (why->error == EEXIST && !event_exists(name))
		return "choose a name that differs by more than case";
	if (why->error == EEXIST)
		return "choose another name, or find the old event with 'persist-ctl list' and release it";
	/* It is also the error of a CPU that has no breakpoint left. */
	if (why->error == ENOSPC && !is_breakpoint(why->word))
		return "release an event, or raise " PARAMETERS "/max_events";
	if (why->error == EINVAL && !strcmp(why->word, name))
		return "choose another name";
	return common_remedy(why->error);
}

/* Files such as ALIAS.unit only describe an alias, and our own PMU's events are no sources. */
static int is_candidate(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.') && strcmp(entry->d_name, "persistent");
}

static void list_aliases(struct buf *out, const char *pmu)
{
	char *folder = xasprintf(PMUS "/%s/events", pmu);
	struct dirent **aliases = NULL;
	const int count = scandir(folder, &aliases, is_candidate, alphasort);

	for (int i = 0; i < count; i++) {
		buf_printf(out, " %s/%s/", pmu, aliases[i]->d_name);
		free(aliases[i]);
	}
	free(aliases);
	free(folder);
}

static const char *pmu_remedy(const char *source)
{
	struct dirent **pmus = NULL;
	const int count = scandir(PMUS, &pmus, is_candidate, alphasort);
	struct buf known = {};
	const char *hint;

	for (int i = 0; i < count; i++) {
		list_aliases(&known, pmus[i]->d_name);
		free(pmus[i]);
	}
	free(pmus);
	hint = suggest(source, buf_string(&known));
	buf_free(&known);
	return hint ?: PMUS " has the PMUs, each with its events/ and format/";
}

const char *source_remedy(const char *source)
{
	struct buf known = {};
	const char *hint;

	if (is_pmu_event(source))
		return pmu_remedy(source);
	list_generic_names(&known);
	buf_printf(&known, " %s", known_tracepoints());
	hint = suggest(source, buf_string(&known));
	buf_free(&known);
	return hint ?: "'perf list' and /sys/kernel/tracing/available_events name the sources";
}

const char *trigger_remedy(const char *trigger)
{
	char *known = xasprintf("warn %s", known_tracepoints());
	const char *hint = suggest(trigger, known);

	free(known);
	return hint ?: "a trigger is 'warn', a wait such as slow-runq:50ms, or a tracepoint in /sys/kernel/tracing/available_events";
}

void die_refused(const char *verb, const char *name, const struct refusal *why, const char *remedy)
{
	note("cannot %s '%s': %s", verb, name,
	     refusal_text(strcmp(why->word, name) ? why->word : "", why->cause, remedy));
	refusal_note_place(why, "");
	exit(EXIT_FAILURE);
}
