/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_KPROBE_H
#define _PERSISTENT_SOURCE_KPROBE_H

struct persistent_lookup;

int persistent_kprobe_resolve(const struct persistent_lookup *lookup, bool is_return);
void persistent_kprobe_exit(void);

#endif /* _PERSISTENT_SOURCE_KPROBE_H */
