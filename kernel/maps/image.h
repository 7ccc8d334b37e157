/* SPDX-License-Identifier: GPL-2.0 */
/* What the store of process maps holds. This is private to it and its mirror. */
#ifndef _PERSISTENT_MAPS_IMAGE_H
#define _PERSISTENT_MAPS_IMAGE_H

#include <linux/rbtree.h>

#include "maps/build_id.h"
#include "maps/images.h"

struct object_id {
	u64 dev;
	u64 inode;
	u64 size;
	u64 mtime;
	u64 ctime;
};

/* Where the mirror has something: in the book of that @turn, or nowhere if that is 0. */
struct mirrored {
	u64 turn;
	u64 serial;
};

/* A file as it was, shared by all the ranges that show it. */
struct object {
	struct hlist_node node;
	unsigned int users;
	struct object_id id;
	struct persistent_build_id build_id;
	struct mirrored mirrored;
	char path[];
};

struct code_range {
	u64 start;
	u64 end;
	u64 offset;
	struct object *object;
};

/**
 * struct image - the code of one process for a while
 * @node: in the tree, by pid and then @since
 * @age: in its list, by when it was last reported
 * @seen: the sighting for which @ranges were read
 * @since: the time of the first sample that it is good for
 * @until: and of the last, unless the pid's next image begins before
 * @read: when @ranges were read; 0 if they could not be, and the image only
 *	keeps an earlier program from answering for this one
 * @tried: when the process's mappings were last walked, with or without success
 * @mirrored: see above
 * @entry: its own there
 * @no_room: that was for want of memory
 * @bytes: what it is charged
 * @hot: it has had many samples
 * @ended: its pid has since had another program, which has no image
 * @nr: how many @ranges there are
 * @ranges: in order of address
 */
struct image {
	struct rb_node node;
	struct list_head age;
	struct persistent_sighting seen;
	u64 since;
	u64 until;
	u64 read;
	u64 tried;
	struct mirrored mirrored;
	struct persistent_entry *entry;
	size_t bytes;
	bool no_room;
	bool hot;
	bool ended;
	unsigned int nr;
	struct code_range ranges[];
};

#endif /* _PERSISTENT_MAPS_IMAGE_H */
