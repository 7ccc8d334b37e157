// SPDX-License-Identifier: GPL-2.0
/* An event's status as a dump keeps it. This is a stored format: add only to the end of a group. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "machine/cpulist.h"
#include "status/creator.h"
#include "status/stored.h"

#define MAX_THINGS (1 << 20)
#define MAX_PLAIN (64 * 1024)

#define AT(member) offsetof(struct instance, member)

static const size_t numbers[] = {
	AT(id), AT(refcount), AT(enabled), AT(detached), AT(buffer_size), AT(memory), AT(lost_tasks),
	AT(created), AT(creator_pid), AT(creator_uid), AT(creator_loginuid), AT(created_real), AT(age),
	AT(untracked_waits), AT(snapshots_taken), AT(snapshots_missed),
};

/* The forms print the plain ones as they are. */
enum text_kind { PLAIN, ANY, PLAIN_OR_NULL, ANY_OR_NULL };

static const struct {
	size_t offset;
	enum text_kind kind;
} texts[] = {
	{ AT(name), PLAIN }, { AT(origin), PLAIN }, { AT(mode), PLAIN }, { AT(definition), ANY },
	{ AT(cpus), PLAIN }, { AT(lost_cpus), PLAIN }, { AT(creator_comm), ANY },
	{ AT(creator_parent), ANY }, { AT(creator_command), ANY_OR_NULL },
	{ AT(snapshot_of), PLAIN_OR_NULL }, { AT(saved_user), ANY_OR_NULL },
	{ AT(saved_login_user), ANY_OR_NULL }, { AT(parent_definition), ANY_OR_NULL },
};

static void pack_freeze(struct buf *out, const struct freeze *freeze)
{
	pack_number(out, freeze->frozen);
	pack_number(out, freeze->count);
	pack_number(out, freeze->time);
	pack_number(out, freeze->cpu);
	pack_text(out, freeze->source);
}

static void unpack_freeze(struct freeze *freeze, struct unpack *in)
{
	freeze->frozen = unpack_number(in);
	freeze->count = unpack_number(in);
	freeze->time = unpack_number(in);
	freeze->cpu = unpack_number(in);
	snprintf(freeze->source, sizeof(freeze->source), "%s", unpack_text(in));
}

/* The dump itself holds the event, which is no news to its reader. */
static void pack_holders(struct buf *out, struct instance *instance)
{
	struct buf others = {};
	u32 count = 0;

	for (size_t i = 0; i < instance->nr_holders; i++) {
		const struct holder *holder = &instance->holders[i];

		if (holder->pid == (u64)getpid()) {
			instance->refcount--;
			continue;
		}
		pack_text(&others, holder->kind);
		pack_text(&others, holder->comm);
		pack_number(&others, holder->pid);
		pack_number(&others, holder->alive);
		count++;
	}
	pack_number(out, count);
	buf_add(out, buf_string(&others), others.length);
	buf_free(&others);
}

static void unpack_holders(struct instance *instance, struct unpack *in)
{
	instance->nr_holders = unpack_count(in, MAX_THINGS);
	instance->holders = xcalloc(instance->nr_holders, sizeof(*instance->holders));
	for (size_t i = 0; i < instance->nr_holders; i++) {
		struct holder *holder = &instance->holders[i];

		holder->kind = unpack_plain(in, MAX_PLAIN);
		holder->comm = unpack_text(in);
		holder->pid = unpack_number(in);
		holder->alive = unpack_number(in);
	}
}

static void pack_snapshots(struct buf *out, const struct snapshots *snapshots)
{
	pack_number(out, snapshots->count);
	for (size_t i = 0; i < snapshots->count; i++) {
		pack_text(out, snapshots->each[i].name);
		pack_freeze(out, &snapshots->each[i].cause);
	}
}

static void unpack_snapshots(struct snapshots *snapshots, struct unpack *in)
{
	snapshots->count = unpack_count(in, 1024);
	snapshots->each = xcalloc(snapshots->count, sizeof(*snapshots->each));
	for (size_t i = 0; i < snapshots->count; i++) {
		strcpy(snapshots->each[i].name, unpack_plain(in, PERSISTENT_NAME_SIZE - 1));
		unpack_freeze(&snapshots->each[i].cause, in);
	}
}

static void pack_count(struct buf *out, const struct source_count *count, size_t nr_cpus)
{
	pack_text(out, count->name);
	pack_number(out, count->unit);
	pack_number(out, count->is_clock | count->is_removed << 1 | count->may_wait << 2 |
		    count->follows_task << 3 | !!count->per_cpu << 4 | count->path << 5);
	pack_number(out, count->on_any_cpu);
	pack_number(out, count->total);
	pack_number(out, count->time_enabled);
	pack_number(out, count->time_running);
	for (size_t i = 0; count->per_cpu && i < nr_cpus; i++)
		pack_number(out, count->per_cpu[i]);
}

static void unpack_source(struct source_count *count, struct unpack *in, size_t nr_cpus)
{
	u64 flags;

	count->name = xstrdup(unpack_text(in));
	count->unit = unpack_at_most(in, COUNTS_ITS_OWN);
	flags = unpack_number(in);
	count->is_clock = flags & 1;
	count->is_removed = flags >> 1 & 1;
	count->may_wait = flags >> 2 & 1;
	count->follows_task = flags >> 3 & 1;
	count->path = (flags >> 5 & 3) <= PATH_DIRECT ? flags >> 5 & 3 : PATH_NONE;
	count->on_any_cpu = unpack_number(in);
	count->total = unpack_number(in);
	count->time_enabled = unpack_number(in);
	count->time_running = unpack_number(in);
	if (flags >> 4 & 1 && nr_cpus <= unpack_left(in))
		count->per_cpu = xcalloc(nr_cpus, sizeof(*count->per_cpu));
	for (size_t i = 0; count->per_cpu && i < nr_cpus; i++)
		count->per_cpu[i] = unpack_number(in);
}

static void pack_activity(struct buf *out, const struct instance *instance)
{
	const struct activity *activity = instance->activity;
	struct buf group = {};

	pack_number(out, activity->history.held);
	pack_number(out, activity->history.has_wrapped);
	pack_number(out, activity->history.rate);
	pack_number(out, activity->history.minute_size);
	pack_number(out, activity->nr_sources);
	for (u32 i = 0; i < activity->nr_sources; i++) {
		pack_count(&group, &activity->counts[i], instance->nr_cpus);
		pack_group(out, &group);
	}
	buf_free(&group);
}

static void unpack_activity(struct instance *instance, struct unpack *in)
{
	struct activity *activity = instance->activity;

	activity->history.held = unpack_number(in);
	activity->history.has_wrapped = unpack_number(in);
	activity->history.rate = unpack_number(in);
	activity->history.minute_size = unpack_number(in);
	activity->nr_sources = unpack_count(in, PERSISTENT_ADOPT_MAX);
	activity->counts = xcalloc(activity->nr_sources, sizeof(*activity->counts));
	for (u32 i = 0; i < activity->nr_sources; i++) {
		struct unpack group = unpack_bytes(in);

		unpack_source(&activity->counts[i], &group, instance->nr_cpus);
		activity->count += activity->counts[i].total;
		in->is_bad |= group.is_bad;
	}
}

static char *copy_or_null(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

/* What the forms would otherwise ask of the reader's machine. */
static void complete(struct instance *instance)
{
	instance->saved_user = copy_or_null(user_name(instance, instance->creator_uid));
	instance->saved_login_user = copy_or_null(user_name(instance, instance->creator_loginuid));
	if (instance->snapshot_of)
		instance->parent_definition = instance_definition(instance->snapshot_of);
	if (instance->snapshots_taken) {
		struct dirent **entries;
		const int found = instances_scan(&entries);

		instance_find_snapshots(instance, entries, found);
		instances_scan_free(entries, found);
	}
}

void status_pack(struct buf *out, const char *name)
{
	struct instance instance;

	if (!instance_load(&instance, name, true))
		return;
	if (instance.activity) {
		complete(&instance);
		pack_holders(out, &instance);
		for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
			pack_number(out, *(u64 *)((char *)&instance + numbers[i]));
		for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
			pack_text(out, *(char **)((char *)&instance + texts[i].offset));
		pack_freeze(out, &instance.freeze);
		pack_snapshots(out, &instance.snapshots);
		pack_activity(out, &instance);
	}
	instance_free(&instance);
}

static char *unpack_member(struct unpack *in, enum text_kind kind)
{
	struct unpack ahead = *in;

	if (kind >= PLAIN_OR_NULL && !unpack_text_or_null(&ahead)) {
		*in = ahead;
		return NULL;
	}
	return xstrdup(kind == PLAIN || kind == PLAIN_OR_NULL ? unpack_plain(in, MAX_PLAIN) :
								unpack_text(in));
}

static void spell_cpus(struct instance *instance)
{
	struct cpulist *list = cpulist_parse(instance->cpus);

	instance->cpu = xcalloc(CPULIST_MAX, sizeof(*instance->cpu));
	for (int cpu = 0; list && cpu < CPULIST_MAX; cpu++)
		if (list->has[cpu])
			instance->cpu[instance->nr_cpus++] = cpu;
	free(list);
}

bool status_unpack(struct instance *instance, struct unpack in)
{
	*instance = (struct instance){ .activity = xcalloc(1, sizeof(struct activity)) };
	unpack_holders(instance, &in);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		*(u64 *)((char *)instance + numbers[i]) = unpack_number(&in);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		*(char **)((char *)instance + texts[i].offset) = unpack_member(&in, texts[i].kind);
	unpack_freeze(&instance->freeze, &in);
	unpack_snapshots(&instance->snapshots, &in);
	spell_cpus(instance);
	unpack_activity(instance, &in);
	return !in.is_bad;
}
