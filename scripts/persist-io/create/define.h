/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_DEFINE_H
#define PERSIST_IO_CREATE_DEFINE_H

#include "base/refusal.h"
#include "definition/definition.h"

/* Has the module make a detached event of @def under @name, or refuses. */
void define_event(const struct definition *def, const char *name);

/* The same, but the event is made stopped, and let go again. */
void try_event(const struct definition *def, const char *name);

/* Whether a source of @def was refused, which another kernel, machine or moment may have. */
bool is_absence(const struct refusal *why, const struct definition *def);

/* Takes every mention of the source @name out of @def. */
void drop_source(struct definition *def, const char *name);

#endif
