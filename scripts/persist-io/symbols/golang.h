/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_GOLANG_H
#define PERSIST_IO_SYMBOLS_GOLANG_H

#include "base/util.h"

struct Elf;

/* @name lasts as long as the file's struct Elf. */
typedef void take_function(void *context, u64 address, u64 size, const char *name);

/* Gives each function of a 64-bit program from Go 1.16 or later; and none of any other file. */
void golang_functions(struct Elf *elf, take_function *take, void *context);

#endif
