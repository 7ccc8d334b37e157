/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_DEFINITION_PRINT_H
#define PERSIST_IO_DEFINITION_PRINT_H

#include "definition/definition.h"

/*
 * These add words as they were given, with a blank before each. The sources start
 * with the filters that they share, so nothing but the name may come before them.
 */
void definition_print_sources(struct buf *out, const struct definition *def);
void definition_print_triggers(struct buf *out, const struct definition *def);
/* Leaves out STATE, and the triggers. */
void definition_print_settings(struct buf *out, const struct definition *def);

/* The word of a settled key in the module's spelling, to be freed; or NULL. */
char *definition_spell(const struct definition *def, enum key key);

#endif
