// SPDX-License-Identifier: GPL-2.0
/*
 * One probe on each tracepoint, however many events listen to it. So a record is
 * made once, and only the first and the last listener patch the kernel's text.
 *
 * A listener leaves in three steps, so that any number can share the second:
 * detach, wait, release.
 */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "direct/class.h"
#include "direct/junction.h"
#include "direct/syscalls.h"

/* Inside the events' locks, and outside the tracepoints' mutex and the hotplug lock. */
static DEFINE_MUTEX(junctions_lock);
static DEFINE_HASHTABLE(junctions, 8);
/* How many probes have been removed, and how many of those are known to have returned. */
static unsigned long nr_removed, nr_quiet;

static struct persistent_junction *get_junction(struct trace_event_call *call,
						const struct persistent_class *class)
{
	struct persistent_junction *junction;

	hash_for_each_possible(junctions, junction, node, (unsigned long)call) {
		if (junction->call == call) {
			junction->refs++;
			return junction;
		}
	}
	junction = kzalloc(sizeof(*junction), GFP_KERNEL);
	if (!junction || (class->needs_scratch && persistent_scratch_get())) {
		kfree(junction);
		return NULL;
	}
	junction->type = call->event.type;
	junction->call = call;
	junction->class = class;
	junction->refs = 1;
	hash_add(junctions, &junction->node, (unsigned long)call);
	return junction;
}

static int add_probe(struct persistent_junction *junction)
{
	if (junction->class == &persistent_syscall_class)
		return persistent_syscall_add(junction);
	return tracepoint_probe_register(junction->call->tp, junction->class->probe, junction);
}

static void remove_probe(struct persistent_junction *junction)
{
	if (junction->class == &persistent_syscall_class)
		persistent_syscall_remove(junction);
	else
		tracepoint_probe_unregister(junction->call->tp, junction->class->probe, junction);
	nr_removed++;
}

/**
 * persistent_listener_attach() - put a listener on a tracepoint, stopped
 * @listener: zeroed, attached already, or detached and waited for
 * @call: held by the caller until persistent_listener_release(), which is due even
 *	after a failure
 * @class: from persistent_class_of()
 *
 * Return: 0 or -ENOMEM.
 */
int persistent_listener_attach(struct persistent_listener *listener, struct trace_event_call *call,
			       const struct persistent_class *class)
{
	struct persistent_junction *junction;
	int err = -ENOMEM;

	if (!hlist_unhashed(&listener->node))
		return 0;
	mutex_lock(&junctions_lock);
	listener->junction = listener->junction ?: get_junction(call, class);
	junction = listener->junction;
	if (junction)
		err = hlist_empty(&junction->listeners) ? add_probe(junction) : 0;
	if (!err)
		hlist_add_head_rcu(&listener->node, &junction->listeners);
	mutex_unlock(&junctions_lock);
	return err;
}

/* Start an attached listener, or give it another handler; or with NULL, stop any. */
void persistent_listener_set(struct persistent_listener *listener, persistent_hear_t *hear)
{
	if (!hear != !listener->hear)
		atomic_add(hear ? 1 : -1, &listener->junction->running);
	/* Pairs with persistent_hit_deliver(): the handler finds all that was made for it. */
	smp_store_release(&listener->hear, hear);
}

/* Accepts one that is not attached. */
void persistent_listener_detach(struct persistent_listener *listener)
{
	if (hlist_unhashed(&listener->node))
		return;
	persistent_listener_set(listener, NULL);
	mutex_lock(&junctions_lock);
	hlist_del_init_rcu(&listener->node);
	if (hlist_empty(&listener->junction->listeners))
		remove_probe(listener->junction);
	mutex_unlock(&junctions_lock);
}

/*
 * Wait until no removed probe uses its junction. The listeners themselves are used with
 * preemption off, and the caller waits for that with a grace period of its own.
 */
void persistent_listeners_wait(void)
{
	unsigned long removed;
	bool is_quiet;

	mutex_lock(&junctions_lock);
	removed = nr_removed;
	is_quiet = nr_quiet == removed;
	mutex_unlock(&junctions_lock);
	if (is_quiet)
		return;
	tracepoint_synchronize_unregister();
	mutex_lock(&junctions_lock);
	nr_quiet = max(nr_quiet, removed);
	mutex_unlock(&junctions_lock);
}

/* It has never been attached, or has been detached and waited for. */
void persistent_listener_release(struct persistent_listener *listener)
{
	struct persistent_junction *junction = listener->junction;

	if (!junction)
		return;
	mutex_lock(&junctions_lock);
	if (!--junction->refs) {
		hash_del(&junction->node);
		if (junction->class->needs_scratch)
			persistent_scratch_put();
		kfree(junction);
	}
	mutex_unlock(&junctions_lock);
}
