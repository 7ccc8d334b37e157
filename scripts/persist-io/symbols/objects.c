// SPDX-License-Identifier: GPL-2.0
/* Finds the very file that a process had mapped, and no other of its name. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "symbols/objects.h"

#define MAX_NOTES 10

static int compare_objects(const void *left, const void *right)
{
	const struct object_id *a = left, *b = right;
	const u64 keys[2][5] = {
		{ a->inode, a->mtime, a->size, a->major, a->minor },
		{ b->inode, b->mtime, b->size, b->major, b->minor },
	};
	int order = memcmp(keys[0], keys[1], sizeof(keys[0]));

	if (!order)
		order = memcmp(&a->build_id, &b->build_id, sizeof(a->build_id));
	return order ? order : strcmp(a->path, b->path);
}

struct object *objects_get(struct objects *objects, const struct object_id *id)
{
	struct object **known = tfind(id, &objects->tree, compare_objects);
	struct object *object;

	if (known)
		return *known;
	object = xcalloc(1, sizeof(*object));
	object->id = *id;
	object->id.path = xstrdup(id->path);
	object->next = objects->first;
	objects->first = object;
	if (!tsearch(object, &objects->tree, compare_objects))
		die("out of memory");
	return object;
}

static u64 nanoseconds(const struct timespec *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

/*
 * When the contents last changed, as nearly as can be told. mtime can be set
 * back, and ctime cannot; but a file's removal changes that too, and so does
 * the link that perf record makes for its cache.
 */
static u64 last_change(struct machine *machine, const char *path, const struct stat *status)
{
	u64 written = nanoseconds(&status->st_mtim), born;

	if (status->st_nlink == 1)
		return nanoseconds(&status->st_ctim);
	born = machine->ops->file_birth(machine, path);
	return born > written ? born : written;
}

void object_id_complete(struct object_id *id, struct machine *machine, u64 real_time)
{
	struct stat status;

	if (machine->ops->stat_file(machine, id->path, &status) &&
	    last_change(machine, id->path, &status) <= real_time)
		id->inode = status.st_ino;
}

/* Devices are not compared: on btrfs and overlayfs, stat() gives others than the maps do. */
static bool is_same_file(const struct object *object)
{
	const struct object_id *id = &object->id;

	if (id->build_id.size)
		return !memcmp(&id->build_id, &object->build_id, sizeof(id->build_id));
	if (id->size)
		return id->size == (u64)object->status.st_size &&
		       id->mtime == nanoseconds(&object->status.st_mtim);
	return id->inode == object->status.st_ino;
}

/* Takes @path. */
static void try_route(struct object *object, struct machine *machine, enum object_route route,
		      char *path)
{
	int fd = object->route ? -1 : machine->ops->open_file(machine, path, &object->status);
	int error = fd < 0 ? errno : ESTALE;

	if (route == ROUTE_PATH)
		object->error = error == ENOEXEC ? ESTALE : error;
	if (fd >= 0) {
		object->build_id = binary_build_id(fd);
		close(fd);
		if (is_same_file(object)) {
			object->route = route;
			object->found = path;
			object->changed = last_change(machine, path, &object->status);
			return;
		}
	}
	free(path);
}

/* Where only its number is known, an inode may have been written over, or used again. */
static bool has_changed_since(const struct object *object, u64 real_time)
{
	return !object->id.size && !object->id.build_id.size && object->changed > real_time;
}

/* The pid may have a new owner, but whatever file that leads to is checked. */
static void try_process(struct object *object, struct machine *machine, int pid, u64 start, u64 end)
{
	char *root = machine->ops->process_root(machine, pid);

	if (!root)
		return;
	try_route(object, machine, ROUTE_ROOT, xasprintf("%s%s", root, object->id.path));
	try_route(object, machine, ROUTE_MAPPING,
		  machine->ops->mapped_file(machine, pid, start, end));
	object->pid = pid;
	free(root);
}

bool object_find(struct object *object, struct machine *machine, int pid, u64 start, u64 end,
		 u64 real_time)
{
	if (!object->pid)
		try_route(object, machine, ROUTE_PATH, xstrdup(object->id.path));
	if (!object->route && object->pid != pid)
		try_process(object, machine, pid, start, end);
	if (!object->pid)
		object->pid = pid;
	if (object->route && !has_changed_since(object, real_time))
		return true;
	object->was_missed = true;
	return false;
}

struct binary *object_binary(struct object *object, struct machine *machine)
{
	char *root = NULL;
	struct stat status;
	int fd;

	if (!object->binary && !strcmp(object->id.path, "[vdso]"))
		object->binary = binary_load_vdso(machine);
	if (object->binary || !object->route)
		return object->binary;

	if (object->route != ROUTE_PATH)
		root = machine->ops->process_root(machine, object->pid);
	fd = machine->ops->open_file(machine, object->found, &status);
	if (fd >= 0 && status.st_ino == object->status.st_ino &&
	    nanoseconds(&status.st_mtim) == nanoseconds(&object->status.st_mtim)) {
		object->binary = binary_load(machine, fd, root ? root : "", object->id.path);
	} else {
		object->route = ROUTE_NONE;
		object->error = ESTALE;
		object->was_missed = true;
		free(object->found);
		object->found = NULL;
	}
	if (fd >= 0)
		close(fd);
	free(root);
	return object->binary;
}

static const char *reason(const struct object *object)
{
	if (object->error == ESTALE)
		return "the file has been replaced since, or was in a container";
	if (object->error == ENOENT)
		return "the file is gone, or was in a container";
	return strerror(object->error);
}

void objects_note_missing(const struct objects *objects)
{
	struct buf path = {};
	u64 count = 0;

	for (const struct object *object = objects->first; object; object = object->next) {
		if (!object->was_missed || ++count > MAX_NOTES)
			continue;
		path.length = 0;
		text_string(&path, object->id.path);
		note("no symbols for %s: %s", buf_string(&path), reason(object));
	}
	if (count > MAX_NOTES)
		note("no symbols for %llu more file%s", count - MAX_NOTES, plural(count - MAX_NOTES));
	buf_free(&path);
}

static void free_object(void *node)
{
	struct object *object = node;

	binary_free(object->binary);
	free(object->found);
	free((char *)object->id.path);
	free(object);
}

void objects_free(struct objects *objects)
{
	tdestroy(objects->tree, free_object);
}
