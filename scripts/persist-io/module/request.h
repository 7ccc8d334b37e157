/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MODULE_REQUEST_H
#define PERSIST_IO_MODULE_REQUEST_H

#include <perf_persistent.h>

#include "base/refusal.h"

#define OUR_PMU "/sys/bus/event_source/devices/persistent"

/* Loads the module unless it is there, or exits with the reason. */
void module_load(void);

/* Whether the loaded module lists this word in its "features". The released one has no such file. */
bool module_has(const char *feature);

/* These add the newline, and return 0 or an errno. @path starts at the PMU's folder in sysfs. */
int write_line(int fd, const char *text);
int write_attribute(const char *path, const char *text);

/* Runs of apply take turns. Waits for ours, which lasts until we exit. */
void control_lock(void);

/* Until it is detached an event dies with this descriptor, so no failure leaves it behind. */
int control_open(void);
void control_detach(int control);

/* Closes @control, and refuses with the module's reason for its failure with @error. */
void __noreturn control_refuse(int control, int error);

/* Closes @control, and gives the module's reason for its failure with @error. */
struct persistent_refusal control_reason(int control, int error);

/* As writing @words to the "change" of event @id. Returns 0 or an errno for control_reason(). */
int control_change(int control, u32 id, const char *words, bool trial);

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
