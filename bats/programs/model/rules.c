// SPDX-License-Identifier: GPL-2.0
#define _GNU_SOURCE
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "model/rules.h"

/* Two differ only in case, and one is the start of another. */
const char *const names[NR_NAMES] = { "red", "Red", "green", "green-2", "blue" };

struct event events[NR_NAMES];
struct handle handles[NR_HANDLES];

int model_holders(int name, enum kind kind)
{
	int count = 0;

	for (int i = 0; i < NR_HANDLES; i++) {
		bool first = handles[i].file && handles[i].kind == kind && handles[i].holds[name];

		for (int j = 0; j < i; j++)
			first &= handles[j].file != handles[i].file;
		count += first;
	}
	return count;
}

int model_refcount(int name)
{
	int count = events[name].detached;

	for (enum kind kind = 0; kind < NR_KINDS; kind++)
		count += model_holders(name, kind);
	return count;
}

/* An event lives while anything holds a reference to it. */
static void model_collect(void)
{
	for (int name = 0; name < NR_NAMES; name++)
		if (!model_refcount(name))
			events[name].exists = false;
}

int model_create(int name, bool has_ring, const struct handle *control)
{
	for (int other = 0; other < NR_NAMES; other++)
		if (events[other].exists && !strcasecmp(names[other], names[name]))
			return -EEXIST;

	events[name] = (struct event) { .exists = true, .detached = !control, .has_ring = has_ring };
	for (int i = 0; control && i < NR_HANDLES; i++)
		if (handles[i].file == control->file)
			handles[i].holds[name] = true;
	return 0;
}

int model_open(struct handle *handle, enum kind kind, int name, bool readable, bool writable)
{
	static unsigned int files;

	if (name >= 0 && !events[name].exists)
		return -ENOENT;
	*handle = (struct handle) { ++files, kind, readable, writable, {} };
	if (name >= 0)
		handle->holds[name] = true;
	return 0;
}

int model_open_perf(struct handle *handle, int name, bool sampling)
{
	if (events[name].exists && sampling && !events[name].has_ring)
		return -EOPNOTSUPP;
	return model_open(handle, PERF, name, true, true);
}

int model_map(struct handle *mapping, const struct handle *handle)
{
	if (!handle->readable)
		return -EACCES;
	if (handle->kind == CONTROLLER)
		return -ENODEV;
	for (int name = 0; name < NR_NAMES; name++)
		if (handle->kind == DEVICE && handle->holds[name] && !events[name].has_ring)
			return -ENXIO;
	*mapping = *handle;
	return 0;
}

void model_close(struct handle *handle)
{
	handle->file = 0;
	model_collect();
}

int model_words(const struct word *words, int nr)
{
	struct event after[NR_NAMES];

	memcpy(after, events, sizeof(after));
	for (const struct word *word = words; word < words + nr; word++) {
		if (!after[word->name].exists)
			return -ENOENT;
		if (!word->detach && !after[word->name].detached)
			return -EINVAL;
		after[word->name].detached = word->detach;
	}
	memcpy(events, after, sizeof(after));
	model_collect();
	return 0;
}

int model_ioctl(const struct handle *handle, bool detach)
{
	struct word words[NR_NAMES];
	int nr = 0;

	if (!handle->writable)
		return -EPERM;
	for (int name = 0; name < NR_NAMES; name++)
		if (handle->holds[name])
			words[nr++] = (struct word) { name, detach };
	return nr ? model_words(words, nr) : -ENOENT;
}
