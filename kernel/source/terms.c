// SPDX-License-Identifier: GPL-2.0
/*
 * "PMU/ALIAS/" and "PMU/TERM=VALUE,.../", by what the PMU publishes in sysfs.
 */
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/slab.h>

#include "source/lookup.h"
#include "source/sysfs.h"
#include "source/terms.h"

/* Beside 0 and an errno: the PMU has no such term or alias, and nothing is refused yet. */
#define UNKNOWN	1

struct parser {
	const struct persistent_lookup *lookup;
	const char *pmu;
};

bool persistent_terms_match(const char *word)
{
	const char *at = word;

	while (isascii(*at) && (isalnum(*at) || *at == '_' || *at == '.' || *at == '-'))
		at++;
	return at > word && *at == '/';
}

/* If this returns 0, *@text is to be freed. */
static int read_entry(const struct parser *p, const char *folder, const char *name, char **text)
{
	*text = persistent_sysfs_read(p->pmu, folder, name);
	if (*text == ERR_PTR(-ENOMEM))
		return persistent_lookup_nomem(p->lookup);
	if (IS_ERR(*text))
		return persistent_lookup_refuse(p->lookup, -EIO,
						"cannot read the PMU's file '%s%s' (%pe)", folder,
						name, *text);
	return *text ? 0 : UNKNOWN;
}

static u64 *find_field(const struct parser *p, const char *name)
{
	struct perf_event_attr *attr = &p->lookup->source->attr;

	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* A format such as "config:0-7,32-35" names the bits that the value is spread over. */
static int deposit(const struct parser *p, const char *term, char *format, u64 value)
{
	u64 *field = find_field(p, strsep(&format, ":"));
	unsigned int bit, width = 0;
	DECLARE_BITMAP(bits, 64);

	if (!field || !format || bitmap_parselist(format, bits, 64))
		return persistent_lookup_refuse(p->lookup, -EINVAL,
						"'%s' is in a field that only perf can set; use 'persist-ctl record'",
						term);
	for_each_set_bit(bit, bits, 64) {
		*field = (*field & ~BIT_ULL(bit)) | (value & 1) << bit;
		value >>= 1;
		width++;
	}
	if (value)
		return persistent_lookup_refuse(p->lookup, -EINVAL,
						"the value is too large for '%s', which has %u bit%s",
						term, width, width == 1 ? "" : "s");
	return 0;
}

/* With no @text, the value is 1. */
static int set_term(const struct parser *p, const char *term, const char *text)
{
	u64 *field = find_field(p, term);
	char *format = NULL;
	u64 value = 1;
	int err;

	err = field ? 0 : read_entry(p, "format/", term, &format);
	if (err)
		return err;
	if (text && (!isdigit(*text) || persistent_lookup_number(text, &value)))
		err = persistent_lookup_refuse(p->lookup, -EINVAL,
					       "'%s' needs a 64-bit number, such as 12 or 0xc",
					       term);
	else if (field)
		*field = value;
	else
		err = deposit(p, term, format, value);
	kfree(format);
	return err;
}

/* Do the user's own terms have "TERM="? */
static bool is_given(const struct parser *p, const char *term)
{
	size_t length = strlen(term);
	const char *at;

	for (at = strchr(p->lookup->name, '/'); at; at = strchr(at + 1, ','))
		if (!strncmp(at + 1, term, length) && at[1 + length] == '=')
			return true;
	return false;
}

static int set_alias_term(const struct parser *p, const char *alias, char *value)
{
	const char *term = strsep(&value, "=");
	int err;

	if (is_given(p, term))
		return 0;
	if (value && !strcmp(value, "?"))
		return persistent_lookup_refuse(p->lookup, -EINVAL,
						"'%s' needs a value; add ',%s=VALUE'", alias, term);
	err = set_term(p, term, value);
	if (err == UNKNOWN)
		return persistent_lookup_refuse(p->lookup, -EINVAL,
						"it has the term '%s', which only perf knows; use 'persist-ctl record'",
						term);
	return err;
}

static int set_alias(const struct parser *p, const char *alias)
{
	char *terms, *rest;
	int err;

	/* Files such as ALIAS.unit only describe an alias. */
	err = strchr(alias, '.') ? UNKNOWN : read_entry(p, "events/", alias, &terms);
	if (err)
		return err;
	for (rest = terms; rest && !err;)
		err = set_alias_term(p, alias, strsep(&rest, ","));
	kfree(terms);
	return err;
}

static int set_term_or_alias(const struct parser *p, char *value)
{
	const char *term = strsep(&value, "=");
	int err = set_term(p, term, value);

	if (err == UNKNOWN && value)
		return persistent_lookup_refuse(p->lookup, -EINVAL,
						"the PMU has no term '%s'; see /sys/%s/%s/format",
						term, PERSISTENT_PMU_FOLDERS, p->pmu);
	if (err == UNKNOWN)
		err = set_alias(p, term);
	if (err == UNKNOWN)
		return persistent_lookup_refuse(p->lookup, -ENOENT, "the PMU has no event '%s'",
						term);
	return err;
}

static int set_type(const struct parser *p)
{
	char *type;
	int err = read_entry(p, "", "type", &type);

	if (err == UNKNOWN)
		return persistent_lookup_refuse(p->lookup, -ENOENT, "this machine has no PMU '%s'",
						p->pmu);
	if (err)
		return err;
	if (kstrtou32(type, 10, &p->lookup->source->attr.type))
		err = persistent_lookup_refuse(p->lookup, -EIO, "the PMU's type is not a number");
	kfree(type);
	return err;
}

static void release(struct persistent_source *source)
{
	kfree(source->private);
}

static const struct persistent_source_ops terms_ops = {
	.release = release,
};

/* "cpumask" is for a PMU that CPUs share, and "cpus" for one type of core. */
static int set_cpus(const struct parser *p)
{
	struct persistent_source *source = p->lookup->source;
	struct cpumask *cpus;
	char *list;
	int err;

	err = read_entry(p, "", "cpumask", &list);
	source->is_shared = !err;
	if (err == UNKNOWN)
		err = read_entry(p, "", "cpus", &list);
	if (err)
		return err == UNKNOWN ? 0 : err;

	cpus = kzalloc(cpumask_size(), GFP_KERNEL);
	source->ops = &terms_ops;
	source->private = cpus;
	source->cpus = cpus;
	source->cost += cpumask_size();
	if (!cpus)
		err = persistent_lookup_nomem(p->lookup);
	else if (cpulist_parse(list, cpus) || cpumask_empty(cpus))
		err = persistent_lookup_refuse(p->lookup, -ENODEV,
					       "the PMU names no CPU that it serves");
	kfree(list);
	return err;
}

int persistent_terms_resolve(const struct persistent_lookup *lookup)
{
	char text[PERSISTENT_SOURCE_NAME_SIZE], *rest = text, *terms;
	struct parser p = { .lookup = lookup };
	int err;

	strscpy(text, lookup->name, sizeof(text));
	p.pmu = strsep(&rest, "/");
	terms = strsep(&rest, "/");
	if (!rest || *rest || !*terms)
		return persistent_lookup_refuse(lookup, -EINVAL,
						"a PMU's event is PMU/ALIAS/ or PMU/TERM=VALUE,.../, with nothing after it");
	err = set_type(&p);
	while (terms && !err)
		err = set_term_or_alias(&p, strsep(&terms, ","));
	return err ?: set_cpus(&p);
}
