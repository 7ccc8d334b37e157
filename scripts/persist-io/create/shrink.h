/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_SHRINK_H
#define PERSIST_IO_CREATE_SHRINK_H

#include "create/define.h"

/* As amend_event(), and says after @prefix how many records smaller rings have cost. */
void amend_and_note_loss(struct amendment *todo, const char *prefix);

/* For a dry run whose trial has passed: says what smaller rings would cost. */
void foretell_loss(const struct amendment *todo, const char *prefix);

#endif
