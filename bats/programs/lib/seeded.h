/* SPDX-License-Identifier: GPL-2.0 */
/* Random choices, for the programs that take a seed. They call srandom() with it. */
#ifndef TEST_SEEDED_H
#define TEST_SEEDED_H

#include <stdbool.h>
#include <stdlib.h>

#define COUNT_OF(array)	(sizeof(array) / sizeof((array)[0]))
#define ANY_OF(array)	((array)[below(COUNT_OF(array))])

static inline unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static inline bool one_in(unsigned int n)
{
	return !below(n);
}

long long now_ms(void);

#endif
