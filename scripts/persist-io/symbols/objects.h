/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_OBJECTS_H
#define PERSIST_IO_SYMBOLS_OBJECTS_H

#include "symbols/binary.h"
#include "symbols/jits.h"

/* perf's name for code with no file, for which it seeks a JIT compiler's symbols. */
#define ANONYMOUS "//anon"
#define VDSO "[vdso]"

/* What is known of a file that was mapped. Zero what is not. */
struct object_id {
	const char *path;	/* as the process saw it */
	u32 major;
	u32 minor;
	u64 inode;
	u64 size;		/* this and the times only from the module */
	u64 mtime;
	u64 ctime;
	struct build_id build_id;
};

enum object_route {
	ROUTE_NONE,
	ROUTE_PATH,
	ROUTE_ROOT,		/* under the process's root */
	ROUTE_MAPPING,		/* through the process's mapping */
	ROUTE_ELSEWHERE,	/* under another process's root, or from a server */
};

/* How sure it is that a file is the one that was mapped. Later ones are better. */
enum object_match {
	MATCH_NONE,
	MATCH_NUMBER,		/* all fits but the device, which its file system does not tell */
	MATCH_OWN_NUMBER,	/* the same, and it is what the process has at that path */
	MATCH_BUILD,		/* another copy of the same build */
	MATCH_FILE,
};

struct object {
	struct object_id id;
	struct object *next;
	bool is_memory;		/* that a process fills by itself, even if it has a path */

	/* Where that very file is now. */
	enum object_route route;
	enum object_match match;
	int pid;		/* through which it was last sought; 0 if it has not been */
	char *found;
	char *root;		/* of its container, for debug files; or NULL */
	struct stat status;
	u64 changed;		/* since 1970 */
	struct build_id build_id;
	int error;		/* why it is not to be had; ESTALE if it has been replaced */

	bool was_missed;
	struct binary *binary;
	const struct jit *jit;	/* if it stands for the code in that map, and for no file */
};

/* Each file once. A zeroed one is empty. */
struct objects {
	void *tree;
	struct object *first;
};

struct object *objects_get(struct objects *objects, const struct object_id *id);

/* For an @id that has only a path: takes @pid's file there, if it is as old as @real_time. */
void object_id_complete(struct object_id *id, struct machine *machine, int pid, u64 real_time);

static inline bool object_is_file(const struct object *object)
{
	return object->id.path[0] == '/' && object->id.path[1] != '/' && !object->jit;
}

static inline bool object_is_vdso(const struct object *object)
{
	return *object->id.path == '[' && !strcmp(object->id.path, VDSO);
}

/* Whether the file that @pid had from @start to @end, at @real_time, can still be read. */
bool object_find(struct object *object, struct machine *machine, int pid, u64 start, u64 end,
		 u64 real_time);

/* The symbols of an object that has been found, or of the vdso; or NULL. */
struct binary *object_binary(struct object *object, struct machine *machine);

/* Tells of the files that were sought in vain. */
void objects_note_missing(const struct objects *objects);
void objects_free(struct objects *objects);

#endif
