// SPDX-License-Identifier: GPL-2.0
/*
 * versioned.so is never run. It has each kind of name that a uprobe must find or refuse: one
 * with two versions, one with only an old version, an IFUNC, data, an import, and two helpers.
 */
#include <unistd.h>

int counter;

static __attribute__((noipa)) int helper(void)
{
	return getpid();
}

__attribute__((symver("twice@OLD"))) int old_twice(void)
{
	return helper() + 1;
}

__attribute__((symver("twice@@NEW"))) int new_twice(void)
{
	return helper() + 2;
}

__attribute__((symver("retired@OLD"))) int old_retired(void)
{
	return 3;
}

static int (*choose(void))(void)
{
	return helper;
}

int chosen(void) __attribute__((ifunc("choose")));
