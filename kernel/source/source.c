// SPDX-License-Identifier: GPL-2.0
/*
 * From a word of a definition to the source that it names. This tells the kinds
 * apart, and each has a file of its own.
 */
#include <linux/slab.h>

#include "core/gauge.h"
#include "lib/names.h"
#include "source/breakpoint.h"
#include "source/kprobe.h"
#include "source/lookup.h"
#include "source/mark.h"
#include "source/slow.h"
#include "source/terms.h"
#include "source/tracepoint.h"
#include "source/uprobe.h"

static const struct persistent_source_ops no_ops;

static const struct probe_kind {
	const char *prefix;
	int (*resolve)(const struct persistent_lookup *lookup, bool is_return);
	bool is_return;
} probe_kinds[] = {
	{ "kprobe:", persistent_kprobe_resolve, false },
	{ "kretprobe:", persistent_kprobe_resolve, true },
	{ "uprobe:", persistent_uprobe_resolve, false },
	{ "uretprobe:", persistent_uprobe_resolve, true },
};

/* Built in, the first events are made before there are probes, files or PMUs' folders. */
static bool kernel_is_up;

static int check_kernel_is_up(const struct persistent_lookup *lookup)
{
	/* Pairs with persistent_source_init(). */
	if (smp_load_acquire(&kernel_is_up))
		return 0;
	return persistent_lookup_refuse(lookup, -EAGAIN,
					"it is too early in the boot for this kind of source");
}

static const struct probe_kind *find_probe_kind(const char *word)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(probe_kinds); i++)
		if (str_has_prefix(word, probe_kinds[i].prefix))
			return &probe_kinds[i];
	return NULL;
}

/*
 * "system:event" or "TYPE:CONFIG". A system's name can start with a digit: 9p.
 * Returns -ENOENT if it is neither, or -ERANGE.
 */
static int find_pair(struct persistent_source *source, char *name, char *colon)
{
	int err = 0;
	u64 type;

	*colon = '\0';
	if (persistent_lookup_number(name, &type))
		err = persistent_tracepoint_find(source, name, colon + 1) ? 0 : -ENOENT;
	else if (type > U32_MAX || persistent_lookup_number(colon + 1, &source->attr.config))
		err = -ERANGE;
	else
		source->attr.type = type;
	*colon = ':';
	return err;
}

static int resolve(const struct persistent_lookup *lookup)
{
	const struct probe_kind *probe = find_probe_kind(lookup->name);
	struct persistent_source *source = lookup->source;
	char *colon = strchr(lookup->name, ':');
	int err;

	/* A probe's arguments are no part of its name. */
	err = probe ? 0 : persistent_lookup_check_name(lookup);
	if (err)
		return err;
	if (str_has_prefix(lookup->name, PERSISTENT_SLOW_PREFIX))
		return check_kernel_is_up(lookup) ?: persistent_slow_resolve(lookup);
	if (persistent_terms_match(lookup->name))
		return check_kernel_is_up(lookup) ?: persistent_terms_resolve(lookup);
	if (!colon) {
		if (persistent_generic_event(lookup->name, &source->attr.type,
					     &source->attr.config))
			return 0;
		return persistent_lookup_refuse(lookup, -ENOENT, "unknown source or option");
	}

	/* First, because anybody can call a system of tracepoints "kprobe" or "mem". */
	err = find_pair(source, lookup->name, colon);
	if (err == -ERANGE)
		return persistent_lookup_refuse(lookup, -EINVAL,
						"TYPE:CONFIG must be a 32-bit and a 64-bit number");
	if (!err)
		return persistent_source_check_call(source->fields.call, lookup->blame,
						    lookup->why);
	if (probe)
		return check_kernel_is_up(lookup) ?: probe->resolve(lookup, probe->is_return);
	if (str_has_prefix(lookup->name, PERSISTENT_BREAKPOINT_PREFIX))
		return persistent_breakpoint_resolve(lookup);
	return persistent_tracepoint_refuse_missing(lookup);
}

/* One allocation, which ends with the word and the name. */
static int start_lookup(struct persistent_lookup *lookup, const char *word)
{
	size_t len = strlen(word) + 1, size = sizeof(*lookup->source) + 2 * len;
	struct persistent_source *source = kvzalloc(size, GFP_KERNEL);

	if (!source)
		return -ENOMEM;
	lookup->source = source;
	lookup->name = memcpy((char *)(source + 1) + len, word, len);
	source->ops = &no_ops;
	source->word = memcpy(source + 1, word, len);
	source->name = lookup->name;
	source->attr.size = sizeof(source->attr);
	source->cost = kmalloc_size_roundup(size);
	return 0;
}

struct persistent_source *persistent_source_get(const char *word, const char *blame,
						struct persistent_refusal *why)
{
	struct persistent_lookup lookup = { .blame = blame ?: word, .why = why };
	int err;

	if (start_lookup(&lookup, word))
		return ERR_PTR(persistent_lookup_nomem(&lookup));
	err = resolve(&lookup);
	if (err) {
		persistent_source_put(lookup.source);
		return ERR_PTR(err);
	}
	lookup.source->fields.has_record = lookup.source->attr.type == PERF_TYPE_TRACEPOINT;
	/* A record cannot say that it is a guest's, so that would pass for the host's. */
	lookup.source->attr.exclude_guest =
		!persistent_is_discrete(lookup.source->attr.type, lookup.source->attr.config);
	return lookup.source;
}

struct persistent_source *persistent_source_get_mark(struct persistent_refusal *why)
{
	struct persistent_lookup lookup = { .why = why };

	if (start_lookup(&lookup, "persistent:mark"))
		return ERR_PTR(persistent_lookup_nomem(&lookup));
	persistent_mark_describe(lookup.source);
	return lookup.source;
}

void persistent_source_put(struct persistent_source *source)
{
	if (!source)
		return;
	if (source->ops->release)
		source->ops->release(source);
	kvfree(source);
}

bool persistent_source_same(const struct persistent_source *a, const struct persistent_source *b)
{
	if (a->is_probe || b->is_probe)
		return a->is_probe == b->is_probe && !strcmp(a->name, b->name);
	/* A breakpoint's address and length are config1 and config2. */
	return a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
	       a->attr.config1 == b->attr.config1 && a->attr.config2 == b->attr.config2 &&
	       a->attr.bp_type == b->attr.bp_type;
}

int __init persistent_source_init(void)
{
	int err = persistent_mark_init();

	if (err)
		return err;
	err = persistent_slow_init();
	if (err) {
		persistent_mark_exit();
		return err;
	}
	/* Pairs with check_kernel_is_up(). */
	smp_store_release(&kernel_is_up, true);
	return 0;
}

void persistent_source_exit(void)
{
	persistent_kprobe_exit();
	persistent_slow_exit();
	persistent_mark_exit();
}
