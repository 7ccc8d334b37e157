/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_MMAP_H
#define _PERSISTENT_READ_MMAP_H

/* A ring's file offset is its index shifted by this. No ring is as large. */
#define PERSISTENT_MMAP_SHIFT	32

struct persistent_event;
struct vm_area_struct;

int persistent_mmap(const struct persistent_event *event, struct vm_area_struct *vma);

#endif /* _PERSISTENT_READ_MMAP_H */
