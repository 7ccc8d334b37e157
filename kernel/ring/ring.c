// SPDX-License-Identifier: GPL-2.0
/*
 * A ring's pages, whether we allocated them or perf did.
 */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "ring/ring.h"

/* The header page, then the data pages twice. */
static unsigned long nr_slots(u64 size)
{
	return 1 + 2 * (size >> PAGE_SHIFT);
}

u64 persistent_ring_cost(u64 size)
{
	/* Its book has an extent for each page at worst, and those of its cgroups. */
	u64 book = PAGE_ALIGN(SZ_256 + (size >> PAGE_SHIFT) * 24);

	/* A slot takes a pointer and a page table entry. The last part is for landmarks. */
	return SZ_1K + PAGE_SIZE + size + book +
	       nr_slots(size) * (sizeof(struct page *) + sizeof(pte_t)) + size / SZ_8K;
}

/* Then put a reference to each page in @ring's pages, and map them. */
int persistent_ring_init(struct persistent_ring *ring, u64 size)
{
	ring->size = size;
	refcount_set(&ring->refs, 1);
	ring->pages = kvcalloc(nr_slots(size), sizeof(*ring->pages),
			       GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	return ring->pages ? 0 : -ENOMEM;
}

int persistent_ring_map(struct persistent_ring *ring)
{
	unsigned long nr = persistent_ring_nr_pages(ring);

	memcpy(ring->pages + nr, ring->pages + 1, (nr - 1) * sizeof(*ring->pages));
	ring->page = vmap(ring->pages, nr_slots(ring->size), VM_MAP, PAGE_KERNEL);
	if (!ring->page)
		return -ENOMEM;
	ring->data = (void *)ring->page + PAGE_SIZE;
	return 0;
}

/* Undo as much of the above as was done. */
void persistent_ring_release(struct persistent_ring *ring)
{
	unsigned long nr_held = ring->pages && !ring->reserved ? persistent_ring_nr_pages(ring) : 0;
	unsigned long i;

	persistent_book_free(&ring->book);
	vunmap(ring->page);
	for (i = 0; i < nr_held && ring->pages[i]; i++) {
		put_page(ring->pages[i]);
		cond_resched();
	}
	kvfree(ring->pages);
}
