// SPDX-License-Identifier: GPL-2.0
/*
 * A copy of the process maps that can be read after a crash. The store's lock guards it.
 *
 * There are two books, and when one is full the other is erased and takes over. An image
 * that is renewed is then written anew, so only those of the longest gone are lost.
 */
#include <linux/kdev_t.h>
#include <linux/slab.h>

#include "book/book.h"
#include "maps/image.h"
#include "maps/mirror.h"

#define RANGES_AT_ONCE	16

/**
 * struct persistent_mirror - of one event
 * @books: the one in use is that of @turn
 * @turn: counts the changes of book, from 1
 */
struct persistent_mirror {
	struct persistent_book books[2];
	u64 turn;
};

static struct persistent_book *book_of(struct persistent_mirror *mirror)
{
	return &mirror->books[mirror->turn % ARRAY_SIZE(mirror->books)];
}

static int add_object(struct persistent_mirror *mirror, struct object *object)
{
	struct persistent_object_entry entry = {
		.inode = object->id.inode,
		.file_size = object->id.size,
		.mtime = object->id.mtime,
		.ctime = object->id.ctime,
		.major = MAJOR(object->id.dev),
		.minor = MINOR(object->id.dev),
		.build_id_size = object->build_id.size,
	};

	if (object->mirrored.turn == mirror->turn)
		return 0;
	entry.serial = persistent_next_serial();
	memcpy(entry.build_id, object->build_id.bytes, sizeof(entry.build_id));
	if (persistent_book_add_text(book_of(mirror), PERSISTENT_TEXT_PATH, entry.serial,
				     object->path, strlen(object->path)) ||
	    !persistent_book_add(book_of(mirror),
				 PERSISTENT_CONTENT(PERSISTENT_ENTRY_OBJECT, &entry)))
		return -ENOMEM;
	object->mirrored = (struct mirrored) { mirror->turn, entry.serial };
	return 0;
}

static int add_ranges(struct persistent_mirror *mirror, const struct image *image, u64 serial)
{
	struct persistent_range ranges[RANGES_AT_ONCE];
	struct persistent_piece piece = {
		.key = serial,
		.text = PERSISTENT_TEXT_RANGES,
		.total = image->nr * sizeof(*ranges),
	};
	unsigned int i, nr = 0;
	int err = 0;

	for (i = 0; i < image->nr && !err; i++) {
		const struct code_range *range = &image->ranges[i];

		err = add_object(mirror, range->object);
		ranges[nr++] = (struct persistent_range) {
			range->start, range->end, range->offset, range->object->mirrored.serial
		};
		if (err || (nr < RANGES_AT_ONCE && i + 1 < image->nr))
			continue;
		err = persistent_book_add_piece(book_of(mirror), &piece, ranges,
						nr * sizeof(*ranges));
		nr = 0;
	}
	return err;
}

/* No one process may push out all the others. */
static bool has_ranges(const struct persistent_mirror *mirror, const struct image *image)
{
	size_t size = 0;
	unsigned int i;

	for (i = 0; i < image->nr; i++)
		size += sizeof(struct persistent_range) + strlen(image->ranges[i].object->path) +
			persistent_entry_size(sizeof(struct persistent_object_entry)) +
			persistent_entry_size(sizeof(struct persistent_piece));
	return !image->no_room && size <= persistent_book_size(mirror->books) / 4 * 3;
}

static struct persistent_image_entry entry_of(const struct persistent_mirror *mirror,
					      const struct image *image, u64 serial)
{
	return (struct persistent_image_entry) {
		.serial = serial,
		.since = image->since,
		.until = image->until,
		.pid = image->seen.pid,
		.nr_ranges = has_ranges(mirror, image) ? image->nr : U32_MAX,
		.process = image->seen.process,
	};
}

static bool add_image(struct persistent_mirror *mirror, struct image *image)
{
	struct persistent_image_entry entry = entry_of(mirror, image, persistent_next_serial());

	if (entry.nr_ranges != U32_MAX && add_ranges(mirror, image, entry.serial))
		return false;
	image->entry = persistent_book_add(book_of(mirror),
					   PERSISTENT_CONTENT(PERSISTENT_ENTRY_IMAGE, &entry));
	if (image->entry)
		image->mirrored = (struct mirrored) { mirror->turn, entry.serial };
	return image->entry;
}

/* @image is new, or holds for longer than it did. @mirror may be NULL. */
void persistent_mirror_image(struct persistent_mirror *mirror, struct image *image)
{
	if (!mirror)
		return;
	if (image->mirrored.turn == mirror->turn) {
		struct persistent_image_entry entry = entry_of(mirror, image,
							       image->mirrored.serial);

		persistent_entry_write(image->entry,
				       PERSISTENT_CONTENT(PERSISTENT_ENTRY_IMAGE, &entry));
	} else if (!add_image(mirror, image)) {
		mirror->turn++;
		persistent_book_rewind(book_of(mirror), (struct persistent_bookmark) {});
		add_image(mirror, image);
	}
}

/* It takes all of @size at once. */
struct persistent_mirror *persistent_mirror_alloc(u64 event, bool survives, size_t size)
{
	struct persistent_mirror *mirror = kzalloc(sizeof(*mirror), GFP_KERNEL);

	if (!mirror)
		return NULL;
	mirror->turn = 1;
	if (!persistent_book_init_fixed(&mirror->books[0], event, survives, size / 2) &&
	    !persistent_book_init_fixed(&mirror->books[1], event, survives, size / 2))
		return mirror;
	persistent_mirror_free(mirror);
	return NULL;
}

void persistent_mirror_free(struct persistent_mirror *mirror)
{
	if (!mirror)
		return;
	persistent_book_free(&mirror->books[0]);
	persistent_book_free(&mirror->books[1]);
	kfree(mirror);
}
