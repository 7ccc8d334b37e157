// SPDX-License-Identifier: GPL-2.0
/*
 * Replaying a sample into another perf event's ring.
 *
 * The event's own overflow handler does the writing, in whatever sample_type
 * the reader chose. It keeps the parts that are marked as filled in, and takes
 * the address and the CPU mode from the registers.
 *
 * perf drops what does not fit, and tells a module nothing about a ring's
 * state. So we find the reader's mapping, and look at its header page.
 */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "pmu/outlet.h"
#include "read/sample.h"
#include "ring/borrowed.h"

/* More than the parts of a sample other than its call chain and raw data. */
#define FIXED_PARTS	SZ_512
#define PATIENCE	(HZ / 4)

/* In the context of perf_event_open(). */
void persistent_outlet_init(struct persistent_outlet *outlet, struct perf_event *perf)
{
	raw_spin_lock_init(&outlet->lock);
	outlet->perf = perf;
	outlet->cpu = perf->cpu;
	outlet->opener = get_task_struct(current);
	outlet->mm = current->mm;
	if (outlet->mm)
		mmgrab(outlet->mm);
}

/* After this, the perf event is not touched again. */
void persistent_outlet_close(struct persistent_outlet *outlet)
{
	struct perf_event *perf = outlet->perf;

	raw_spin_lock_irq(&outlet->lock);
	outlet->perf = NULL;
	raw_spin_unlock_irq(&outlet->lock);
	/* perf has waited for this already, but our last write may have queued it since. */
	irq_work_sync(&perf->pending_irq);
}

static void forget_ring(struct persistent_outlet *outlet)
{
	if (outlet->header)
		put_page(outlet->header);
	outlet->header = NULL;
	outlet->rb = NULL;
}

void persistent_outlet_release(struct persistent_outlet *outlet)
{
	forget_ring(outlet);
	if (outlet->mm)
		mmdrop(outlet->mm);
	put_task_struct(outlet->opener);
}

/*
 * The ring, unless the reader has turned the event off. One that is yet to be
 * enabled gets a head start on records that it would be given anyway, and one
 * whose task has exited is still being read. Both help a short-lived perf.
 */
static const struct perf_buffer *live_ring(const struct persistent_outlet *outlet)
{
	const struct perf_event *perf = outlet->perf;
	enum perf_event_state state;

	lockdep_assert_held(&outlet->lock);
	if (!perf)
		return NULL;
	state = READ_ONCE(perf->state);
	if (state == PERF_EVENT_STATE_DEAD ||
	    (state == PERF_EVENT_STATE_OFF && READ_ONCE(perf->total_time_enabled)))
		return NULL;
	/* perf_event_open() may give it a ring before it has sized its samples. */
	if (state != PERF_EVENT_STATE_EXIT &&
	    !(READ_ONCE(perf->attach_state) & PERF_ATTACH_CONTEXT))
		return NULL;
	return READ_ONCE(perf->rb);
}

/* The ring may be mapped through any event that shares it. */
static bool find_header(struct persistent_outlet *outlet, const struct perf_buffer *rb)
{
	VMA_ITERATOR(vmi, outlet->mm, 0);
	struct vm_area_struct *vma;

	for_each_vma(vmi, vma) {
		const struct perf_event *perf;

		if (!vma->vm_file || !persistent_is_perf_file(vma->vm_file) || vma->vm_pgoff)
			continue;
		perf = vma->vm_file->private_data;
		if (READ_ONCE(perf->rb) != rb)
			continue;
		/* Otherwise the ring overwrites, and its reader keeps no tail. */
		if (!(vma->vm_flags & VM_WRITE) || perf->attr.write_backward)
			continue;
		outlet->size = vma->vm_end - vma->vm_start - PAGE_SIZE;
		return get_mapped_pages(vma, 1, &outlet->header) == 1;
	}
	return true;
}

/* Is the event mapped, and wanting records? If so, get ready to write to it. */
bool persistent_outlet_prepare(struct persistent_outlet *outlet)
{
	const struct perf_buffer *rb;
	bool found = true;

	raw_spin_lock_irq(&outlet->lock);
	rb = live_ring(outlet);
	raw_spin_unlock_irq(&outlet->lock);
	if (!rb) {
		forget_ring(outlet);
		return false;
	}
	/* A new ring may have the address of the old one. */
	if (rb == outlet->rb && !READ_ONCE(outlet->remapped))
		return true;

	WRITE_ONCE(outlet->remapped, false);
	forget_ring(outlet);
	if (outlet->mm && mmget_not_zero(outlet->mm)) {
		mmap_read_lock(outlet->mm);
		found = find_header(outlet, rb);
		mmap_read_unlock(outlet->mm);
		mmput_async(outlet->mm);
	}
	if (found)
		outlet->rb = rb;
	return found;
}

/* Returns 0 if @bytes fit, -EAGAIN if they will, and -ENOSPC if waiting cannot help. */
static int check_room(const struct persistent_outlet *outlet, size_t bytes)
{
	const struct perf_event_mmap_page *header;
	u64 used;

	/* perf keeps a record's size in 16 bits, and its fixed parts below 16 KiB. */
	if (bytes > SZ_32K)
		return -ENOSPC;
	if (!outlet->header)
		return 0;
	header = page_address(outlet->header);
	used = READ_ONCE(header->data_head) - READ_ONCE(header->data_tail);
	/* perf wakes its reader at half full, so waiting any earlier would be for ever. */
	if (used <= outlet->size / 2)
		return used + bytes < outlet->size ? 0 : -ENOSPC;
	/* The last eighth is left to the events that share the ring. */
	return used + bytes <= outlet->size - outlet->size / 8 ? 0 : -EAGAIN;
}

/*
 * Many releases of perf record read the head twice, and save twice what came in
 * between. A backlog comes fast enough to hit that often, so we write while the
 * reader sleeps. One that never does is fed anyway.
 */
static bool may_be_reading(struct persistent_outlet *outlet)
{
	if (!task_is_running(outlet->opener) ||
	    READ_ONCE(outlet->perf->state) == PERF_EVENT_STATE_OFF) {
		outlet->busy = false;
		return false;
	}
	if (!outlet->busy)
		outlet->busy_since = jiffies;
	outlet->busy = true;
	return time_before(jiffies, outlet->busy_since + PATIENCE);
}

static bool is_excluded(const struct perf_event *perf, const struct persistent_sample *sample)
{
	return sample->user ? perf->attr.exclude_user : perf->attr.exclude_kernel;
}

static bool write_sample(struct persistent_outlet *outlet, const struct persistent_sample *sample)
{
	/* With no chain on record, perf would unwind this worker. */
	u64 lone_frame[] = {
		2, sample->user ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL, sample->ip
	};
	struct perf_event *perf = outlet->perf;
	struct perf_sample_data data;
	struct perf_raw_record raw;
	struct pt_regs regs;
	size_t bytes = 0;
	int err;

	perf_sample_data_init(&data, sample->addr, sample->period);
	data.tid_entry.pid = sample->pid;
	data.tid_entry.tid = sample->tid;
	data.time = sample->time;
	data.cpu_entry.cpu = sample->cpu;
	data.cpu_entry.reserved = 0;
	data.sample_flags |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;

	if (perf->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		data.callchain = sample->chain ? (void *)sample->chain : (void *)lone_frame;
		data.sample_flags |= PERF_SAMPLE_CALLCHAIN;
		bytes += (1 + data.callchain->nr) * sizeof(u64);
	}
	if (perf->attr.sample_type & PERF_SAMPLE_RAW && sample->raw) {
		raw = (struct perf_raw_record) {
			.frag = { .data = (void *)sample->raw, .size = sample->raw_size },
			.size = sample->raw_size,
		};
		data.raw = &raw;
		data.sample_flags |= PERF_SAMPLE_RAW;
		bytes += sizeof(u32) + sample->raw_size;
	}

	if (may_be_reading(outlet))
		return false;
	/* If perf had to drop it, it would put this worker's pid and time into the next. */
	err = check_room(outlet, bytes + FIXED_PARTS);
	if (err == -ENOSPC)
		atomic64_inc(&perf->lost_samples);
	if (err)
		return err != -EAGAIN;
	perf_sample_grow(&data, bytes);
	perf_fake_regs(&regs, sample->ip, sample->user);
	perf->overflow_handler(perf, &data, &regs);
	return true;
}

/* Returns false if the sample has to wait. */
bool persistent_outlet_put(struct persistent_outlet *outlet, const struct persistent_sample *sample)
{
	bool done = false;

	raw_spin_lock_irq(&outlet->lock);
	/* A work that is bound to an offline CPU runs elsewhere. */
	if (outlet->rb && live_ring(outlet) == outlet->rb && smp_processor_id() == outlet->cpu)
		done = is_excluded(outlet->perf, sample) || write_sample(outlet, sample);
	raw_spin_unlock_irq(&outlet->lock);
	return done;
}

/* The reader finds these with PERF_FORMAT_LOST. */
void persistent_outlet_lose(struct persistent_outlet *outlet, u64 samples)
{
	raw_spin_lock_irq(&outlet->lock);
	if (outlet->perf)
		atomic64_add(samples, &outlet->perf->lost_samples);
	raw_spin_unlock_irq(&outlet->lock);
}
