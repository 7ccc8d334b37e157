/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_READ_TRACE_FORMAT_H
#define _PERSISTENT_READ_TRACE_FORMAT_H

struct persistent_event;
struct persistent_trace_format;

int persistent_query_format(struct persistent_event *event, struct persistent_trace_format *arg);

#endif /* _PERSISTENT_READ_TRACE_FORMAT_H */
