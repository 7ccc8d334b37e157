/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_REQUEST_H
#define PERSIST_IO_MODULE_REQUEST_H

#include <perf_persistent.h>

#include "base/util.h"

/* For refuse(): the cause has its own remedy, and persist-ctl need add none. */
#define EXPLAINED 0

/*
 * A shell cannot see an errno, so a refusal goes to stdout for persist-ctl to
 * explain, as three lines: the errno's name, the offending word and the cause.
 */
void __noreturn __printf(3, 4) refuse(int error, const char *word, const char *format, ...);

/* Until it is detached an event dies with this descriptor, so no failure leaves it behind. */
int control_open(void);
void control_detach(int control);

/* Exits with the module's reason for the request that has just failed with @error. */
void __noreturn control_refuse(int control, int error);

/* Descriptors from perf_event_open(). A zeroed one is empty. */
struct perf_fds {
	__s32 *fds;
	u64 *labels;
	u32 count;
	u32 room;
};

/* @label may be NULL, and is not copied. */
void perf_fds_add(struct perf_fds *set, int fd, const char *label);
void perf_fds_close(struct perf_fds *set);

/* An event takes a descriptor for each source, CPU and thread. */
void raise_fd_limit(void);

/* Returns 0 or an errno for control_refuse(). */
int control_adopt(int control, const char *name, const struct perf_fds *set, bool keep);

#endif
