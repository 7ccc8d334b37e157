// SPDX-License-Identifier: GPL-2.0
/*
 * What code each sampled process had mapped, kept apart from the rings so that
 * wrapping does not lose it. An image holds names and numbers only, and so
 * pins no file and no mount.
 */
#include <linux/fs.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "maps/image.h"
#include "maps/mirror.h"
#include "uapi/perf_persistent.h"

/* A profile is not worth an OOM kill. */
#define IMAGE_GFP	(GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)

/* A process with more mappings than this is read at most once in that many times 10 us. */
#define MANY_VMAS	256
#define NSEC_PER_VMA	(10 * NSEC_PER_USEC)

/* How far an answer looks ahead among the images of one process. */
#define MANY_IMAGES	256

struct persistent_images {
	struct mutex lock; /* guards all of it */
	size_t budget;
	size_t used;
	struct persistent_mirror *mirror;
	struct rb_root tree;
	/* Indexed by "hot", so that a storm of brief processes pushes out only its like. */
	struct list_head by_age[2];
	unsigned long listed[2];
	DECLARE_HASHTABLE(objects, 8);
	char path[PATH_MAX];
};

/* The allocators round up to a power of two at most. */
static size_t cost(size_t bytes)
{
	return roundup_pow_of_two(bytes);
}

static void *alloc_charged(struct persistent_images *images, size_t bytes)
{
	void *memory;

	if (images->used + cost(bytes) > images->budget)
		return NULL;
	memory = kvzalloc(bytes, IMAGE_GFP);
	if (memory)
		images->used += cost(bytes);
	return memory;
}

static void free_charged(struct persistent_images *images, void *memory, size_t bytes)
{
	images->used -= cost(bytes);
	kvfree(memory);
}

static size_t object_bytes(const char *path)
{
	return sizeof(struct object) + strlen(path) + 1;
}

static struct object *get_object(struct persistent_images *images, const struct object_id *id,
				 const char *path)
{
	struct object *object;

	hash_for_each_possible(images->objects, object, node, id->inode) {
		if (!memcmp(&object->id, id, sizeof(*id)) && !strcmp(object->path, path)) {
			object->users++;
			return object;
		}
	}
	object = alloc_charged(images, object_bytes(path));
	if (!object)
		return NULL;
	object->users = 1;
	object->id = *id;
	memcpy(object->path, path, strlen(path));
	hash_add(images->objects, &object->node, id->inode);
	return object;
}

static void free_image(struct persistent_images *images, struct image *image)
{
	unsigned int i;

	for (i = 0; i < image->nr; i++) {
		struct object *object = image->ranges[i].object;

		if (--object->users)
			continue;
		hash_del(&object->node);
		free_charged(images, object, object_bytes(object->path));
	}
	free_charged(images, image, image->bytes);
}

static void remove_image(struct persistent_images *images, struct image *image)
{
	rb_erase(&image->node, &images->tree);
	list_del(&image->age);
	images->listed[image->hot]--;
	free_image(images, image);
}

/* Anonymous code has no symbols to look up. */
static bool is_named_code(const struct vm_area_struct *vma)
{
	return vma->vm_flags & VM_EXEC && (vma->vm_file || (vma->vm_ops && vma->vm_ops->name));
}

static struct object *object_of(struct persistent_images *images, struct vm_area_struct *vma)
{
	struct object_id id = {};
	struct object *object;
	const char *path;

	if (vma->vm_file) {
		const struct inode *inode = file_user_inode(vma->vm_file);
		/* Under overlayfs this one is real, and has the size and time that stat shows. */
		const struct inode *real = file_inode(vma->vm_file);
		struct timespec64 mtime = inode_get_mtime(real);
		struct timespec64 ctime = inode_get_ctime(real);

		id.dev = inode->i_sb->s_dev;
		id.inode = inode->i_ino;
		id.size = i_size_read(real);
		id.mtime = timespec64_to_ns(&mtime);
		id.ctime = timespec64_to_ns(&ctime);
		path = d_path(file_user_path(vma->vm_file), images->path, sizeof(images->path));
	} else {
		path = vma->vm_ops->name(vma);
	}
	object = get_object(images, &id, IS_ERR_OR_NULL(path) ? "[unknown]" : path);
	if (object && object->users == 1 && vma->vm_file)
		persistent_read_build_id(vma->vm_file, &object->build_id);
	return object;
}

static struct image *alloc_image(struct persistent_images *images, size_t nr)
{
	struct image *image = alloc_charged(images, struct_size(image, ranges, nr));

	if (image)
		image->bytes = struct_size(image, ranges, nr);
	return image;
}

/* The caller holds mmap_lock. Returns NULL if there is no room. */
static struct image *read_image(struct persistent_images *images, struct mm_struct *mm)
{
	VMA_ITERATOR(counting, mm, 0);
	VMA_ITERATOR(reading, mm, 0);
	struct vm_area_struct *vma;
	struct image *image;
	size_t nr = 0;

	for_each_vma(counting, vma)
		nr += is_named_code(vma);
	image = alloc_image(images, nr);
	if (!image)
		return NULL;
	image->read = ktime_get_boot_fast_ns();
	image->tried = image->read;

	for_each_vma(reading, vma) {
		struct object *object;

		if (image->nr == nr)
			break;
		if (!is_named_code(vma))
			continue;
		object = object_of(images, vma);
		if (!object) {
			free_image(images, image);
			return NULL;
		}
		image->ranges[image->nr++] = (struct code_range) {
			.start = vma->vm_start,
			.end = vma->vm_end,
			.offset = vma->vm_file ? (u64)vma->vm_pgoff << PAGE_SHIFT : 0,
			.object = object,
		};
	}
	return image;
}

/* Would @whole resolve every address that @part does, and to the same? */
static bool contains(const struct image *whole, const struct image *part)
{
	unsigned int i, found = 0;

	for (i = 0; i < whole->nr && found < part->nr; i++)
		found += !memcmp(&whole->ranges[i], &part->ranges[found], sizeof(*part->ranges));
	return found == part->nr;
}

static bool begins_after(const struct image *image, u32 pid, u64 time)
{
	return image->seen.pid != pid ? image->seen.pid > pid : image->since > time;
}

static bool image_less(struct rb_node *a, const struct rb_node *b)
{
	const struct image *image = rb_entry(a, struct image, node);

	return begins_after(rb_entry(b, struct image, node), image->seen.pid, image->since);
}

/* The last image of @pid to begin by @time, and the first after; either may be NULL. */
static struct image *find(const struct persistent_images *images, u32 pid, u64 time,
			  struct image **next)
{
	struct rb_node *node = images->tree.rb_node;
	struct image *found = NULL;

	*next = NULL;
	while (node) {
		struct image *image = rb_entry(node, struct image, node);
		bool after = begins_after(image, pid, time);

		if (image->seen.pid == pid)
			*(after ? next : &found) = image;
		node = after ? node->rb_left : node->rb_right;
	}
	return found;
}

static void renew(struct persistent_images *images, struct image *image, u64 time, bool hot)
{
	image->since = min(image->since, time);
	/* A sample of a program may be reported after one of its successor. */
	image->until = max(image->until, image->ended ? time : time + PERSISTENT_IMAGE_TTL);
	images->listed[image->hot]--;
	image->hot |= hot;
	images->listed[image->hot]++;
	list_move_tail(&image->age, &images->by_age[image->hot]);
	persistent_mirror_image(images->mirror, image);
}

static void insert(struct persistent_images *images, struct image *image,
		   const struct persistent_sighting *seen, u64 since, bool hot)
{
	image->seen = *seen;
	image->since = since;
	rb_add(&image->node, &images->tree, image_less);
	list_add_tail(&image->age, &images->by_age[image->hot]);
	images->listed[image->hot]++;
	renew(images, image, seen->time, hot);
}

/* A process is reported again when it is hot, or has been forgotten. One look will do. */
static bool is_fresh(const struct image *image, const struct persistent_sighting *seen)
{
	return image && image->read && persistent_same_program(&image->seen, seen) &&
	       image->seen.code_pages == seen->code_pages &&
	       seen->time < image->seen.time + PERSISTENT_IMAGE_TTL;
}

/*
 * We are a user of the address space for no longer than a reader of
 * /proc/PID/maps is. If we are the last, the process's files stay busy for a
 * moment after its parent has seen it exit.
 */
static struct image *look(struct persistent_images *images, struct mm_struct *mm,
			  const struct image *last)
{
	struct image *image = ERR_PTR(-EAGAIN);
	u64 vmas = READ_ONCE(mm->map_count);

	if (last && vmas > MANY_VMAS &&
	    ktime_get_boot_fast_ns() < last->tried + vmas * NSEC_PER_VMA)
		return image;
	if (!mmget_not_zero(mm))
		return ERR_PTR(-ESRCH);
	/* A process can hold its lock for ever, and must not hold us. */
	if (mmap_read_trylock(mm)) {
		image = read_image(images, mm) ?: ERR_PTR(-ENOMEM);
		mmap_read_unlock(mm);
	}
	mmput_async(mm);
	return image;
}

/* @seen's program is to have no image, and the one before must not answer for it. */
static void end_predecessor(struct persistent_images *images,
			    const struct persistent_sighting *seen)
{
	struct image *next, *before = find(images, seen->pid, seen->time, &next);

	if (!before)
		return;
	before->ended = true;
	if (before->until >= seen->time) {
		before->until = seen->time - 1;
		persistent_mirror_image(images->mirror, before);
	}
}

/* Make do with the program's @last image, if it has one, or else with an empty one. */
static void note_failure(struct persistent_images *images, struct image *last,
			 const struct persistent_sighting *seen, bool hot, int err)
{
	struct image *image = last ?: alloc_image(images, 0);

	if (!image) {
		end_predecessor(images, seen);
		return;
	}
	if (err == -ENOMEM) {
		image->tried = ktime_get_boot_fast_ns();
		image->no_room = !image->read;
	}
	if (last)
		renew(images, image, seen->time, hot);
	else
		insert(images, image, seen, seen->time, hot);
}

static int add(struct persistent_images *images, const struct persistent_sighting *seen, bool hot)
{
	struct image *next, *last = find(images, seen->pid, seen->time, &next), *image;
	u64 since = seen->time;
	int ret = 0;

	if (is_fresh(last, seen) || is_fresh(next, seen)) {
		renew(images, is_fresh(last, seen) ? last : next, seen->time, hot);
		return 0;
	}
	if (last && !persistent_same_program(&last->seen, seen))
		last = NULL;

	/* A look that came after the sample is nearer to it than a new one would be. */
	if (last && last->read > seen->time) {
		renew(images, last, seen->time, hot);
		return 0;
	}

	/* So is one that found as much code as the sample did, if the process has moved on. */
	if (last && last->read && last->seen.code_pages == seen->code_pages &&
	    (u32)READ_ONCE(seen->mm->exec_vm) != seen->code_pages) {
		renew(images, last, seen->time, hot);
		return 0;
	}

	if (seen->process.flags & PERSISTENT_PROCESS_LOADING) {
		note_failure(images, last, seen, hot, 0);
		return 0;
	}

	image = look(images, seen->mm, last);
	if (IS_ERR(image)) {
		note_failure(images, last, seen, hot, PTR_ERR(image));
		return PTR_ERR(image);
	}

	if (last) {
		/* CPUs report out of order, so later samples may already count on @last. */
		image->until = last->until;
		image->ended = last->ended;
		image->hot = last->hot;
		/* A program that only loads libraries needs one image, however long it runs. */
		if (contains(image, last)) {
			since = last->since;
			remove_image(images, last);
		} else {
			ret = PERSISTENT_IMAGE_SHRANK;
		}
	}
	insert(images, image, seen, since, hot);
	return ret;
}

static void evict(struct persistent_images *images)
{
	bool hot = images->listed[true] > images->listed[false];
	struct image *image = list_first_entry(&images->by_age[hot], struct image, age);
	struct image *before = rb_entry_safe(rb_prev(&image->node), struct image, node);

	/* That one must not start to answer for this one's samples. */
	if (before && before->seen.pid == image->seen.pid) {
		before->until = min(before->until, image->since - 1);
		before->ended |= !persistent_same_program(&before->seen, &image->seen);
	}
	remove_image(images, image);
}

/* The last quarter is for reading the next, so that no one process can push out all. */
static void trim(struct persistent_images *images)
{
	while (images->used > images->budget / 4 * 3) {
		evict(images);
		cond_resched();
	}
}

/**
 * persistent_images_add() - keep the code of a process that has been sampled
 * @images: the store
 * @seen: the process; the caller has grabbed its mm
 * @hot: it has been sampled many times
 *
 * Paths are those from the caller's root, so this is for a kernel thread.
 *
 * Return: 0, PERSISTENT_IMAGE_SHRANK, -EAGAIN to be called again later, or
 * another errno.
 */
int persistent_images_add(struct persistent_images *images, const struct persistent_sighting *seen,
			  bool hot)
{
	int ret;

	mutex_lock(&images->lock);
	ret = add(images, seen, hot);
	trim(images);
	mutex_unlock(&images->lock);
	return ret;
}

static size_t map_size(const struct code_range *range)
{
	return ALIGN(sizeof(struct persistent_map) + strlen(range->object->path) + 1, sizeof(u64));
}

/* @out is zeroed. */
static void put_maps(const struct image *image, void *out)
{
	unsigned int i;

	for (i = 0; i < image->nr; i++) {
		const struct code_range *range = &image->ranges[i];
		const struct object *object = range->object;
		struct persistent_map *map = out;

		*map = (struct persistent_map) {
			.size = map_size(range),
			.path_offset = sizeof(*map),
			.start = range->start,
			.end = range->end,
			.offset = range->offset,
			.major = MAJOR(object->id.dev),
			.minor = MINOR(object->id.dev),
			.inode = object->id.inode,
			.file_size = object->id.size,
			.mtime = object->id.mtime,
			.ctime = object->id.ctime,
			.build_id_size = object->build_id.size,
		};
		memcpy(map->build_id, object->build_id.bytes, sizeof(map->build_id));
		memcpy(out + sizeof(*map), object->path, strlen(object->path));
		out += map->size;
	}
}

/* The earliest time at which a later program, if one was sampled, can have had the pid. */
static u64 replaced_at(const struct image *image)
{
	const struct image *next;
	unsigned int steps;

	for (steps = 0; steps < MANY_IMAGES; steps++, image = next) {
		next = rb_entry_safe(rb_next(&image->node), struct image, node);
		if (!next || next->seen.pid != image->seen.pid)
			break;
		if (next->seen.process.started != image->seen.process.started)
			return next->seen.process.started;
		/* After an exec. This is when the old program was last reported. */
		if (!persistent_same_program(&next->seen, &image->seen))
			return min(image->until - PERSISTENT_IMAGE_TTL, next->since);
	}
	return 0;
}

/* Fills @out, which is zeroed, only if the maps fit in @room. */
static int answer(const struct persistent_images *images, struct persistent_maps *maps, void *out,
		  size_t room)
{
	struct image *next;
	const struct image *image = find(images, maps->pid, maps->time, &next);
	size_t length = 0;
	unsigned int i;

	if (!image || image->no_room || maps->time > image->until)
		return -ENOENT;
	for (i = 0; i < image->nr; i++)
		length += map_size(&image->ranges[i]);
	if (length > INT_MAX)
		return -EOVERFLOW;

	maps->since = image->since;
	maps->until = next ? min(image->until, next->since - 1) : image->until;
	maps->length = length;
	maps->process = image->seen.process;
	maps->process.replaced = replaced_at(image);
	if (length <= room)
		put_maps(image, out);
	return 0;
}

int persistent_images_query(struct persistent_images *images, struct persistent_maps *maps)
{
	void *out = NULL;
	size_t room = 0;
	int err;

	for (;;) {
		err = mutex_lock_interruptible(&images->lock) ? -ERESTARTSYS : 0;
		if (!err) {
			err = answer(images, maps, out, room);
			mutex_unlock(&images->lock);
		}
		if (err || maps->length <= room || maps->length > maps->buf_size)
			break;

		/* Outside the lock: the reader's memory cgroup may put it to sleep. */
		kvfree(out);
		room = maps->length;
		out = kvzalloc(room, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!out)
			return -ENOMEM;
	}
	if (!err && out && maps->length <= room &&
	    copy_to_user(u64_to_user_ptr(maps->buf), out, maps->length))
		err = -EFAULT;
	kvfree(out);
	return err;
}

/* It never takes more than @budget bytes, itself included. */
struct persistent_images *persistent_images_alloc(size_t budget)
{
	struct persistent_images *images = kzalloc(sizeof(*images), GFP_KERNEL);

	if (!images)
		return NULL;
	mutex_init(&images->lock);
	images->budget = budget - cost(sizeof(*images));
	INIT_LIST_HEAD(&images->by_age[false]);
	INIT_LIST_HEAD(&images->by_age[true]);
	return images;
}

/* Before the first image. It takes over @mirror. */
void persistent_images_set_mirror(struct persistent_images *images,
				  struct persistent_mirror *mirror)
{
	images->mirror = mirror;
}

void persistent_images_resize(struct persistent_images *images, size_t budget)
{
	mutex_lock(&images->lock);
	images->budget = budget - cost(sizeof(*images));
	trim(images);
	mutex_unlock(&images->lock);
}

static struct image *copy_image(struct persistent_images *images, const struct image *from)
{
	struct image *image = alloc_image(images, from->nr);
	size_t bytes;

	if (!image)
		return NULL;
	bytes = image->bytes;
	*image = *from;
	image->bytes = bytes;
	for (image->nr = 0; image->nr < from->nr; image->nr++) {
		struct code_range *range = &image->ranges[image->nr];

		*range = from->ranges[image->nr];
		range->object = get_object(images, &range->object->id, range->object->path);
		if (!range->object) {
			free_image(images, image);
			return NULL;
		}
		range->object->build_id = from->ranges[image->nr].object->build_id;
	}
	return image;
}

static int copy_all(struct persistent_images *images, const struct persistent_images *from)
{
	struct rb_node *node;

	for (node = rb_first(&from->tree); node; node = rb_next(node)) {
		struct image *image = copy_image(images, rb_entry(node, struct image, node));

		if (!image)
			return -ENOMEM;
		rb_add(&image->node, &images->tree, image_less);
		list_add_tail(&image->age, &images->by_age[image->hot]);
		images->listed[image->hot]++;
		cond_resched();
	}
	return 0;
}

/* With the same budget. Returns NULL rather than a part, which could give a wrong answer. */
struct persistent_images *persistent_images_copy(struct persistent_images *from)
{
	struct persistent_images *images;

	mutex_lock(&from->lock);
	images = persistent_images_alloc(from->budget + cost(sizeof(*images)));
	if (images && copy_all(images, from)) {
		persistent_images_free(images);
		images = NULL;
	}
	mutex_unlock(&from->lock);
	return images;
}

void persistent_images_free(struct persistent_images *images)
{
	while (!RB_EMPTY_ROOT(&images->tree)) {
		remove_image(images, rb_entry(images->tree.rb_node, struct image, node));
		cond_resched();
	}
	persistent_mirror_free(images->mirror);
	kfree(images);
}
