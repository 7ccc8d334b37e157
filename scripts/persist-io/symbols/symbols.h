/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_SYMBOLS_H
#define PERSIST_IO_SYMBOLS_SYMBOLS_H

#include "recording/stream.h"

/* Names the addresses in an event's samples. The frames' strings last until symbols_close(). */
struct symbols;

struct symbols *symbols_open(struct recording *recording);

/* Give it every item in the stream's order, selected or not. */
void symbols_note(struct symbols *symbols, const struct item *item);

/*
 * A sample's call chain, leaf first, or its ip alone if it has none. One that the kernel
 * cut off has one more frame, with FRAME_TRUNCATED. Returns the number of *@frames, which
 * are valid until the next call.
 */
size_t symbols_stack(struct symbols *symbols, const struct item *item, const struct frame **frames);

/* The sample's ip, whether or not it has a call chain. */
struct frame symbols_ip(struct symbols *symbols, const struct item *item);

/* Says on stderr what could not be named, and why. */
void symbols_note_missing(const struct symbols *symbols);
/* The part of that which is about files, and which the user can mend. */
void symbols_note_files(const struct symbols *symbols);
/* The part that is about stacks that the kernel cut. */
void symbols_note_truncated(const struct symbols *symbols);
void symbols_close(struct symbols *symbols);

#endif
