// SPDX-License-Identifier: GPL-2.0
/*
 * Read-only mappings of the rings. A mapping holds its ring, also one that has
 * been replaced, and its file holds the event. So the pages are mapped as bare
 * frames, which also leaves alone what perf keeps in its own pages' struct page.
 */
#include <linux/mm.h>

#include "core/event.h"
#include "core/rings.h"
#include "read/mmap.h"
#include "ring/ring.h"

#define RING_PAGE_BITS	(PERSISTENT_MMAP_SHIFT - PAGE_SHIFT)

static unsigned long page_in_ring(unsigned long pgoff)
{
	return pgoff & (BIT(RING_PAGE_BITS) - 1);
}

static vm_fault_t ring_fault(struct vm_fault *vmf)
{
	const struct persistent_ring *ring = vmf->vma->vm_private_data;
	unsigned long page = page_in_ring(vmf->pgoff);

	if (page >= persistent_ring_nr_pages(ring))
		return VM_FAULT_SIGBUS;
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(ring->pages[page]));
}

static void ring_open(struct vm_area_struct *vma)
{
	struct persistent_ring *ring = vma->vm_private_data;

	refcount_inc(&ring->refs);
}

static void ring_close(struct vm_area_struct *vma)
{
	persistent_ring_put(vma->vm_private_data);
}

static const struct vm_operations_struct ring_vm_ops = {
	.open = ring_open,
	.close = ring_close,
	.fault = ring_fault,
};

/* Called under mmap_lock, which nests inside the event's lock: take none. */
int persistent_mmap(const struct persistent_event *event, struct vm_area_struct *vma)
{
	unsigned long index = vma->vm_pgoff >> RING_PAGE_BITS;
	struct persistent_ring *ring;

	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;
	ring = index < event->nr_rings ? persistent_ring_get(event, index) : NULL;
	if (!ring)
		return -ENXIO;
	if (page_in_ring(vma->vm_pgoff) + vma_pages(vma) > persistent_ring_nr_pages(ring)) {
		persistent_ring_put(ring);
		return -EINVAL;
	}

	/* Without VM_MAYWRITE, neither mprotect() nor a debugger can make it writable. */
	vm_flags_mod(vma, VM_PFNMAP | VM_IO | VM_DONTEXPAND | VM_DONTDUMP,
		     VM_MAYWRITE | VM_MAYEXEC);
	vma->vm_ops = &ring_vm_ops;
	vma->vm_private_data = ring;
	return 0;
}
