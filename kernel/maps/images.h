/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_MAPS_IMAGES_H
#define _PERSISTENT_MAPS_IMAGES_H

#include <linux/time64.h>
#include <linux/types.h>

#include "uapi/perf_persistent.h"

struct mm_struct;
struct persistent_images;
struct persistent_mirror;

/* How long one look at a process is trusted, if nothing shows that it has changed. */
#define PERSISTENT_IMAGE_TTL	(5 * NSEC_PER_SEC)

/**
 * struct persistent_sighting - a process, as a sample's handler can see it
 * @mm: its address space. Only to be compared, unless a reference goes with it.
 * @life: differs after an exec, and for a later process of the same pid
 * @code_pages: changes when code is mapped or unmapped
 * @pid: its thread group
 * @time: the sample's
 * @process: who it is; filled in only for a request
 */
struct persistent_sighting {
	struct mm_struct *mm;
	u64 life;
	u32 code_pages;
	u32 pid;
	u64 time;
	struct persistent_process process;
};

static inline bool persistent_same_program(const struct persistent_sighting *a,
					   const struct persistent_sighting *b)
{
	return a->pid == b->pid && a->mm == b->mm && a->life == b->life;
}

/* From persistent_images_add(): the process has unmapped code, and may map it again. */
#define PERSISTENT_IMAGE_SHRANK	1

struct persistent_images *persistent_images_alloc(size_t budget);
void persistent_images_set_mirror(struct persistent_images *images,
				  struct persistent_mirror *mirror);
void persistent_images_resize(struct persistent_images *images, size_t budget);
int persistent_images_add(struct persistent_images *images, const struct persistent_sighting *seen,
			  bool hot);
int persistent_images_query(struct persistent_images *images, struct persistent_maps *maps);
struct persistent_images *persistent_images_copy(struct persistent_images *from);
void persistent_images_free(struct persistent_images *images);

#endif /* _PERSISTENT_MAPS_IMAGES_H */
