/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_BINARY_H
#define PERSIST_IO_SYMBOLS_BINARY_H

#include "machine/machine.h"

/* An ELF file, which may be malformed in any way. */
struct binary;

/* Neither keeps @fd. The first gives a size of 0 for what is not ELF. */
struct build_id binary_build_id(int fd);

/* The debug file is sought on @machine for @path, and again under @root unless that is "". */
struct binary *binary_load(struct machine *machine, int fd, const char *root, const char *path);

/* That of 64-bit processes, which is the same in all. */
struct binary *binary_load_vdso(struct machine *machine);

struct build_id binary_own_id(const struct binary *binary);

/* The file itself, and its debug file or NULL, as libelf has them. */
struct Elf *binary_elf(const struct binary *binary);
struct Elf *binary_debug_elf(const struct binary *binary);

/* The function at a @place in the file, and the @offset in it; or NULL. */
const char *binary_symbol(struct binary *binary, u64 place, u64 *offset);

/* Of the code at a @place, as in unwinding.h. Both are false if the file cannot tell. */
bool binary_lacks_frame_pointer(struct binary *binary, u64 place);
bool binary_has_frame_pointer(struct binary *binary, u64 place);
void binary_free(struct binary *binary);

#endif
