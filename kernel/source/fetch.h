/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERSISTENT_SOURCE_FETCH_H
#define _PERSISTENT_SOURCE_FETCH_H

#include <linux/types.h>

#define PERSISTENT_FETCH_MAX_DEPTH	8

struct persistent_field;
struct pt_regs;

enum persistent_fetch_base {
	PERSISTENT_FETCH_REGISTER,
	PERSISTENT_FETCH_ARGUMENT,
	PERSISTENT_FETCH_RETVAL,
	PERSISTENT_FETCH_STACK,
	PERSISTENT_FETCH_STACK_WORD,
	PERSISTENT_FETCH_CONSTANT,
	PERSISTENT_FETCH_COMM,
};

/**
 * struct persistent_fetch - how to get one argument of a uprobe
 * @base: where to start
 * @operand: which register, argument or word that is, or the constant
 * @offsets: what to add before each look into memory, the outermost first
 * @depth: how many of those there are
 * @size: of the number; 0 for a string
 * @print: its conversion in a format's "print fmt"
 */
struct persistent_fetch {
	enum persistent_fetch_base base;
	unsigned long operand;
	long offsets[PERSISTENT_FETCH_MAX_DEPTH];
	unsigned int depth;
	unsigned int size;
	const char *print;
};

const char *persistent_fetch_parse(struct persistent_fetch *fetch, struct persistent_field *field,
				   char *text, bool is_return);
void persistent_fetch_number(const struct persistent_fetch *fetch, struct pt_regs *regs, void *to);
unsigned int persistent_fetch_string(const struct persistent_fetch *fetch, struct pt_regs *regs,
				     char *to, unsigned int room);

#endif /* _PERSISTENT_SOURCE_FETCH_H */
