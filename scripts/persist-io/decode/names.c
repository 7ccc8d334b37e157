// SPDX-License-Identifier: GPL-2.0
/* The names of system calls, from libseccomp, and of errors and signals, from the C library. */
#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>

#include "decode/names.h"

#define MAX_SYSCALLS 1024
#define MAX_ERRNO 4095
#define FIRST_REALTIME_SIGNAL 32

/* x86-64 and arm64 number errors and signals alike. A few hosts, such as MIPS, do not. */
#define HOST_AGREES (ELOOP == 40 && EDEADLOCK == 35 && SIGBUS == 7 && SIGSTOP == 19)

struct architecture {
	const char *name;	/* as uname gives it */
	u32 token;
	const char **syscalls;	/* NULL until asked for, and empty for a number without a call */
};

static struct architecture *architecture_of(struct machine *machine)
{
	static struct architecture known[] = {
		{ .name = "x86_64", .token = SCMP_ARCH_X86_64 },
		{ .name = "aarch64", .token = SCMP_ARCH_AARCH64 },
	};
	const char *name = machine->ops->facts(machine)->arch;

	for (size_t i = 0; name && i < ARRAY_SIZE(known); i++)
		if (!strcmp(name, known[i].name))
			return &known[i];
	return NULL;
}

const char *syscall_name(struct machine *machine, s64 nr)
{
	struct architecture *architecture = architecture_of(machine);
	const char **name;

	/* The library has names for negative numbers too, of its own making. */
	if (!architecture || nr < 0 || nr >= MAX_SYSCALLS)
		return NULL;
	if (!architecture->syscalls)
		architecture->syscalls = xcalloc(MAX_SYSCALLS, sizeof(*name));
	name = &architecture->syscalls[nr];
	if (!*name)
		*name = seccomp_syscall_resolve_num_arch(architecture->token, nr) ?: "";
	return **name ? *name : NULL;
}

/* Tracepoints see these, but programs should not, so no header outside the kernel has them. */
static const char *kernel_errno_name(int err)
{
	static const char *const names[] = {
		"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK", "EPROBE_DEFER", "EOPENSTALE", "ENOPARAM", NULL,
		"EBADHANDLE", "ENOTSYNC", "EBADCOOKIE", "ENOTSUPP", "ETOOSMALL", "ESERVERFAULT",
		"EBADTYPE", "EJUKEBOX", "EIOCBQUEUED", "ERECALLCONFLICT", "ENOGRACE",
	};
	size_t index = err - 512;

	return index < ARRAY_SIZE(names) ? names[index] : NULL;
}

const char *errno_name(struct machine *machine, s64 err)
{
	if (!err || err < -MAX_ERRNO || err > MAX_ERRNO || !HOST_AGREES ||
	    !architecture_of(machine))
		return NULL;
	if (err < 0)
		err = -err;
	return kernel_errno_name(err) ?: strerrorname_np(err);
}

const char *signal_name(struct machine *machine, s64 sig)
{
	static char names[FIRST_REALTIME_SIGNAL][sizeof("SIGSTKFLT")];

	if (sig <= 0 || sig >= FIRST_REALTIME_SIGNAL || !HOST_AGREES || !architecture_of(machine))
		return NULL;
	/* The C library calls it POLL, unlike the kernel and the shells. */
	if (sig == SIGIO)
		return "SIGIO";
	if (!names[sig][0] && sigabbrev_np(sig))
		snprintf(names[sig], sizeof(names[sig]), "SIG%s", sigabbrev_np(sig));
	return names[sig][0] ? names[sig] : NULL;
}
