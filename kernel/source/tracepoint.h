/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_TRACEPOINT_H
#define _PERSISTENT_SOURCE_TRACEPOINT_H

struct persistent_lookup;
struct persistent_source;
struct trace_event_file;

bool persistent_tracepoint_find(struct persistent_source *source, const char *system,
				const char *event);
void persistent_tracepoint_describe(struct persistent_source *source,
				    const struct trace_event_file *file);
int persistent_tracepoint_refuse_missing(const struct persistent_lookup *lookup);

#endif /* _PERSISTENT_SOURCE_TRACEPOINT_H */
