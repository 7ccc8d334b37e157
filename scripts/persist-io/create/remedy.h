/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_REMEDY_H
#define PERSIST_IO_CREATE_REMEDY_H

#include "base/refusal.h"

#define PARAMETERS "/sys/module/perf_persistent/parameters"
/* Ends a remedy for ENOMEM, after the command's own way to ask for less. */
#define OR_MORE_MEMORY ", release an event, or raise " PARAMETERS "/max_memory"

#define OLDER_MODULE \
	"the loaded module is older than these tools; to reload it, release every event and run 'modprobe -r perf_persistent && modprobe perf_persistent', or reboot"

/* What to do about an errno that any change may meet, or NULL. */
const char *common_remedy(int error);

/* The same for what any new event may meet. */
const char *new_event_remedy(const struct refusal *why, const char *name);

/* What the user may have meant by a source or a trigger that does not exist. */
const char *source_remedy(const char *source);
const char *trigger_remedy(const char *trigger);

/* Exits with "cannot @verb '@name'" and the rest. @remedy may be NULL. */
void __noreturn die_refused(const char *verb, const char *name, const struct refusal *why,
			    const char *remedy);

#endif
