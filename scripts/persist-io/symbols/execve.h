/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_EXECVE_H
#define PERSIST_IO_SYMBOLS_EXECVE_H

#include "recording/frame.h"

/*
 * This function of the kernel gives a process the new program's maps first, and its registers
 * last. So below it, a sample's user addresses may be the old program's. It is never inlined.
 */
static inline bool frame_loads_program(const struct frame *frame)
{
	return frame->kernel && frame->symbol && *frame->symbol == 'l' &&
	       value_of(frame->symbol, "load_elf_binary");
}

#endif
