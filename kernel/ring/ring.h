/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_RING_RING_H
#define _PERSISTENT_RING_RING_H

#include <linux/perf_event.h>
#include <linux/refcount.h>

#include "book/book.h"
#include "uapi/perf_persistent.h"

/*
 * A place in a ring is an "offset": the number of bytes written before it.
 * Offsets only grow. Records are laid down backward, as with perf's
 * write_backward, so the record that ends at offset N starts in memory at -N,
 * and following the records' sizes leads from the newest to the oldest. Only
 * perf's side-band rings run forward.
 */

struct persistent_event;
struct persistent_ring;
struct persistent_span;

/**
 * struct persistent_ring_ops - what differs between our rings and perf's
 * @span: take a consistent snapshot; process context
 * @horizon: after reading data: the offset from which it is sure to be intact
 * @progress: the head's offset, and the records dropped; any context
 * @free: no reader or writer is left
 */
struct persistent_ring_ops {
	void (*span)(const struct persistent_ring *ring, struct persistent_span *span);
	u64 (*horizon)(const struct persistent_ring *ring);
	u64 (*progress)(const struct persistent_ring *ring, u64 *dropped);
	void (*free)(struct persistent_ring *ring);
};

/**
 * struct persistent_ring - a ring, as readers see it
 * @ops: see above
 * @format: what is in it
 * @cpu: the only CPU that writes, or -1 if that is wherever one task runs
 * @page: the header page
 * @data: the data pages, mapped twice in a row so that no record is split
 * @size: bytes of data; a power of two
 * @wake_at: our own writer wakes the readers when the head reaches this offset
 * @tick_head: the head when readers were last woken
 * @pages: the header page, the data pages, and the data pages again
 * @refs: one for its slot in the event, and one for each mapping and running read
 * @payer: once it is in no slot, the event that it is still charged to
 * @reserved: the reserved memory that it lies in; or NULL, and it holds its @pages
 * @book: tells where it lies; see core/logbook.c
 */
struct persistent_ring {
	const struct persistent_ring_ops *ops;
	enum persistent_format format;
	int cpu;
	struct perf_event_mmap_page *page;
	void *data;
	u64 size;
	u64 wake_at;
	u64 tick_head;
	struct page **pages;
	refcount_t refs;
	struct persistent_event *payer;
	void *reserved;
	struct persistent_book book;
};

/**
 * struct persistent_span - a ring at one instant
 * @head: the offset of the end of the newest finished record
 * @tail: the offset at the last clear, or of the oldest record that a resize kept
 * @start: the position at the last clear
 * @end: the position at @head
 */
struct persistent_span {
	u64 head;
	u64 tail;
	struct persistent_position start;
	struct persistent_position end;
};

/* The record that ends at @offset. */
static inline void *persistent_ring_at(const struct persistent_ring *ring, u64 offset)
{
	return ring->data + (-offset & (ring->size - 1));
}

/* The header page and the data pages. */
static inline unsigned long persistent_ring_nr_pages(const struct persistent_ring *ring)
{
	return 1 + (ring->size >> PAGE_SHIFT);
}

u64 persistent_ring_cost(u64 size);
int persistent_ring_init(struct persistent_ring *ring, u64 size);
int persistent_ring_map(struct persistent_ring *ring);
void persistent_ring_release(struct persistent_ring *ring);

#endif /* _PERSISTENT_RING_RING_H */
