/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_MARK_H
#define _PERSISTENT_SOURCE_MARK_H

struct persistent_source;

void persistent_mark_describe(struct persistent_source *source);
int persistent_mark_init(void);
void persistent_mark_exit(void);

#endif /* _PERSISTENT_SOURCE_MARK_H */
