/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_KFILE_H
#define _PERSISTENT_LIB_KFILE_H

#include <linux/types.h>

struct file;
struct trace_event_call;

__printf(2, 3) struct file *persistent_kfile_open(const char *fs, const char *fmt, ...);
struct file *persistent_kfile_open_format(struct trace_event_call *call);
ssize_t persistent_kfile_read(struct file *file, void *buf, size_t size);
char *persistent_kfile_take(struct file *file, size_t limit, size_t *length);

#endif /* _PERSISTENT_LIB_KFILE_H */
