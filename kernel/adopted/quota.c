// SPDX-License-Identifier: GPL-2.0
/*
 * Taking an adopted ring off its opener's quota of locked pages.
 *
 * perf charges for a ring at its first mmap(), and refunds at the last munmap(),
 * which our hold puts off. So we lift the charge while max_memory answers for the
 * ring, and put it back just before we let go. perf's own refund is left as it is.
 */
#include <linux/cred.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "adopted/members.h"
#include "adopted/quota.h"
#include "ring/borrowed.h"

/*
 * perf's note of the charge, or NULL. It follows the head of the list of the
 * ring's events, and that is the only node that lies in the ring's own structure.
 */
static const struct perf_buffer_charge *find_charge(const struct perf_event *owner)
{
	const struct list_head *node = &owner->rb_entry;
	unsigned long rb = (unsigned long)READ_ONCE(owner->rb);
	const struct perf_buffer_charge *charge = NULL;
	unsigned int i;

	rcu_read_lock();
	for (i = 0; !charge && i < PERSISTENT_ADOPT_MAX; i++) {
		node = READ_ONCE(node->next);
		if ((unsigned long)node - rb < offsetof(struct perf_event, rb_entry))
			charge = container_of(node, struct perf_buffer_charge, event_list);
	}
	rcu_read_unlock();
	return charge;
}

static bool has_mapped(struct mm_struct *mm, const struct file *file)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;
	bool found = false;

	if (mmap_read_lock_killable(mm))
		return false;
	for_each_vma(iterator, vma)
		found |= vma->vm_file == file;
	mmap_read_unlock(mm);
	return found;
}

/* @task's address space, grabbed, if that can be the one that has paid; or NULL. */
static struct mm_struct *grab_payer(struct task_struct *task, const struct file *file,
				    unsigned long pages)
{
	struct mm_struct *mm = get_task_mm(task);
	bool paid;

	if (!mm)
		return NULL;
	paid = atomic64_read(&mm->pinned_vm) >= (s64)pages && has_mapped(mm, file);
	if (paid)
		mmgrab(mm);
	mmput(mm);
	return paid ? mm : NULL;
}

/* perf does not note it, but a ring is mapped by its opener, or else by its adopter. */
static struct mm_struct *find_payer(const struct persistent_borrowed *ring, unsigned long pages)
{
	struct mm_struct *mm = NULL;
	struct task_struct *opener;

	/* An exiting task disowns its events a grace period before its last reference goes. */
	rcu_read_lock();
	opener = READ_ONCE(ring->owner->owner);
	if (opener)
		get_task_struct(opener);
	rcu_read_unlock();

	if (opener) {
		mm = grab_payer(opener, ring->vma.vm_file, pages);
		put_task_struct(opener);
	}
	return mm ?: grab_payer(current, ring->vma.vm_file, pages);
}

/* In the context of the adopting process. @quota is zeroed. */
void persistent_quota_lift(struct persistent_quota *quota, const struct persistent_borrowed *ring)
{
	const struct perf_buffer_charge *charge = find_charge(ring->owner);
	unsigned long pages = persistent_ring_nr_pages(&ring->ring);

	/* The layout is perf's own affair, so follow no pointer that we do not know. */
	if (!charge || charge->pinned_pages > pages ||
	    (charge->user != ring->vma.vm_file->f_cred->user && charge->user != current_user()))
		return;

	quota->user = charge->user;
	quota->pinned_pages = charge->pinned_pages;
	quota->user_pages = pages - quota->pinned_pages;
	atomic_long_sub(quota->user_pages, perf_user_pages(quota->user));
	if (quota->pinned_pages)
		quota->mm = find_payer(ring, quota->pinned_pages);
	if (quota->mm)
		atomic64_sub(quota->pinned_pages, &quota->mm->pinned_vm);
}

/* While the ring is still held, since that is what holds the user. */
void persistent_quota_restore(struct persistent_quota *quota,
			      const struct persistent_borrowed *ring)
{
	/* perf refunds whichever address space unmaps last. */
	struct mm_struct *last = perf_mmap_count(ring->owner) == 1 ? ring->vma.vm_mm : quota->mm;

	if (!quota->user)
		return;
	atomic_long_add(quota->user_pages, perf_user_pages(quota->user));
	if (last)
		atomic64_add(quota->pinned_pages, &last->pinned_vm);
	if (quota->mm)
		mmdrop(quota->mm);
}
