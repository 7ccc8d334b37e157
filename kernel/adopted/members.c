// SPDX-License-Identifier: GPL-2.0
/*
 * Taking over descriptors from perf_event_open(), or refusing to. Everything
 * here only looks and takes references, so a refusal leaves no trace on them.
 *
 * Their opener is not stopped meanwhile, and may go on changing them. The
 * checks are for its benefit; our safety does not rest on them.
 */
#include <linux/bsearch.h>
#include <linux/file.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/trace_events.h>
#include <linux/xarray.h>

#include "adopted/members.h"
#include "lib/error.h"
#include "lib/names.h"
#include "pmu/pmu.h"
#include "ring/borrowed.h"

/* The ids of all adopted perf events. Two adopters would each revive them after hotplug. */
static DEFINE_XARRAY(claims);

static char *default_name(struct perf_event *perf)
{
	u32 type = perf_event_type(perf);
	const char *generic = persistent_generic_name(type, perf->attr.config);

	if (generic)
		return kstrdup(generic, GFP_KERNEL);
	if (type == PERF_TYPE_TRACEPOINT)
		return kasprintf(GFP_KERNEL, "%s:%s", perf->tp_event->class->system,
				 trace_event_name(perf->tp_event));
	return kasprintf(GFP_KERNEL, "%u:%#llx", type, perf->attr.config);
}

static int take_member(struct persistent_adopted *adopted, const struct persistent_adopt *arg,
		       struct persistent_refusal *why)
{
	const u64 __user *labels = u64_to_user_ptr(arg->labels);
	const s32 __user *fds = u64_to_user_ptr(arg->fds);
	struct persistent_member *member = &adopted->members[adopted->nr];
	struct perf_event *perf;
	char number[12], *name;
	u64 label = 0;
	int fd, err;

	if (get_user(fd, fds + adopted->nr) || (labels && get_user(label, labels + adopted->nr)))
		return persistent_refuse(why, -EFAULT, NULL, "cannot read the descriptors");
	snprintf(number, sizeof(number), "%d", fd);
	member->file = fget(fd);
	if (!member->file)
		return persistent_refuse(why, -EBADF, number, "the descriptor is not open");
	adopted->by_id[adopted->nr++] = member;
	if (!persistent_is_perf_file(member->file))
		return persistent_refuse(why, -EINVAL, number,
					 "the descriptor is not from perf_event_open()");

	perf = member->file->private_data;
	member->own.perf = perf;
	member->cpu = READ_ONCE(perf->cpu);
	member->ring = -1;
	member->leads = READ_ONCE(perf->group_leader) == perf;
	member->alone = member->leads && !READ_ONCE(perf->nr_siblings);
	name = label ? strndup_user(u64_to_user_ptr(label), PERSISTENT_SOURCE_NAME_SIZE) :
		       default_name(perf) ?: ERR_PTR(-ENOMEM);
	if (IS_ERR(name))
		return persistent_refuse(why, PTR_ERR(name), number,
					 "cannot take the descriptor's label");
	member->name = name;

	err = xa_insert(&claims, perf->id, xa_mk_value(0), GFP_KERNEL);
	if (err == -EBUSY)
		return persistent_refuse(why, err, name,
					 "the perf event is given twice, or is in a persistent event already; release that first");
	member->claimed = !err;
	/* Only now: an earlier adopter may have changed these, until it let go. */
	member->inherits = perf->attr.inherit && perf->hw.target;
	member->only_threads = perf->attr.inherit_thread;
	return err ? persistent_refuse_nomem(why, name) : 0;
}

void persistent_adopted_put(struct persistent_adopted *adopted)
{
	unsigned int i;

	for (i = 0; i < adopted->nr; i++) {
		const struct persistent_member *member = &adopted->members[i];

		if (member->claimed)
			xa_erase(&claims, member->own.perf->id);
		kfree(member->name);
		fput(member->file);
	}
	kvfree(adopted->keys);
	kvfree(adopted->quotas);
	kvfree(adopted->by_id);
	kvfree(adopted);
}

static int compare_id(const void *id, const void *entry)
{
	u64 a = *(const u64 *)id, b = (*(struct persistent_member *const *)entry)->own.perf->id;

	return (a > b) - (a < b);
}

static int compare_members(const void *a, const void *b)
{
	return compare_id(&(*(struct persistent_member *const *)a)->own.perf->id, b);
}

struct persistent_member *persistent_adopted_find(const struct persistent_adopted *adopted, u64 id)
{
	struct persistent_member **entry = bsearch(&id, adopted->by_id, adopted->nr,
						   sizeof(*entry), compare_id);

	return entry ? *entry : NULL;
}

/* Why @perf cannot be adopted in any company, or NULL. */
static const char *fault_of(const struct perf_event *perf, const struct pmu *pmu)
{
	if (!pmu)
		return "its PMU has been removed; leave it out";
	if (persistent_pmu_is_type(pmu->type))
		return "it reads a persistent event; detach that one instead";
	if (pmu->setup_aux || perf->attr.aux_output || perf->attr.aux_sample_size)
		return "it uses an AUX area, which only its opener can drain; leave it out";
	if (perf->attr.sigtrap)
		return "it sends SIGTRAP to its task; open it without sigtrap";
	if (perf_attr_defers_callchain(&perf->attr))
		return "its call chains come in two records; open it without defer_callchain";
	if (perf->ns != &init_pid_ns)
		return "it records the pids of another pid namespace; open it in the initial one";
	return NULL;
}

/* A group falls apart when a descriptor that we do not hold is closed. */
static int check_groups(const struct persistent_adopted *adopted, struct persistent_refusal *why)
{
	int *siblings = kvcalloc(adopted->nr, sizeof(*siblings), GFP_KERNEL);
	const struct persistent_member *broken = NULL;
	unsigned int i;

	if (!siblings)
		return persistent_refuse_nomem(why, NULL);

	for (i = 0; i < adopted->nr; i++) {
		const struct persistent_member *member = &adopted->members[i], *leader;

		/* A leader that we do not hold is freed by RCU. */
		rcu_read_lock();
		leader = persistent_adopted_find(adopted,
						 READ_ONCE(member->own.perf->group_leader)->id);
		rcu_read_unlock();
		if (!leader)
			broken = member;
		else if (leader != member)
			siblings[leader - adopted->members]++;
	}
	for (i = 0; i < adopted->nr && !broken; i++)
		if (siblings[i] != READ_ONCE(adopted->members[i].own.perf->nr_siblings))
			broken = &adopted->members[i];
	kvfree(siblings);

	if (broken)
		return persistent_refuse(why, -EINVAL, broken->name,
					 "only part of its group is given; give every member");
	return 0;
}

static int take_members(struct persistent_adopted *adopted, const struct persistent_adopt *arg,
			struct persistent_refusal *why)
{
	while (adopted->nr < arg->nr_fds) {
		const struct persistent_member *member = &adopted->members[adopted->nr];
		int err = take_member(adopted, arg, why);
		const char *fault;

		if (err)
			return err;
		fault = fault_of(member->own.perf, perf_lock_pmu(member->own.perf));
		perf_unlock_pmu(member->own.perf);
		if (fault)
			return persistent_refuse(why, -EOPNOTSUPP, member->name, "%s", fault);
		cond_resched();
	}
	sort(adopted->by_id, adopted->nr, sizeof(*adopted->by_id), compare_members, NULL);
	return check_groups(adopted, why);
}

/* Hold the descriptors in @arg, of which there is at least one, for the event @name. */
struct persistent_adopted *persistent_adopted_take(const struct persistent_adopt *arg,
						   const char *name,
						   struct persistent_refusal *why)
{
	struct persistent_adopted *adopted;
	int err;

	adopted = kvzalloc(struct_size(adopted, members, arg->nr_fds), GFP_KERNEL);
	if (!adopted)
		return ERR_PTR(persistent_refuse_nomem(why, name));
	adopted->keep = arg->flags & PERSISTENT_ADOPT_KEEP;
	adopted->by_id = kvcalloc(arg->nr_fds, sizeof(*adopted->by_id), GFP_KERNEL);
	err = adopted->by_id ? take_members(adopted, arg, why) : persistent_refuse_nomem(why, name);
	if (!err)
		return adopted;
	persistent_adopted_put(adopted);
	return ERR_PTR(err);
}
