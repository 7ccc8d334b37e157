/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_DEMANGLE_H
#define PERSIST_IO_SYMBOLS_DEMANGLE_H

#include <stddef.h>

/*
 * An ELF symbol as its source has it, to be freed. It has no "@VERSION", and a bounded
 * length. A build that found no demangler leaves C++ names mangled.
 */
char *demangle(const char *symbol);

#ifdef HAVE_DEMANGLER
/*
 * This is private to GCC and has no header, so the Makefile probes for it. Unlike
 * __cxa_demangle(), it can be stopped: a short name can stand for gigabytes.
 */
int __gcclibcxx_demangle_callback(const char *name, void (*add)(const char *, size_t, void *),
				  void *context);
#endif

#endif
