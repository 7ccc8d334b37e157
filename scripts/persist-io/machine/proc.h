/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_PROC_H
#define PERSIST_IO_MACHINE_PROC_H

#include "machine/machine.h"

/* These answer for host.c, as struct machine_ops describes. */
bool proc_look_up(struct machine *machine, int tid, struct live_task *task);
void proc_read_maps(struct machine *machine, int pid, int tid, struct live_maps *maps);
char *proc_root(struct machine *machine, int pid);
char *proc_mapped_file(struct machine *machine, int pid, u64 start, u64 end);
bool proc_has_other_mounts(struct machine *machine, int pid);
bool proc_find_process(struct machine *machine, int pid, struct live_process *process);
void proc_load_roots(struct machine *machine, struct buf *roots);

/* In a container, /proc gives other processes under the records' pids. Says so once. */
bool proc_has_our_pids(void);

/* Whether we surely see pids, or cgroups, as the module shows them. @kind is "pid" or "cgroup". */
bool in_initial_namespace(const char *kind);

#endif
