/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_LOCATE_H
#define _PERSISTENT_READ_LOCATE_H

struct persistent_event;
struct persistent_locate;

int persistent_query_locate(const struct persistent_event *event, struct persistent_locate *arg);

#endif /* _PERSISTENT_READ_LOCATE_H */
