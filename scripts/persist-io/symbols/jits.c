// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the map that a process wrote of its JIT code. Anyone can make a file of that
 * name, and it stays when its pid gets a new owner, so its user and times must fit.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/jits.h"

#define MAX_NOTES 10

/* A file's times are those of the last tick, so it may have been written this much later. */
#define TICK (NSEC_PER_SEC / 100)

struct search {
	struct machine *machine;
	const struct jit_owner *owner;
	struct jit found;
};

static const char *objection(const struct jit_owner *owner, const struct stat *status, u64 born)
{
	const u64 written = status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec;

	if (!S_ISREG(status->st_mode))
		return "it is no regular file";
	if (status->st_uid && status->st_uid != owner->uid)
		return "it belongs neither to root nor to the user that the process is known to have had";
	if (status->st_mode & 0002 || status->st_nlink > 1)
		return "another user can have written it or linked it there";
	if (written + TICK < owner->began)
		return "it is older than the process, as far as that is known";
	if (born > owner->ended || written + TICK > owner->replaced)
		return "it may be that of a later program with the same pid";
	if (status->st_size > JIT_MAP_MAX_SIZE)
		return "it is larger than 256M";
	return NULL;
}

/* Returns whether there is a file, and it was refused. */
static bool try_root(struct search *search, const char *root, u32 pid)
{
	struct machine *machine = search->machine;
	const char *refusal;
	struct stat status = {};
	char path[32];
	u64 born = 0;
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%u.map", pid);
	fd = machine->ops->open_scratch(machine, root, path, &status, &born);
	if (fd < 0 && (errno != ENOEXEC || S_ISREG(status.st_mode)))
		return false;
	refusal = objection(search->owner, &status, born);
	if (!search->found.map && (!refusal || !search->found.path)) {
		free(search->found.path);
		search->found.path = xstrdup(path);
		search->found.refusal = refusal;
		search->found.map = refusal ? NULL : jit_map_read(fd, status.st_size);
	}
	if (fd >= 0)
		close(fd);
	return refusal;
}

/* Only within its pid namespace does the number in the file's name mean this process. */
static void try_neighbours(struct search *search)
{
	const struct jit_owner *owner = search->owner;
	size_t count;
	const struct live_root *roots = machine_roots(search->machine, &count);

	for (size_t i = 0; i < count && !search->found.map; i++)
		if (roots[i].pid_namespace == owner->pid_namespace)
			try_root(search, roots[i].path, owner->own_pid);
}

const struct jit *jits_load(struct jits *jits, struct machine *machine,
			    const struct jit_owner *owner)
{
	struct search search = { machine, owner, { .next = jits->first, .pid = owner->pid } };
	char *root = NULL;

	if (!machine->ops->open_scratch)
		return NULL;
	/* It is alive. */
	if (owner->ended == ~0ULL && owner->own_pid)
		root = machine->ops->process_root(machine, owner->pid);
	if (root)
		try_root(&search, root, owner->own_pid);
	free(root);
	search.found.misleads_perf = try_root(&search, "/", owner->pid);
	if (owner->own_pid && !search.found.map)
		try_neighbours(&search);
	if (!search.found.path)
		return NULL;
	jits->first = memcpy(xcalloc(1, sizeof(struct jit)), &search.found, sizeof(struct jit));
	return jits->first;
}

void jits_note_refused(const struct jits *jits)
{
	u64 count = 0;

	for (const struct jit *jit = jits->first; jit; jit = jit->next)
		if (jit->refusal && ++count <= MAX_NOTES)
			note("no symbols from %s for process %d: %s", jit->path, jit->pid, jit->refusal);
	if (count > MAX_NOTES)
		note("no symbols from the JIT maps of %llu more", count - MAX_NOTES);
}

void jits_free(struct jits *jits)
{
	while (jits->first) {
		struct jit *jit = jits->first;

		jits->first = jit->next;
		jit_map_free(jit->map);
		free(jit->path);
		free(jit);
	}
}
