/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_MACHINE_MACHINE_H
#define PERSIST_IO_MACHINE_MACHINE_H

#include <sys/stat.h>

#include "base/buf.h"
#include "machine/kstrings.h"
#include "machine/ksyms.h"

#define BOOT_ID_LENGTH 36
#define BOOT_ID_FILE "/proc/sys/kernel/random/boot_id"

struct machine;

struct machine_facts {
	const char *hostname;
	const char *release;
	const char *arch;
	const char *cpu_description;	/* as perf's header has these two; or NULL */
	const char *cpu_id;
	u32 nr_cpus;
	u32 nr_online_cpus;
	u32 page_size;
};

struct build_id {
	u8 size;		/* 0 if there is none */
	u8 bytes[20];
};

struct kernel_module {
	char name[64];
	u64 start;
	u64 size;		/* with its data, which may lie elsewhere */
	char *path;		/* NULL if its file is not known */
	struct build_id build_id;
};

/* Where the kernel and its modules are in memory. */
struct kernel_code {
	const char *first_symbol;
	u64 start;		/* that symbol's address, or 0 if it is hidden */
	struct build_id build_id;
	struct kernel_module *modules;
	size_t nr_modules;
};

/* The thread that has some id now. */
struct live_task {
	u64 started;		/* on CLOCK_BOOTTIME, rounded down to a tick */
	char comm[COMM_SIZE];	/* padded with NULs */
};

/* The process that has some id now. */
struct live_process {
	u32 own_pid;		/* in its own namespace */
	u32 pid_namespace;	/* that namespace's inode number */
	u32 uid;		/* the effective one */
};

/* The root folder of some processes. */
struct live_root {
	char *path;		/* for open_file() */
	char *place;		/* where it is in their mount namespace; "" unless they ran chroot() */
	u32 pid_namespace;
};

struct live_map {
	u64 start;
	u64 end;
	u64 offset;
	u32 major;
	u32 minor;
	u64 inode;
	const char *path;	/* empty for anonymous memory */
};

/* The code that a process has mapped now. */
struct live_maps {
	struct live_map *map;
	size_t count;
	char *text;		/* what the paths point into */
};

/*
 * What readers may ask of a machine. "Now" is the moment of its recordings' clocks: the
 * present, or when they were saved. Only the first two always need an answer. Readers go
 * on if any other gives false, NULL, 0 or -1, or leaves what it is to fill empty.
 */
struct machine_ops {
	const struct machine_facts *(*facts)(struct machine *machine);

	/* BOOT_ID_LENGTH characters, or none. */
	const char *(*boot_id)(struct machine *machine);

	/* Nanoseconds spent in suspend since the boot. */
	u64 (*time_slept)(struct machine *machine);

	/* Fills an empty table. Readers call machine_ksym(). */
	void (*load_ksyms)(struct machine *machine, struct ksyms *ksyms);

	/* The text of tracefs's printk_formats, to be freed. @length may be NULL. */
	char *(*printk_formats)(struct machine *machine, size_t *length);

	/* Fills a zeroed @code, for kernel_code_free(). */
	void (*kernel_code)(struct machine *machine, struct kernel_code *code);

	/* Adds the image of the vdso of 64-bit processes, which is the same in all. */
	void (*vdso)(struct machine *machine, struct buf *image);

	/* Leaves @task alone if there is no such thread. */
	bool (*find_task)(struct machine *machine, int tid, struct live_task *task);

	/* Fills a zeroed @maps, for live_maps_free(). @tid is any of the process's threads. */
	void (*live_maps)(struct machine *machine, int pid, int tid, struct live_maps *maps);

	/*
	 * Paths for open_file(), to be freed: the folder that is a process's root, and the
	 * file that it has mapped at a range. A machine gives both for a process, or neither.
	 */
	char *(*process_root)(struct machine *machine, int pid);
	char *(*mapped_file)(struct machine *machine, int pid, u64 start, u64 end);

	/* Whether the process is in another mount namespace than open_file()'s paths. */
	bool (*has_other_mounts)(struct machine *machine, int pid);

	/*
	 * Opens a path that a traced process chose, or sets errno. Never opens a device or
	 * waits for a FIFO: all but regular files get ENOEXEC.
	 */
	int (*open_file)(struct machine *machine, const char *path, struct stat *status);
	bool (*stat_file)(struct machine *machine, const char *path, struct stat *status);

	/* When a file was made, in nanoseconds since 1970. */
	u64 (*file_birth)(struct machine *machine, const char *path);

	/* The rest may be NULL. They are only for the boot that is running. */
	bool (*find_process)(struct machine *machine, int pid, struct live_process *process);

	/* Adds each struct live_root once. Readers call machine_roots(). */
	void (*load_roots)(struct machine *machine, struct buf *roots);

	/*
	 * As open_file(), for a @path in a folder where anyone can write. It must not be a symbolic
	 * link, and none on the way can lead out of @root. @born is as from file_birth().
	 */
	int (*open_scratch)(struct machine *machine, const char *root, const char *path,
			    struct stat *status, u64 *born);
};

/*
 * One boot of the machine that made a recording. Recordings may share one, and it lasts
 * until the program exits, so that what it gave can be kept. Start with { ops }.
 */
struct machine {
	const struct machine_ops *ops;

	/* Each is loaded when first needed. */
	struct ksyms ksyms;
	bool has_ksyms;
	struct kstrings kstrings;
	struct buf roots;
	bool has_roots;
};

/* Exits if it is not to be had. */
const char *machine_boot_id(struct machine *machine);

/* The kernel's symbol at @address, or NULL. */
const struct ksym *machine_ksym(struct machine *machine, u64 address);
const struct kstrings *machine_kstrings(struct machine *machine);
const struct live_root *machine_roots(struct machine *machine, size_t *count);

/* Whether Linux gives such a @path to a mapping that has no file on disk, and none of its own code. */
bool map_is_memory(const char *path);

void kernel_code_free(struct kernel_code *code);
void live_maps_free(struct live_maps *maps);

#endif
