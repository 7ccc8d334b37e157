/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_WHERE_H
#define PERSIST_IO_SELECT_WHERE_H

#include "recording/stream.h"
#include "select/selection.h"

/* A selection's --where expressions, compiled for one kind of source. */
struct where {
	struct persistent_filter **programs;	/* NULL if the source cannot match */
	size_t count;
	bool needs_comm;
};

/* Exits, with a caret, unless each expression suits the selected sources of the recordings. */
void where_check(const struct selection *selection, const struct recording *recordings,
		 size_t count);

void where_init(struct where *where, const struct selection *selection, const struct kind *kind);
void where_free(struct where *where);

/* @comm is the sample's, if @needs_comm. */
bool where_takes(const struct where *where, const struct item *item, const char *comm);

#endif
