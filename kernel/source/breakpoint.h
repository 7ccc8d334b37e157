/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_BREAKPOINT_H
#define _PERSISTENT_SOURCE_BREAKPOINT_H

#define PERSISTENT_BREAKPOINT_PREFIX	"mem:"

struct persistent_lookup;

int persistent_breakpoint_resolve(const struct persistent_lookup *lookup);

#endif /* _PERSISTENT_SOURCE_BREAKPOINT_H */
