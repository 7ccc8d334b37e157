/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SELECT_SOURCES_H
#define PERSIST_IO_SELECT_SOURCES_H

#include "select/selection.h"

/*
 * Splits the selection's lists of sources into single patterns. Exits if one matches
 * no source in any of the recordings.
 */
void sources_resolve(struct selection *selection, const struct recording *recordings, size_t count);

/* After that: whether the selection asks for this kind, which may be newer. */
bool sources_want(const struct selection *selection, const struct kind *kind);

#endif
