/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_QUERY_H
#define _PERSISTENT_READ_QUERY_H

#include "core/event.h"

int persistent_query_event(const struct persistent_event *event, struct persistent_info *info);
int persistent_query_pauses(struct persistent_event *event, struct persistent_pauses *arg);
int persistent_query_source(struct persistent_event *event, struct persistent_source_info *info);
int persistent_query_ring(const struct persistent_event *event, struct persistent_ring_info *info);

#endif /* _PERSISTENT_READ_QUERY_H */
