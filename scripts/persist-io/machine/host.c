// SPDX-License-Identifier: GPL-2.0
/* The running host as a machine. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "machine/host.h"
#include "machine/host_cpu.h"
#include "machine/host_kernel.h"
#include "machine/proc.h"
#include "machine/tracefs.h"

static const struct machine_facts *facts(struct machine *machine)
{
	static struct machine_facts known;
	static struct utsname system;

	(void)machine;
	if (known.hostname)
		return &known;
	uname(&system);
	known = (struct machine_facts){
		.hostname = system.nodename,
		.release = system.release,
		.arch = system.machine,
		.nr_cpus = sysconf(_SC_NPROCESSORS_CONF),
		.nr_online_cpus = sysconf(_SC_NPROCESSORS_ONLN),
		.page_size = sysconf(_SC_PAGESIZE),
	};
	host_describe_cpu(&known);
	return &known;
}

static const char *boot_id(struct machine *machine)
{
	static char *id;

	(void)machine;
	if (id)
		return id;
	id = read_file(AT_FDCWD, BOOT_ID_FILE, NULL);
	if (!id || strspn(id, "0123456789abcdef-") != BOOT_ID_LENGTH) {
		free(id);
		id = NULL;
		return "";
	}
	id[BOOT_ID_LENGTH] = '\0';
	return id;
}

static u64 time_slept(struct machine *machine)
{
	u64 boot = clock_now(CLOCK_BOOTTIME);
	u64 awake = clock_now(CLOCK_MONOTONIC);

	(void)machine;
	return boot > awake ? boot - awake : 0;
}

static char *printk_formats(struct machine *machine, size_t *length)
{
	(void)machine;
	return tracefs_read("printk_formats", length);
}

static void vdso(struct machine *machine, struct buf *image)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	(void)machine;
	/* The section headers come last. */
	if (header && header->e_ident[EI_CLASS] == ELFCLASS64)
		buf_add(image, header, header->e_shoff + header->e_shnum * header->e_shentsize);
}

/* Takes @handle, which is from O_PATH, or -1. */
static int open_regular(int handle, struct stat *status)
{
	const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	int fd = -1, error = ENOEXEC;
	char link[32];

	if (handle < 0)
		return -1;
	/* The files of /proc, some of which lose what is read, have no size. */
	if (!fstat(handle, status) && S_ISREG(status->st_mode) && status->st_size) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
		fd = open(link, flags);
		error = errno;
	}
	close(handle);
	errno = error;
	return fd;
}

static int open_file(struct machine *machine, const char *path, struct stat *status)
{
	(void)machine;
	return open_regular(open(path, O_PATH | O_CLOEXEC), status);
}

static bool stat_file(struct machine *machine, const char *path, struct stat *status)
{
	(void)machine;
	return !stat(path, status);
}

static u64 birth(int folder, const char *path, int flags)
{
	struct statx status;

	if (statx(folder, path, flags, STATX_BTIME, &status) || !(status.stx_mask & STATX_BTIME))
		return 0;
	return status.stx_btime.tv_sec * NSEC_PER_SEC + status.stx_btime.tv_nsec;
}

static u64 file_birth(struct machine *machine, const char *path)
{
	(void)machine;
	return birth(AT_FDCWD, path, 0);
}

static int open_scratch(struct machine *machine, const char *root, const char *path,
			struct stat *status, u64 *born)
{
	const struct open_how how = {
		.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int folder, fd, error;

	(void)machine;
	if (!proc_has_our_pids()) {
		errno = ESRCH;
		return -1;
	}
	folder = open(root, O_PATH | O_CLOEXEC);
	if (folder < 0)
		return -1;
	fd = open_regular(syscall(SYS_openat2, folder, path, &how, sizeof(how)), status);
	error = errno;
	close(folder);
	if (fd >= 0)
		*born = birth(fd, "", AT_EMPTY_PATH);
	errno = error;
	return fd;
}

static const struct machine_ops host_ops = {
	.facts = facts,
	.boot_id = boot_id,
	.time_slept = time_slept,
	.load_ksyms = host_load_ksyms,
	.printk_formats = printk_formats,
	.kernel_code = host_kernel_code,
	.vdso = vdso,
	.find_task = proc_look_up,
	.live_maps = proc_read_maps,
	.process_root = proc_root,
	.mapped_file = proc_mapped_file,
	.has_other_mounts = proc_has_other_mounts,
	.open_file = open_file,
	.stat_file = stat_file,
	.file_birth = file_birth,
	.find_process = proc_find_process,
	.load_roots = proc_load_roots,
	.open_scratch = open_scratch,
};

struct machine *host_machine(void)
{
	static struct machine host = { .ops = &host_ops };

	return &host;
}

struct cpulist *host_cpus(const char *which)
{
	char *path = xasprintf("/sys/devices/system/cpu/%s", which);
	struct cpulist *list = cpulist_read(AT_FDCWD, path);

	if (!list)
		die("cannot read a list of CPUs from %s", path);
	free(path);
	return list;
}
