/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_DEMANGLE_H
#define PERSIST_IO_SYMBOLS_DEMANGLE_H

#include <stddef.h>

/* An ELF symbol as its source has it, to be freed. It has no "@VERSION", and a bounded length. */
char *demangle(const char *symbol);

/*
 * libsupc++ has no header for this. Unlike __cxa_demangle(), it can be stopped:
 * a short name can stand for gigabytes.
 */
int __gcclibcxx_demangle_callback(const char *name, void (*add)(const char *, size_t, void *),
				  void *context);

#endif
