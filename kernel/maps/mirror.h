/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_MAPS_MIRROR_H
#define _PERSISTENT_MAPS_MIRROR_H

#include <linux/types.h>

struct image;
struct persistent_mirror;

struct persistent_mirror *persistent_mirror_alloc(u64 event, bool survives, size_t size);
void persistent_mirror_image(struct persistent_mirror *mirror, struct image *image);
void persistent_mirror_free(struct persistent_mirror *mirror);

#endif /* _PERSISTENT_MAPS_MIRROR_H */
