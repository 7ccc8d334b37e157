/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_LOOKUP_H
#define PERSIST_IO_SYMBOLS_LOOKUP_H

#include "symbols/binary.h"

/* What a binary has under one name. */
struct lookup {
	struct buf places;	/* of u64: where functions of that name start in the file, each once */
	bool is_indirect;	/* one of them only chooses the code that will run: an IFUNC */
	bool is_imported;	/* the binary uses the name, and another defines it */
	bool is_data;
	bool is_elf;
	bool has_symtab;	/* or else only exported names are known */
};

/*
 * @name may be NAME@VERSION. Without one it means the default version, if there is one.
 * The binary's descriptor must still be open. Free @places in the result.
 */
struct lookup binary_lookup(const struct binary *binary, const char *name);

#endif
