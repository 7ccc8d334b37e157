/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_SLOW_H
#define _PERSISTENT_SOURCE_SLOW_H

#define PERSISTENT_SLOW_PREFIX	"slow-"

struct persistent_lookup;

int persistent_slow_resolve(const struct persistent_lookup *lookup);
int persistent_slow_init(void);
void persistent_slow_exit(void);

#endif /* _PERSISTENT_SOURCE_SLOW_H */
