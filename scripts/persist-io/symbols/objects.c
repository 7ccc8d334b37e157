// SPDX-License-Identifier: GPL-2.0
/* Finds the very file that a process had mapped, and no other of its name. */
#include <errno.h>
#include <linux/magic.h>
#include <search.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/escape.h"
#include "machine/debuginfod.h"
#include "symbols/objects.h"

#define MAX_NOTES 10
#define BCACHEFS_MAGIC 0xca451a4e

static int compare_objects(const void *left, const void *right)
{
	const struct object_id *a = left, *b = right;
	const u64 keys[2][6] = {
		{ a->inode, a->mtime, a->ctime, a->size, a->major, a->minor },
		{ b->inode, b->mtime, b->ctime, b->size, b->major, b->minor },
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
	object->is_memory = map_is_memory(id->path);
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

void object_id_complete(struct object_id *id, struct machine *machine, int pid, u64 real_time)
{
	char *root = machine->ops->has_other_mounts(machine, pid) ?
		     machine->ops->process_root(machine, pid) : NULL;
	char *path = xasprintf("%s%s", root ?: "", id->path);
	struct stat status;

	if (machine->ops->stat_file(machine, path, &status) &&
	    last_change(machine, path, &status) <= real_time) {
		id->major = major(status.st_dev);
		id->minor = minor(status.st_dev);
		id->inode = status.st_ino;
	}
	free(path);
	free(root);
}

/* A file that may be the one. */
struct candidate {
	enum object_route route;
	int fd;
	struct stat status;
	struct build_id build_id;
};

/* On these, stat() gives another device than the maps do, and inodes' numbers repeat. */
static bool hides_device(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) &&
	       (system.f_type == BTRFS_SUPER_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC ||
		system.f_type == BCACHEFS_MAGIC);
}

/* Size and time prove nothing: in reproducible images, all files have one time. */
static enum object_match match_inode(const struct object_id *id, const struct candidate *file)
{
	const struct stat *status = &file->status;
	const bool is_unchanged = id->ctime == nanoseconds(&status->st_ctim);

	if (id->inode != status->st_ino || (id->size && id->mtime != nanoseconds(&status->st_mtim)))
		return MATCH_NONE;
	/* It was written over, or its number used again. A new link or its removal would explain it. */
	if (id->ctime && !is_unchanged && status->st_nlink == 1)
		return MATCH_NONE;
	if (makedev(id->major, id->minor) == status->st_dev || file->route == ROUTE_MAPPING)
		return MATCH_FILE;
	if (!hides_device(file->fd))
		return MATCH_NONE;
	if (id->ctime)
		return is_unchanged ? MATCH_FILE : MATCH_NONE;
	if (file->route == ROUTE_ELSEWHERE)
		return MATCH_NONE;
	return file->route == ROUTE_ROOT ? MATCH_OWN_NUMBER : MATCH_NUMBER;
}

static enum object_match match(const struct object_id *id, const struct candidate *file)
{
	if (id->size && id->size != (u64)file->status.st_size)
		return MATCH_NONE;
	if (!id->build_id.size)
		return match_inode(id, file);
	if (memcmp(&id->build_id, &file->build_id, sizeof(id->build_id)))
		return MATCH_NONE;
	/* A record of perf's has either a build id or an inode. */
	return !id->inode || match_inode(id, file) == MATCH_FILE ? MATCH_FILE : MATCH_BUILD;
}

/* Takes @path. Keeps the file there if it is a better match; @root is its container's, or NULL. */
static void try_route(struct object *object, struct machine *machine, enum object_route route,
		      const char *root, char *path)
{
	struct candidate file = { .route = route };
	enum object_match found = MATCH_NONE;

	file.fd = path ? machine->ops->open_file(machine, path, &file.status) : -1;
	if (route == ROUTE_PATH)
		object->error = file.fd >= 0 || errno == ENOEXEC ? ESTALE : errno;
	if (file.fd >= 0) {
		file.build_id = binary_build_id(file.fd);
		found = match(&object->id, &file);
		close(file.fd);
	}
	/* On another machine, or after a reboot, an inode's number alone says nothing. */
	if (found == MATCH_NUMBER && !machine->ops->find_process)
		found = MATCH_NONE;
	/* A later way to the same file is one that lasts less long. */
	if (found > object->match && (!object->route || file.status.st_ino != object->status.st_ino ||
				      file.status.st_dev != object->status.st_dev)) {
		free(object->found);
		free(object->root);
		object->route = route;
		object->found = xstrdup(path);
		object->root = root ? xstrdup(root) : NULL;
		object->status = file.status;
		object->build_id = file.build_id;
		object->changed = last_change(machine, path, &file.status);
	}
	if (found > object->match)
		object->match = found;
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
	try_route(object, machine, ROUTE_ROOT, root, xasprintf("%s%s", root, object->id.path));
	if (object->match < MATCH_BUILD)
		try_route(object, machine, ROUTE_MAPPING, root,
			  machine->ops->mapped_file(machine, pid, start, end));
	free(root);
}

/* The process may have left others behind in its container, or the image may run again. */
static void try_elsewhere(struct object *object, struct machine *machine)
{
	size_t count;
	const struct live_root *roots = machine_roots(machine, &count);

	for (size_t i = 0; i < count && object->match < MATCH_FILE; i++) {
		const char *rest = value_of(object->id.path, roots[i].place);

		try_route(object, machine, ROUTE_ELSEWHERE, roots[i].path,
			  xasprintf("%s%s", roots[i].path,
				    rest && *rest == '/' ? rest : object->id.path));
	}
	if (!object->route)
		try_route(object, machine, ROUTE_ELSEWHERE, NULL,
			  debuginfod_find("executable", &object->id.build_id));
}

static void seek(struct object *object, struct machine *machine, int pid, u64 start, u64 end)
{
	if (!object->pid)
		try_route(object, machine, ROUTE_PATH, NULL, xstrdup(object->id.path));
	if (object->match < MATCH_FILE)
		try_process(object, machine, pid, start, end);
	if (!object->pid && object->match < MATCH_FILE)
		try_elsewhere(object, machine);
	object->pid = pid;
}

bool object_find(struct object *object, struct machine *machine, int pid, u64 start, u64 end,
		 u64 real_time)
{
	if (!object->route && object->pid != pid)
		seek(object, machine, pid, start, end);
	if (object->route && !has_changed_since(object, real_time))
		return true;
	object->was_missed = true;
	return false;
}

struct binary *object_binary(struct object *object, struct machine *machine)
{
	struct stat status;
	int fd;

	if (!object->binary && object_is_vdso(object)) {
		object->binary = binary_load_vdso(machine);
		object->build_id = binary_own_id(object->binary);
	}
	/* Such a vdso is another kernel's. */
	if (object->binary && object->id.build_id.size &&
	    memcmp(&object->id.build_id, &object->build_id, sizeof(object->build_id)))
		return NULL;
	if (object->binary || !object->route)
		return object->binary;

	fd = machine->ops->open_file(machine, object->found, &status);
	if (fd >= 0 && status.st_ino == object->status.st_ino &&
	    status.st_dev == object->status.st_dev &&
	    nanoseconds(&status.st_mtim) == nanoseconds(&object->status.st_mtim)) {
		object->binary = binary_load(machine, fd, object->root ?: "", object->id.path);
	} else {
		object->route = ROUTE_NONE;
		object->match = MATCH_NONE;
		object->build_id = (struct build_id){};
		object->error = ESTALE;
		object->was_missed = true;
		free(object->found);
		object->found = NULL;
	}
	if (fd >= 0)
		close(fd);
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
	free(object->root);
	free((char *)object->id.path);
	free(object);
}

void objects_free(struct objects *objects)
{
	tdestroy(objects->tree, free_object);
}
