/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_RECONCILE_H
#define PERSIST_IO_CREATE_RECONCILE_H

#include "create/roomy.h"

/* One run of apply. To start, zero it and set the members before @failed. */
struct apply {
	bool dry_run;
	bool update;
	bool replace;
	bool before_root;	/* in an initramfs, whose files the real root will replace */
	bool failed;
	char **planned;		/* the events that a dry run would have made by now */
	size_t nr_planned;
	struct growth *growths;
	size_t nr_growths;
};

/* Makes the events agree with one line of the config. Each message starts with @place. */
void reconcile(struct apply *apply, struct definition *def, const char *place);

/* Gives the new events their sets' default sizes. That comes last, to crowd out no later line. */
void reconcile_finish(struct apply *apply);

#endif
