// SPDX-License-Identifier: GPL-2.0
/* A machine that is elsewhere, or long since rebooted, has no processes and no files. */
#include <errno.h>

#include "saved/bare_machine.h"

static const char *boot_id(struct machine *machine)
{
	(void)machine;
	return "";
}

static u64 time_slept(struct machine *machine)
{
	(void)machine;
	return 0;
}

static void load_ksyms(struct machine *machine, struct ksyms *ksyms)
{
	(void)machine;
	(void)ksyms;
}

static char *printk_formats(struct machine *machine, size_t *length)
{
	(void)machine;
	(void)length;
	return NULL;
}

static void kernel_code(struct machine *machine, struct kernel_code *code)
{
	(void)machine;
	(void)code;
}

static void vdso(struct machine *machine, struct buf *image)
{
	(void)machine;
	(void)image;
}

static bool find_task(struct machine *machine, int tid, struct live_task *task)
{
	(void)machine;
	(void)tid;
	(void)task;
	return false;
}

static void live_maps(struct machine *machine, int pid, int tid, struct live_maps *maps)
{
	(void)machine;
	(void)pid;
	(void)tid;
	(void)maps;
}

static char *process_root(struct machine *machine, int pid)
{
	(void)machine;
	(void)pid;
	return NULL;
}

static char *mapped_file(struct machine *machine, int pid, u64 start, u64 end)
{
	(void)machine;
	(void)pid;
	(void)start;
	(void)end;
	return NULL;
}

static bool has_other_mounts(struct machine *machine, int pid)
{
	(void)machine;
	(void)pid;
	return false;
}

static int open_file(struct machine *machine, const char *path, struct stat *status)
{
	(void)machine;
	(void)path;
	(void)status;
	errno = ENOENT;
	return -1;
}

static bool stat_file(struct machine *machine, const char *path, struct stat *status)
{
	(void)machine;
	(void)path;
	(void)status;
	return false;
}

static u64 file_birth(struct machine *machine, const char *path)
{
	(void)machine;
	(void)path;
	return 0;
}

const struct machine_ops bare_machine_ops = {
	.boot_id = boot_id,
	.time_slept = time_slept,
	.load_ksyms = load_ksyms,
	.printk_formats = printk_formats,
	.kernel_code = kernel_code,
	.vdso = vdso,
	.find_task = find_task,
	.live_maps = live_maps,
	.process_root = process_root,
	.mapped_file = mapped_file,
	.has_other_mounts = has_other_mounts,
	.open_file = open_file,
	.stat_file = stat_file,
	.file_birth = file_birth,
};
