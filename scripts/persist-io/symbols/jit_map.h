/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_JIT_MAP_H
#define PERSIST_IO_SYMBOLS_JIT_MAP_H

#include "base/util.h"

/* The lines "START SIZE NAME" of a JIT compiler's /tmp/perf-PID.map. */
struct jit_map;

/* As much of a function as later lines have left. */
struct jit_code {
	u64 start;
	u64 end;
	u64 function;		/* where the whole began */
	const char *name;
};

#define JIT_MAP_MAX_SIZE (256 << 20)

/* Reads at most @size bytes, which is within the limit above. Lines of other forms are left out. */
struct jit_map *jit_map_read(int fd, size_t size);

/* NULL if no line covers @address. */
const struct jit_code *jit_map_find(const struct jit_map *map, u64 address);
void jit_map_free(struct jit_map *map);

#endif
