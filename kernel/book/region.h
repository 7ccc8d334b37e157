/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_BOOK_REGION_H
#define _PERSISTENT_BOOK_REGION_H

#include <linux/mm.h>

#include "uapi/perf_persistent.h"

/**
 * struct persistent_region - the reserved memory; constant while the module has files
 * @base: where it is mapped, or NULL if there is none
 * @address: its physical address
 * @size: an even number of pages
 * @why: if there is none, the cause
 */
struct persistent_region {
	void *base;
	phys_addr_t address;
	size_t size;
	struct persistent_refusal why;
};

extern struct persistent_region persistent_region;

static inline bool persistent_region_has(const void *place)
{
	return place >= persistent_region.base &&
	       place < persistent_region.base + persistent_region.size;
}

/* Of a byte in the region, or in what kvmalloc() or the page allocator gave. */
static inline phys_addr_t persistent_address_of(const void *place)
{
	if (is_vmalloc_addr(place))
		return PFN_PHYS(vmalloc_to_pfn(place)) + offset_in_page(place);
	return __pa(place);
}

void persistent_region_init(void);
void persistent_region_exit(void);

#endif /* _PERSISTENT_BOOK_REGION_H */
