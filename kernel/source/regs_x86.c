// SPDX-License-Identifier: GPL-2.0
/*
 * The registers and calling conventions of programs on x86.
 */
#include <linux/ptrace.h>
#include <linux/string.h>

#include "source/regs.h"

#define AT(member)	offsetof(struct pt_regs, member)
#define REG(member)	{ #member, AT(member) }

static const struct {
	const char *name;
	int offset;
} registers[] = {
	REG(ax), REG(bx), REG(cx), REG(dx), REG(si), REG(di), REG(bp), REG(sp), REG(ip), REG(flags),
	REG(r8), REG(r9), REG(r10), REG(r11), REG(r12), REG(r13), REG(r14), REG(r15),
};

int persistent_regs_find(const char *name)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(registers); i++)
		if (!strcmp(name, registers[i].name))
			return registers[i].offset;
	return -1;
}

unsigned int persistent_regs_word_size(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32);
}

int persistent_regs_argument(struct pt_regs *regs, unsigned int n, unsigned int *slot)
{
	static const int order[] = { AT(di), AT(si), AT(dx), AT(cx), AT(r8), AT(r9) };
	unsigned int in_registers = user_64bit_mode(regs) ? ARRAY_SIZE(order) : 0;

	if (n < in_registers)
		return order[n];
	/* The return address comes first. */
	*slot = 1 + n - in_registers;
	return -1;
}
