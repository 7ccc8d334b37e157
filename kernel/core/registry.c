// SPDX-License-Identifier: GPL-2.0
/*
 * Names, ids and references.
 *
 * An event is in the tables from before its first allocation until after its
 * last free, which keeps its name and id from being reused. It can be found
 * only while @refs is above 0. That count changes under registry_lock alone
 * and never leaves 0 a second time, so whoever brings it to 0 is the event's
 * only user, and destroys it after dropping the lock.
 *
 * A snapshot borrows from its parent. So a hold on it is a reference to both,
 * and a parent's destruction begins with its snapshots, which then have no hold.
 */
#include <linux/ctype.h>
#include <linux/hashtable.h>
#include <linux/idr.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "core/budget.h"
#include "core/event.h"
#include "core/registry.h"
#include "lib/error.h"
#include "lib/text.h"

static DEFINE_MUTEX(registry_lock);
static DEFINE_HASHTABLE(by_name, 9);
static DEFINE_IDR(by_id);
/* Set once the sysfs folders exist. Until then, events get no files. */
static const struct persistent_files_ops *files_ops;

/* Counts the events that have finished being made or destroyed. */
static unsigned long nr_settled;
static DECLARE_WAIT_QUEUE_HEAD(settled_wait);

static u32 hash_name(const char *name)
{
	unsigned long hash = 0;

	while (*name)
		hash = partial_name_hash(tolower(*name++), hash);
	return end_name_hash(hash);
}

/* In any case and in any state. */
static struct persistent_event *find_name(const char *name)
{
	struct persistent_event *event;

	lockdep_assert_held(&registry_lock);
	hash_for_each_possible(by_name, event, by_name, hash_name(name))
		if (!strcasecmp(event->name, name))
			return event;
	return NULL;
}

static void settled(void)
{
	WRITE_ONCE(nr_settled, nr_settled + 1);
	wake_up_all(&settled_wait);
}

/* Give @event its name and an id. Nobody can find it yet. */
static int reserve(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_event *other;
	int ret;

	mutex_lock(&registry_lock);
	/*
	 * A namesake that is neither here nor gone is no ground to refuse. But a
	 * snapshot can take another name, and the namesake may be waiting for it.
	 */
	while ((other = find_name(event->name)) && !other->refs && !event->parent) {
		unsigned long seen = nr_settled;

		mutex_unlock(&registry_lock);
		if (wait_event_killable(settled_wait, READ_ONCE(nr_settled) != seen))
			return persistent_refuse(why, -EINTR, event->name, "killed while waiting");
		mutex_lock(&registry_lock);
	}

	if (other) {
		ret = persistent_refuse(why, -EEXIST, event->name, "an event called %s exists",
					other->name);
		goto out;
	}
	ret = idr_alloc_cyclic(&by_id, event, 1, PERSISTENT_MAX_IDS, GFP_KERNEL);
	if (ret < 0) {
		persistent_refuse(why, ret, event->name, "cannot allocate an id");
		goto out;
	}
	event->id = ret;
	hash_add(by_name, &event->by_name, hash_name(event->name));
	if (event->parent)
		list_add_tail(&event->sibling, &event->parent->children);
	ret = 0;
out:
	mutex_unlock(&registry_lock);
	return ret;
}

static void add_hold(struct persistent_event *event, struct persistent_hold *hold)
{
	hold->event = event;
	persistent_user_init(&hold->user);
	list_add_tail(&hold->node, &event->holds);
	WRITE_ONCE(event->refs, event->refs + 1);
	if (event->parent)
		WRITE_ONCE(event->parent->refs, event->parent->refs + 1);
}

static int add_files(struct persistent_event *event)
{
	int err;

	lockdep_assert_held(&registry_lock);
	event->files_ops = files_ops;
	err = files_ops->add(event);
	if (err)
		return err;
	/* Pairs with persistent_event_has_files(). */
	smp_store_release(&event->has_files, true);
	persistent_freeze_published(event);
	persistent_logbook_published(event);
	return 0;
}

/*
 * Make @event's files and give it its first reference: @hold, or "detached".
 * It is one step under the lock, so whoever sees the files can use them.
 */
static int publish(struct persistent_event *event, struct persistent_hold *hold,
		   struct persistent_refusal *why)
{
	int err;

	mutex_lock(&registry_lock);
	err = files_ops ? add_files(event) : 0;
	if (err) {
		persistent_refuse(why, err, event->name, "cannot make the event's files");
	} else if (hold) {
		add_hold(event, hold);
	} else {
		WRITE_ONCE(event->detached, true);
		WRITE_ONCE(event->refs, 1);
	}
	settled();
	mutex_unlock(&registry_lock);
	return err;
}

/* Events that have been recording since early in the boot get their files now. */
void persistent_registry_start_publishing(const struct persistent_files_ops *ops)
{
	struct persistent_event *event;
	int id, err;

	mutex_lock(&registry_lock);
	files_ops = ops;
	idr_for_each_entry(&by_id, event, id) {
		err = event->refs ? add_files(event) : 0;
		if (err)
			pr_err("%s: cannot make the event's files (%pe)\n", event->name,
			       ERR_PTR(err));
	}
	mutex_unlock(&registry_lock);
}

static void forget(struct persistent_event *event)
{
	if (!event->id)
		return;

	mutex_lock(&registry_lock);
	hash_del(&event->by_name);
	list_del(&event->sibling);
	idr_remove(&by_id, event->id);
	settled();
	mutex_unlock(&registry_lock);
}

/*
 * The event has no reference and can get none. No lock may be held: removing a
 * sysfs file waits for its callbacks, and they take ours. Each step copes with
 * an event that never got that far.
 */
static void destroy_childless(struct persistent_event *event)
{
	persistent_freeze_stop(event);
	if (event->files_ops)
		event->files_ops->remove(event);
	persistent_event_teardown(event);

	/* Whoever waits for the name must find its memory in the budget again. */
	persistent_budget_dismiss(event);
	forget(event);
	persistent_event_free(event);

	/* Every caller is a file, a sysfs callback or a work that module exit waits for. */
	module_put(THIS_MODULE);
}

/* The oldest snapshot that nobody holds, or one that is already on its way out. */
static struct persistent_event *find_spare_child(const struct persistent_event *event)
{
	struct persistent_event *child, *found = NULL;

	list_for_each_entry_reverse(child, &event->children, sibling) {
		if (!child->refs)
			return child;
		if (list_empty(&child->holds))
			found = child;
	}
	return found;
}

static unsigned int count_children(const struct persistent_event *event)
{
	const struct persistent_event *child;
	unsigned int nr = 0;

	list_for_each_entry(child, &event->children, sibling)
		nr++;
	return nr;
}

/*
 * Destroy @event's oldest snapshots until at most @keep are left. Returns false
 * if too many are held. The caller sees to it that none is being made.
 */
bool persistent_registry_shed(struct persistent_event *event, unsigned int keep)
{
	bool done;

	for (;;) {
		struct persistent_event *child;
		unsigned long seen;
		bool is_ours;

		mutex_lock(&registry_lock);
		done = count_children(event) <= keep;
		child = done ? NULL : find_spare_child(event);
		is_ours = child && child->refs;
		if (is_ours) {
			WRITE_ONCE(child->detached, false);
			WRITE_ONCE(child->refs, 0);
		}
		seen = nr_settled;
		mutex_unlock(&registry_lock);

		if (!child)
			return done;
		if (is_ours)
			destroy_childless(child);
		else
			wait_event(settled_wait, READ_ONCE(nr_settled) != seen);
	}
}

static void destroy(struct persistent_event *event)
{
	if (event->producer->quiesce) {
		event->producer->quiesce(event);
		persistent_registry_shed(event, 0);
	}
	destroy_childless(event);
}

/* A snapshot's parent has paid for it. */
static int charge_event(struct persistent_event *event, struct persistent_refusal *why)
{
	return event->parent ? 0 :
	       persistent_budget_charge(event, PERSISTENT_EVENT_COST, event->name, why);
}

/**
 * persistent_event_add() - bring an event to life
 * @event: from persistent_event_alloc(); freed on failure
 * @hold: its first reference, with @kind set; NULL to make it detached
 * @why: the refusal
 *
 * Return: 0 or an errno. Without @hold, the event may be gone on return.
 */
int persistent_event_add(struct persistent_event *event, struct persistent_hold *hold,
			 struct persistent_refusal *why)
{
	int err;

	/* A write to sysfs does not pin the module, and can race with its removal. */
	if (!try_module_get(THIS_MODULE)) {
		err = persistent_refuse(why, -ENODEV, event->name, "the module is being unloaded");
		goto out_free;
	}
	err = persistent_budget_admit(event, why);
	if (err)
		goto out_module;

	err = reserve(event, why) ?:
	      charge_event(event, why) ?:
	      persistent_event_setup(event, why) ?:
	      publish(event, hold, why);
	if (err)
		destroy(event);
	return err;

out_module:
	module_put(THIS_MODULE);
out_free:
	event->producer->destroy(event);
	persistent_event_free(event);
	return err;
}

/* The caller has set @hold's kind. */
int persistent_hold_take(struct persistent_hold *hold, u32 id)
{
	struct persistent_event *event;
	int err = -ENOENT;

	mutex_lock(&registry_lock);
	event = idr_find(&by_id, id);
	if (event && event->refs && (!event->parent || event->parent->refs)) {
		add_hold(event, hold);
		err = 0;
	}
	mutex_unlock(&registry_lock);
	return err;
}

/* May destroy the event, so the caller must hold no lock of ours or perf's. */
void persistent_hold_drop(struct persistent_hold *hold)
{
	struct persistent_event *event = hold->event, *parent = event->parent;
	bool last, last_of_parent;

	mutex_lock(&registry_lock);
	list_del(&hold->node);
	WRITE_ONCE(event->refs, event->refs - 1);
	last = !event->refs;
	if (parent)
		WRITE_ONCE(parent->refs, parent->refs - 1);
	last_of_parent = parent && !parent->refs;
	mutex_unlock(&registry_lock);

	put_pid(hold->user.pid);
	if (last)
		destroy(event);
	if (last_of_parent)
		destroy(parent);
}

/*
 * A change to "detached" is staged word by word and then applied, all in one
 * hold of the lock, so that it takes effect whole or not at all.
 */
static int stage(struct list_head *change, struct persistent_event *event, bool detach,
		 const char *word, struct persistent_refusal *why)
{
	lockdep_assert_held(&registry_lock);
	if (list_empty(&event->changing)) {
		/* Snapshots are destroyed first, since a parent waits for them. */
		list_add(&event->changing, event->parent ? change : change->prev);
		event->staged = event->detached;
	}
	if (!detach && !event->staged)
		return persistent_refuse(why, -EINVAL, word, "the event is not detached");
	event->staged = detach;
	return 0;
}

/* Apply @change unless @err, drop the lock, and destroy what lost its last reference. */
static int finish(struct list_head *change, int err)
{
	struct persistent_event *event, *next;

	list_for_each_entry_safe(event, next, change, changing) {
		if (!err) {
			WRITE_ONCE(event->refs, event->refs + event->staged - event->detached);
			WRITE_ONCE(event->detached, event->staged);
		}
		if (event->refs)
			list_del_init(&event->changing);
	}
	mutex_unlock(&registry_lock);

	list_for_each_entry_safe(event, next, change, changing) {
		list_del(&event->changing);
		destroy(event);
	}
	return err;
}

/* A write to "detached": any number of "name" and "!name". */
int persistent_detach_words(const char *text, void *unused, struct persistent_refusal *why)
{
	size_t size = strlen(text) + 1;
	char *words = kvmalloc(size, GFP_KERNEL), *rest = words, *word;
	LIST_HEAD(change);
	int err = 0;

	if (!words)
		return persistent_refuse_nomem(why, NULL);
	memcpy(words, text, size);

	mutex_lock(&registry_lock);
	while (!err && (word = persistent_text_word(&rest))) {
		const char *name = word + (*word == '!');
		struct persistent_event *event = find_name(name);

		if (event && event->refs && !strcmp(event->name, name))
			err = stage(&change, event, name == word, word, why);
		else
			err = persistent_refuse(why, -ENOENT, word, "no such event");
	}
	err = finish(&change, err);
	kvfree(words);
	return err;
}

/* The same for events that the caller holds. */
int persistent_detach_events(struct persistent_event *const *events, unsigned int nr, bool detach,
			     struct persistent_refusal *why)
{
	LIST_HEAD(change);
	unsigned int i;
	int err = 0;

	mutex_lock(&registry_lock);
	for (i = 0; i < nr && !err; i++)
		err = stage(&change, events[i], detach, events[i]->name, why);
	return finish(&change, err);
}

static int print_detached(char *buf, size_t size, const struct persistent_event *event)
{
	return event->detached ? scnprintf(buf, size, "%s\n", event->name) : 0;
}

/* Snapshots come before their event, so that a loop can release the names one by one. */
char *persistent_detached_render(void *unused)
{
	struct persistent_event *event, *child;
	size_t size = 1, len = 0;
	char *text;
	int id;

	mutex_lock(&registry_lock);
	idr_for_each_entry(&by_id, event, id)
		size += strlen(event->name) + 1;
	text = kvzalloc(size, GFP_KERNEL);
	idr_for_each_entry(&by_id, event, id) {
		if (!text || event->parent)
			continue;
		list_for_each_entry(child, &event->children, sibling)
			len += print_detached(text + len, size - len, child);
		len += print_detached(text + len, size - len, event);
	}
	mutex_unlock(&registry_lock);
	return text;
}

static int print_hold(char *buf, size_t size, const char *kind, const struct persistent_hold *hold)
{
	char comm[TASK_COMM_LEN], escaped[PERSISTENT_COMM_SIZE];
	struct task_struct *task;

	if (hold->module)
		return scnprintf(buf, size, "%s 0 alive %.56s\n", kind, hold->module);

	/* A shell opens a file for a command and only then runs it: prefer today's name. */
	memcpy(comm, hold->user.comm, sizeof(comm));
	rcu_read_lock();
	task = pid_task(hold->user.pid, PIDTYPE_PID);
	if (task)
		get_task_comm(comm, task);
	rcu_read_unlock();

	return scnprintf(buf, size, "%s %d %s %s\n", kind, pid_nr(hold->user.pid),
			 task ? "alive" : "exited", persistent_text_comm(escaped, comm));
}

char *persistent_holders_render(void *arg)
{
	const struct persistent_event *event = arg, *child;
	const struct persistent_hold *hold;
	size_t size, len = 0;
	char *text;

	mutex_lock(&registry_lock);
	size = (size_t)event->refs * (32 + PERSISTENT_COMM_SIZE) + 1;
	text = kvzalloc(size, GFP_KERNEL);
	if (text) {
		list_for_each_entry(hold, &event->holds, node)
			len += print_hold(text + len, size - len, hold->kind, hold);
		list_for_each_entry(child, &event->children, sibling)
			list_for_each_entry(hold, &child->holds, node)
				len += print_hold(text + len, size - len, "snapshot", hold);
	}
	mutex_unlock(&registry_lock);
	return text;
}

void persistent_registry_exit(void)
{
	idr_destroy(&by_id);
}
