/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_UPROBE_H
#define _PERSISTENT_SOURCE_UPROBE_H

struct persistent_lookup;

int persistent_uprobe_resolve(const struct persistent_lookup *lookup, bool is_return);

#endif /* _PERSISTENT_SOURCE_UPROBE_H */
