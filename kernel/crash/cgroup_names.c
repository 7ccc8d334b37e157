// SPDX-License-Identifier: GPL-2.0
/*
 * The paths of cgroups, since a record has only an id.
 *
 * There are two books. When one is full the other is erased, and begins with all the
 * cgroups that exist. So those are always known, and so are the last to be removed.
 */
#include <linux/cgroup.h>
#include <linux/irq_work.h>

#include "book/book.h"
#include "crash/cgroup_names.h"
#include "lib/tracepoint.h"
#include "lib/work.h"

#ifdef HAVE_CGROUPS

/* These are the work's, once it can be queued. */
static struct persistent_book books[2], *book;
static u64 last_id;
static char path[SZ_1K];

static struct tracepoint *makings;

/* Those with ids above @after and up to @until. Returns false if the book has filled. */
static bool add_cgroups(u64 after, u64 until)
{
	struct cgroup_subsys_state *css;
	bool fits = true;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &cgrp_dfl_root.cgrp.self) {
		struct persistent_cgroup_name name = { cgroup_id(css->cgroup) };
		int length;

		if (name.id <= after || name.id > until)
			continue;
		length = cgroup_path(css->cgroup, path, sizeof(path));
		if (length > 0 && length < sizeof(path) - 1)
			fits = persistent_book_add(book, PERSISTENT_CONTENT(PERSISTENT_ENTRY_CGROUP,
									    &name, path,
									    length + 1));
		if (!fits)
			break;
	}
	rcu_read_unlock();
	return fits;
}

/* Cgroups are made one at a time, in order of id. So a later walk misses none up to this one. */
static u64 highest_id(void)
{
	struct cgroup_subsys_state *css;
	u64 highest = 0;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &cgrp_dfl_root.cgrp.self)
		highest = max(highest, cgroup_id(css->cgroup));
	rcu_read_unlock();
	return highest;
}

static void catch_up(struct work_struct *work)
{
	u64 known = last_id;

	last_id = max(known, highest_id());
	if (add_cgroups(known, last_id))
		return;
	book = &books[book == books];
	persistent_book_rewind(book, (struct persistent_bookmark) {});
	/* The new ones first, in case there are too many for a book. */
	if (add_cgroups(known, last_id))
		add_cgroups(0, known);
}

static DECLARE_WORK(work, catch_up);

static void kick_work(struct irq_work *irq_work)
{
	queue_work(persistent_wq, &work);
}

static DEFINE_IRQ_WORK(kick, kick_work);

static void on_making(void *data, struct cgroup *cgroup, const char *unused)
{
	irq_work_queue(&kick);
}

/* The caller serializes this and the next, which must follow even if this fails. */
int persistent_cgroup_names_start(bool survives)
{
	struct persistent_refusal why;
	struct tracepoint *hooked;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(books); i++)
		if (persistent_book_init_fixed(&books[i], 0, survives,
					       PERSISTENT_CGROUP_NAMES_SIZE / ARRAY_SIZE(books)))
			return -ENOMEM;
	book = books;
	last_id = 0;
	hooked = persistent_tracepoint_hook("cgroup_mkdir", on_making, NULL, "", &why);
	if (IS_ERR(hooked))
		return PTR_ERR(hooked);
	makings = hooked;
	queue_work(persistent_wq, &work);
	return 0;
}

void persistent_cgroup_names_stop(void)
{
	if (makings)
		persistent_tracepoint_unhook(makings, on_making, NULL);
	makings = NULL;
	irq_work_sync(&kick);
	cancel_work_sync(&work);
	persistent_book_free(&books[0]);
	persistent_book_free(&books[1]);
}

#else

int persistent_cgroup_names_start(bool survives)
{
	return 0;
}

void persistent_cgroup_names_stop(void)
{
}

#endif
