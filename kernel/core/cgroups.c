// SPDX-License-Identifier: GPL-2.0
/*
 * From the id of a cgroup, which is what a record has, to its path.
 *
 * A record outlives its cgroup, so the paths of the last that were removed are kept, in one
 * log for all events. Version 2 never renames a cgroup, so an id has only one path.
 */
#include <linux/cgroup.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/cgroups.h"
#include "core/event.h"
#include "lib/error.h"
#include "lib/tracepoint.h"

static unsigned int removed_cgroups = 8192;
module_param(removed_cgroups, uint, 0444);
MODULE_PARM_DESC(removed_cgroups, "Removed cgroups whose paths are kept, at 128 bytes each (default: 8192)");

#ifdef HAVE_CGROUPS

#define MIN_REMOVED	16U
#define MAX_REMOVED	1048576U
/* The text that there is room for with each entry. A longer path takes from the others. */
#define TEXT_EACH	112
/* The tracepoint cuts a path to this length, so one that has it may not be whole. */
#define CUT_LENGTH	1023

/* @at counts the bytes of text that were logged before its path. */
struct removed {
	u64 at;
	u32 id;
};

/* Two rings, in which the oldest gives way. A tracepoint's probe cannot allocate. */
static struct removed *entries;
static char *text;
static unsigned int next_entry;
static u64 text_head;
static DEFINE_RAW_SPINLOCK(removed_lock);

static struct tracepoint *removals;

static size_t text_size(void)
{
	return (size_t)removed_cgroups * TEXT_EACH;
}

static void on_removal(void *data, struct cgroup *cgroup, const char *path)
{
	size_t length = strnlen(path, CUT_LENGTH), left;
	unsigned long flags;

	/* Each hierarchy of version 1 has ids of its own. */
	if (cgroup->root != &cgrp_dfl_root || length == CUT_LENGTH)
		return;

	raw_spin_lock_irqsave(&removed_lock, flags);
	/* No path is split. */
	left = text_size() - text_head % text_size();
	if (length >= left)
		text_head += left;
	memcpy(text + text_head % text_size(), path, length + 1);
	entries[next_entry].at = text_head;
	WRITE_ONCE(entries[next_entry].id, cgroup_id(cgroup));
	next_entry = (next_entry + 1) % removed_cgroups;
	text_head += length + 1;
	raw_spin_unlock_irqrestore(&removed_lock, flags);
}

/* Each of these three returns whether it has found the path, and put it in PATH_MAX bytes. */
static bool find_removed(u32 id, char *path)
{
	const struct removed *entry = entries, *end = entries + removed_cgroups;
	bool found;

	/* Without the lock, which keeps interrupts off. */
	while (READ_ONCE(entry->id) != id)
		if (++entry == end)
			return false;

	raw_spin_lock_irq(&removed_lock);
	found = entry->id == id && text_head - entry->at <= text_size();
	if (found)
		strscpy(path, text + entry->at % text_size(), CUT_LENGTH);
	raw_spin_unlock_irq(&removed_lock);
	return found;
}

static bool get_path(struct cgroup *cgroup, char *path)
{
	int length = cgroup_path(cgroup, path, PATH_MAX);

	/* Of a path that is too long, 6.1 returns the whole length, and 6.12 what fits. */
	return length > 0 && length < PATH_MAX - 1;
}

static bool find_present(u32 id, char *path)
{
	struct cgroup *cgroup = cgroup_get_from_id(id);
	bool found;

	if (IS_ERR(cgroup))
		return false;
	found = get_path(cgroup, path);
	cgroup_put(cgroup);
	return found;
}

/* Slow, but it sees one that is being removed, is in another namespace or has a high id. */
static bool find_by_walk(u32 id, char *path)
{
	struct cgroup_subsys_state *css;
	bool found = false;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &cgrp_dfl_root.cgrp.self) {
		if ((u32)cgroup_id(css->cgroup) == id) {
			found = get_path(css->cgroup, path);
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

/* A cgroup is logged before it leaves the tree, so one that the walk misses is in the log. */
static bool find_path(u32 id, char *path)
{
	return find_present(id, path) || find_removed(id, path) || find_by_walk(id, path) ||
	       find_removed(id, path);
}

int __init persistent_cgroups_init(void)
{
	struct persistent_refusal why = {};

	removed_cgroups = clamp(removed_cgroups, MIN_REMOVED, MAX_REMOVED);
	entries = kvcalloc(removed_cgroups, sizeof(*entries) + TEXT_EACH, GFP_KERNEL);
	if (!entries)
		return -ENOMEM;
	text = (char *)(entries + removed_cgroups);

	removals = persistent_tracepoint_hook("cgroup_rmdir", on_removal, NULL, "", &why);
	if (IS_ERR(removals))
		kvfree(entries);
	return PTR_ERR_OR_ZERO(removals);
}

void persistent_cgroups_exit(void)
{
	persistent_tracepoint_unhook(removals, on_removal, NULL);
	kvfree(entries);
}

#else

static bool find_path(u32 id, char *path)
{
	return false;
}

int __init persistent_cgroups_init(void)
{
	return 0;
}

void persistent_cgroups_exit(void)
{
}

#endif

int persistent_cgroups_query(const struct persistent_event *event, struct persistent_cgroup *arg)
{
	char *path;
	int err = 0;

	if (arg->flags || !(u32)arg->id)
		return -EINVAL;
	if (event->origin == PERSISTENT_ORIGIN_PROCESS && !perf_samples_default_cgroups())
		return -EOPNOTSUPP;
	path = kmalloc(PATH_MAX, GFP_KERNEL_ACCOUNT);
	if (!path)
		return -ENOMEM;

	if (!find_path(arg->id, path)) {
		err = -ENOENT;
		goto out;
	}
	arg->length = strlen(path) + 1;
	if (arg->length > arg->buf_size)
		err = -EMSGSIZE;
	else if (copy_to_user(u64_to_user_ptr(arg->buf), path, arg->length))
		err = -EFAULT;
out:
	kfree(path);
	return err;
}
