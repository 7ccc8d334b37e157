// SPDX-License-Identifier: GPL-2.0
/* PMU/alias/ and PMU/term=value,.../, by what the PMU publishes in sysfs. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/refusal.h"
#include "create/source_pmu.h"
#include "definition/names.h"

#define PMUS "/sys/bus/event_source/devices"

struct parser {
	const char *name;
	struct perf_event_attr *attr;
	char *folder;
};

/* The first line of one of the PMU's files, or NULL. */
static char *read_entry(const struct parser *parser, const char *kind, const char *name)
{
	char *path = xasprintf("%s/%s%s", parser->folder, kind, name);
	char *text = read_file(AT_FDCWD, path, NULL);

	if (text)
		*strchrnul(text, '\n') = '\0';
	free(path);
	return text;
}

static u64 *find_field(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* A format such as "config:0-7,32-35" names the bits that the value is spread over. */
static void deposit(const struct parser *parser, const char *term, char *format, u64 value)
{
	u64 *field = find_field(parser->attr, strsep(&format, ":"));
	struct cpulist *bits = format ? cpulist_parse(format) : NULL;
	unsigned int width = 0;

	if (!field || !bits)
		refuse(EXPLAINED, parser->name,
		       "'%s' is in a field that only perf can set; use 'persist-ctl record'", term);
	for (unsigned int bit = 0; bit < 64; bit++) {
		if (!bits->has[bit])
			continue;
		*field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
		value >>= 1;
		width++;
	}
	if (value)
		refuse(EXPLAINED, parser->name, "the value is too large for '%s', which has %u bit%s",
		       term, width, plural(width));
	free(bits);
}

/* Returns false if the PMU has no such term. With no value, it is 1. */
static bool set_term(struct parser *parser, const char *term, const char *text)
{
	u64 *field = find_field(parser->attr, term);
	char *format = field ? NULL : read_entry(parser, "format/", term);
	u64 value = 1;
	const char *rest = text ? take_number(text, &value) : "";

	if (!field && !format)
		return false;
	if (!rest || *rest)
		refuse(EXPLAINED, parser->name, "'%s' needs a 64-bit number, such as 12 or 0xc", term);
	if (field)
		*field = value;
	else
		deposit(parser, term, format, value);
	free(format);
	return true;
}

/* Whether the user's own terms have "TERM=". */
static bool is_given(const struct parser *parser, const char *term)
{
	const size_t length = strlen(term);

	for (const char *at = strchr(parser->name, '/'); at; at = strchr(at + 1, ','))
		if (!strncmp(at + 1, term, length) && at[1 + length] == '=')
			return true;
	return false;
}

static bool set_alias(struct parser *parser, const char *alias)
{
	/* Files such as ALIAS.unit only describe an alias. */
	char *terms = strchr(alias, '.') ? NULL : read_entry(parser, "events/", alias);
	char *rest = terms, *value;

	if (!terms)
		return false;
	while ((value = strsep(&rest, ","))) {
		const char *term = strsep(&value, "=");

		if (is_given(parser, term))
			continue;
		if (value && !strcmp(value, "?"))
			refuse(EXPLAINED, parser->name, "'%s' needs a value; add ',%s=VALUE'", alias,
			       term);
		if (!set_term(parser, term, value))
			refuse(EXPLAINED, parser->name,
			       "it has the term '%s', which only perf knows; use 'persist-ctl record'",
			       term);
	}
	free(terms);
	return true;
}

static void set_terms(struct parser *parser, char *terms)
{
	char *value;

	while ((value = strsep(&terms, ","))) {
		const char *term = strsep(&value, "=");

		if (set_term(parser, term, value) || (!value && set_alias(parser, term)))
			continue;
		if (value)
			refuse(EXPLAINED, parser->name,
			       "the PMU has no term '%s'; see %s/format", term, parser->folder);
		refuse(ENOENT, parser->name, "the PMU has no event '%s'", term);
	}
}

struct cpulist *pmu_source_parse(const char *name, struct perf_event_attr *attr)
{
	char *copy = xstrdup(name), *rest = copy;
	const char *pmu = strsep(&rest, "/");
	char *terms = strsep(&rest, "/");
	struct parser parser = { .name = name, .attr = attr, .folder = xasprintf(PMUS "/%s", pmu) };
	struct cpulist *served;
	char *type, *cpus;

	if (!rest || *rest || !*terms)
		refuse(EXPLAINED, name,
		       "a PMU's event is PMU/ALIAS/ or PMU/TERM=VALUE,.../, with nothing after it");
	type = read_entry(&parser, "", "type");
	if (!type)
		refuse(ENOENT, name, "this machine has no PMU '%s'", pmu);
	attr->type = strtoul(type, NULL, 10);
	set_terms(&parser, terms);

	/* The first is for a PMU that CPUs share, the second for one type of core. */
	cpus = read_entry(&parser, "", "cpumask") ?: read_entry(&parser, "", "cpus");
	served = cpus ? cpulist_parse(cpus) : NULL;

	free(cpus);
	free(type);
	free(parser.folder);
	free(copy);
	return served;
}

bool pmus_are_hybrid(void)
{
	glob_t found;
	bool several;

	if (glob(PMUS "/*/cpus", GLOB_NOSORT, NULL, &found))
		return false;
	several = found.gl_pathc > 1;
	globfree(&found);
	return several;
}
