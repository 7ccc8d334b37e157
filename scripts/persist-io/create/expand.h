/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_EXPAND_H
#define PERSIST_IO_CREATE_EXPAND_H

#include "create/sets.h"

#define NR_RANKS 4

struct expansion {
	struct sets sets;
	/* Below NR_RANKS. Sources are put in this order, which the event then shows. */
	unsigned int (*rank)(const struct mention *source);
	/* Called for each glob that matches nothing. */
	void (*no_match)(const char *glob, void *context);
	void *context;
};

/* Puts sources in the place of each glob and set, and adds the sets' settings. May refuse. */
void expand(struct definition *def, struct expansion *how);

#endif
