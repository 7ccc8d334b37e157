// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the rings of adopted perf events, and checking that they can be read.
 */
#include <linux/file.h>
#include <linux/slab.h>

#include "adopted/members.h"
#include "adopted/rings.h"
#include "core/budget.h"
#include "lib/error.h"
#include "read/census.h"
#include "read/sample.h"
#include "ring/borrowed.h"

/* A member's ring while it has one that is not ours yet. */
#define UNMAPPED	(-2)
/* A member keeps perf's event and its file from being freed; the rest is its entry and name. */
#define MEMBER_COST	(sizeof(struct perf_event) + sizeof(struct file) + \
			 sizeof(struct persistent_member) + SZ_128)

/* How many events perf has attached to @perf's ring, counting no further than @max. */
static unsigned int count_attached(const struct perf_event *perf, unsigned int max)
{
	const struct list_head *node = &perf->rb_entry;
	unsigned int n = 0;

	/* The list's head is in a private structure; it is one node among the events'. */
	rcu_read_lock();
	while (READ_ONCE(perf->rb) && n < max) {
		node = READ_ONCE(node->next);
		if (node == &perf->rb_entry)
			break;
		n++;
	}
	rcu_read_unlock();
	return n;
}

/* Can a reader find the source of each sample in the ring? If so, fill in @key. */
static bool make_key(const struct persistent_borrowed *ring, struct persistent_ring_key *key)
{
	bool same_id = true, same_layout = true, same_event = true, all_traced = true;
	const struct perf_event *first = ring->writers[0];
	unsigned int i;

	key->id_word = persistent_sample_id_word(first->attr.sample_type);
	for (i = 0; i < ring->nr_writers; i++) {
		const struct perf_event_attr *attr = &ring->writers[i]->attr;

		same_id &= persistent_sample_id_word(attr->sample_type) == key->id_word;
		same_layout &= attr->sample_type == first->attr.sample_type &&
			       (!(attr->sample_type & PERF_SAMPLE_READ) ||
				attr->read_format == first->attr.read_format);
		same_event &= attr->type == first->attr.type &&
			      attr->config == first->attr.config &&
			      attr->config1 == first->attr.config1;
		all_traced &= attr->type == PERF_TYPE_TRACEPOINT &&
			      attr->sample_type & PERF_SAMPLE_RAW;
	}
	if (same_id && key->id_word >= 0)
		return true;
	return same_layout && (same_event || all_traced);
}

static int check_ring(struct persistent_event *event, unsigned int index, const char *name,
		      struct persistent_refusal *why)
{
	const struct persistent_borrowed *ring = to_borrowed(persistent_event_ring(event, index));
	struct persistent_adopted *adopted = event->private;
	const struct perf_event *owner = ring->owner;

	if (!ring->nr_writers)
		return 0;
	if (!owner->attr.write_backward)
		return persistent_refuse(why, -EOPNOTSUPP, name,
					 "its ring is written forward, and would stop when full; use perf record --overwrite, or set write_backward");
	if (!make_key(ring, &adopted->keys[index]))
		return persistent_refuse(why, -EINVAL, name,
					 "the events that share its ring cannot be told apart; set PERF_SAMPLE_IDENTIFIER in all");
	if (event->buffer_size && event->clock != owner->clock)
		return persistent_refuse(why, -EINVAL, name,
					 "its ring has another clock than the rest; give all one clockid");

	event->clock = owner->clock;
	event->clockid = owner->attr.use_clockid ? owner->attr.clockid : -1;
	event->buffer_size = max(event->buffer_size, ring->ring.size);
	return 0;
}

/* Hold the ring that @owner has mapped, and note which of ours write to it. */
static int take_ring(struct persistent_event *event, const struct persistent_member *owner,
		     struct persistent_refusal *why)
{
	const struct perf_buffer *rb = READ_ONCE(owner->own.perf->rb);
	struct persistent_adopted *adopted = event->private;
	unsigned int index = event->nr_rings, nr = 0, mappers = 0, i;
	const char *blame = owner->name;
	struct persistent_borrowed *ring;

	for (i = 0; rb && i < adopted->nr; i++) {
		struct persistent_member *member = &adopted->members[i];

		if (member->ring == UNMAPPED && READ_ONCE(member->own.perf->rb) == rb) {
			member->ring = index;
			mappers += !!perf_mmap_count(member->own.perf);
			nr++;
		}
	}
	/* An event's last munmap() takes it off the ring, and we hold only one mapping. */
	if (mappers > 1)
		return persistent_refuse(why, -EINVAL, blame,
					 "its ring is mapped through two descriptors; map it through one");

	ring = persistent_borrow(owner->file, nr);
	if (IS_ERR(ring))
		return persistent_refuse(why, PTR_ERR(ring), blame, "cannot map its ring (%pe)",
					 ring);

	for (i = 0; i < adopted->nr; i++) {
		struct persistent_member *member = &adopted->members[i];

		if (member->ring != index)
			continue;
		if (!ring) {
			member->ring = -1;
		} else if (is_sampling_event(member->own.perf) &&
			   !persistent_is_dummy(member->own.perf)) {
			ring->writers[ring->nr_writers++] = member->own.perf;
			if (!adopted->keys[index].first)
				adopted->keys[index].first = member;
		}
	}
	if (ring)
		RCU_INIT_POINTER(event->rings[event->nr_rings++], &ring->ring);

	if (READ_ONCE(owner->own.perf->rb) != rb)
		return persistent_refuse(why, -EAGAIN, blame, "its ring was unmapped meanwhile");
	if (!ring)
		return 0;
	if (count_attached(ring->owner, nr + 1) > nr)
		return persistent_refuse(why, -EINVAL, blame,
					 "another perf event writes to its ring; give that one too");
	if (ring->nr_writers)
		blame = adopted->keys[index].first->name;
	return check_ring(event, index, blame, why) ?:
	       persistent_budget_take_over(event, persistent_ring_cost(ring->ring.size) +
					   persistent_census_cost(&ring->ring), blame, why);
}

/* The first half of the producer's setup, in the context of the adopting process. */
int persistent_adopt_rings(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_adopted *adopted = event->private;
	struct persistent_member *member, *end = adopted->members + adopted->nr;
	int err;

	err = persistent_budget_take_over(event, adopted->nr * MEMBER_COST, event->name, why);
	if (err)
		return err;
	event->rings = kvcalloc(adopted->nr, sizeof(*event->rings), GFP_KERNEL);
	adopted->keys = kvcalloc(adopted->nr, sizeof(*adopted->keys), GFP_KERNEL);
	adopted->quotas = kvcalloc(adopted->nr, sizeof(*adopted->quotas), GFP_KERNEL);
	if (!event->rings || !adopted->keys || !adopted->quotas)
		return persistent_refuse_nomem(why, event->name);

	for (member = adopted->members; member < end; member++)
		if (READ_ONCE(member->own.perf->rb))
			member->ring = UNMAPPED;
	for (member = adopted->members; member < end && !err; member++) {
		if (member->ring == UNMAPPED && perf_mmap_count(member->own.perf))
			err = take_ring(event, member, why);
		cond_resched();
	}
	for (member = adopted->members; member < end && !err; member++)
		if (member->ring == UNMAPPED)
			err = persistent_refuse(why, -EINVAL, member->name,
						"it writes to another perf event's ring; give that one too");
	return err;
}

/* The rings are accepted. persistent_adopted_rings_stop() undoes this, even if it fails. */
int persistent_adopted_rings_start(struct persistent_event *event, struct persistent_refusal *why)
{
	struct persistent_adopted *adopted = event->private;
	unsigned int i;

	for (i = 0; i < event->nr_rings; i++) {
		struct persistent_borrowed *ring = to_borrowed(persistent_event_ring(event, i));

		persistent_quota_lift(&adopted->quotas[i], ring);
		if (!persistent_census_cost(&ring->ring))
			continue;
		ring->census = persistent_census_start(event, i);
		if (!ring->census)
			return persistent_refuse_nomem(why, event->name);
	}
	return 0;
}

/* While the perf events are still claimed, so that their next adopter finds them as they were. */
void persistent_adopted_rings_stop(struct persistent_event *event)
{
	struct persistent_adopted *adopted = event->private;
	unsigned int i;

	for (i = 0; i < event->nr_rings; i++) {
		struct persistent_borrowed *ring = to_borrowed(persistent_event_ring(event, i));

		persistent_census_stop(ring->census);
		persistent_quota_restore(&adopted->quotas[i], ring);
	}
}
