// SPDX-License-Identifier: GPL-2.0
/*
 * perf never forgets a mapping, not even at an exec, and reads whatever file has
 * its name today. So each address of a sample is checked against what perf has
 * been told, and a new mapping is laid over one that would give a wrong name.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "perfdata/mmap_records.h"
#include "perfdata/told_maps.h"
#include "recording/chain.h"
#include "recording/sideband.h"
#include "symbols/execve.h"
#include "symbols/kernel.h"

#define DELETED " (deleted)"
#define UNKNOWN "[unknown]"
#define NOT_FOR_JIT "[anon]"

struct process {
	int pid;
	struct regions regions;
};

void told_maps_init(struct told_maps *told, const struct recording *recording)
{
	*told = (struct told_maps){ .spaces = spaces_open(recording) };
}

/* Valid until the next call. */
static struct regions *believed(struct told_maps *told, int pid)
{
	struct process *process = tidmap_get(&told->processes, pid, sizeof(*process));

	return &process->regions;
}

void told_maps_forget(struct told_maps *told, int pid)
{
	regions_clear(believed(told, pid));
}

static struct object *stand_in(struct told_maps *told, const char *path, const char *suffix)
{
	char *name = xasprintf("%s%s", path, suffix);
	struct object *object = objects_get(&told->stand_ins, &(struct object_id){ .path = name });

	free(name);
	return object;
}

/* perf enters a live process's mount namespace by itself, where our /proc may not be. */
static const char *path_for_perf(const struct object *object, const struct sample *sample)
{
	struct machine *machine = sample->source->machine;

	if (object->jit)
		return ANONYMOUS;
	if (!object->route || (object->route == ROUTE_ROOT && object->build_id.size &&
			       machine->ops->has_other_mounts(machine, sample->pid)))
		return object->id.path;
	return object->found;
}

/* The build id keeps perf from a file that is replaced after the dump. */
static void add_region(struct buf *out, const struct region *region, const struct sample *sample)
{
	const struct object *object = region->object;
	const struct build_id *id = object->id.build_id.size ? &object->id.build_id :
							       &object->build_id;
	struct mapping mapping = {
		.pid = sample->pid,
		.tid = sample->tid,
		.start = region->start,
		.length = region->end - region->start,
		.offset = region->offset,
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	u16 misc = PERF_RECORD_MISC_USER;

	if (id->size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		mapping.build_id_size = id->size;
		memcpy(mapping.build_id, id->bytes, id->size);
	} else if (!object->jit) {
		mapping.major = object->id.major;
		mapping.minor = object->id.minor;
		mapping.inode = object->id.inode;
	}
	maps_add(out, misc, &mapping, path_for_perf(object, sample), sample);
}

/* Given a build id that perf recorded, it checks for itself, and may have the old file in its cache. */
static bool would_mislead(struct told_maps *told, const struct item *item,
			  const struct region *region)
{
	const struct object_id *id = &region->object->id;

	return object_is_file(region->object) && (!id->build_id.size || id->inode) &&
	       !spaces_has_file(told->spaces, item, region);
}

static void tell_address(struct told_maps *told, struct buf *out, const struct item *item,
			 u64 address, const struct region *real)
{
	struct regions *regions = believed(told, item->sample.pid);
	const struct region *old = regions_find(regions, address);
	struct region wanted;

	if (real) {
		wanted = *real;
		/* This reads its build id. */
		if (object_is_vdso(real->object))
			spaces_binary(told->spaces, item, real);
		if ((real->object->jit || real->object->is_memory) &&
		    spaces_have_false_jit(told->spaces, item))
			wanted.object = stand_in(told, NOT_FOR_JIT, "");
		else if (would_mislead(told, item, real))
			wanted.object = stand_in(told, real->object->id.path,
						 strstr(real->object->id.path, DELETED) ? "" : DELETED);
	} else if (old) {
		wanted = *old;
		wanted.object = stand_in(told, UNKNOWN, "");
	} else {
		return;
	}
	if (old && old->object == wanted.object &&
	    old->start - old->offset == wanted.start - wanted.offset)
		return;
	regions_add(regions, &wanted);
	add_region(out, &wanted, &item->sample);
}

static void check_address(struct told_maps *told, struct buf *out, const struct item *item,
			  u64 address)
{
	tell_address(told, out, item, address, spaces_find(told->spaces, item, address));
}

static bool is_loading(const struct sample *sample)
{
	struct chain chain = { .sample = sample };

	while (chain_next(&chain) && chain.cpumode == PERF_RECORD_MISC_KERNEL) {
		const struct frame frame = kernel_frame(&chain);

		if (frame_loads_program(&frame))
			return true;
	}
	return false;
}

static void check_chain(struct told_maps *told, struct buf *out, const struct item *item)
{
	struct chain chain = { .sample = &item->sample };
	bool is_stale;

	do {
		if (!chain_next(&chain))
			return;
	} while (chain.cpumode != PERF_RECORD_MISC_USER);
	is_stale = is_loading(&item->sample);
	do {
		if (is_stale)
			tell_address(told, out, item, chain.address, NULL);
		else if (chain.cpumode == PERF_RECORD_MISC_USER)
			check_address(told, out, item, chain.address);
	} while (chain_next(&chain));
}

/* perf finds further addresses in such a sample, which may be anywhere. */
static void check_everywhere(struct told_maps *told, struct buf *out, const struct item *item)
{
	const struct regions *live = spaces_live(told->spaces, item);
	struct regions all = {};

	if (live)
		regions_add_all(&all, live);
	regions_add_all(&all, believed(told, item->sample.pid));
	for (size_t i = 0; i < all.count; i++)
		check_address(told, out, item, all.region[i].start);
	regions_clear(&all);
}

static void check_sample(struct told_maps *told, struct buf *out, const struct item *item)
{
	const struct sample *sample = &item->sample;

	if (sample->pid <= 0)
		return;
	if (sample->cpumode == PERF_RECORD_MISC_USER && sample->ip)
		check_address(told, out, item, sample->ip);
	if (sample->chain_length)
		check_chain(told, out, item);
	if (sample->source->attr.sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK))
		check_everywhere(told, out, item);
}

static void copy_to_child(struct told_maps *told, const struct fork_record *fork)
{
	struct regions inherited = {};

	if (fork->ppid > 0)
		regions_add_all(&inherited, believed(told, fork->ppid));
	told_maps_forget(told, fork->pid);
	*believed(told, fork->pid) = inherited;
}

void told_maps_update(struct told_maps *told, struct buf *out, const struct item *item)
{
	const struct region *learnt = spaces_learn(told->spaces, item);
	const struct fork_record *fork;

	if (item->kind == ITEM_SAMPLE)
		check_sample(told, out, item);
	if (item->kind != ITEM_SIDEBAND)
		return;

	/* perf reads this record too. It has no build id, so a sample gets one of ours as well. */
	if (learnt) {
		struct region region = *learnt;

		region.object = stand_in(told, "", "");
		regions_add(believed(told, load_u32(item->record + 1)), &region);
	}
	fork = sideband_fork(item->record);
	if (fork && fork->pid == fork->tid)
		copy_to_child(told, fork);
}

void told_maps_free(struct told_maps *told)
{
	struct process *process = (void *)told->processes.slots;

	for (size_t i = 0; i < told->processes.nr_slots; i++)
		regions_clear(&process[i].regions);
	tidmap_free(&told->processes);
	objects_free(&told->stand_ins);
	spaces_close(told->spaces);
}
