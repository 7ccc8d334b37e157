// SPDX-License-Identifier: GPL-2.0
/* Processes' maps: as the recording kept them, from side-band records, or as they are now. */
#include <stdint.h>
#include <stdlib.h>

#include "base/tidmap.h"
#include "recording/sideband.h"
#include "recording/timebase.h"
#include "symbols/spaces.h"

/* The module trusts its maps for as long. A JIT map that is made by then is taken for timely. */
#define JIT_DELAY (5 * NSEC_PER_SEC)
#define MAX_STEPS 1000

/* Differs between the programs that have had one pid, as far as they can be told apart. */
struct life {
	u64 from;
	u64 to;
	u64 is_alive;
};

struct process {
	int pid;
	struct regions regions;
	bool is_kept;		/* the recording kept @regions, for the times below */
	u64 since;
	u64 until;
	struct persistent_process who;
	u64 began;		/* the time of its last fork or exec so far, or 0 */
	u64 era;		/* in which the side-band records gave @regions */
	u64 last_change;	/* the last fork or exec in all the rings */

	bool has_sought_jit;
	struct life jit_life;	/* for which it was sought */
	struct object *jit;	/* or NULL */

	/* Of the thread that has this id now. */
	bool was_looked_up;
	bool is_alive;
	bool has_live_regions;
	struct live_task live;
	struct regions live_regions;
};

/* What one event tells. Another may have kept other maps, or none. */
struct view {
	struct spaces *spaces;
	const struct recording *event;
	struct tidmap processes;
	bool keeps_maps;

	u64 era;		/* counts the gaps in which a mapping may have been lost */
	bool has_looked_ahead;
	u64 whole_from;		/* before this, some ring's side-band records are overwritten */

	u64 unmapped;		/* samples of processes with no maps */
};

struct spaces {
	const struct recording *recording;
	struct machine *machine;
	struct timebase time;
	struct view *views;
	struct objects objects;
	struct jits jits;
	struct kept_maps answer;
	struct region learnt;
	struct region compiled;

	u64 fleeting;		/* samples of programs that ended before the module could look */
	u64 outside;		/* samples that ran in none of their process's maps */
	bool is_past_leaf;	/* of the sample in hand; a caller's address may be garbage */
};

struct spaces *spaces_open(const struct recording *recording)
{
	struct spaces *spaces = xcalloc(1, sizeof(*spaces));

	spaces->recording = recording;
	spaces->machine = recording->machine;
	spaces->views = xcalloc(recording_nr_events(recording), sizeof(*spaces->views));
	for (u32 i = 0; i < recording_nr_events(recording); i++) {
		struct view *view = &spaces->views[i];

		view->spaces = spaces;
		view->event = recording_event(recording, i);
		view->keeps_maps = !recording_is_adopted(view->event);
	}
	timebase_init(&spaces->time, recording);
	return spaces;
}

static struct view *view_of(const struct spaces *spaces, const struct item *item)
{
	return &spaces->views[item->event->part_index];
}

/* Valid until the next call. */
static struct process *get_process(struct view *view, int pid)
{
	struct process *process = tidmap_get(&view->processes, pid, sizeof(*process));

	if (process->era != view->era)
		regions_clear(&process->regions);
	process->era = view->era;
	return process;
}

static u64 real_time(struct spaces *spaces, const struct item *item)
{
	const struct persistent_info *info = &item->event->info;
	u64 real = info->now_real - (info->now_boot - info->created);

	if (item->sample.time)
		timebase_real(&spaces->time, item->sample.time, &real);
	return real;
}

static struct region make_region(struct spaces *spaces, u64 start, u64 end, u64 offset,
				 struct object_id *id)
{
	/* Such a process is a 32-bit one, with another vdso than ours and perf's. */
	if (end <= UINT32_MAX && !strcmp(id->path, VDSO))
		id->path = "[vdso32]";
	return (struct region){ start, end, offset, objects_get(&spaces->objects, id) };
}

static void take_answer(struct view *view, struct regions *regions)
{
	struct spaces *spaces = view->spaces;
	const size_t length = spaces->answer.maps.length;
	const struct persistent_map *map;

	for (size_t at = 0; at < length; at += map->size) {
		struct object_id id = {};
		struct region region;

		map = (const void *)(spaces->answer.maps.data + at);
		if (length - at < offsetof(struct persistent_map, ctime) ||
		    map->size > length - at ||
		    map->path_offset >= map->size ||
		    !memchr((const char *)map + map->path_offset, 0, map->size - map->path_offset))
			die("'%s' gave a damaged map", view->event->info.name);
		id.path = (const char *)map + map->path_offset;
		id.major = map->major;
		id.minor = map->minor;
		id.inode = map->inode;
		id.size = map->file_size;
		id.mtime = map->mtime;
		if (map->path_offset >= sizeof(*map) && map->build_id_size <= sizeof(map->build_id)) {
			id.ctime = map->ctime;
			id.build_id.size = map->build_id_size;
			memcpy(id.build_id.bytes, map->build_id, id.build_id.size);
		}
		region = make_region(spaces, map->start, map->end, map->offset, &id);
		regions_add(regions, &region);
	}
}

static void ask_for_maps(struct view *view, struct process *process, u64 time)
{
	const struct recording *event = view->event;
	struct spaces *spaces = view->spaces;
	enum maps_answer answer;

	if (process->is_kept && time >= process->since && time <= process->until)
		return;
	regions_clear(&process->regions);
	answer = event->ops->maps(event, process->pid, time, &spaces->answer);
	view->keeps_maps = answer != MAPS_NOT_KEPT;
	process->is_kept = answer == MAPS_FOUND;
	process->who = process->is_kept ? spaces->answer.process : (struct persistent_process){};
	if (!process->is_kept)
		return;
	take_answer(view, &process->regions);
	process->since = spaces->answer.since;
	process->until = spaces->answer.until;
}

static bool loses_maps(const struct recording *recording, const struct item *item)
{
	if (item->kind != ITEM_GAP || !item->gap.lost || !recording_is_adopted(item->event))
		return false;
	for (const struct source *s = recording_ring_sources(recording, item->ring); s;
	     s = s->next_in_ring)
		if (s->attr.mmap || s->attr.mmap2)
			return true;
	return false;
}

/* A machine does not tell when a process last ran exec(), but records yet to come may. */
static void look_ahead(struct view *view)
{
	const struct recording *event = view->event;
	const struct item *item;
	struct stream *stream;
	struct recording recording;

	if (view->has_looked_ahead || !recording_is_adopted(event))
		return;
	view->has_looked_ahead = true;
	if (!event->ops->reopen(event, &recording))
		return;
	stream = stream_open(&recording);
	while ((item = stream_next(stream))) {
		int pid = item->kind == ITEM_SIDEBAND ? sideband_new_program(item->record) : 0;
		u64 order = item->order ? item->order + event->time_shift : 0;

		if (pid > 0)
			get_process(view, pid)->last_change = order;
		if (loses_maps(&recording, item) && item->gap.lost == PERSISTENT_UNKNOWN)
			view->whole_from = order;
	}
	stream_close(stream);
	recording_close(&recording);
}

/* Whether the thread that has this id now had it at @time. */
static bool has_lived_since(struct view *view, int tid, u64 time)
{
	struct process *thread = get_process(view, tid);
	struct spaces *spaces = view->spaces;
	struct machine *machine = spaces->machine;

	if (!thread->was_looked_up)
		thread->is_alive = machine->ops->find_task(machine, tid, &thread->live);
	thread->was_looked_up = true;
	return thread->is_alive &&
	       !(time && timebase_is_before(&spaces->time, time, thread->live.started));
}

static bool runs_same_program(struct view *view, const struct item *item)
{
	const struct sample *sample = &item->sample;
	const struct process *process;

	if (!has_lived_since(view, sample->pid, sample->time))
		return false;
	/* An exec ends all the other threads. */
	if (sample->tid > 0 && sample->tid != sample->pid &&
	    has_lived_since(view, sample->tid, sample->time))
		return true;
	look_ahead(view);
	process = get_process(view, sample->pid);
	return item->order >= process->last_change &&
	       (!item->comm || !strcmp(item->comm, process->live.comm));
}

const struct regions *spaces_live(struct spaces *spaces, const struct item *item)
{
	const struct sample *sample = &item->sample;
	struct view *view = view_of(spaces, item);
	struct live_maps maps = {};
	struct process *process;

	if (sample->pid <= 0 || !runs_same_program(view, item))
		return NULL;
	process = get_process(view, sample->pid);
	if (process->has_live_regions)
		return &process->live_regions;

	spaces->machine->ops->live_maps(spaces->machine, sample->pid, sample->tid, &maps);
	for (size_t i = 0; i < maps.count; i++) {
		const struct live_map *map = &maps.map[i];
		struct object_id id = {
			.path = *map->path ? map->path : ANONYMOUS,
			.major = map->major,
			.minor = map->minor,
			.inode = map->inode,
		};
		struct region region = make_region(spaces, map->start, map->end, map->offset, &id);

		regions_add(&process->live_regions, &region);
	}
	live_maps_free(&maps);
	process->has_live_regions = true;
	return &process->live_regions;
}

static void learn_fork(struct spaces *spaces, const struct item *item,
		       const struct fork_record *fork)
{
	struct view *view = view_of(spaces, item);
	struct item parent = *item;
	struct regions inherited = {};
	const struct regions *live;

	/* The child's exec may be among the records that another CPU has overwritten. */
	look_ahead(view);
	if (fork->ppid > 0 && item->order >= view->whole_from) {
		parent.sample.pid = fork->ppid;
		parent.sample.tid = fork->ptid;
		live = spaces_live(spaces, &parent);
		if (live)
			regions_add_all(&inherited, live);
		regions_add_all(&inherited, &get_process(view, fork->ppid)->regions);
	}
	get_process(view, fork->pid)->regions = inherited;
}

static const struct region *learn_mapping(struct spaces *spaces, const struct item *item)
{
	const struct perf_event_header *record = item->record;
	const struct mapping *mapping = (const void *)(record + 1);
	struct object_id id = { .path = sideband_code_path(record) };

	if (!id.path)
		return NULL;
	if (record->type == PERF_RECORD_MMAP) {
		object_id_complete(&id, spaces->machine, mapping->pid, real_time(spaces, item));
	} else if (!(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		id.major = mapping->major;
		id.minor = mapping->minor;
		id.inode = mapping->inode;
	} else if (mapping->build_id_size <= sizeof(id.build_id.bytes)) {
		id.build_id.size = mapping->build_id_size;
		memcpy(id.build_id.bytes, mapping->build_id, id.build_id.size);
	}
	spaces->learnt = make_region(spaces, mapping->start, mapping->start + mapping->length,
				     mapping->offset, &id);
	regions_add(&get_process(view_of(spaces, item), mapping->pid)->regions, &spaces->learnt);
	return &spaces->learnt;
}

const struct region *spaces_learn(struct spaces *spaces, const struct item *item)
{
	struct view *view = view_of(spaces, item);
	const struct fork_record *fork;
	int pid;

	spaces->is_past_leaf = false;
	view->era += loses_maps(spaces->recording, item);
	if (item->kind != ITEM_SIDEBAND)
		return NULL;
	pid = sideband_new_program(item->record);
	if (pid <= 0)
		return learn_mapping(spaces, item);
	regions_clear(&get_process(view, pid)->regions);
	get_process(view, pid)->began = item->sample.time;
	fork = sideband_fork(item->record);
	if (fork)
		learn_fork(spaces, item, fork);
	return NULL;
}

/* Nobody looks at a tracepoint's ip. */
static bool wants_symbols(const struct sample *sample)
{
	return sample->chain_length || !source_is_tracepoint(sample->source);
}

static u64 real_of_boot(const struct view *view, u64 boot)
{
	return boot + (view->event->info.now_real - view->event->info.now_boot);
}

static u64 real_of_record(struct spaces *spaces, u64 time)
{
	u64 real;

	timebase_real(&spaces->time, time, &real);
	return real;
}

/* The last time for which the recording has maps of the same program. */
static u64 kept_until(struct view *view, const struct process *process)
{
	const struct recording *event = view->event;
	struct kept_maps *answer = &view->spaces->answer;
	u64 until = process->until;

	for (int i = 0; i < MAX_STEPS && process->who.started; i++) {
		if (event->ops->maps(event, process->pid, until + 1, answer) != MAPS_FOUND ||
		    answer->process.started != process->who.started || answer->until <= until + 1)
			break;
		until = answer->until;
	}
	return until;
}

static struct jit_owner describe_owner(struct view *view, const struct process *process,
				       const struct item *item, bool is_alive)
{
	const struct persistent_process *who = &process->who;
	struct spaces *spaces = view->spaces;
	struct machine *machine = spaces->machine;
	struct jit_owner owner = {
		.pid = process->pid,
		.own_pid = who->own_pid,
		.pid_namespace = who->pid_namespace,
		.uid = who->uid,
		.began = real_time(spaces, item),
		.ended = ~0ULL,
		.replaced = who->replaced ? real_of_boot(view, who->replaced) : ~0ULL,
	};
	struct live_process live;

	if (!is_alive)
		owner.ended = process->is_kept ? real_of_record(spaces, kept_until(view, process)) :
						 owner.began + JIT_DELAY;
	if (!is_alive && process->is_alive && real_of_boot(view, process->live.started) < owner.replaced)
		owner.replaced = real_of_boot(view, process->live.started);

	if (who->started || is_alive)
		owner.began = real_of_boot(view, who->started ?: process->live.started);
	else if (process->is_kept || process->began)
		owner.began = real_of_record(spaces, process->began ?: process->since);

	if (!who->started && is_alive && machine->ops->find_process &&
	    machine->ops->find_process(machine, process->pid, &live)) {
		owner.own_pid = live.own_pid;
		owner.pid_namespace = live.pid_namespace;
		owner.uid = live.uid;
	}
	return owner;
}

/* What stands for the JIT map of the item's process, which may have been refused; or NULL. */
static struct object *find_jit(struct view *view, const struct item *item)
{
	const bool is_alive = has_lived_since(view, item->sample.pid, item->sample.time);
	struct process *process = get_process(view, item->sample.pid);
	struct life life = { process->who.started, process->who.replaced, is_alive };
	struct spaces *spaces = view->spaces;
	struct jit_owner owner;
	const struct jit *jit;

	if (!life.from && !is_alive)
		life.from = process->began ?: process->since;
	if (process->has_sought_jit && !memcmp(&life, &process->jit_life, sizeof(life)))
		return process->jit;
	owner = describe_owner(view, process, item, is_alive);
	jit = jits_load(&spaces->jits, spaces->machine, &owner);
	process->has_sought_jit = true;
	process->jit_life = life;
	process->jit = NULL;
	if (jit) {
		/* Containers have files of the same name. */
		const struct object_id id = { .path = jit->path, .inode = (uintptr_t)jit };

		process->jit = objects_get(&spaces->objects, &id);
		process->jit->jit = jit;
	}
	return process->jit;
}

static const struct region *find_compiled(struct view *view, const struct item *item, u64 address)
{
	struct object *object = find_jit(view, item);
	const struct jit_code *code = object && object->jit->map ?
				      jit_map_find(object->jit->map, address) : NULL;

	if (!code)
		return NULL;
	view->spaces->compiled = (struct region){ code->start, code->end, code->start, object };
	return &view->spaces->compiled;
}

bool spaces_have_false_jit(struct spaces *spaces, const struct item *item)
{
	const struct object *object = find_jit(view_of(spaces, item), item);

	return object && object->jit->misleads_perf;
}

const struct region *spaces_find(struct spaces *spaces, const struct item *item, u64 address)
{
	bool counts = !spaces->is_past_leaf && wants_symbols(&item->sample), is_known;
	struct view *view = view_of(spaces, item);
	const struct region *region;
	const struct regions *live;
	struct process *process;

	spaces->is_past_leaf = true;
	if (item->sample.pid <= 0)
		return NULL;
	process = get_process(view, item->sample.pid);
	if (view->keeps_maps)
		ask_for_maps(view, process, item->sample.time);
	region = regions_find(&process->regions, address);

	/* Whatever has that pid now is another program, even if it has the same name. */
	if (process->is_kept && !process->regions.count) {
		spaces->fleeting += counts && !(process->who.flags & PERSISTENT_PROCESS_LOADING);
		return NULL;
	}
	is_known = process->regions.count;
	if (!region) {
		live = spaces_live(spaces, item);
		region = live ? regions_find(live, address) : NULL;
	}
	/* The module keeps no anonymous mappings, which come and go too often. */
	if (region ? region->object->is_memory : is_known) {
		const struct region *compiled = find_compiled(view, item, address);

		if (compiled)
			return compiled;
	}
	if (!region && counts) {
		view->unmapped += !is_known;
		spaces->outside += is_known && item->sample.cpumode == PERF_RECORD_MISC_USER;
	}
	return region;
}

bool spaces_has_file(struct spaces *spaces, const struct item *item, const struct region *region)
{
	return object_is_file(region->object) &&
	       object_find(region->object, spaces->machine, item->sample.pid, region->start,
			   region->end, real_time(spaces, item));
}

struct binary *spaces_binary(struct spaces *spaces, const struct item *item,
			     const struct region *region)
{
	if (object_is_file(region->object) && !spaces_has_file(spaces, item, region))
		return NULL;
	return object_binary(region->object, spaces->machine);
}

bool spaces_are_recorded(const struct spaces *spaces)
{
	const struct recording *recording = spaces->recording;

	for (u32 i = 0; i < recording->nr_kinds; i++) {
		const struct kind *kind = recording->kinds[i];
		const struct view *view = &spaces->views[kind->first->event->part_index];

		if (view->keeps_maps ||
		    (recording_is_adopted(view->event) && (kind->attr.mmap || kind->attr.mmap2)))
			return true;
	}
	return false;
}

static void note_unmapped(const struct view *view)
{
	const char *why = "their processes' maps were not kept; a larger --size keeps more";
	const bool is_merged = view->spaces->recording->nr_parts;

	if (recording_is_adopted(view->event))
		why = "the rings have no MMAP records of their processes; record with mmap, comm and task set, in larger rings";
	else if (!view->keeps_maps)
		why = "the module keeps no maps for this event";
	if (view->unmapped)
		note("%s%sno user-space symbols for %llu sample%s: %s",
		     is_merged ? view->event->info.name : "", is_merged ? ": " : "", view->unmapped,
		     plural(view->unmapped), why);
}

void spaces_note_missing(const struct spaces *spaces)
{
	for (u32 i = 0; i < recording_nr_events(spaces->recording); i++)
		note_unmapped(&spaces->views[i]);
	if (spaces->fleeting)
		note("no user-space symbols for %llu sample%s of programs that ended before their maps could be read, or kept them locked",
		     spaces->fleeting, plural(spaces->fleeting));
	if (spaces->outside)
		note("no symbol for %llu sample%s outside the known maps, as in JIT code with no /tmp/perf-PID.map, or a library that was loaded only briefly",
		     spaces->outside, plural(spaces->outside));
	spaces_note_files(spaces);
}

void spaces_note_files(const struct spaces *spaces)
{
	objects_note_missing(&spaces->objects);
	jits_note_refused(&spaces->jits);
}

static void close_view(struct view *view)
{
	struct process *process = (void *)view->processes.slots;

	for (size_t i = 0; i < view->processes.nr_slots; i++) {
		regions_clear(&process[i].regions);
		regions_clear(&process[i].live_regions);
	}
	tidmap_free(&view->processes);
}

void spaces_close(struct spaces *spaces)
{
	for (u32 i = 0; i < recording_nr_events(spaces->recording); i++)
		close_view(&spaces->views[i]);
	free(spaces->views);
	objects_free(&spaces->objects);
	jits_free(&spaces->jits);
	buf_free(&spaces->answer.maps);
	free(spaces);
}
