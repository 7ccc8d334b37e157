// SPDX-License-Identifier: GPL-2.0
/*
 * forget-word WORD <MODULE >COPY
 *
 * Copy the module with a word of its parser misspelt. The copy then refuses that
 * word just as a release from before the word would.
 */
#define _GNU_SOURCE
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "lib/fuzz.h"

int main(int argc, char **argv)
{
	unsigned int found = 0;
	char *module, *at;
	size_t length;

	if (argc != 2)
		errx(2, "usage: forget-word WORD <MODULE >COPY");
	module = slurp("/dev/stdin", &length);
	at = module;
	while ((at = memmem(at + 1, module + length - at - 1, argv[1], strlen(argv[1]) + 1))) {
		/* The linker may have made it the end of a longer text, but not of a symbol. */
		if (!at[-1] || at[-1] == ' ') {
			*at = 'X';
			found++;
		}
	}
	if (!found)
		errx(1, "the module has no word '%s'", argv[1]);
	if (fwrite(module, 1, length, stdout) != length || fflush(stdout))
		err(1, "cannot write the copy");
	return 0;
}
