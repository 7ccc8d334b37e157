/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_CGROUP_H
#define _PERSISTENT_LIB_CGROUP_H

#include <linux/cgroup.h>
#include <linux/sched.h>

#include "uapi/perf_persistent.h"

/*
 * The id of the version-2 cgroup of "current", in any context with preemption off. Its low
 * half comes again only after 2^31 cgroup files; the address of a css_set does at once.
 */
static __always_inline u32 persistent_current_cgroup(void)
{
#ifdef HAVE_CGROUPS
	/* Raw, as a writer may call nothing that can be probed, and lockdep's checks can. */
	return rcu_dereference_raw(current->cgroups)->dfl_cgrp->kn->id;
#else
	return PERSISTENT_CGROUP_ROOT;
#endif
}

#endif /* _PERSISTENT_LIB_CGROUP_H */
