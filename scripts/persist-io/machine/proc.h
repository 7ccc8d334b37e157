/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_PROC_H
#define PERSIST_IO_MACHINE_PROC_H

#include "recording/stream.h"

/* The thread that has some id now. */
struct live_task {
	u64 started;		/* on CLOCK_BOOTTIME, rounded down to a tick */
	char comm[COMM_SIZE];	/* padded with NULs */
};

/* Returns false, and leaves @task alone, if /proc does not show such a thread. */
bool proc_look_up(int tid, struct live_task *task);

/* In a container, /proc gives other processes under the records' pids. Says so once. */
bool proc_has_our_pids(void);

struct live_map {
	u64 start;
	u64 end;
	u64 offset;
	u32 major;
	u32 minor;
	u64 inode;
	const char *path;	/* empty for anonymous memory */
};

/* The text of a process's maps, to be freed; or NULL. @tid is any of its threads. */
char *proc_read_maps(int pid, int tid);

/* Cuts the next executable mapping off that text. Returns false at the end. */
bool proc_next_code(char **text, struct live_map *map);

#endif
