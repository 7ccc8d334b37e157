/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_PRINT_ITEM_H
#define PERSIST_IO_PRINT_ITEM_H

#include "print/render.h"

/*
 * Adds one line for a sample or a gap, and nothing for other items; but it needs them all.
 * As text, each pause in a sample's @paused gets a line before it.
 */
void render_item(struct buf *out, struct renderer *renderer, const struct item *item);

/* The members of that line's object, for a sample or a gap, so that the caller can add more. */
void render_members(struct json *json, struct renderer *renderer, const struct item *item);

#endif
