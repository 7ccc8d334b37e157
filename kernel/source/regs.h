/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_REGS_H
#define _PERSISTENT_SOURCE_REGS_H

#include <linux/types.h>

struct pt_regs;

/* The offset in struct pt_regs of the register that tracefs calls @name, or -1. */
int persistent_regs_find(const char *name);
/* The size of a pointer in the program that has these registers. */
unsigned int persistent_regs_word_size(struct pt_regs *regs);
/*
 * Where a function that has just been entered has its integer argument @n, from 0:
 * in the register at the offset returned or, if that is -1, in the stack's word *@slot.
 */
int persistent_regs_argument(struct pt_regs *regs, unsigned int n, unsigned int *slot);

#endif /* _PERSISTENT_SOURCE_REGS_H */
