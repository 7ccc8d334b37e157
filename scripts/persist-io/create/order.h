/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERSIST_IO_CREATE_ORDER_H
#define PERSIST_IO_CREATE_ORDER_H

#include "create/expand.h"

/* What the options of create or change ask for. To start, zero it and set the first two. */
struct order {
	const char *verb;
	struct definition *def;
	struct expansion how;
};

/* Puts sources in the place of each glob and set, or exits with the reason. */
void order_expand(struct order *order);

/*
 * Runs @work until it is not refused, each time without the member of a glob or a set
 * that was at fault. Any other refusal ends the program, with its remedy.
 */
void order_carry_out(struct order *order, void (*work)(void *context), void *context);

#endif
