/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_MINIDEBUG_H
#define PERSIST_IO_SYMBOLS_MINIDEBUG_H

#include "base/buf.h"

struct Elf;

/* The file that is packed in @elf, for elf_end(); or NULL. It lives in @image, which was empty. */
struct Elf *minidebug_open(struct Elf *elf, struct buf *image);

#endif
