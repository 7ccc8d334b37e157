// SPDX-License-Identifier: GPL-2.0
/* The other function called helper. */

static __attribute__((used)) int helper(void)
{
	return 4;
}
