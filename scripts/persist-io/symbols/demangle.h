/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_DEMANGLE_H
#define PERSIST_IO_SYMBOLS_DEMANGLE_H

/* The most bytes of a name that are kept. */
#define MAX_NAME 4096

/* An ELF symbol as its source has it, to be freed. It has no "@VERSION", and a bounded length. */
char *demangle(const char *symbol);

#endif
