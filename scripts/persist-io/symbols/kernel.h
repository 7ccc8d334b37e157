/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_KERNEL_H
#define PERSIST_IO_SYMBOLS_KERNEL_H

#include "recording/chain.h"
#include "recording/frame.h"

/* The frame at a place in a sample. It has a name only if that is in the kernel. */
struct frame kernel_frame(const struct chain *at);

#endif
