// SPDX-License-Identifier: GPL-2.0
/* The maps of an earlier boot's processes, as PERSISTENT_IOC_MAPS would have given them. */
#include <stdlib.h>

#include "crash/old_maps.h"

static void add_map(struct buf *maps, const struct remains *remains, u64 event,
		    const struct persistent_range *range)
{
	const struct entries found = remains_find(remains, event, PERSISTENT_ENTRY_OBJECT, range->object);
	char *path = remains_text(remains, event, PERSISTENT_TEXT_PATH, range->object, 0, NULL);
	const struct persistent_object_entry *object = found.count ? found.each->data : NULL;
	const size_t start = maps->length;
	struct persistent_map map;

	if (!object || !path || range->start >= range->end) {
		free(path);
		return;
	}
	map = (struct persistent_map){
		.size = (sizeof(map) + strlen(path) + 8) / 8 * 8,
		.path_offset = sizeof(map),
		.start = range->start,
		.end = range->end,
		.offset = range->offset,
		.major = object->major,
		.minor = object->minor,
		.inode = object->inode,
		.file_size = object->file_size,
		.mtime = object->mtime,
		.ctime = object->ctime,
		.build_id_size = object->build_id_size,
	};
	memcpy(map.build_id, object->build_id, sizeof(map.build_id));
	buf_add(maps, &map, sizeof(map));
	buf_add(maps, path, strlen(path) + 1);
	buf_align(maps, start);
	free(path);
}

/* One whose file is not known is left out, and its addresses have no names. */
static bool add_maps(struct buf *maps, const struct remains *remains, u64 event,
		     const struct persistent_image_entry *image)
{
	size_t length = 0;
	struct persistent_range *ranges =
		(void *)remains_text(remains, event, PERSISTENT_TEXT_RANGES, image->serial, 0, &length);
	const bool is_whole = length == image->nr_ranges * sizeof(*ranges);

	maps->length = 0;
	for (u32 i = 0; is_whole && i < image->nr_ranges; i++)
		add_map(maps, remains, event, &ranges[i]);
	free(ranges);
	return is_whole;
}

enum maps_answer old_maps_find(const struct remains *remains, u64 event, int pid, u64 time,
			       struct kept_maps *kept)
{
	const struct entries all = remains_find(remains, event, PERSISTENT_ENTRY_IMAGE, (u32)pid);
	const struct persistent_image_entry *found = NULL, *next = NULL;

	if (!all.count)
		return remains_all(remains, event, PERSISTENT_ENTRY_IMAGE).count ? MAPS_UNKNOWN : MAPS_NOT_KEPT;
	for (size_t i = 0; i < all.count; i++) {
		const struct persistent_image_entry *image = all.each[i].data;

		if (image->since > time)
			next = next && next->since < image->since ? next : image;
		else if (!found || image->since > found->since ||
			 (image->since == found->since && image->serial > found->serial))
			found = image;
	}
	if (!found || time > found->until || !add_maps(&kept->maps, remains, event, found))
		return MAPS_UNKNOWN;
	kept->since = found->since;
	kept->until = next && next->since <= found->until ? next->since - 1 : found->until;
	kept->process = found->process;
	return MAPS_FOUND;
}
