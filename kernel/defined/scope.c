// SPDX-License-Identifier: GPL-2.0
/*
 * Whose hits an event wants: those of a cgroup, or of a process and its heirs.
 *
 * The counters are CPU-wide, and their handlers ask here. So a scope costs the
 * same however many tasks and sources there are.
 */
#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "defined/definition.h"
#include "defined/scope.h"
#include "lib/error.h"
#include "lib/tracepoint.h"

/* The limit on pids can be raised at any time, so there is a bit for any there may be. */
#define MEMBERS_SIZE	(PID_MAX_LIMIT / BITS_PER_BYTE)

/**
 * struct persistent_scope - constant, but for @known and the bits of @members
 * @members: for a process: a bit for each thread id, which holds until the id is
 *	used again. So a thread is a member to its very last instruction.
 * @births: the tracepoint that keeps @members, once that is hooked
 * @pid: the process, in the initial namespace
 * @path: for a cgroup: from the root of the hierarchy
 * @path_len: its length, or 0 for the root
 * @level: how many names it has
 * @known: the id of the cgroup that last had that path. Ids are not used again.
 */
struct persistent_scope {
	unsigned long *members;
	struct tracepoint *births;
	pid_t pid;
	char *path;
	unsigned int path_len;
	int level;
	u64 known;
};

/* In the parent, before the child can run. */
static void on_birth(void *data, struct task_struct *child, clone_flags_t flags)
{
	struct persistent_scope *scope = data;
	bool inherits = test_bit(current->tgid, scope->members);

	if (inherits != test_bit(child->pid, scope->members))
		assign_bit(child->pid, scope->members, inherits);
}

static int follow_process(struct persistent_scope *scope, const struct persistent_definition *def,
			  struct pid_namespace *ns, struct persistent_refusal *why)
{
	struct task_struct *task, *thread;

	scope->members = kvzalloc(MEMBERS_SIZE, GFP_KERNEL);
	if (!scope->members)
		return persistent_refuse_nomem(why, def->scope_word);
	scope->births = persistent_tracepoint_hook("task_newtask", on_birth, scope, def->scope_word,
						   why);
	if (IS_ERR(scope->births))
		return PTR_ERR(scope->births);

	rcu_read_lock();
	task = pid_task(find_pid_ns(def->pid, ns), PIDTYPE_PID);
	if (task) {
		scope->pid = task->tgid;
		set_bit(scope->pid, scope->members);
		/* A thread that is born now is on the list, or its parent sees that bit. */
		smp_mb__after_atomic();
		for_each_thread(task, thread)
			set_bit(thread->pid, scope->members);
	}
	rcu_read_unlock();
	if (!scope->pid || persistent_scope_has_ended(scope))
		return persistent_refuse(why, -ESRCH, def->scope_word, "there is no process %d",
					 def->pid);
	return 0;
}

#ifdef HAVE_CGROUPS

static int follow_cgroup(struct persistent_scope *scope, const struct persistent_definition *def,
			 bool from_user, struct persistent_refusal *why)
{
	char *base = kzalloc(PATH_MAX, GFP_KERNEL);
	const char *at;

	if (!base)
		return persistent_refuse_nomem(why, def->scope_word);
	/* What a container calls "/". If that is too long to print, the rest cannot match. */
	if (from_user && current->nsproxy)
		cgroup_path(current->nsproxy->cgroup_ns->root_cset->dfl_cgrp, base, PATH_MAX);
	if (!strcmp(base, "/"))
		*base = '\0';
	scope->path = kasprintf(GFP_KERNEL, "%s%s", base,
				*base && !strcmp(def->cgroup, "/") ? "" : def->cgroup);
	kfree(base);
	if (!scope->path)
		return persistent_refuse_nomem(why, def->scope_word);

	scope->path_len = strcmp(scope->path, "/") ? strlen(scope->path) : 0;
	for (at = scope->path; at < scope->path + scope->path_len; at++)
		scope->level += *at == '/';
	return 0;
}

/* From the last name, which is the likeliest to differ. Version 2 never renames a cgroup. */
static noinline bool has_path(struct persistent_scope *scope, struct cgroup *cgroup)
{
	const char *end = scope->path + scope->path_len;
	int level;

	for (level = scope->level; level; level--) {
		const char *name = cgroup_own_name(cgroup->ancestors[level]), *start = end, *at;

		while (start[-1] != '/')
			start--;
		for (at = start; at < end; at++)
			if (*at != *name++)
				return false;
		if (*name)
			return false;
		end = start - 1;
	}
	WRITE_ONCE(scope->known, cgroup_id(cgroup));
	return true;
}

/*
 * By name, at the hit: whatever learnt of a new cgroup in some other context
 * would be too late for a service's first records.
 */
static bool in_cgroup(struct persistent_scope *scope, const struct task_struct *task)
{
	struct cgroup *cgroup = rcu_dereference_sched(task->cgroups)->dfl_cgrp;

	if (cgroup->level < scope->level)
		return false;
	cgroup = cgroup->ancestors[scope->level];
	return cgroup_id(cgroup) == READ_ONCE(scope->known) || has_path(scope, cgroup);
}

#else

static int follow_cgroup(struct persistent_scope *scope, const struct persistent_definition *def,
			 bool from_user, struct persistent_refusal *why)
{
	return persistent_refuse(why, -EOPNOTSUPP, def->scope_word, "this kernel has no cgroups");
}

static bool in_cgroup(struct persistent_scope *scope, const struct task_struct *task)
{
	return false;
}

#endif

size_t persistent_scope_cost(const struct persistent_definition *def)
{
	if (!def->scope_word)
		return 0;
	return sizeof(struct persistent_scope) + (def->pid ? MEMBERS_SIZE : strlen(def->cgroup));
}

/* @def has a scope. Kernel code means the initial namespaces, whichever task it runs in. */
struct persistent_scope *persistent_scope_make(const struct persistent_definition *def,
					       bool from_user, struct persistent_refusal *why)
{
	struct persistent_scope *scope = kzalloc(sizeof(*scope), GFP_KERNEL);
	int err;

	if (!scope)
		return ERR_PTR(persistent_refuse_nomem(why, def->scope_word));
	if (def->pid)
		err = follow_process(scope, def,
				     from_user ? task_active_pid_ns(current) : &init_pid_ns, why);
	else
		err = follow_cgroup(scope, def, from_user, why);
	if (!err)
		return scope;
	persistent_scope_free(scope);
	return ERR_PTR(err);
}

/* No handler asks any more. */
void persistent_scope_free(struct persistent_scope *scope)
{
	if (!scope)
		return;
	if (!IS_ERR_OR_NULL(scope->births))
		persistent_tracepoint_unhook(scope->births, on_birth, scope);
	kvfree(scope->members);
	kfree(scope->path);
	kfree(scope);
}

const char *persistent_scope_cgroup(const struct persistent_scope *scope)
{
	return scope->path;
}

pid_t persistent_scope_pid(const struct persistent_scope *scope)
{
	return scope->pid;
}

/* In any context, with preemption off. */
bool persistent_scope_has_task(struct persistent_scope *scope, const struct task_struct *task)
{
	return scope->members ? test_bit(task->tgid, scope->members) : in_cgroup(scope, task);
}

/* Only for a process. */
bool persistent_scope_has_thread(const struct persistent_scope *scope, pid_t tid)
{
	return (unsigned int)tid < PID_MAX_LIMIT && test_bit(tid, scope->members);
}

/* Is it a process that has exited, with all its heirs? */
bool persistent_scope_has_ended(const struct persistent_scope *scope)
{
	struct task_struct *task;
	bool ended = true;

	if (!scope->members)
		return false;
	/* A child comes after its parent here, so one of the two is seen alive. */
	rcu_read_lock();
	for_each_process(task) {
		if (test_bit(task->tgid, scope->members) && atomic_read(&task->signal->live)) {
			ended = false;
			break;
		}
	}
	rcu_read_unlock();
	return ended;
}

/*
 * perf gives a process the wakeups and waits that are about it, whoever reports
 * them. Returns the offset of the thread's id in such a record, or else 0.
 */
unsigned int persistent_scope_subject_at(const struct persistent_scope *scope,
					 struct trace_event_call *call)
{
	static const char *const names[] = {
		"sched_waking", "sched_wakeup", "sched_wakeup_new", "sched_stat_wait",
		"sched_stat_sleep", "sched_stat_iowait", "sched_stat_blocked",
	};
	unsigned int offset = sizeof(struct trace_entry);
	const struct trace_event_fields *field;

	if (!scope->members || !call || !(call->flags & TRACE_EVENT_FL_TRACEPOINT) ||
	    strcmp(call->class->system, "sched") ||
	    match_string(names, ARRAY_SIZE(names), trace_event_name(call)) < 0)
		return 0;
	for (field = call->class->fields_array; field->type; field++) {
		offset = ALIGN(offset, field->align);
		if (!strcmp(field->name, "pid"))
			return offset;
		offset += field->size;
	}
	return 0;
}
