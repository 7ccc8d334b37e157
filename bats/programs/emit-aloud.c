// SPDX-License-Identifier: GPL-2.0
/*
 * emit-aloud TAG
 *
 * Make emit's records for ever, and keep the number of the last in memory, after the
 * 16 bytes "emit-aloud TAG" padded with dots. So whoever has the RAM of a machine
 * that was cut off knows how far this had got, without asking the code under test.
 */
#define _GNU_SOURCE
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile struct {
	char label[16];
	uint64_t last;
} progress __attribute__((aligned(32)));

int main(int argc, char **argv)
{
	const char *const parts[] = { "emit-aloud ", argv[argc - 1] };
	size_t length = 0;
	long tag;

	if (argc != 2 || strlen(argv[1]) > 4)
		errx(2, "usage: emit-aloud TAG, of up to 4 digits");
	tag = atol(argv[1]);
	/* A byte at a time, so that there is no second copy to be found. */
	for (int i = 0; i < 2; i++)
		for (const char *from = parts[i]; *from; from++)
			progress.label[length++] = *from;
	while (length < sizeof(progress.label))
		progress.label[length++] = '.';

	for (long n = 1;; n++) {
		syscall(SYS_fadvise64, tag, n, n * 7 + tag, 0);
		progress.last = n;
	}
}
