/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_UNWINDING_H
#define PERSIST_IO_SYMBOLS_UNWINDING_H

#include "base/util.h"

struct Elf;

/* What a file's .eh_frame tells of its frame pointers. */
struct unwinding;

/* Needs the file's descriptor open. NULL if the file cannot tell. */
struct unwinding *unwinding_open(struct Elf *elf);

/* Whether most of the file's code, and that at @address, sets up no frame pointer. */
bool unwinding_lacks_pointer(struct unwinding *unwinding, u64 address);

/* Whether the code at @address has set one up. */
bool unwinding_has_pointer(struct unwinding *unwinding, u64 address);
void unwinding_close(struct unwinding *unwinding);

#endif
