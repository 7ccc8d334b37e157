// SPDX-License-Identifier: GPL-2.0
/*
 * Holding and reading perf's own rings.
 *
 * A perf file keeps its event, but perf frees the ring at the last munmap().
 * So we pass for one more mapping: we call perf's vm_ops->open(), as a split
 * would, and close() at the end. Both look only at vm_file, vm_mm and vm_pgoff.
 *
 * The ring's opener may be able to write the header page. Nothing read from it
 * is trusted: the worst that it can cause is records that make no sense.
 */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/mman.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "lib/isolation.h"
#include "lib/work.h"
#include "ring/borrowed.h"

#define MAX_SIZE	SZ_2G
#define TRIM_DELAY	(HZ / 4)
#define MAX_LOOKS	64

/* perf's file operations are not exported, but no other file has this name. */
bool persistent_is_perf_file(const struct file *file)
{
	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       !strcmp(file->f_path.dentry->d_name.name, "[perf_event]");
}

static bool is_forward(const struct persistent_ring *ring)
{
	return ring->format == PERSISTENT_FORMAT_SIDEBAND;
}

static u64 read_offset(const struct persistent_ring *ring, const __u64 *word)
{
	return ALIGN_DOWN(is_forward(ring) ? READ_ONCE(*word) : -READ_ONCE(*word), sizeof(u64));
}

static u64 get_progress(const struct persistent_ring *ring, u64 *dropped)
{
	const struct persistent_borrowed *borrowed = to_borrowed(ring);
	unsigned int i;

	*dropped = 0;
	for (i = 0; i < borrowed->nr_writers; i++)
		*dropped += atomic64_read(&borrowed->writers[i]->lost_samples);
	return read_offset(ring, &ring->page->data_head);
}

/* Where the oldest record is known to start; at @head if nowhere. */
static u64 forward_tail(const struct persistent_ring *ring, u64 head)
{
	u64 tail = read_offset(ring, &ring->page->data_tail);

	if (head <= ring->size)
		return 0;
	return head - tail <= ring->size ? tail : head;
}

static void get_span(const struct persistent_ring *ring, struct persistent_span *span)
{
	struct persistent_borrowed *borrowed = to_borrowed(ring);

	spin_lock(&borrowed->lock);
	span->start = borrowed->start;
	spin_unlock(&borrowed->lock);

	span->end = span->start;
	span->head = max(get_progress(ring, &span->end.dropped), span->start.next);
	smp_rmb(); /* the head, then the records; pairs with perf_output_put_handle() */
	span->end.next = span->head;
	span->tail = is_forward(ring) ? forward_tail(ring, span->head) : span->start.next;
}

static int writer_cpu(const struct persistent_ring *ring)
{
	return ring->cpu >= 0 ? ring->cpu : task_cpu(to_borrowed(ring)->owner->hw.target);
}

static void look_for_writer(void *may_be_writing)
{
	/* The idle task always has preemption off, once. A writer adds to that. */
	*(bool *)may_be_writing = (preempt_count() & ~HARDIRQ_OFFSET) != is_idle_task(current);
}

/* Wait until the writers that have begun on @cpu have finished. */
static void wait_for_writers(int cpu)
{
	bool may_be_writing = true;
	int tries;

	/* An interrupt that lands in preemptible code shows as much as a grace period. */
	for (tries = 0; ON_PREEMPT_RT && may_be_writing && tries < MAX_LOOKS; tries++)
		if (smp_call_function_single(cpu, look_for_writer, &may_be_writing, true))
			break;
	if (may_be_writing)
		persistent_wait_for_handlers();
}

/*
 * perf reserves a record's room before it writes, in a word of its private structure.
 * x86 keeps those stores in order, and on arm64 the exchange is a full barrier.
 * False unless what we take for that word fits the ring and its head.
 */
static bool read_reserved(const struct persistent_ring *ring, u64 *reserved)
{
	/* Our mapping keeps it in place. */
	const struct perf_buffer_start *buffer = (void *)READ_ONCE(to_borrowed(ring)->owner->rb);
	u64 head = read_offset(ring, &ring->page->data_head), word;

	if (!buffer || buffer->nr_pages != ring->size >> PAGE_SHIFT)
		return false;
	smp_rmb(); /* the caller's copy and the head, then the reservation */
	word = local_read(&buffer->reserved_head);
	*reserved = read_offset(ring, &word);
	smp_rmb(); /* and then the head again, which may have gone far meanwhile */
	return *reserved >= head &&
	       *reserved <= read_offset(ring, &ring->page->data_head) + ring->size;
}

/*
 * perf moves data_head after it has written, so a record in progress is
 * overwriting more than the head tells. If the reservation cannot be had: writers
 * run with preemption off, so once we are on their CPU, or that is offline, all that
 * had begun have finished. If a ring's task has moved meanwhile, it had finished too.
 */
static u64 get_horizon(const struct persistent_ring *ring)
{
	u64 head;
	int cpu;

	if (read_reserved(ring, &head))
		return head - min(head, ring->size);

	smp_mb(); /* the caller's copy comes before the look at the CPUs */
	cpu = writer_cpu(ring);
	if (cpu != raw_smp_processor_id() && cpu_online(cpu))
		wait_for_writers(cpu);
	smp_rmb(); /* and that comes before the head */
	head = read_offset(ring, &ring->page->data_head);
	return head - min(head, ring->size);
}

/*
 * perf stops writing a forward ring that nobody empties. Once its opener has
 * gone, drop the oldest records for it, so that new processes still get names.
 */
static void trim(struct work_struct *work)
{
	struct persistent_borrowed *borrowed = container_of(work, typeof(*borrowed),
							    trim_work.work);
	const struct persistent_ring *ring = &borrowed->ring;
	u64 head = read_offset(ring, &ring->page->data_head);
	u64 tail = read_offset(ring, &ring->page->data_tail);

	smp_rmb(); /* the head, then the records */
	if (perf_mmap_count(borrowed->owner) == 1 && head - tail <= ring->size) {
		while (head - tail > ring->size / 4 * 3) {
			const struct perf_event_header *header =
				ring->data + (tail & (ring->size - 1));
			u64 size = ALIGN_DOWN(READ_ONCE(header->size), sizeof(u64));

			tail += size && size <= head - tail ? size : head - tail;
		}
		/* We have read the headers before perf may overwrite them. */
		smp_store_release(&ring->page->data_tail, tail);
	}
	queue_delayed_work(persistent_wq, &borrowed->trim_work, TRIM_DELAY);
}

static void free_ring(struct persistent_ring *ring)
{
	struct persistent_borrowed *borrowed = to_borrowed(ring);
	struct vm_area_struct *vma = &borrowed->vma;

	cancel_delayed_work_sync(&borrowed->trim_work);
	persistent_ring_release(ring);
	if (vma->vm_ops) {
		vma->vm_ops->close(vma);
		mmdrop(vma->vm_mm);
		fput(vma->vm_file);
	}
	kvfree(borrowed->writers);
	kfree(borrowed);
}

static const struct persistent_ring_ops ops = {
	.span		= get_span,
	.horizon	= get_horizon,
	.progress	= get_progress,
	.free		= free_ring,
};

/* The version cannot tell whether perf will charge for it, since stable kernels may be mended. */
static unsigned long map_again(struct file *file, u64 bytes)
{
	atomic_long_t *charged = perf_user_pages(current_user());
	long before = atomic_long_read(charged), pages = bytes >> PAGE_SHIFT;
	unsigned long address = vm_mmap(file, 0, bytes, PROT_READ, MAP_SHARED, 0);

	if (PERF_MAY_CHARGE_AGAIN && !IS_ERR_VALUE(address))
		atomic_long_cmpxchg(charged, before + pages, before);
	return address;
}

/* Only a mapping of the ring's own size succeeds, and that is how to learn it. */
static unsigned long map_ring(struct file *file, u64 *size)
{
	unsigned long address;

	for (*size = 0; ; *size = *size * 2 ?: PAGE_SIZE) {
		address = map_again(file, PAGE_SIZE + *size);
		if (address != -EINVAL || *size == MAX_SIZE)
			return address;
	}
}

/* Even this needs memory, and the caller does not know of the mapping, so it cannot undo it. */
static void unmap_ring(unsigned long address, u64 size)
{
	while (vm_munmap(address, PAGE_SIZE + size) == -ENOMEM && !fatal_signal_pending(current))
		msleep(20);
}

/* Turn the caller's mapping at @address into one that no process has. */
static int hold_mapping(struct persistent_borrowed *borrowed, struct file *file,
			unsigned long address)
{
	unsigned long nr = persistent_ring_nr_pages(&borrowed->ring);
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	long got = -EAGAIN;

	/* For writing: x86's PMU counts an mm's mappings under that. */
	mmap_write_lock(mm);
	/* Another thread may have put something else there. */
	vma = vma_lookup(mm, address);
	if (vma && vma->vm_file == file && !vma->vm_pgoff && vma->vm_start == address &&
	    vma_pages(vma) == nr) {
		mmgrab(mm);
		borrowed->vma.vm_mm = mm;
		borrowed->vma.vm_file = get_file(file);
		borrowed->vma.vm_ops = vma->vm_ops;
		vma->vm_ops->open(&borrowed->vma);
	}
	mmap_write_downgrade(mm);
	if (borrowed->vma.vm_ops)
		got = get_mapped_pages(vma, nr, borrowed->ring.pages);
	mmap_read_unlock(mm);

	if (got == nr)
		return 0;
	return got < 0 ? got : -ENOMEM;
}

/**
 * persistent_borrow() - hold the ring of a perf event
 * @file: a perf file that has been mapped
 * @max_writers: room to make in the result's writers
 *
 * Return: the ring; NULL if the mapping is only a header page; or an ERR_PTR().
 */
struct persistent_borrowed *persistent_borrow(struct file *file, unsigned int max_writers)
{
	struct perf_event *owner = file->private_data;
	struct persistent_borrowed *borrowed;
	unsigned long address;
	int err = -ENOMEM;
	u64 size;

	borrowed = kzalloc(sizeof(*borrowed), GFP_KERNEL);
	if (!borrowed)
		return ERR_PTR(-ENOMEM);
	borrowed->ring.ops = &ops;
	borrowed->ring.cpu = owner->cpu;
	borrowed->ring.format = owner->attr.write_backward ? PERSISTENT_FORMAT_PERF :
							     PERSISTENT_FORMAT_SIDEBAND;
	borrowed->owner = owner;
	spin_lock_init(&borrowed->lock);
	INIT_DEFERRABLE_WORK(&borrowed->trim_work, trim);
	borrowed->writers = kvcalloc(max_writers, sizeof(*borrowed->writers), GFP_KERNEL);
	if (!borrowed->writers)
		goto fail;

	address = map_ring(file, &size);
	if (IS_ERR_VALUE(address)) {
		err = address;
		goto fail;
	}
	err = 0;
	if (size)
		err = persistent_ring_init(&borrowed->ring, size) ?:
		      hold_mapping(borrowed, file, address) ?:
		      persistent_ring_map(&borrowed->ring);
	unmap_ring(address, size);
	if (size && !err)
		return borrowed;
fail:
	free_ring(&borrowed->ring);
	return err ? ERR_PTR(err) : NULL;
}

/* Until this, the ring has only been looked at. */
void persistent_borrowed_start(struct persistent_borrowed *borrowed)
{
	if (is_forward(&borrowed->ring))
		queue_delayed_work(persistent_wq, &borrowed->trim_work, TRIM_DELAY);
}

/* Side-band records are kept: later samples need the names and maps in them. */
void persistent_borrowed_clear(struct persistent_borrowed *borrowed)
{
	const struct persistent_ring *ring = &borrowed->ring;
	u64 head;

	if (is_forward(ring))
		return;

	spin_lock(&borrowed->lock);
	head = get_progress(ring, &borrowed->start.dropped);
	borrowed->start.next = head;
	borrowed->start.clears++;
	spin_unlock(&borrowed->lock);

	/* This makes room in a ring that does not overwrite, and tells those who map it. */
	WRITE_ONCE(ring->page->data_tail, -head);
}
