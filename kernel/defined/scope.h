/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_DEFINED_SCOPE_H
#define _PERSISTENT_DEFINED_SCOPE_H

#include <linux/types.h>

struct persistent_definition;
struct persistent_refusal;
struct persistent_scope;
struct task_struct;
struct trace_event_call;

size_t persistent_scope_cost(const struct persistent_definition *def);
struct persistent_scope *persistent_scope_make(const struct persistent_definition *def,
					       bool from_user, struct persistent_refusal *why);
void persistent_scope_free(struct persistent_scope *scope);

/* NULL, or 0, for the other kind of scope. */
const char *persistent_scope_cgroup(const struct persistent_scope *scope);
pid_t persistent_scope_pid(const struct persistent_scope *scope);

bool persistent_scope_has_task(struct persistent_scope *scope, const struct task_struct *task);
bool persistent_scope_has_thread(const struct persistent_scope *scope, pid_t tid);
bool persistent_scope_has_ended(const struct persistent_scope *scope);
unsigned int persistent_scope_subject_at(const struct persistent_scope *scope,
					 struct trace_event_call *call);

#endif /* _PERSISTENT_DEFINED_SCOPE_H */
