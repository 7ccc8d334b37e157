// SPDX-License-Identifier: GPL-2.0
/* An archive's bookmark. This is a stored format, which docs/api/dumps.md describes. */
#include <zlib.h>

#include "archive/bookmark.h"

#define VERSION 1

void bookmark_init(struct bookmark *bookmark, const struct recording *event)
{
	struct buf identity = {};

	buf_printf(&identity, "%s %u %llu", machine_boot_id(event->machine),
		   event->info.id, event->info.created);
	*bookmark = (struct bookmark){
		.stamp = crc32(0, (const u8 *)identity.data, identity.length),
		.nr_rings = event->info.nr_rings,
		.rings = xcalloc(event->info.nr_rings, sizeof(*bookmark->rings)),
	};
	buf_free(&identity);
}

void bookmark_pack(struct buf *out, const struct bookmark *bookmark)
{
	const size_t start = out->length;

	pack_number(out, VERSION);
	pack_number(out, bookmark->stamp);
	pack_number(out, bookmark->number);
	pack_number(out, bookmark->time);
	pack_number(out, bookmark->nr_rings);
	for (u32 i = 0; i < bookmark->nr_rings; i++) {
		pack_number(out, bookmark->rings[i].next);
		pack_number(out, bookmark->rings[i].dropped);
		pack_number(out, bookmark->rings[i].clears);
	}
	buf_u32(out, crc32(0, (const u8 *)out->data + start, out->length - start));
}

bool bookmark_unpack(struct bookmark *bookmark, struct unpack in)
{
	*bookmark = (struct bookmark){};
	if (unpack_left(&in) <= sizeof(u32))
		return false;
	in.end -= sizeof(u32);
	if (crc32(0, in.at, unpack_left(&in)) != load_u32(in.end) || unpack_number(&in) != VERSION)
		return false;
	bookmark->stamp = unpack_number(&in);
	bookmark->number = unpack_number(&in);
	bookmark->time = unpack_number(&in);
	bookmark->nr_rings = unpack_count(&in, PERSISTENT_ADOPT_MAX);
	bookmark->rings = xcalloc(bookmark->nr_rings, sizeof(*bookmark->rings));
	for (u32 i = 0; i < bookmark->nr_rings; i++) {
		bookmark->rings[i].next = unpack_number(&in);
		bookmark->rings[i].dropped = unpack_number(&in);
		bookmark->rings[i].clears = unpack_number(&in);
	}
	return !in.is_bad;
}
