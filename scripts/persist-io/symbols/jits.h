/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_SYMBOLS_JITS_H
#define PERSIST_IO_SYMBOLS_JITS_H

#include "machine/machine.h"
#include "symbols/jit_map.h"

/* A process that may have written a map. Times are nanoseconds since 1970. */
struct jit_owner {
	int pid;
	u32 own_pid;		/* these two are 0 if they are not known */
	u32 pid_namespace;
	u32 uid;		/* root if it is not known */
	u64 began;		/* it had the pid by then */
	u64 ended;		/* a file that was made later is not its own */
	u64 replaced;		/* nor one that was written later */
};

struct jit {
	struct jit *next;
	int pid;
	char *path;		/* as its process has it */
	struct jit_map *map;	/* or NULL */
	const char *refusal;	/* why a file of that name was not taken */
	bool misleads_perf;	/* the file that perf would read is such a one */
};

/* A zeroed one is empty. */
struct jits {
	struct jit *first;
};

/* Seeks the process's map, and returns NULL if there is no file at all. It lasts as @jits does. */
const struct jit *jits_load(struct jits *jits, struct machine *machine,
			    const struct jit_owner *owner);

/* Tells of the files that were refused. */
void jits_note_refused(const struct jits *jits);
void jits_free(struct jits *jits);

#endif
