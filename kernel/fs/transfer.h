/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_FS_TRANSFER_H
#define _PERSISTENT_FS_TRANSFER_H

#include <linux/types.h>

struct file;
struct persistent_refusal;

/* Returns a string to kvfree(), or NULL when out of memory. */
typedef char *(*persistent_render_t)(void *arg);
typedef int (*persistent_execute_t)(const char *text, void *arg, struct persistent_refusal *why);

ssize_t persistent_transfer_read(const struct file *file, char *buf, loff_t pos, size_t count,
				 persistent_render_t render, void *arg);
ssize_t persistent_transfer_write(const struct file *file, const char *buf, loff_t pos,
				  size_t count, persistent_execute_t execute, void *arg,
				  struct persistent_refusal *why);
int persistent_transfer_flush(const struct file *file, loff_t pos, persistent_execute_t execute,
			      void *arg, struct persistent_refusal *why);
void persistent_transfer_exit(void);

#endif /* _PERSISTENT_FS_TRANSFER_H */
