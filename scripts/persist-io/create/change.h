/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_CHANGE_H
#define PERSIST_IO_CREATE_CHANGE_H

#include "definition/definition.h"

/* The options of change. Of two mentions of one source, that with the later position holds. */
struct change {
	struct definition given;	/* the name, the size, and what is added */
	struct definition removed;
	bool dry_run;
};

/* Changes an event that exists, or exits with the reason. */
void change_event(struct change *change);

#endif
