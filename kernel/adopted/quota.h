/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_ADOPTED_QUOTA_H
#define _PERSISTENT_ADOPTED_QUOTA_H

struct mm_struct;
struct persistent_borrowed;
struct user_struct;

/**
 * struct persistent_quota - what perf has charged for a ring, and we have lifted
 * @user: who mapped it first, or NULL if nothing is lifted
 * @mm: where they did, or NULL if that is gone
 * @user_pages: the part within perf_event_mlock_kb, which went to @user
 * @pinned_pages: the rest, which went to @mm
 */
struct persistent_quota {
	struct user_struct *user;
	struct mm_struct *mm;
	unsigned long user_pages;
	unsigned long pinned_pages;
};

void persistent_quota_lift(struct persistent_quota *quota, const struct persistent_borrowed *ring);
void persistent_quota_restore(struct persistent_quota *quota,
			      const struct persistent_borrowed *ring);

#endif /* _PERSISTENT_ADOPTED_QUOTA_H */
