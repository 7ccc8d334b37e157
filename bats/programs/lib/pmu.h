/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's files and the control device, for programs that expect some requests to fail. */
#ifndef TEST_PMU_H
#define TEST_PMU_H

#include <linux/perf_event.h>
#include <stddef.h>

#define PMU	"/sys/bus/event_source/devices/persistent/"
#define CONTROL	"/dev/persistent-control"
#define MODULE	"perf_persistent"

/* These return what the system call that failed did, and leave its errno. */
int write_file(const char *path, const char *text);
int read_file(const char *path, char *text, size_t size);

/* Text that is no number, such as "unknown", gives -1 as well. */
long long read_number(const char *path);

/* Where attr_path() starts. A program that has entered PMU may set it to "". */
extern const char *pmu_folder;

/* The path lasts until the next call. */
const char *attr_path(const char *name, const char *file);

int open_node(const char *name, int flags);
int open_perf(struct perf_event_attr *attr, int pid, int cpu);
int adopt_fds(int control, const char *name, const int *fds, int nr, int flags);
int unload_module(void);

#endif
