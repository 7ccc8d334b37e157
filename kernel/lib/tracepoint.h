/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_LIB_TRACEPOINT_H
#define _PERSISTENT_LIB_TRACEPOINT_H

struct persistent_refusal;
struct tracepoint;

struct tracepoint *persistent_tracepoint_named(const char *name);
struct tracepoint *persistent_tracepoint_hook(const char *name, void *probe, void *data,
					      const char *word, struct persistent_refusal *why);
void persistent_tracepoint_unhook(struct tracepoint *tracepoint, void *probe, void *data);

#endif /* _PERSISTENT_LIB_TRACEPOINT_H */
