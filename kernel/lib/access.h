/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_ACCESS_H
#define _PERSISTENT_LIB_ACCESS_H

#include <linux/types.h>

struct file;
struct persistent_refusal;

int persistent_may_record(struct persistent_refusal *why);
int persistent_may_change(const struct file *file, struct persistent_refusal *why);
bool persistent_may_see_layout(const struct file *file);

#endif /* _PERSISTENT_LIB_ACCESS_H */
