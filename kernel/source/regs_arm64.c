// SPDX-License-Identifier: GPL-2.0
/*
 * The registers and calling convention of programs on arm64, which can probe
 * no 32-bit program.
 */
#include <linux/kstrtox.h>
#include <linux/ptrace.h>
#include <linux/string.h>

#include "source/regs.h"

#define LINK_REGISTER		30
#define ARGUMENT_REGISTERS	8

static int general_register(unsigned int n)
{
	return offsetof(struct pt_regs, regs) + n * sizeof(u64);
}

int persistent_regs_find(const char *name)
{
	unsigned int n;

	if (*name == 'x' && !kstrtouint(name + 1, 10, &n) && n <= LINK_REGISTER)
		return general_register(n);
	if (!strcmp(name, "lr"))
		return general_register(LINK_REGISTER);
	if (!strcmp(name, "sp"))
		return offsetof(struct pt_regs, sp);
	if (!strcmp(name, "pc"))
		return offsetof(struct pt_regs, pc);
	return strcmp(name, "pstate") ? -1 : (int)offsetof(struct pt_regs, pstate);
}

unsigned int persistent_regs_word_size(struct pt_regs *regs)
{
	return sizeof(u64);
}

int persistent_regs_argument(struct pt_regs *regs, unsigned int n, unsigned int *slot)
{
	if (n < ARGUMENT_REGISTERS)
		return general_register(n);
	*slot = n - ARGUMENT_REGISTERS;
	return -1;
}
